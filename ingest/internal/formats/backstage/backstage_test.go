package backstage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestBackstageRelationsFromEitherEnd(t *testing.T) {
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(ingesttest.Files{"catalog-info.yaml": ingesttest.CatalogEntity("Component", "Shop", `owner: Data_Platform, system: retail, providesApis: [orders], dependsOn: ["Resource:default/DB"]`) +
		ingesttest.CatalogEntity("Resource", "db", `type: database, dependencyOf: ["component:shop", "component:billing/invoices"], owner: "user:on.call"`) +
		ingesttest.CatalogEntity("Group", "data-platform", "children: [dba], members: [on.call]") +
		ingesttest.CatalogEntity("User", "on.call", "profile: {email: Pager@example.com}") +
		strings.Replace(ingesttest.CatalogEntity("Component", "invoices", "owner: finance, consumesApis: [default/orders]"), "{name", "{namespace: billing, name", 1) +
		ingesttest.CatalogEntity("Cluster", "prod", "owner: data-platform"),
	})
	ingesttest.WantList(t, "shop", ingesttest.EdgesFrom(r, "service:shop"), "depends_on resource:db", "owned_by team:data-platform", "part_of system:retail", "provides api:orders")
	ingesttest.WantList(t, "invoices", ingesttest.EdgesFrom(r, "service:billing/invoices"), "consumes api:orders", "depends_on resource:db", "owned_by team:billing/finance")
	ingesttest.WantList(t, "impact", w.Downstream("database:db"), "api:orders", "service:billing/invoices", "service:shop")
	ingesttest.WantList(t, "child", w.Targets("team:dba", "member_of"), "team:data-platform")
	ingesttest.WantList(t, "custom kind", w.Targets("cluster:prod", "owned_by"), "team:data-platform")
	w.Same("person:on-call", "user:default/on.call", "person:pager@example.com")
	w.Same("service:shop", "component:default/shop")
}

func TestAResourceJoinsItsTable(t *testing.T) {
	catalog := ingesttest.CatalogEntity("Resource", "Orders", "type: table") + ingesttest.CatalogEntity("Resource", "public.orders", "type: postgres-table") +
		ingesttest.CatalogEntity("Resource", "model.shop.orders", "type: model") + ingesttest.CatalogEntity("Resource", "app_users", "type: table") +
		ingesttest.CatalogEntity("Resource", "fct_sales", "type: s3-bucket")
	ingesttest.EitherOrder(t, ingesttest.Files{"c.yaml": catalog, "w.jsonl": ingesttest.Warehouse}, "c.yaml", "w.jsonl", func(w *ingesttest.World) {
		w.Same("table:postgres/shop.public.orders", "resource:orders", "resource:default/public.orders", "resource:model.shop.orders")
		for name, want := range map[string]string{
			"resource:orders": "table:postgres/shop.public.orders", "resource:app_users": "table:app_users", "resource:fct_sales": "resource:fct_sales",
		} {
			if got := w.Entity(w.ID(name)).URN; got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	})
}

func TestLocationsImportEachFileOnce(t *testing.T) {
	dir := ingesttest.Files{
		"all.yaml":        ingesttest.CatalogEntity("Location", "all", `targets: [./more/all.yaml, "./more/*/c.yaml", ./one.yaml, ../out.yaml, "https://u:hunter2@example.com/c.yaml"]`),
		"more/all.yaml":   ingesttest.CatalogEntity("Location", "more", "target: ../all.yaml"),
		"more/a/c.yaml":   ingesttest.CatalogEntity("Component", "a", "notes: {$text: ./notes}, limits: {$json: ./l.json}"),
		"more/a/notes":    "Ask first.",
		"more/a/l.json":   `{"rate": 5}`,
		"one.yaml":        ingesttest.CatalogEntity("Component", "one", ""),
		"not-listed.yaml": ingesttest.CatalogEntity("Component", "other", ""),
	}.Dir(t)
	ingesttest.Must(t, os.WriteFile(filepath.Join(dir, "../out.yaml"), []byte(ingesttest.CatalogEntity("Component", "out", "")), 0o600))
	w, all := ingesttest.NewWorld(t), filepath.Join(dir, "all.yaml")
	r := w.ImportPath(all)
	ingesttest.WantWarnings(t, r, "../out.yaml is outside", "https://example.com/c.yaml is a URL")
	if n := w.Counts().Entities; len(r.Imports) != 4 || n != 2 {
		t.Errorf("%d entities from %q", n, ingesttest.Origins(r))
	}
	w.Has("service:a", "notes", "Ask first.", "limits", `{"rate":5}`)
	w.ImportPath(dir)
	if n := len(w.Assertions(w.ID("service:one"))); n != 1 {
		t.Errorf("%d origins assert it", n)
	}
	ingesttest.Must(t, os.Remove(filepath.Join(dir, "one.yaml")))
	if w.ImportPath(all); w.Lookup("service:one") != graph.None {
		t.Error("a deleted target's entity stays")
	}
}

func TestBadCatalogFiles(t *testing.T) {
	good := ingesttest.CatalogEntity("Component", "a", "")
	ingesttest.WantError(t, ingesttest.FaultOf(t, "c.yaml", good+"---\napiVersion: backstage.io/v1alpha1\nkind: API\n"), "c.yaml:7:", "metadata.name")
	ingesttest.WantError(t, ingesttest.FaultOf(t, "c.yaml", good+"kind: API\n"), "c.yaml:6:", "given twice")
	ingesttest.WantError(t, ingesttest.FaultOf(t, "c.yaml", good+"x: y: z\n"), "c.yaml:6:", "invalid YAML")
	r := ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{"c.yaml": good, "skeleton/catalog-info.yaml": "kind: Component\nmetadata:\n  name: ${{ values.name }}\n"})
	if len(r.Skipped) != 1 || !strings.Contains(r.Skipped[0].Reason, "template") {
		t.Errorf("skipped %v", r.Skipped)
	}
}

func TestNoSecretOfAHandWrittenFileIsKept(t *testing.T) {
	r := ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{
		"c.yaml": strings.Replace(ingesttest.CatalogEntity("Resource", "db", `connection: {url: "postgres://app:hunter2@db/shop", password: hunter2}`), "{name",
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
	w, f := ingesttest.NewWorld(t), ingesttest.Files{
		"catalog-info.yaml": ingesttest.CatalogEntity("API", "orders", "type: openapi, definition: {$text: api.yaml}"),
		"api.yaml":          "openapi: 3.0.3\ninfo: {title: Orders API}\npaths: {}\n",
	}
	w.ImportFiles(f)
	for _, start := range []string{"", "opena", "openapi: 3.0.3\n"} {
		f["api.yaml"] = start
		r, err := ingest.FS(t.Context(), f.FS(), "repo", ingest.Options{Graph: w.Graph})
		ingesttest.Must(t, err)
		for _, imp := range r.Imports {
			if imp.Err == nil {
				t.Errorf("with %q, %s was imported", start, imp.Path)
			}
		}
	}
}
