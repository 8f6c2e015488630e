package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

// served is a database and an API, and three servers in front of them.
var served = files{
	".mcp.json": `{"mcpServers": {
		"db": {"command": "npx", "args": ["-y", "server-postgres", "postgresql://app:hunter2@db:5432/shop?sslpassword=hunter2"]},
		"rest": {"command": "rest", "args": ["--key", "hunter2"], "env": {"BASE_URL": "https://pay.example.com/hunter2", "KEY": "hunter2"}},
		"people": {"url": "https://me:hunter2@mcp.example.com/hunter2", "headers": {"Authorization": "hunter2"}},
		"off": {"command": "x", "disabled": true},
		"graph": {"command": "/bin/sextant", "args": ["stdio"]}}}`,
	"shop.sql":     "\\connect shop\nCREATE TABLE users (id serial);\nCREATE TABLE carts (id serial);",
	"hr.sql":       "\\connect hr\nCREATE TABLE staff (id serial);",
	"openapi.yaml": "openapi: 3.1.0\ninfo: {title: pay}\nservers: [{url: 'https://pay.example.com/v1'}]\npaths: {/a: {get: {operationId: charge}}}",
	"catalog-info.yaml": `apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: directory}
spec: {type: service, owner: it, providesApis: [people-mcp], dependsOn: ["resource:hr-db"]}
---
apiVersion: backstage.io/v1alpha1
kind: API
metadata: {name: people-mcp}
spec: {type: mcp-server, owner: it}
---
apiVersion: backstage.io/v1alpha1
kind: Resource
metadata: {name: hr-db}
spec: {type: database}`,
}

// reached lists what a change to an entity reaches, its columns aside.
func (w *world) reached(name string) (urns []string) {
	r := w.Walk(graph.Walk{From: []graph.ID{w.id(name)}, Direction: graph.Downstream, Depth: 10})
	for _, id := range slices.Concat(r.Levels[1:]...) {
		if w.Type(id) != "column" {
			urns = append(urns, w.Entity(id).URN)
		}
	}
	slices.Sort(urns)
	return urns
}

func TestWhatIsBehindAServer(t *testing.T) {
	w := newWorld(t)
	w.importFiles(served)
	w.importFiles(files{"CLAUDE.md": "Ask mcp__db__run_sql."})
	wantList(t, "backends", w.urnsOf("backend"), "backend:db", "backend:people", "backend:rest")
	wantList(t, "a table", w.reached("table:users"), "backend:db", "rule:repo/CLAUDE.md", "tool:db:run_sql")
	wantList(t, "its database", w.reached("database:shop"), "backend:db", "rule:repo/CLAUDE.md", "tool:db:run_sql")
	wantList(t, "an operation", w.reached("operation:pay/charge"), "api:pay", "backend:rest")
	wantList(t, "a table behind Backstage's entities", w.reached("table:staff"), "backend:people")
	if len(w.Between(w.id("backend:people"), w.Lookup("team:it"))) != 1 || strings.Contains(fmt.Sprint(everything(w.Graph)), "hunter2") {
		t.Errorf("want an owner and no secret: %q", everything(w.Graph))
	}
	w.unchangedBy(func() { w.importFiles(served) })

	w.remove("repo/CLAUDE.md")
	w.importFiles(files{".mcp.json": "{}"})
	if slices.Contains(w.Origins(), "inferred") {
		t.Errorf("without the servers there remains %+v", w.Asserted("inferred"))
	}
}

func TestAToolThatNamesItsTablesIsLeftOutOfTheOthers(t *testing.T) {
	w := newWorld(t)
	w.Graph = stored(w.Graph, listing("db", "run_sql", "get_cart"))
	w.importFiles(files{"shop.sql": served["shop.sql"], "links.csv": "from,relation,to\nbackend:db,depends on,database:shop"})
	wantList(t, "before", w.reached("table:users"), "backend:db", "tool:db:get_cart", "tool:db:run_sql")
	w.importFiles(files{"more.csv": "from,relation,to\ntool:db:get_cart,reads,table:carts"})
	wantList(t, "another table", w.reached("table:users"), "tool:db:run_sql")
	wantList(t, "its table", w.reached("table:carts"), "tool:db:get_cart", "tool:db:run_sql")
}

func TestABrokenConfigIsNotQuoted(t *testing.T) {
	for _, name := range []string{".mcp.json", ".claude/settings.json"} {
		err := faultOf(t, name, "{\n\"mcpServers\": {\"a\": {\"env\": {\"KEY\": hunter2}}}}")
		if wantError(t, err, name+":2:", "not a valid JSON"); strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}
