package passage

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSplit(t *testing.T) {
	for body, want := range map[string][]Passage{
		"Intro\n# A #\n\n  one\n\ntwo\n## Empty\n## C#\nthree": {{"", "Intro"}, {"A", "  one\n\ntwo"}, {"C#", "three"}},
		"# A\r\n\r\n```sh\r\n# comment\r\n```\r\n#channel\r\n": {{"A", "```sh\r\n# comment\r\n```\r\n#channel"}},
		"\ufeff# A\none":                    {{"A", "one"}},
		"Title\n=====\ntext\n\n---\n\nmore": {{"Title", "text\n\n---\n\nmore"}},
		"# Only a heading":                  {{"", "Only a heading"}},
		"":                                  nil,
	} {
		if got := Split(body); !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, want %q", body, got, want)
		}
	}
}

func TestLongSectionsAreCutAndNothingIsLost(t *testing.T) {
	for _, unit := range []string{"A paragraph.\n\n", "a line\n", "word ", "語"} {
		body := strings.Repeat(unit, 5000)
		var all strings.Builder
		for _, p := range Split("# H\n" + body) {
			if len(p.Text) > limit || p.Heading != "H" || !utf8.ValidString(p.Text) {
				t.Fatalf("%q: got %d bytes under %q", unit, len(p.Text), p.Heading)
			}
			all.WriteString(p.Text)
		}
		if bare := strings.NewReplacer(" ", "", "\n", ""); bare.Replace(all.String()) != bare.Replace(body) {
			t.Errorf("%q: text was lost", unit)
		}
	}
}
