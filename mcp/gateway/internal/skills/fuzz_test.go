package skills

import (
	"strings"
	"testing"
)

// A name and a description are one line each, whichever line ends the file has.
func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: 'a b'\ndescription: >\n  Use: when\n\n  asked\n---\n# T\nFirst")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		name, description := frontMatter(text)
		n, d := frontMatter(strings.ReplaceAll(text, "\n", "\r\n"))
		if strings.Contains(name+description, "\n") || n != name || d != description {
			t.Errorf("got %q and %q, and with CRLF %q and %q", name, description, n, d)
		}
	})
}
