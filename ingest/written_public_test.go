package ingest_test

import (
	"maps"
	"testing"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
)

// writtenSets gives what the files of each public set assert, by type of entity and of edge.
var writtenSets = map[string]map[string]int{
	// Locations are no entities. One API has an inline definition.
	"backstage/acme":                  {"team": 8, "person": 16, "api": 7, "service": 13, "domain": 2, "database": 1, "system": 3, "operation": 3, "schema": 3, "owned_by": 26, "part_of": 13, "provides": 5, "consumes": 1},
	"backstage/rhdh":                  {"api": 2, "service": 2, "team": 2, "resource": 4, "database": 1, "system": 1, "owned_by": 10, "part_of": 9, "depends_on": 5},
	"backstage/giantswarm":            {"service": 75 - 7, "api": 18 - 2, "owned_by": 93 - 9, "part_of": 5}, // nine are declared again
	"backstage/demo-mcp-and-ai-kinds": {"skill": 6, "api": 1, "owned_by": 7, "part_of": 6},
	"openapi/oai-examples":            {"api": 19, "operation": 57 + 2, "schema": 40 + 3}, // webhooks, and schemas in files of their own
	"openapi/twilio-large":            {"api": 1, "operation": 197, "schema": 148},
	"markdown/prometheus-runbooks":    {"document": 117 - 9}, // index pages with no text
	"markdown/madr-decisions":         {"document": 21},
}

func TestPublicCatalogsDescriptionsAndDocuments(t *testing.T) {
	for set, want := range writtenSets {
		t.Run(set, func(t *testing.T) {
			w, dir, got := ingesttest.NewWorld(t), testkit.Shared(t, "data", set), map[string]int{}
			for _, imp := range w.ImportPath(dir).Imports {
				for _, e := range imp.Batch.Entities {
					got[e.Type]++
				}
				for _, e := range imp.Batch.Edges {
					got[e.Type]++
				}
			}
			if maps.DeleteFunc(got, func(typ string, _ int) bool { return want[typ] == 0 }); !maps.Equal(got, want) {
				t.Errorf("got %v\nwant %v", got, want)
			}
			w.UnchangedBy(func() { w.ImportPath(dir) })
		})
	}
}

func BenchmarkPublicCatalogsDescriptionsAndDocuments(b *testing.B) {
	for set := range writtenSets {
		b.Run(set, func(b *testing.B) {
			dir := testkit.Shared(b, "data", set)
			for b.Loop() {
				_, err := ingest.Path(b.Context(), dir, ingest.Options{})
				ingesttest.Must(b, err)
			}
		})
	}
}

// FuzzWrittenFormats checks that no file makes a reader panic, or write a record that names nothing.
func FuzzWrittenFormats(f *testing.F) {
	names := []string{"catalog-info.yaml", "openapi.yaml", "a.yaml", "a.csv", "a.md", "CODEOWNERS", "parts/money.json"}
	for i, text := range []string{
		ingesttest.OrdersRepository()["catalog-info.yaml"] + ingesttest.CatalogEntity("Location", "l", "targets: ['./*.yaml']"), ingesttest.OrdersAPI,
		"entities:\n  a: {type: job, reads: [b]}\nedges:\n  - a reads c\ndocuments:\n  - {entity: a, title: b}\n", "t\nfrom;type;to\na;reads;\"b,c\"\n",
		"---\nentities: [a]\n---\n# A\n\n`listOrders`", "* @a/b\n[S][2] @c\n!/x/*.md\n", `{"allOf": [{"$ref": "#"}]}`,
	} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		repository := ingesttest.OrdersRepository()
		repository[names[int(which)%len(names)]] = text
		r, _ := ingest.FS(t.Context(), repository.FS(), "repo", ingest.Options{})
		for _, imp := range r.Imports {
			for _, e := range imp.Batch.Entities {
				if e.URN == "" {
					t.Errorf("got %+v", e)
				}
			}
			for _, e := range imp.Batch.Edges {
				if e.Source == "" || e.Target == "" || e.Type == "" {
					t.Errorf("got %+v", e)
				}
			}
		}
	})
}
