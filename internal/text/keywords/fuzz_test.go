package keywords

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Terms are short, whole text, as the index needs its keys to be.
func FuzzTerms(f *testing.F) {
	f.Add("parseHTTPRequest OAuth2 İstanbul 用户表 café's \xff studies")
	f.Fuzz(func(t *testing.T, text string) {
		for term := range Terms(text) {
			if stem := Stem(term); stem == "" || !utf8.ValidString(term+" "+stem) || strings.ContainsAny(term, " \x00") || utf8.RuneCountInString(term) > MaxLength {
				t.Errorf("the term %q has the stem %q", term, stem)
			}
		}
	})
}
