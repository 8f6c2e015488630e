package ingest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

// written is a repository whose files name each other's entities.
var written = ingesttest.Files{
	"edges.csv":         "from,type,to,note\ncheckout,reads,orders,a <b> & c\nnightly_load,calls,checkout,\nservice:checkout,uses,orders,\n",
	"things.yaml":       "entities:\n- name: checkout\n  description: Takes the money.\n  owner: Billing Desk\n- urn: dashboard:sales\n  depends_on: nightly_load\n",
	"catalog-info.yaml": ingesttest.CatalogEntity("Component", "checkout", "") + ingesttest.CatalogEntity("Group", "billing-desk", ""),
	"events.json":       ingesttest.RunEvent(0, "COMPLETE", "nightly_load", "1", ingesttest.Writing(ingesttest.PG("orders"))),
	"schema.sql":        "CREATE TABLE public.orders (id serial);",
	"front.md":          "---\nentities: [checkout]\n---\nText.",
	"loose.md":          "---\nabout: nightly_load\n---\nSee `checkout`.",
	"mentions.md":       "# Late\n\nRun nightly_load again, and look at public.orders.",
	"CODEOWNERS":        "* @acme/everyone\n*.sql @acme/storage\n",
}

func TestOrderOfImportsAndRemovalsDoesNotMatter(t *testing.T) {
	dir := written.Dir(t)
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	ingesttest.Must(t, err)
	graphOf := func(imported, removed []string) *ingesttest.World {
		w := ingesttest.NewWorld(t)
		for _, path := range imported {
			w.ImportPath(path)
		}
		for _, path := range removed {
			w.Remove(path)
		}
		return w
	}
	all := graphOf([]string{dir}, nil)
	ingesttest.WantList(t, "the job", all.Targets("job:air/nightly_load", "calls"), "service:checkout")
	ingesttest.WantList(t, "the owner", all.Targets("service:checkout", "owned_by"), "team:billing-desk")
	ingesttest.WantList(t, "front matter", append(all.Attached("front.md"), all.Attached("loose.md")...), "checkout", "nightly_load")
	all.UnchangedBy(func() { all.ImportPath(dir) })

	graphtest.Check(t, func(t *rapid.T) {
		order := rapid.Permutation(paths).Draw(t, "order")
		gone := rapid.Permutation(paths).Draw(t, "removals")
		n := rapid.IntRange(0, 4).Draw(t, "removed")
		got, want := graphOf(order, gone[:n]), all
		if n > 0 {
			want = graphOf(gone[n:], nil)
		}
		if diff := cmp.Diff(withDocuments(want.Graph), withDocuments(got.Graph)); diff != "" {
			t.Fatalf("-want +got:\n%s", diff)
		}
	})
}

func withDocuments(g *graph.Graph) map[string]bool {
	facts := map[string]bool{}
	for _, fact := range ingesttest.Everything(g) {
		facts[fact] = true
	}
	for id := range g.All() {
		for _, d := range g.Documents(id) {
			facts[g.Entity(id).URN+" has "+d.SourceID] = true
		}
	}
	return facts
}

func TestARemovedFileIsNotRelinked(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"edges.csv": written["edges.csv"], "CODEOWNERS": written["CODEOWNERS"]})
	ingesttest.WantList(t, "origins", ingest.Origins(w.Graph), "repo/CODEOWNERS", "repo/edges.csv")
	w.Remove("repo/edges.csv")
	w.Remove("repo/CODEOWNERS")
	w.ImportFiles(ingesttest.Files{"catalog-info.yaml": written["catalog-info.yaml"]})
	ingesttest.WantList(t, "origins", ingest.Origins(w.Graph), "repo/catalog-info.yaml")
}

func TestEverySpellingOfANameAwaitsItsEntity(t *testing.T) {
	for _, name := range []string{"Data Load", "job:Data Load", "JOB: data-load", "loads/daily.py", "orders", `Public."orders"`, "orders#id", "column:orders.id", "team:Data.Platform"} {
		page := ingesttest.Files{"page.md": "---\nentities: ['" + name + "']\n---\nText.", "edges.csv": "from,type,to\nservice:a,reads," + strings.ReplaceAll(name, `"`, "") + "\n"}
		things := graph.Batch{Origin: "things", Records: graph.Records{Entities: []graph.Entity{
			{URN: "job:data-load", Type: "job", Name: "Data Load", Aliases: []string{"loads/daily.py"}},
			{URN: "table:postgres/shop.public.orders", Type: "table", Name: "orders"},
			{URN: "team:data-platform", Type: "team", Name: "The platform"},
		}}}
		early, late := ingesttest.NewWorld(t), ingesttest.NewWorld(t)
		early.Graph = ingesttest.Stored(early.Graph, things)
		early.ImportFiles(page)
		late.ImportFiles(page)
		late.Graph = ingesttest.Stored(late.Graph, things)
		if diff := cmp.Diff(withDocuments(early.Graph), withDocuments(late.Graph)); diff != "" {
			t.Errorf("%s: -entities first +file first:\n%s", name, diff)
		}
	}
}

func TestARevertedDocumentAwaitsWhatItsEarlierTextNamed(t *testing.T) {
	w := ingesttest.NewWorld(t)
	first := w.ImportFiles(ingesttest.Files{"late.md": "# Late\n\nRun nightly_load again."}).Imports[0].Batch
	second := ingesttest.Files{"late.md": "# Late\n\nWait."}
	w = ingesttest.NewWorld(t) // as after a restart, when nothing remembers the first text
	w.ImportFiles(second)
	first.States = nil
	w.Graph = ingesttest.Stored(w.Graph, first)
	w.ImportFiles(ingesttest.Files{"events.json": written["events.json"]})
	ingesttest.WantList(t, "the document", w.Attached("late.md"), "nightly_load?")
}

func TestANameJoinsItsTableAfterAnMCPConfig(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"edges.csv": written["edges.csv"], ".mcp.json": `{"mcpServers":{"db":{"command":"postgres-mcp"}}}`})
	w.ImportFiles(ingesttest.Files{"schema.sql": written["schema.sql"]})
	ingesttest.WantList(t, "the short name", []string{w.Entity(w.ID("table:orders")).URN}, "table:postgres/public.orders")
	w.Remove("repo/schema.sql")
	ingesttest.WantList(t, "afterwards", []string{w.Entity(w.Lookup("table:orders")).URN}, "table:orders")
}
