package ingest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func loadEvent(job string, minute int) string {
	return fmt.Sprintf(`{"eventType":"COMPLETE","eventTime":%q,"run":{"runId":"%s-%d"},"job":{"namespace":"airflow","name":%[2]q},`+
		`"outputs":[{"namespace":"postgres://db","name":"lake.public.%[2]s_out"}]}`,
		time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC).Format(time.RFC3339), job, minute)
}

// busyRepository has runbooks, files of events and tables that one small write has nothing to do with.
func busyRepository(t testing.TB, documents, tables int) *graph.Graph {
	f := ingesttest.Files{
		"CODEOWNERS": "* @shop/platform\n",
		".mcp.json":  `{"mcpServers":{"db":{"command":"postgres-mcp","args":["postgres://db/shop"]}}}`,
	}
	for i := range documents {
		f[fmt.Sprintf("docs/%d.md", i)] = fmt.Sprintf("# Runbook %d\n\n", i) + strings.Repeat(fmt.Sprintf("If `table_%d` is late, look at the connector.\n\n", i), 50)
		f[fmt.Sprintf("events/%d.json", i)] = loadEvent(fmt.Sprint("load_", i), 0)
		if i%10 == 0 {
			f[fmt.Sprintf("links/%d.csv", i)] = fmt.Sprintf("from,type,to\nservice:s%d,reads,table_%[1]d\n", i)
		}
	}
	all := graph.Batch{Origin: "warehouse"}
	for i := range tables {
		all.Entities = append(all.Entities, graph.Entity{URN: fmt.Sprint("table:postgres/lake.public.table_", i), Type: "table", Name: fmt.Sprint("table_", i)})
	}
	g := graph.New(graph.Rules{}).With(time.Time{}, all)
	r, err := ingest.FS(t.Context(), f.FS(), "repo", ingest.Options{Graph: g})
	ingesttest.Must(t, err)
	var batches []graph.Batch
	for _, imp := range r.Imports {
		ingesttest.Must(t, imp.Err)
		batches = append(batches, imp.Batch)
	}
	return ingesttest.Stored(g, batches...)
}

func smallWrites(t testing.TB) map[string]graph.Batch {
	entity := func(typ, urn string) graph.Batch {
		return graph.Batch{Records: graph.Records{Entities: []graph.Entity{{URN: urn, Type: typ, Name: "fresh"}}}}
	}
	event := func(job string) graph.Batch {
		events, err := ingest.ReadEvents(strings.NewReader(loadEvent(job, 1)), "events", ingest.Options{})
		ingesttest.Must(t, err)
		return events.Import.Batch
	}
	return map[string]graph.Batch{
		"table": entity("table", "table:postgres/lake.public.fresh"), "service": entity("service", "service:fresh"), "team": entity("team", "team:fresh"),
		"run": event("load_1"), "job": event("fresh"),
	}
}

func TestASmallWriteDoesNotGrowWithTheRepository(t *testing.T) {
	small, large := busyRepository(t, 10, 10), busyRepository(t, 100, 1000)
	for name, write := range smallWrites(t) {
		few, many := testing.AllocsPerRun(5, func() { ingesttest.Stored(small, write) }), testing.AllocsPerRun(5, func() { ingesttest.Stored(large, write) })
		if many > few+50 {
			t.Errorf("a new %s makes %.0f allocations in a small repository, and %.0f in a large one", name, few, many)
		}
	}
}

func BenchmarkSmallWrite(b *testing.B) {
	for _, size := range [][2]int{{10, 1000}, {1000, 1000}, {10, 100_000}, {1000, 1_000_000}} {
		b.Run(fmt.Sprintf("files=%d,tables=%d", size[0], size[1]), func(b *testing.B) {
			g := busyRepository(b, size[0], size[1])
			for name, write := range smallWrites(b) {
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						ingesttest.Stored(g, write)
					}
				})
			}
		})
	}
}
