package search

import (
	"cmp"
	"iter"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/search/internal/passage"
)

// An entity is embedded in several aspects, and then passage by passage. Where
// an aspect would add nothing it repeats the summary, and so costs no vector.
const (
	aspectSummary     = iota // name, description and columns
	aspectName               // with its server or schema
	aspectDescription        // its opening alone
	aspects
)

const (
	maxEmbedded = 1000 // bytes of a text
	maxSummary  = 660  // bytes of a description within one
	maxOpening  = 250
	maxPassages = 200 // of one entity; keywords cover the rest
)

// embedded lists the texts that get a vector.
func (e *entry) embedded() []string {
	name := keywords.Clip(cmp.Or(keywords.Spaced(e.Name), e.URN), maxName)
	summary := name
	if e.Description != "" && !strings.EqualFold(e.Description, name) {
		summary += ": " + keywords.Clip(e.Description, maxSummary)
	}
	tool, separator := e.Type == "tool", ": "
	for _, part := range e.text[zoneParts] {
		if tool || len(summary) >= maxEmbedded {
			break
		}
		summary, separator = summary+separator+keywords.Spaced(part), ", "
	}
	summary = keywords.Clip(summary, maxEmbedded)

	texts := []string{summary, summary, summary}
	if tool || len(e.text[zoneParts]) > 0 {
		h := strings.TrimRight(home(e.Entity), urnMarks)
		texts[aspectName] = keywords.Spaced(h[strings.LastIndexAny(h, urnMarks)+1:]) + " " + name
	}
	if tool && e.Description != "" {
		texts[aspectDescription] = keywords.Clip(e.Description, maxOpening)
	}
	for _, d := range e.documents {
		for _, p := range passage.Split(d.Body) {
			if len(texts) == aspects+maxPassages {
				return texts
			}
			texts = append(texts, passageText(d.Title, p))
		}
	}
	return texts
}

func passageText(title string, p passage.Passage) string {
	return keywords.Clip(cmp.Or(p.Heading, title)+": "+keywords.Clip(p.Text, maxEmbedded), maxEmbedded)
}

// urnMarks part the levels of a URN.
const urnMarks = ":./#"

// home returns what an entity's URN shares with those of the other tools of
// its server, tables of its schema or columns of its table.
func home(e *graph.Entity) string {
	urn := strings.TrimSuffix(e.URN, e.Name)
	return urn[:strings.LastIndexAny(urn, urnMarks)+1]
}

// TextHashes yields the hashes under which a [VectorStore] keeps the vectors of a graph's texts.
func TextHashes(g *graph.Graph) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for id := range g.All() {
			for _, text := range newEntry(g, id).embedded() {
				if !yield(hash(text)) {
					return
				}
			}
		}
	}
}
