package markdown

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Attach is for a Markdown file that another format has made an entity of. It
// attaches the document to that entity, and to what its front matter and the
// config name. The other format's inference calls [Infer].
func Attach(x *reader.Extract, in *reader.Input, text string, doc graph.Document) error {
	front, _, _ := splitFrontMatter(text, func(string, ...any) {}) // it is the other format's, which need not be YAML
	declared := slices.DeleteFunc(declaredIn(front, in), func(r reader.Reference) bool { return r.Role == reader.Optional })
	ruled, err := ruledBy(in)
	attach(x, doc, nil, append(declared, ruled...))
	return err
}

// attach adds a document under its own entity, and a copy for each reference.
// An edge marks those that are attached besides its own entity, not in its place.
func attach(x *reader.Extract, doc graph.Document, instead, besides []reader.Reference) {
	own := doc.Entity
	for i, r := range slices.Concat(instead, besides) {
		doc.Entity = x.Refer(r)
		if x.Documents = append(x.Documents, doc); i >= len(instead) {
			x.Edges = append(x.Edges, graph.Edge{Source: own, Target: doc.Entity, Type: graph.EdgeDocuments})
		}
	}
	doc.Entity = own
	x.Documents = append(x.Documents, doc)
}

// Infer attaches a document that is an entity of its own to what it mentions.
// One whose front matter names what it is about is no entity, and is attached to that alone.
func Infer(g *graph.Graph, x *reader.Extract) {
	doc, ok := OwnDocument(x)
	if !ok {
		return
	}
	x.Documents = slices.DeleteFunc(x.Documents, func(d graph.Document) bool { return d.Properties.Get(graph.KeyInferred) == "true" })
	x.Edges = slices.DeleteFunc(x.Edges, func(e graph.Edge) bool { return e.Type == graph.EdgeDocuments && e.Properties == inferred })
	besides := map[string]int{doc.Entity: 1}
	for _, e := range x.Edges {
		besides[e.Target]++
	}
	declares := doc.Source == source && slices.ContainsFunc(x.Documents, func(d graph.Document) bool {
		besides[d.Entity]--
		return besides[d.Entity] < 0
	})
	if !declares {
		infer(x, g, doc, outlineOf(doc.Body))
		return
	}
	x.Entities, x.Edges, x.Sites = nil, nil, nil
	x.Documents = slices.DeleteFunc(x.Documents, func(d graph.Document) bool { return d.Entity == doc.Entity })
}

// OwnDocument returns the text of a file that is one entity.
func OwnDocument(x *reader.Extract) (graph.Document, bool) {
	i := slices.IndexFunc(x.Documents, func(d graph.Document) bool { return len(x.Entities) == 1 && d.Entity == x.Entities[0].URN })
	if i < 0 {
		return graph.Document{}, false
	}
	return x.Documents[i], true
}
