// Package scrub takes secrets out of records, by whatever route they come.
package scrub

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/redact"
)

// Records edits records in place, and reports whether any held a secret. Equal records stay equal.
func Records(r graph.Records) (changed bool) {
	// Neighbouring records often share a text, as a file's documents do.
	edit := func(clean func(string) string) func(*string) {
		var was, is string
		return func(text *string) {
			if *text == "" {
				return
			}
			if *text != was {
				was, is = *text, clean(*text)
			}
			changed, *text = changed || is != was, is
		}
	}
	name, title, prose, properties := edit(redact.Name), edit(redact.Text), edit(cleanText.skipping(redact.Text)), edit(cleanJSON.skipping(redact.JSON))
	for i := range r.Entities {
		e := &r.Entities[i]
		name(&e.URN)
		for i := range e.Aliases {
			name(&e.Aliases[i])
		}
		title(&e.Name)
		prose(&e.Description)
		properties((*string)(&e.Properties))
	}
	for i := range r.Edges {
		e := &r.Edges[i]
		name(&e.Source)
		name(&e.Target)
		properties((*string)(&e.Properties))
	}
	for i := range r.Documents {
		d := &r.Documents[i]
		name(&d.Entity)
		name(&d.SourceID)
		title(&d.Title)
		prose(&d.Body)
		properties((*string)(&d.Properties))
	}
	return changed
}

// Batch edits a batch's records, sites and gaps in place.
func Batch(b graph.Batch) {
	Records(b.Records)
	for i := range b.Sites {
		b.Sites[i].Subject, b.Sites[i].Target = redact.Name(b.Sites[i].Subject), redact.Name(b.Sites[i].Target)
	}
	for i := range b.Gaps {
		b.Gaps[i].Subject, b.Gaps[i].Name = redact.Name(b.Gaps[i].Subject), redact.Text(b.Gaps[i].Name)
		b.Gaps[i].Message = redact.Message(b.Gaps[i].Message)
	}
}
