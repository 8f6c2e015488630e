package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// catalogEntity returns a Backstage document whose spec has these members.
func catalogEntity(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: backstage.io/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

// downstream lists, in order, the URNs that a change to an entity reaches.
func (w *world) downstream(name string) (urns []string) {
	w.t.Helper()
	reach := w.Walk(graph.Walk{From: []graph.ID{w.id(name)}, Direction: graph.Downstream, Depth: 100})
	for _, id := range slices.Concat(reach.Levels[1:]...) {
		urns = append(urns, w.Entity(id).URN)
	}
	slices.Sort(urns)
	return urns
}

// targets lists, in order, the final URNs that an entity's edges of one type lead to.
func (w *world) targets(name, edge string) (urns []string) {
	w.t.Helper()
	for _, l := range w.Links(w.Lookup(name)) {
		if l.Outgoing && l.Type == edge {
			urns = append(urns, w.Entity(l.Other).URN)
		}
	}
	slices.Sort(urns)
	return urns
}

func (w *world) same(names ...string) {
	w.t.Helper()
	for _, name := range names[1:] {
		if w.Lookup(name) != w.id(names[0]) {
			w.t.Errorf("%s is not %s", name, names[0])
		}
	}
}

func warningsOf(r ingest.Result) (text string) {
	for _, imp := range r.Imports {
		text += strings.Join(append(imp.Warnings, ""), "\n")
	}
	return text
}

func wantWarnings(t *testing.T, r ingest.Result, parts ...string) {
	t.Helper()
	wantError(t, fmt.Errorf("%s", warningsOf(r)), parts...)
}

// faultOf returns the error of importing one file by name.
func faultOf(t *testing.T, name, content string) error {
	t.Helper()
	r, err := ingest.Path(t.Context(), filepath.Join(files{name: content}.dir(t), name), ingest.Options{})
	must(t, err)
	return r.Imports[0].Err
}

// eitherOrder imports two files of a folder by name, each way round.
func eitherOrder(t *testing.T, f files, a, b string, check func(*world)) {
	t.Helper()
	dir := f.dir(t)
	for _, order := range [][]string{{a, b}, {b, a}} {
		w := newWorld(t)
		for _, name := range order {
			w.importPath(filepath.Join(dir, name))
		}
		check(w)
	}
}

const warehouse = `{"kind":"entity","urn":"table:postgres/shop.public.orders","type":"table","name":"orders","source":"dbt","aliases":["model.shop.orders"]}
{"kind":"entity","urn":"table:postgres/shop.public.fct_sales","type":"table","name":"fct_sales","source":"dbt"}
{"kind":"entity","urn":"table:postgres/shop.public.app_users","type":"table","name":"app_users","source":"dbt"}
{"kind":"entity","urn":"table:postgres/shop.raw.app_users","type":"table","name":"app_users","source":"dbt"}
{"kind":"entity","urn":"tool:github:create_issue","type":"tool","name":"create_issue","source":"mcp"}
`

func TestBackstageRelationsFromEitherEnd(t *testing.T) {
	w := newWorld(t)
	r := w.importFiles(files{"catalog-info.yaml": catalogEntity("Component", "Shop", `owner: Data_Platform, system: retail, providesApis: [orders], dependsOn: ["Resource:default/DB"]`) +
		catalogEntity("Resource", "db", `type: database, dependencyOf: ["component:shop", "component:billing/invoices"], owner: "user:on.call"`) +
		catalogEntity("Group", "data-platform", "children: [dba], members: [on.call]") +
		catalogEntity("User", "on.call", "profile: {email: Pager@example.com}") +
		strings.Replace(catalogEntity("Component", "invoices", "owner: finance, consumesApis: [default/orders]"), "{name", "{namespace: billing, name", 1) +
		catalogEntity("Cluster", "prod", "owner: data-platform"),
	})
	wantList(t, "shop", edgesFrom(r, "service:shop"), "depends_on resource:db", "owned_by team:data-platform", "part_of system:retail", "provides api:orders")
	wantList(t, "invoices", edgesFrom(r, "service:billing/invoices"), "consumes api:orders", "depends_on resource:db", "owned_by team:billing/finance")
	wantList(t, "impact", w.downstream("database:db"), "api:orders", "service:billing/invoices", "service:shop")
	wantList(t, "child", w.targets("team:dba", "member_of"), "team:data-platform")
	wantList(t, "custom kind", w.targets("cluster:prod", "owned_by"), "team:data-platform")
	w.same("person:on-call", "user:default/on.call", "person:pager@example.com")
	w.same("service:shop", "component:default/shop")
}

func TestAResourceJoinsItsTable(t *testing.T) {
	catalog := catalogEntity("Resource", "Orders", "type: table") + catalogEntity("Resource", "public.orders", "type: postgres-table") +
		catalogEntity("Resource", "model.shop.orders", "type: model") + catalogEntity("Resource", "app_users", "type: table") +
		catalogEntity("Resource", "fct_sales", "type: s3-bucket")
	eitherOrder(t, files{"c.yaml": catalog, "w.jsonl": warehouse}, "c.yaml", "w.jsonl", func(w *world) {
		w.same("table:postgres/shop.public.orders", "resource:orders", "resource:default/public.orders", "resource:model.shop.orders")
		for name, want := range map[string]string{
			"resource:orders": "table:postgres/shop.public.orders", "resource:app_users": "table:app_users", "resource:fct_sales": "resource:fct_sales",
		} {
			if got := w.Entity(w.id(name)).URN; got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	})
}

func TestLocationsImportEachFileOnce(t *testing.T) {
	dir := files{
		"all.yaml":        catalogEntity("Location", "all", `targets: [./more/all.yaml, "./more/*/c.yaml", ./one.yaml, ../out.yaml, "https://u:hunter2@example.com/c.yaml"]`),
		"more/all.yaml":   catalogEntity("Location", "more", "target: ../all.yaml"),
		"more/a/c.yaml":   catalogEntity("Component", "a", "notes: {$text: ./notes}, limits: {$json: ./l.json}"),
		"more/a/notes":    "Ask first.",
		"more/a/l.json":   `{"rate": 5}`,
		"one.yaml":        catalogEntity("Component", "one", ""),
		"not-listed.yaml": catalogEntity("Component", "other", ""),
	}.dir(t)
	must(t, os.WriteFile(filepath.Join(dir, "../out.yaml"), []byte(catalogEntity("Component", "out", "")), 0o600))
	w, all := newWorld(t), filepath.Join(dir, "all.yaml")
	r := w.importPath(all)
	wantWarnings(t, r, "../out.yaml is outside", "https://example.com/c.yaml is a URL")
	if n := w.Counts().Entities; len(r.Imports) != 4 || n != 2 {
		t.Errorf("%d entities from %q", n, origins(r))
	}
	w.has("service:a", "notes", "Ask first.", "limits", `{"rate":5}`)
	w.importPath(dir)
	if n := len(w.Assertions(w.id("service:one"))); n != 1 {
		t.Errorf("%d origins assert it", n)
	}
	must(t, os.Remove(filepath.Join(dir, "one.yaml")))
	if w.importPath(all); w.Lookup("service:one") != graph.None {
		t.Error("a deleted target's entity stays")
	}
}

func TestBadCatalogFiles(t *testing.T) {
	good := catalogEntity("Component", "a", "")
	wantError(t, faultOf(t, "c.yaml", good+"---\napiVersion: backstage.io/v1alpha1\nkind: API\n"), "c.yaml:7:", "metadata.name")
	wantError(t, faultOf(t, "c.yaml", good+"kind: API\n"), "c.yaml:6:", "given twice")
	wantError(t, faultOf(t, "c.yaml", good+"x: y: z\n"), "c.yaml:6:", "invalid YAML")
	r := newWorld(t).importFiles(files{"c.yaml": good, "skeleton/catalog-info.yaml": "kind: Component\nmetadata:\n  name: ${{ values.name }}\n"})
	if len(r.Skipped) != 1 || !strings.Contains(r.Skipped[0].Reason, "template") {
		t.Errorf("skipped %v", r.Skipped)
	}
}

func TestNoSecretOfAHandWrittenFileIsKept(t *testing.T) {
	r := newWorld(t).importFiles(files{
		"c.yaml": strings.Replace(catalogEntity("Resource", "db", `connection: {url: "postgres://app:hunter2@db/shop", password: hunter2}`), "{name",
			`{annotations: {pagerduty.com/integration-key: hunter2, a/hook: "https://example.com/?token=hunter2"}, links: [{url: "https://hunter2@example.com"}], name`, 1),
		"o.yaml": "openapi: 3.0.0\ninfo: {title: A}\nservers: [{url: 'https://u:hunter2@example.com/v1?k=hunter2'}]\n" +
			"components: {schemas: {S: {example: hunter2, properties: {p: {default: hunter2}}}}}\n",
		"e.csv": "name,type,API Key,dsn\nshop,service,hunter2,mysql://app:hunter2@db\n",
		"r.md":  "# Access\n\n    PGPASSWORD=hunter2 psql\n",
	})
	if text := fmt.Sprint(r); len(r.Imports) != 4 || strings.Contains(text, "hunter2") {
		t.Errorf("got %s", text)
	}
}

func TestAHalfWrittenDefinitionChangesNothing(t *testing.T) {
	w, f := newWorld(t), files{
		"catalog-info.yaml": catalogEntity("API", "orders", "type: openapi, definition: {$text: api.yaml}"),
		"api.yaml":          "openapi: 3.0.3\ninfo: {title: Orders API}\npaths: {}\n",
	}
	w.importFiles(f)
	for _, start := range []string{"", "opena", "openapi: 3.0.3\n"} {
		f["api.yaml"] = start
		r, err := ingest.FS(t.Context(), f.fs(), "repo", ingest.Options{Graph: w.Graph})
		must(t, err)
		for _, imp := range r.Imports {
			if imp.Err == nil {
				t.Errorf("with %q, %s was imported", start, imp.Path)
			}
		}
	}
}
