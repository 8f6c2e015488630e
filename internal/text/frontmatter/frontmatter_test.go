package frontmatter

import (
	"fmt"
	"strings"
	"testing"
)

func TestFieldsKeepTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"---\nname: a\ndescription: Use when: asked\n---\nText.": `2 name=a; 3 description=Use when: asked; "Text."`,
		"\n---\nabout: >\n  two\n  lines\nglobs: *.sql\n...\n":   `3 about=two lines; 6 globs=*.sql; ""`,
		"+++\ndraft = true\ntitle = \"Late orders\"\n+++\nText.": `3 title=Late orders; "Text."`,
		"---\nname: never closed":                                `"---\nname: never closed"`,
		"Text.\n---\na: b\n---\n":                                `"Text.\n---\na: b\n---\n"`,
	} {
		front, body := Split(text)
		var got strings.Builder
		for f := range Fields(front) {
			fmt.Fprintf(&got, "%d %s=%s; ", f.Line, f.Key, f.Text())
		}
		if fmt.Fprintf(&got, "%q", body); got.String() != want {
			t.Errorf("%q gave %s, want %s", text, &got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("---\nname: a\ntools:\n- b\n---\nText.")
	f.Add("+++\ntitle = 'a'\n+++\n")
	f.Fuzz(func(t *testing.T, text string) {
		front, body := Split(text)
		if !strings.HasSuffix(text, body) {
			t.Errorf("the body %q is not the end of the text", body)
		}
		for field := range Fields(front) {
			if field.Line > 1+strings.Count(text, "\n") || strings.Contains(field.Text(), "\n") {
				t.Errorf("got %+v", field)
			}
		}
	})
}
