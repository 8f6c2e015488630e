package query

import (
	"cmp"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/text/md"
)

// partBytes is the size of the parts in which documents are paged: small enough
// for a small budget, and the same for every budget so that offsets hold.
const partBytes = 400

type documentsResult struct {
	*call
	id        graph.ID
	documents []graph.Attachment
}

func askDocuments(c *call) (result, error) {
	id, err := c.resolve(c.args.text("urn"))
	if err != nil {
		return nil, err
	}
	c.noteChangedFiles(id)
	return documentsResult{c, id, c.Documents(id)}, nil
}

func (r documentsResult) markdown() string {
	p := &assemble.Page{Head: []string{"# " + md.Count(len(r.documents), "document") + " on " + r.Code(r.id)}, Beyond: map[string]int{}}
	if len(r.documents) == 0 {
		p.Head = append(p.Head, "None is attached to it. assemble_context also reads those of its neighbours.")
	}
	offset, seen := r.args.integer("offset"), 0
	var items []*assemble.Item
	for _, d := range r.documents {
		opened := false
		for i, part := range splitQuote(md.Quote(d.Body)) {
			if seen++; seen <= offset {
				continue
			}
			kind := "passage"
			if i == 0 {
				kind = "document"
			}
			if len(items) >= r.mostLines() {
				p.Beyond[kind]++
				continue
			}
			if !opened {
				opened, part = true, r.documentHeading(d, i > 0)+"\n"+part
				if len(items) > 0 {
					part = "\n" + part
				}
			}
			items = append(items, p.Add(assemble.Item{Text: part, Kind: kind, Needs: items[max(0, len(items)-1):], Elastic: len(items) == 0}))
		}
	}
	p.Head = append(p.Head, pageNote(offset, seen)...)
	p.Fetch = func() string { return nextPage(offset, items, len(p.Beyond) > 0) }
	return r.pack(p).Text
}

func (c *call) documentHeading(d graph.Attachment, continued bool) string {
	heading := "## Document: " + md.Brief(cmp.Or(d.Title, "untitled"), describe.BriefBytes)
	if continued {
		return heading + " (continued)"
	}
	return heading + "\n" + c.documentSource(d)
}

// documentSource says where a document came from.
func (c *call) documentSource(d graph.Attachment) string {
	text := "From "
	if source := strings.TrimSpace(d.Source + " " + d.SourceID); source != "" {
		text += md.Brief(source, describe.BriefBytes) + ", "
	}
	text += c.Provenance(d.Stamp)
	if author := d.Properties.Get(graph.KeyAuthor); author != "" {
		text += ", by " + md.Brief(author, 80)
	}
	if d.Properties.Get(graph.KeyInferred) == "true" {
		text += " (inferred)"
	}
	return text
}

// splitQuote divides a block quote at the ends of lines or, in a long line, of words.
func splitQuote(quote string) (parts []string) {
	prefix := ""
	for len(quote) > partBytes {
		if end := strings.LastIndexByte(quote[:partBytes], '\n'); end > 0 {
			parts, quote, prefix = append(parts, prefix+quote[:end]), quote[end+1:], ""
			continue
		}
		// Ordinary paragraphs stay whole, so that a sentence can be quoted from them.
		if line, _, _ := strings.Cut(quote[:min(len(quote), 4*partBytes)], "\n"); len(line) < 4*partBytes {
			parts, quote, prefix = append(parts, prefix+line), quote[min(len(quote), len(line)+1):], ""
			continue
		}
		start := strings.TrimSuffix(md.Clip(quote, partBytes), "…")
		parts, quote, prefix = append(parts, prefix+start), quote[len(start):], "> …"
	}
	if quote != "" {
		parts = append(parts, prefix+quote)
	}
	return parts
}

func (r documentsResult) body() any {
	type documentJSON struct {
		graph.Document
		*graph.Stamp
	}
	urn := r.Entity(r.id).URN
	documents := make([]documentJSON, len(r.documents))
	for i, d := range r.documents {
		documents[i] = documentJSON{*d.Document, d.Stamp}
		documents[i].Entity = urn
	}
	return struct {
		URN       string         `json:"urn"`
		Total     int            `json:"total"`
		Documents []documentJSON `json:"documents"`
		Notes     []string       `json:"notes,omitempty"`
	}{urn, len(documents), documents, r.notes}
}
