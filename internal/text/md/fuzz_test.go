package md

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A Markdown parser finds each piece of text inside the block that it was put in.
func FuzzTextStaysInPlace(f *testing.F) {
	f.Add("# a\r```\n# b\n\x1b[31m\xff", uint8(5))
	f.Add("a\n---\n<!-- `` é\u202e", uint8(15))
	parser := goldmark.DefaultParser()
	f.Fuzz(func(t *testing.T, s string, size uint8) {
		page := "a " + Code(s) + "\n\n" + Quote(s) + "\n\nb " + Line(s) + "\n\n# end\n"
		var kinds []string
		for n := parser.Parse(text.NewReader([]byte(page))).FirstChild(); n != nil; n = n.NextSibling() {
			if kinds = append(kinds, n.Kind().String()); len(kinds) == 1 && s != "" && (n.ChildCount() != 2 || n.LastChild().Kind() != ast.KindCodeSpan) {
				t.Errorf("%q is not one code span", Code(s))
			}
		}
		if strings.Join(kinds, " ") != "Paragraph Blockquote Paragraph Heading" || !utf8.ValidString(page) || strings.ContainsAny(page, "\x1b\r\x00") {
			t.Errorf("got %v from %q", kinds, page)
		}
		if short := Brief(s, int(size)); len(short) > int(size)+len("…") || !utf8.ValidString(short) {
			t.Errorf("%q is not text of %d bytes", short, size)
		}
	})
}
