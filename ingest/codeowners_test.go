package ingest_test

import (
	"path/filepath"
	"testing"

	"github.com/sextant/sextant/graph"
)

func TestCodeOwnersOwnWhatFilesDefine(t *testing.T) {
	model := func(project, name, path string) string {
		return `{"kind":"entity","urn":"table:` + name + `","source":"dbt","properties":{"project":"` + project + `","path":"` + path + `"}}` + "\n"
	}
	w := newWorld(t)
	w.importPath(files{"m.jsonl": model("shop", "a", "models/a.sql") + model("shop", "b", "models/marts/b.sql") + model("other", "c", "models/a.sql")}.dir(t))
	dir := files{
		".github/CODEOWNERS":        "* @acme/everyone\n/analytics/models/ @acme/Data_Platform\nmarts/ pager@example.com\n",
		"CODEOWNERS":                "* @acme/unused\n",
		"analytics/dbt_project.yml": "name: 'shop'\n",
		"catalog-info.yaml": catalogEntity("Component", "owned", "owner: finance") + catalogEntity("Component", "free", "") +
			catalogEntity("Group", "data-platform", "") + catalogEntity("User", "on-call", "profile: {email: pager@example.com}"),
	}.dir(t)
	wantWarnings(t, w.importPath(dir), ".github/CODEOWNERS comes first")
	for name, want := range map[string][]string{
		"table:a": {"team:data-platform"}, "table:b": {"person:on-call"}, "table:c": nil,
		"service:owned": {"team:finance"}, "service:free": {"team:everyone"},
	} {
		wantList(t, name, w.targets(name, "owned_by"), want...)
	}
	w.same("team:data-platform", "group:default/data-platform")
	w.unchangedBy(func() { w.importPath(dir) })
	w.remove(filepath.Join(dir, "catalog-info.yaml"))
	if w.Lookup("service:free") != graph.None {
		t.Error("what a removed file defined still has an owner")
	}
}

func TestCodeOwnersNamedAlone(t *testing.T) {
	w, dir := newWorld(t), files{".github/CODEOWNERS": "/docs/ @acme/writers\n", "docs/a.md": "Text."}.dir(t)
	w.importPath(filepath.Join(dir, "docs"))
	w.importPath(filepath.Join(dir, ".github", "CODEOWNERS"))
	wantList(t, "owners", w.targets("document:a.md", "owned_by"), "team:writers")
}

func TestCodeOwnersAgreeingWithBackstageChangeNothingAgain(t *testing.T) {
	w, dir := newWorld(t), files{
		"CODEOWNERS":        "* @acme/payments\n",
		"schema.sql":        "CREATE TABLE public.orders (id serial);",
		"catalog-info.yaml": catalogEntity("Resource", "orders", "type: table, owner: payments"),
	}.dir(t)
	w.importPath(dir)
	w.unchangedBy(func() { w.importPath(dir) })
}
