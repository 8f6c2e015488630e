package web

import (
	"html"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// maxRendered bounds the Markdown that is rendered, since some of its forms
// take time out of proportion. A longer text is shown as it is written.
const maxRendered = 64 << 10

// converter reads Markdown without HTML, so that markup stays text.
var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(guest{}, 0))),
	)
})

// guest renders what a text could use to reach outside its place on the page.
type guest struct{}

func (guest) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return writeLink(w, string(n.(*ast.Link).Destination), entering)
	})
	// An image would be loaded from the network, so it is a link to itself.
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if n.Parent().Kind() == ast.KindLink {
			return ast.WalkContinue, nil
		}
		status, err := writeLink(w, string(n.(*ast.Image).Destination), entering)
		if entering && !n.HasChildren() {
			_, err = w.WriteString("image")
		}
		return status, err
	})
	r.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		address := string(n.(*ast.AutoLink).URL(source))
		status, err := writeLink(w, address, entering)
		if entering {
			_, err = w.WriteString(html.EscapeString(address))
		}
		return status, err
	})
	r.Register(ast.KindHeading, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		tag := "h" + string(rune('1'+min(max(n.(*ast.Heading).Level, 2), 5))) + ">" // under the page's own two levels
		if !entering {
			tag = "/" + tag
		}
		_, err := w.WriteString("<" + tag)
		return ast.WalkContinue, err
	})
}

// writeLink leaves only the words of a link that is not to the web or to mail.
func writeLink(w util.BufWriter, address string, entering bool) (_ ast.WalkStatus, err error) {
	switch {
	case !isOutside(address):
	case entering:
		_, err = w.WriteString(`<a rel="noreferrer" href="` + html.EscapeString(address) + `">`)
	default:
		_, err = w.WriteString("</a>")
	}
	return ast.WalkContinue, err
}

func isOutside(address string) bool {
	u, err := url.Parse(address)
	return isWeb(address) || err == nil && u.Scheme == "mailto"
}

func isWeb(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// markdown renders a description or a document.
func markdown(text string) (template.HTML, error) {
	if len(text) > maxRendered {
		return template.HTML("<pre>" + html.EscapeString(text) + "</pre>"), nil
	}
	var b strings.Builder
	err := converter().Convert([]byte(text), &b)
	return template.HTML(b.String()), err
}

// sentence renders one of Sextant's own lines, in which only code spans are Markdown.
func sentence(text string) template.HTML {
	var b strings.Builder
	for {
		start := strings.IndexByte(text, '`')
		if start < 0 {
			break
		}
		rest := strings.TrimLeft(text[start:], "`")
		code, after, closed := strings.Cut(rest, text[start:len(text)-len(rest)])
		if !closed {
			break
		}
		b.WriteString(html.EscapeString(text[:start]) + "<code>" + html.EscapeString(strings.TrimSpace(code)) + "</code>")
		text = after
	}
	return template.HTML(b.String() + html.EscapeString(text))
}
