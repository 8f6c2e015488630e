package codeowners

import (
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	for _, c := range []struct {
		rules, file, want string
		gitLab            bool
	}{
		{"* @a\n*.sql @b @c # not @d", "m/x.sql", "@b @c", false},
		{"*.sql @b\r\n* @a\r\n", "m/x.sql", "@a", false},
		{"/apps/ @a\n/apps/github", "apps/github/x", "", false},
		{"docs/* @a", "docs/x.md", "@a", false},
		{"docs/* @a", "docs/y/x.md", "", false},
		{"apps/ @a", "x/apps/y/z", "@a", false},
		{"apps/ @a", "x/apps", "", false},
		{"**/logs @a", "x/logs/y", "@a", false},
		{"a/b/ @a", "x/a/b/c", "", false},
		{"a/b/ @a", "x/a/b/c", "@a", true},
		{"/Docs/ @a", "docs/x", "", false},
		{`my\ files/ @a`, "my files/x", "@a", false},
		{"/app/[id]/ @a", "app/[id]/x", "@a", false},
		{"* @a\n!x @b\nx nobody", "x", "@a", false},
		{"* @a\n[Docs] @b\n*.md\n^[Data][2] @c\n*.sql\n[DOCS]\nx.md @d @@maintainer", "x.md", "@a @d", false},
		{"[Docs] @b\n*.md", "y/x.md", "@b", false},
		{"[All]\n* @a\n!*.rb\n/x/*.rb @b", "x/y.rb", "", false},
	} {
		var owners []string
		for _, s := range parse(c.rules, c.gitLab, t.Logf) {
			owners = append(owners, s.match(c.file).owners...)
		}
		if got := strings.Join(owners, " "); got != c.want {
			t.Errorf("%q gives %s to %q, want %q", c.rules, c.file, got, c.want)
		}
	}
}
