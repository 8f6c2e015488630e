package markdown

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// The parser takes quadratic time on long lines and deep lists, and an outline needs neither.
const (
	maxLine   = 2000
	maxMargin = 16 // bytes of indentation, bullets and quotation marks
)

// outline is what a document's structure says.
type outline struct {
	title   string   // its first top-level heading, or the heading that it opens with
	opening string   // the start of its first paragraph
	heads   []string // all its headings
}

var (
	blocks = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	// decoration is an image, an HTML tag, a site generator's shortcode, or the target of a link.
	decoration = regexp.MustCompile(`!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|<[^>]*>|\{\{.*?\}\}|\{#[^}]*\}|[\[*` + "`" + `]`)
)

func outlineOf(body string) outline {
	const openingBytes = 240
	var short []byte
	for line := range strings.Lines(body) {
		if len(line)-len(strings.TrimLeft(line, " \t>-*+.)0123456789")) > maxMargin && strings.Trim(line, "-\n") != "" {
			continue
		}
		short = append(append(short, strings.TrimSuffix(line[:min(len(line), maxLine)], "\n")...), '\n')
	}
	var o outline
	for n := blocks.Parse(text.NewReader(short)).FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			heading := string(n.Lines().Value(short))
			if o.heads = append(o.heads, heading); n.Level == 1 || o.opening == "" && len(o.heads) == 1 {
				o.title = cmp.Or(o.title, plain(heading, maxLine))
			}
		case *ast.Paragraph:
			if o.opening == "" {
				o.opening = plain(string(n.Lines().Value(short)), openingBytes)
			}
		}
	}
	return o
}

// plain returns the first words of some Markdown, without its markup.
func plain(markdown string, most int) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(decoration.ReplaceAllString(markdown[:min(len(markdown), 2*maxLine)], "")) {
		if b.Len()+len(word) > most {
			b.WriteString(" …")
			break
		}
		b.WriteString(" " + word)
	}
	return strings.ToValidUTF8(strings.TrimSpace(b.String()), "")
}
