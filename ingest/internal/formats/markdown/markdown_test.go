package markdown_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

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
	f := ingesttest.Files{"w.jsonl": ingesttest.Warehouse, "LICENSE.md": "Permission is granted.", "vendor/x/doc.md": "Theirs.", "empty.md": "---\ntitle: A\n---\n"}
	for name, c := range cases {
		f[name] = c.text
	}
	w := ingesttest.NewWorld(t)
	w.Options.DocumentPaths = map[string][]string{"ruled/": {"orders"}}
	if r := w.ImportFiles(f); len(r.Skipped) != 3 {
		t.Errorf("skipped %v", r.Skipped)
	}
	for name, c := range cases {
		ingesttest.WantList(t, name, w.Attached(name), c.want...)
	}
	if own := w.ID("document:README.md"); w.Entity(own).Name != "Shop" || len(w.Documents(own)) != 1 {
		t.Errorf("got %+v", w.Entity(own))
	}
	w.UnchangedBy(func() { w.ImportFiles(f) })
	ingesttest.WantError(t, ingesttest.FaultOf(t, "a.md", "---\ntitle: a\nentities: b: c\n---\nText."), "a.md:3:", "invalid YAML")
}

func TestMentionsFollowTheGraph(t *testing.T) {
	w, dir := ingesttest.NewWorld(t), ingesttest.Files{"docs/late.md": "# Late\n\nRebuild fct_sales.", "w.jsonl": ingesttest.Warehouse}.Dir(t)
	w.ImportPath(filepath.Join(dir, "docs"))
	w.ImportPath(filepath.Join(dir, "w.jsonl"))
	ingesttest.WantList(t, "once it is imported", w.Attached("late.md"), "fct_sales?")
	w.UnchangedBy(func() { w.ImportPath(filepath.Join(dir, "docs")) })

	w.Remove(filepath.Join(dir, "w.jsonl"))
	if n := w.Counts(); n.Placeholders+n.Edges != 0 || n.Documents != 1 {
		t.Errorf("once it is gone: %+v", n)
	}
}

func TestTwoRepositoriesKeepTheirReadmesApart(t *testing.T) {
	w, a, b := ingesttest.NewWorld(t), ingesttest.Files{"README.md": "# A"}.Dir(t), ingesttest.Files{"README.md": "# B"}.Dir(t)
	both := func() { w.ImportPath(a); w.ImportPath(b) }
	both()
	w.UnchangedBy(both)
	if n := w.Counts().Entities; n != 2 {
		t.Errorf("%d entities", n)
	}
}
