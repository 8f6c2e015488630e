package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
)

// maxColumns is the most columns that a hit names.
const maxColumns = 5

// explain makes a hit, saying which of its columns and documents matched.
func (r *ranking) explain(c *candidate, o *outlines) Hit {
	round := func(x float64) float64 { return math.Round(x*1e4) / 1e4 }
	hit := Hit{URN: r.graph.Entity(c.id).URN, Score: round(c.score), Confidence: round(c.confidence), Exact: c.tier.exact()}
	if c.via != graph.None {
		hit.Via = r.graph.Entity(c.via).URN
	}
	// Only words that the name lacks need explaining.
	wanted := r.mark(c.id).words &^ r.wordsIn(r.graph.Entity(c.id).Name)
	if m := r.mark(c.id); c.tier == tierHolder || wanted != 0 && (m.in(zoneParts) || m.in(zoneDetail)) {
		hit.Columns = r.matchingColumns(c, wanted)
	}
	wanted &^= r.wordsIn(r.graph.Entity(c.id).Description)
	if c.passage != 0 || wanted != 0 && r.mark(c.id).in(zoneDocuments) {
		hit.Document = r.matchingDocument(c, wanted, o)
	}
	return hit
}

// wordsIn returns a bit for each word of the query that a text has.
func (r *ranking) wordsIn(text string) (found uint64) {
	if r.termWords == nil {
		r.termWords = map[string]uint64{}
		for i, q := range r.query {
			for term := range q.terms {
				r.termWords[term] |= 1 << i
			}
		}
	}
	for term := range keywords.Terms(keywords.Clip(text, maxProperty)) {
		found |= r.termWords[term]
	}
	return found
}

func (r *ranking) weightOf(found uint64) (weight float64) {
	for i, q := range r.query {
		if found>>i&1 != 0 {
			weight += q.weight
		}
	}
	return weight
}

func (r *ranking) matchingColumns(c *candidate, wanted uint64) []string {
	type match struct {
		name   string
		weight float64
	}
	var matches []match
	for _, id := range r.graph.Columns(c.id) {
		column := r.graph.Entity(id)
		if c.tier == tierHolder && keywords.Squashed(column.Name) == keywords.Squashed(r.Text) {
			return []string{column.Name}
		}
		name, description := r.wordsIn(column.Name), r.wordsIn(column.Description)
		if (name|description)&wanted != 0 {
			matches = append(matches, match{column.Name, r.weightOf(name) + r.weightOf(description&^name)/3})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.weight, a.weight) })
	var names []string
	for _, m := range matches[:min(len(matches), maxColumns)] {
		if m.weight > matches[0].weight/2 {
			names = append(names, m.name)
		}
	}
	return names
}

func (r *ranking) matchingDocument(c *candidate, wanted uint64, o *outlines) (title string) {
	var most float64
	for _, d := range r.graph.Documents(c.id) {
		outline := o.of(d.Document)
		if slices.Contains(outline.keys, c.passage) {
			return d.Title
		}
		found := r.wordsIn(d.Title)
		for term, bits := range r.termWords {
			if outline.places[keywords.Stem(term)] != nil {
				found |= bits
			}
		}
		if weight := r.weightOf(found & wanted); weight > most {
			title, most = d.Title, weight
		}
	}
	return title
}
