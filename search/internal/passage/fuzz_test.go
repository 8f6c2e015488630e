package passage

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Passages are bounded pieces of the document, in its order, that cut no character.
func FuzzSplit(f *testing.F) {
	f.Add("# A\n\ntext\n\nB\n--\n```\n# no\n```\n", uint8(1))
	f.Add("é word ", uint8(255))
	f.Fuzz(func(t *testing.T, piece string, times uint8) {
		body := strings.Repeat(piece, 1+2*int(times))
		rest := body
		for _, p := range Split(body) {
			var found bool
			if _, rest, found = strings.Cut(rest, p.Text); !found || utf8.ValidString(body) && !utf8.ValidString(p.Text) {
				t.Fatalf("%q is not the next piece of the document", p.Text)
			}
			if len(p.Text) > target+limit && p.Heading != "" {
				t.Fatalf("a passage has %d bytes", len(p.Text))
			}
		}
	})
}
