package ingest_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/catalog/export"
)

func FuzzDbt(f *testing.F) {
	const id = "model.shop.a"
	fuzzFolder(f, ingesttest.Files{
		"manifest.json": ingesttest.ManifestOf(
			ingesttest.Model("a", `"compiled_code":"select id from db.prod.s","columns":{"id":{"meta":{"x":[1]}}},"meta":{"owner":"@a"}`, ingesttest.DependsOn("source.shop.s")),
			ingesttest.Node("source", "s"), ingesttest.Node("test", "t", `"column_name":"id"`, ingesttest.DependsOn(id)), ingesttest.Node("exposure", "e", `"type":"dashboard"`, ingesttest.DependsOn(id))),
		"catalog.json":     ingesttest.CatalogOf(id, "id"),
		"run_results.json": ingesttest.Artifact("run-results/v6", "2026-01-05T00:00:00Z", `"args":{"which":"build"},"results":[{"unique_id":"`+id+`","status":"error","message":"no"}]`),
		"sources.json":     ingesttest.Artifact("sources/v3", "2026-01-05T00:00:00Z", `"results":[{"unique_id":"source.shop.s","status":"warn","max_loaded_at":"2026-01-01T00:00:00Z"}]`),
	})
}

func FuzzRepository(f *testing.F) {
	repository := ingesttest.OrdersRepository()
	repository[".gitignore"] = "**/build/\n!/a[0-9].md\n"
	repository["a.jsonl"] = ingesttest.EachKind
	repository["a.sql"] = "create table s.a (id int primary key);\ncreate view v as select id from s.a;\nalter table s.a rename column id to k;"
	repository["a.yaml"] = "entities:\n  a: {type: job, reads: [b], tier: 1}\ndocuments:\n  - {entity: a, title: b, body: c}\n"
	repository["a.csv"] = "name,type,owner\nb,table,data\n"
	repository["a.md"] = "+++\ntitle = 'T'\n+++\n# A\n\nSee `s.a`."
	repository["CODEOWNERS"] = "* @a/b\n"
	repository["a/SKILL.md"] = "---\nname: s\nallowed-tools: mcp__a__b\n---\nCall it."
	repository[".mcp.json"] = `{"mcpServers":{"a":{"command":"b","args":["postgres://c/d"]}}}`
	fuzzFolder(f, repository)
}

// fuzzFolder replaces one file of a folder. Each import must then fail by name
// with no facts, or give facts that are stored once and can be exported and read back.
func fuzzFolder(f *testing.F, seeds ingesttest.Files) {
	for name, text := range seeds {
		f.Add(name, text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if seeds[name] == "" {
			return
		}
		folder := seeds.FS()
		folder[name].Data = []byte(text)
		r, _ := ingest.FS(t.Context(), folder, "repo", ingest.Options{}) // it may ignore every file
		g := graph.New(graph.Rules{})
		for _, imp := range r.Imports {
			if imp.Err != nil {
				if !strings.HasPrefix(imp.Err.Error(), "repo/") || imp.Batch.Len() > 0 {
					t.Errorf("%d records, and the error %v", imp.Batch.Len(), imp.Err)
				}
				continue
			}
			g = g.With(time.Time{}, imp.Batch)
			if again := g.With(time.Time{}, imp.Batch); !imp.Batch.Partial && again.Revision() != g.Revision() {
				t.Errorf("%s changes the graph a second time", imp.Path)
			}
		}
		var lines bytes.Buffer
		ingesttest.Must(t, export.JSONLines(&lines, g))
		for line := range bytes.Lines(lines.Bytes()) {
			if !json.Valid(line) || !utf8.Valid(line) {
				t.Fatalf("the export has %q", line)
			}
		}
		if exported := lines.String(); exported != "" {
			if _, err := ingesttest.Stream(t, exported, ingest.Options{}); err != nil {
				t.Errorf("the export cannot be imported: %v\n%s", err, exported)
			}
		}
	})
}
