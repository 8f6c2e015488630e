package toolreach_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

// reachedBy lists what a change to an entity reaches, its columns aside.
func reachedBy(w *ingesttest.World, name string) (urns []string) {
	r := w.Walk(graph.Walk{From: []graph.ID{w.ID(name)}, Direction: graph.Downstream, Depth: 10})
	for _, id := range slices.Concat(r.Levels[1:]...) {
		if w.Type(id) != "column" {
			urns = append(urns, w.Entity(id).URN)
		}
	}
	slices.Sort(urns)
	return urns
}

func TestWhatIsBehindAServer(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Served)
	w.ImportFiles(ingesttest.Files{"CLAUDE.md": "Ask mcp__db__run_sql."})
	ingesttest.WantList(t, "backends", w.URNsOf("backend"), "backend:db", "backend:people", "backend:rest")
	ingesttest.WantList(t, "a table", reachedBy(w, "table:users"), "backend:db", "rule:repo/CLAUDE.md", "tool:db:run_sql")
	ingesttest.WantList(t, "its database", reachedBy(w, "database:shop"), "backend:db", "rule:repo/CLAUDE.md", "tool:db:run_sql")
	ingesttest.WantList(t, "an operation", reachedBy(w, "operation:pay/charge"), "api:pay", "backend:rest")
	ingesttest.WantList(t, "a table behind Backstage's entities", reachedBy(w, "table:staff"), "backend:people")
	if len(w.Between(w.ID("backend:people"), w.Lookup("team:it"))) != 1 || strings.Contains(fmt.Sprint(ingesttest.Everything(w.Graph)), "hunter2") {
		t.Errorf("want an owner and no secret: %q", ingesttest.Everything(w.Graph))
	}
	w.UnchangedBy(func() { w.ImportFiles(ingesttest.Served) })

	w.Remove("repo/CLAUDE.md")
	w.ImportFiles(ingesttest.Files{".mcp.json": "{}"})
	if slices.Contains(w.Origins(), "inferred") {
		t.Errorf("without the servers there remains %+v", w.Asserted("inferred"))
	}
}

func TestAToolThatNamesItsTablesIsLeftOutOfTheOthers(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.Graph = ingesttest.Stored(w.Graph, ingesttest.Listing("db", "run_sql", "get_cart"))
	w.ImportFiles(ingesttest.Files{"shop.sql": ingesttest.Served["shop.sql"], "links.csv": "from,relation,to\nbackend:db,depends on,database:shop"})
	ingesttest.WantList(t, "before", reachedBy(w, "table:users"), "backend:db", "tool:db:get_cart", "tool:db:run_sql")
	w.ImportFiles(ingesttest.Files{"more.csv": "from,relation,to\ntool:db:get_cart,reads,table:carts"})
	ingesttest.WantList(t, "another table", reachedBy(w, "table:users"), "tool:db:run_sql")
	ingesttest.WantList(t, "its table", reachedBy(w, "table:carts"), "tool:db:get_cart", "tool:db:run_sql")
}

func TestABrokenConfigIsNotQuoted(t *testing.T) {
	for _, name := range []string{".mcp.json", ".claude/settings.json"} {
		err := ingesttest.FaultOf(t, name, "{\n\"mcpServers\": {\"a\": {\"env\": {\"KEY\": hunter2}}}}")
		if ingesttest.WantError(t, err, name+":2:", "not a valid JSON"); strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}
