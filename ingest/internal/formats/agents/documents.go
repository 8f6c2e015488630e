package agents

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/markdown"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Documents is any other Markdown. A document uses the tools that it spells in full, with their server's name.
var Documents = func() reader.Format {
	f := markdown.Format
	f.Inference = &reader.Inference{Prepare: prepareDocuments, Concerned: documentsConcerned}
	return f
}()

func prepareDocuments(g *graph.Graph) func(*reader.Extract) {
	b := toolsOf(g)
	b.inFullOnly = true
	return func(x *reader.Extract) {
		markdown.Infer(g, x)
		doc, ok := markdown.OwnDocument(x)
		if !ok {
			return
		}
		found, line := findings{}, 1
		if len(x.Sites) > 0 { // a document is defined where its text starts
			line = x.Sites[0].Line
		}
		if b.maySpell(doc.Body) {
			b.scan(doc.Body, line, found)
		}
		setUses(x, b.edges(&x.Entities[0], found))
	}
}

// maySpell spares the scan a text that has no server's name before a separator.
func (b *toolbox) maySpell(text string) bool {
	if len(b.servers) == 0 || strings.Contains(text, "mcp_") || strings.Contains(text, `mcp\_`) {
		return len(b.servers) > 0
	}
	for name, tools := range b.listed {
		if strings.Contains(text, name) && slices.ContainsFunc(tools, func(tool string) bool { return strings.Contains(text, tool) }) {
			return true
		}
	}
	return false
}

// documentsConcerned makes due, when tools or servers change, the documents that spell a tool or did so.
func documentsConcerned(c reader.Change) func(origin, rules string) bool {
	if !toolsChanged(c) && !serversChanged(c) {
		return nil
	}
	before, after := toolsOf(c.Before), toolsOf(c.Graph)
	return func(origin, _ string) bool {
		documents := reader.Asserted(c.Graph, origin).Documents
		return len(documents) > 0 && (before.maySpell(documents[0].Body) || after.maySpell(documents[0].Body))
	}
}
