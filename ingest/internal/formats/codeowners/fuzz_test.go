package codeowners

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// Owners are the file's own words, a rule's shortcut hides no match, and braces are plain characters.
func FuzzRules(f *testing.F) {
	f.Add("* @a/b\n/docs/**/*.md docs@example.com # why\n", "docs/x/a.md", false)
	f.Add("^[S][2] @c\n[a-c]?\\ d/\n!*.go", "a1 d/e", true)
	f.Add(`\{a,b} @c`, `\a`, false)
	f.Fuzz(func(t *testing.T, text, file string, gitLab bool) {
		for _, s := range parse(text, gitLab, func(string, ...any) {}) {
			for _, r := range s.rules {
				matches := slices.ContainsFunc(r.patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, file) })
				if matches && !strings.ContainsRune(text, utf8.RuneError) && !strings.Contains(file, r.literal) {
					t.Errorf("%q matches, but lacks %q", r.patterns, r.literal)
				}
				if p := strings.NewReplacer(`\\`, "", `\{`, "").Replace(r.patterns[0]); strings.Contains(p, "{") {
					t.Errorf("%q has alternatives", r.patterns)
				}
			}
			for _, owner := range s.match(file).owners {
				if !strings.Contains(text, owner) || !strings.Contains(owner, "@") {
					t.Errorf("%q is no owner of the file's", owner)
				}
			}
		}
	})
}
