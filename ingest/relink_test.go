package ingest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

// written is a repository whose files name each other's entities.
var written = files{
	"edges.csv":         "from,type,to,note\ncheckout,reads,orders,a <b> & c\nnightly_load,calls,checkout,\nservice:checkout,uses,orders,\n",
	"things.yaml":       "entities:\n- name: checkout\n  description: Takes the money.\n  owner: Billing Desk\n- urn: dashboard:sales\n  depends_on: nightly_load\n",
	"catalog-info.yaml": catalogEntity("Component", "checkout", "") + catalogEntity("Group", "billing-desk", ""),
	"events.json":       runEvent(0, "COMPLETE", "nightly_load", "1", writing(pg("orders"))),
	"schema.sql":        "CREATE TABLE public.orders (id serial);",
	"front.md":          "---\nentities: [checkout]\n---\nText.",
	"loose.md":          "---\nabout: nightly_load\n---\nSee `checkout`.",
	"mentions.md":       "# Late\n\nRun nightly_load again, and look at public.orders.",
	"CODEOWNERS":        "* @acme/everyone\n*.sql @acme/storage\n",
}

func TestOrderOfImportsAndRemovalsDoesNotMatter(t *testing.T) {
	dir := written.dir(t)
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	must(t, err)
	graphOf := func(imported, removed []string) *world {
		w := newWorld(t)
		for _, path := range imported {
			w.importPath(path)
		}
		for _, path := range removed {
			w.remove(path)
		}
		return w
	}
	all := graphOf([]string{dir}, nil)
	wantList(t, "the job", all.targets("job:air/nightly_load", "calls"), "service:checkout")
	wantList(t, "the owner", all.targets("service:checkout", "owned_by"), "team:billing-desk")
	wantList(t, "front matter", append(all.attached("front.md"), all.attached("loose.md")...), "checkout", "nightly_load")
	all.unchangedBy(func() { all.importPath(dir) })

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
	for _, fact := range everything(g) {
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
	w := newWorld(t)
	w.importFiles(files{"edges.csv": written["edges.csv"], "CODEOWNERS": written["CODEOWNERS"]})
	wantList(t, "origins", ingest.Origins(w.Graph), "repo/CODEOWNERS", "repo/edges.csv")
	w.remove("repo/edges.csv")
	w.remove("repo/CODEOWNERS")
	w.importFiles(files{"catalog-info.yaml": written["catalog-info.yaml"]})
	wantList(t, "origins", ingest.Origins(w.Graph), "repo/catalog-info.yaml")
}

func TestEverySpellingOfANameAwaitsItsEntity(t *testing.T) {
	for _, name := range []string{"Data Load", "job:Data Load", "JOB: data-load", "loads/daily.py", "orders", `Public."orders"`, "orders#id", "column:orders.id", "team:Data.Platform"} {
		page := files{"page.md": "---\nentities: ['" + name + "']\n---\nText.", "edges.csv": "from,type,to\nservice:a,reads," + strings.ReplaceAll(name, `"`, "") + "\n"}
		things := graph.Batch{Origin: "things", Records: graph.Records{Entities: []graph.Entity{
			{URN: "job:data-load", Type: "job", Name: "Data Load", Aliases: []string{"loads/daily.py"}},
			{URN: "table:postgres/shop.public.orders", Type: "table", Name: "orders"},
			{URN: "team:data-platform", Type: "team", Name: "The platform"},
		}}}
		early, late := newWorld(t), newWorld(t)
		early.Graph = stored(early.Graph, things)
		early.importFiles(page)
		late.importFiles(page)
		late.Graph = stored(late.Graph, things)
		if diff := cmp.Diff(withDocuments(early.Graph), withDocuments(late.Graph)); diff != "" {
			t.Errorf("%s: -entities first +file first:\n%s", name, diff)
		}
	}
}

func TestARevertedDocumentAwaitsWhatItsEarlierTextNamed(t *testing.T) {
	w := newWorld(t)
	first := w.importFiles(files{"late.md": "# Late\n\nRun nightly_load again."}).Imports[0].Batch
	second := files{"late.md": "# Late\n\nWait."}
	w = newWorld(t) // as after a restart, when nothing remembers the first text
	w.importFiles(second)
	first.States = nil
	w.Graph = stored(w.Graph, first)
	w.importFiles(files{"events.json": written["events.json"]})
	wantList(t, "the document", w.attached("late.md"), "nightly_load?")
}

func TestANameJoinsItsTableAfterAnMCPConfig(t *testing.T) {
	w := newWorld(t)
	w.importFiles(files{"edges.csv": written["edges.csv"], ".mcp.json": `{"mcpServers":{"db":{"command":"postgres-mcp"}}}`})
	w.importFiles(files{"schema.sql": written["schema.sql"]})
	wantList(t, "the short name", []string{w.Entity(w.id("table:orders")).URN}, "table:postgres/public.orders")
	w.remove("repo/schema.sql")
	wantList(t, "afterwards", []string{w.Entity(w.Lookup("table:orders")).URN}, "table:orders")
}
