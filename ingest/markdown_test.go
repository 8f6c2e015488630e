package ingest_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// attached lists, in order, the names of the entities other than its own that have a file's document. An inferred one ends in "?".
func (w *world) attached(file string) (names []string) {
	for id := range w.All() {
		for _, d := range w.Documents(id) {
			if d.SourceID == file && w.Type(id) != "document" {
				names = append(names, w.Entity(id).Name+map[string]string{"true": "?"}[d.Properties.Get("inferred")])
			}
		}
	}
	slices.Sort(names)
	return names
}

func TestWhatADocumentAttachesTo(t *testing.T) {
	cases := map[string]struct {
		text string
		want []string
	}{
		"front.md":        {"---\nEntities: [orders, \"job:later\"]\n---\nSee fct_sales.", []string{"later", "orders"}},
		"crlf.md":         {"\ufeff---\r\ntable: public.orders\r\n---\r\nText.", []string{"orders"}},
		"toml.md":         {"+++\ntitle = \"A\"\nentities = [\"orders\"]\n+++\nText.", []string{"orders"}},
		"agent.md":        {"---\nmodel: sonnet\ntools: Read, github:create_issue\nabout: Report a bug\n---\nText.", []string{"create_issue"}},
		"bad-front.md":    {"---\ntitle: a: b\n---\nSee fct_sales.", []string{"fct_sales?"}},
		"ruled/a/note.md": {"Rebuild **fct_sales**, then `orders`.", []string{"fct_sales?", "orders"}},
		"words.md":        {"Our orders and Orders come from app_users, not my_fct_sales or https://example.com/fct_sales.", nil},
		"code.md":         {"```sql\nselect * from shop.raw.app_users\n```\nand `orders`", []string{"app_users?", "orders?"}},
		"README.md":       {"# Shop\n\nWe build fct_sales.", nil},
		"sales/README.md": {"# fct_sales\n\nFrom `orders`.", []string{"fct_sales?"}},
		"cr.md":           {"---\rentity: orders\r---\rText.", []string{"orders"}},
		"deep.md":         {strings.Repeat("- ", 900) + "fct_sales" + strings.Repeat("\n", 50_000) + "End.", []string{"fct_sales?"}},
		"CHANGELOG.md":    {"# 1.0\n\n- fct_sales", nil},
	}
	f := files{"w.jsonl": warehouse, "LICENSE.md": "Permission is granted.", "vendor/x/doc.md": "Theirs.", "empty.md": "---\ntitle: A\n---\n"}
	for name, c := range cases {
		f[name] = c.text
	}
	w := newWorld(t)
	w.options.DocumentPaths = map[string][]string{"ruled/": {"orders"}}
	if r := w.importFiles(f); len(r.Skipped) != 3 {
		t.Errorf("skipped %v", r.Skipped)
	}
	for name, c := range cases {
		wantList(t, name, w.attached(name), c.want...)
	}
	if own := w.id("document:README.md"); w.Entity(own).Name != "Shop" || len(w.Documents(own)) != 1 {
		t.Errorf("got %+v", w.Entity(own))
	}
	w.unchangedBy(func() { w.importFiles(f) })
	wantError(t, faultOf(t, "a.md", "---\ntitle: a\nentities: b: c\n---\nText."), "a.md:3:", "invalid YAML")
}

func TestMentionsFollowTheGraph(t *testing.T) {
	w, dir := newWorld(t), files{"docs/late.md": "# Late\n\nRebuild fct_sales.", "w.jsonl": warehouse}.dir(t)
	w.importPath(filepath.Join(dir, "docs"))
	w.importPath(filepath.Join(dir, "w.jsonl"))
	wantList(t, "once it is imported", w.attached("late.md"), "fct_sales?")
	w.unchangedBy(func() { w.importPath(filepath.Join(dir, "docs")) })

	w.remove(filepath.Join(dir, "w.jsonl"))
	if n := w.Counts(); n.Placeholders+n.Edges != 0 || n.Documents != 1 {
		t.Errorf("once it is gone: %+v", n)
	}
}

func TestTwoRepositoriesKeepTheirReadmesApart(t *testing.T) {
	w, a, b := newWorld(t), files{"README.md": "# A"}.dir(t), files{"README.md": "# B"}.dir(t)
	both := func() { w.importPath(a); w.importPath(b) }
	both()
	w.unchangedBy(both)
	if n := w.Counts().Entities; n != 2 {
		t.Errorf("%d entities", n)
	}
}
