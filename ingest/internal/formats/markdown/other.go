package markdown

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Attach is for a Markdown file that another format has made an entity of. It
// attaches the document to that entity, and to what the file's text is about.
// The other format calls [Relink] when the graph changes.
func Attach(in *reader.Input, text string, doc graph.Document) (graph.Records, error) {
	front, _, _ := splitFrontMatter(text, func(string, ...any) {}) // it is the other format's, which need not be YAML
	p := page{Declared: slices.DeleteFunc(declaredIn(front, in), func(r reference) bool { return r.Loose })}
	var err error
	p.Ruled, err = ruledBy(in)
	p.bind(in.Known())
	p.Own.URN, p.Ruled, p.Declared = doc.Entity, slices.Concat(p.Declared, p.Ruled), nil
	r := p.records(in.Known(), doc, outlineOf(doc.Body))
	r.Entities = nil
	return r, err
}
