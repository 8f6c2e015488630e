package codeowners_test

import (
	"path/filepath"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestCodeOwnersOwnWhatFilesDefine(t *testing.T) {
	model := func(project, name, path string) string {
		return `{"kind":"entity","urn":"table:` + name + `","source":"dbt","properties":{"project":"` + project + `","path":"` + path + `"}}` + "\n"
	}
	w := ingesttest.NewWorld(t)
	w.ImportPath(ingesttest.Files{"m.jsonl": model("shop", "a", "models/a.sql") + model("shop", "b", "models/marts/b.sql") + model("other", "c", "models/a.sql")}.Dir(t))
	dir := ingesttest.Files{
		".github/CODEOWNERS":        "* @acme/everyone\n/analytics/models/ @acme/Data_Platform\nmarts/ pager@example.com\n",
		"CODEOWNERS":                "* @acme/unused\n",
		"analytics/dbt_project.yml": "name: 'shop'\n",
		"catalog-info.yaml": ingesttest.CatalogEntity("Component", "owned", "owner: finance") + ingesttest.CatalogEntity("Component", "free", "") +
			ingesttest.CatalogEntity("Group", "data-platform", "") + ingesttest.CatalogEntity("User", "on-call", "profile: {email: pager@example.com}"),
	}.Dir(t)
	ingesttest.WantWarnings(t, w.ImportPath(dir), ".github/CODEOWNERS comes first")
	for name, want := range map[string][]string{
		"table:a": {"team:data-platform"}, "table:b": {"person:on-call"}, "table:c": nil,
		"service:owned": {"team:finance"}, "service:free": {"team:everyone"},
	} {
		ingesttest.WantList(t, name, w.Targets(name, "owned_by"), want...)
	}
	w.Same("team:data-platform", "group:default/data-platform")
	w.UnchangedBy(func() { w.ImportPath(dir) })
	w.Remove(filepath.Join(dir, "catalog-info.yaml"))
	if w.Lookup("service:free") != graph.None {
		t.Error("what a removed file defined still has an owner")
	}
}

func TestCodeOwnersNamedAlone(t *testing.T) {
	w, dir := ingesttest.NewWorld(t), ingesttest.Files{".github/CODEOWNERS": "/docs/ @acme/writers\n", "docs/a.md": "Text."}.Dir(t)
	w.ImportPath(filepath.Join(dir, "docs"))
	w.ImportPath(filepath.Join(dir, ".github", "CODEOWNERS"))
	ingesttest.WantList(t, "owners", w.Targets("document:a.md", "owned_by"), "team:writers")
}

func TestCodeOwnersAgreeingWithBackstageChangeNothingAgain(t *testing.T) {
	w, dir := ingesttest.NewWorld(t), ingesttest.Files{
		"CODEOWNERS":        "* @acme/payments\n",
		"schema.sql":        "CREATE TABLE public.orders (id serial);",
		"catalog-info.yaml": ingesttest.CatalogEntity("Resource", "orders", "type: table, owner: payments"),
	}.Dir(t)
	w.ImportPath(dir)
	w.UnchangedBy(func() { w.ImportPath(dir) })
}
