package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/search/internal/passage"
)

const (
	// passagesPerDocument is the most that Passages returns of one document.
	passagesPerDocument = 40
	// outlineBytes is the size of the documents whose outlines are kept.
	outlineBytes = 8 << 20
	// What a word counts for in a passage's heading, text and document's title.
	inHeading, inText, inTitle = 1.0, 0.6, 0.15
	// ownName scales a word of the entity's name, which says which document is
	// wanted but not which part of it.
	ownName = 0.1
)

// Passages returns the passages of these entities' documents, those that best
// answer text first and otherwise in the order of urns and of the documents.
// Of a long document it returns only the best. Unknown URNs have none.
func (x *Index) Passages(ctx context.Context, text string, urns []string) ([]Passage, error) {
	if x.closing.Err() != nil {
		return nil, errClosed
	}
	x.mu.RLock()
	g := x.view.graph
	x.mu.RUnlock()
	text = tidy(text)
	query := queryWords(text)
	understand := sync.OnceValue(func() (m *meaning) {
		if len(query) > 0 {
			m, _ = x.understand(ctx, text)
		}
		return m
	})
	byScore := func(a, b Passage) int { return cmp.Compare(b.Score, a.Score) }
	var all []Passage
	seen := map[graph.ID]bool{}
	for _, urn := range urns {
		id := g.Lookup(urn)
		if id == graph.None || seen[id] {
			continue
		}
		seen[id] = true
		for n, d := range g.Documents(id) {
			o := x.outlines.of(d.Document)
			scores := o.match(query, g.Entity(id).Name)
			if m := understand(); m != nil {
				for i, cosine := range m.index.Similarities(m.vector, o.keys) {
					if !math.IsNaN(float64(cosine)) {
						scores[i] += (1 - scores[i]) * inText / 2 * clamp((float64(cosine)-x.weights.chance)/cosineSpan)
					}
				}
			}
			passages := make([]Passage, len(scores))
			for i, p := range o.passages {
				passages[i] = Passage{g.Entity(id).URN, d.Title, p.Heading, p.Text, n, i, scores[i]}
			}
			all = append(all, best(passages, passagesPerDocument, func(a, b Passage) int { return cmp.Or(byScore(a, b), a.Order-b.Order) })...)
		}
	}
	slices.SortStableFunc(all, byScore)
	return all, ctx.Err()
}

// outline is a document's passages, and where each stem is among them.
type outline struct {
	passages []passage.Passage
	keys     []uint64 // of the passages that may have a vector
	places   map[string][]place
	title    map[string]bool
}

type place struct {
	passage int32
	worth   float32
}

func newOutline(d *graph.Document) *outline {
	o := &outline{passages: passage.Split(d.Body), places: map[string][]place{}, title: stems(d.Title)}
	stemOf := map[string]string{}
	add := func(i int32, text string, worth float32) {
		for term := range keywords.Terms(text) {
			if stemOf[term] == "" {
				stemOf[term] = keywords.Stem(term)
			}
			places := o.places[stemOf[term]]
			if last := len(places) - 1; last < 0 || places[last].passage != i {
				o.places[stemOf[term]] = append(places, place{i, worth})
			} else if places[last].worth == inText {
				places[last].worth = inText * 1.2 // said more than once
			}
		}
	}
	for i, p := range o.passages {
		add(int32(i), keywords.Clip(p.Heading, maxProperty), inHeading)
		add(int32(i), p.Text, inText)
		if i < maxPassages {
			o.keys = append(o.keys, hash(passageText(d.Title, p)))
		}
	}
	return o
}

// match scores each passage by the share of the query that it has, a word
// counting for more the fewer passages have it.
func (o *outline) match(query []*word, name string) []float64 {
	scores, own := make([]float64, len(o.passages)), stems(name)
	var total, everywhere float64
	for _, q := range query {
		places := o.places[q.stem]
		weight := rarity(max(len(places), 1), len(scores))
		if own[q.stem] {
			weight *= ownName
		}
		total += weight
		var base float64
		if o.title[q.stem] {
			base = inTitle
		}
		everywhere += weight * base
		for _, p := range places {
			scores[p.passage] += weight * (float64(p.worth) - base)
		}
	}
	for i := range scores {
		if total > 0 {
			scores[i] = clamp((scores[i] + everywhere) / total)
		}
	}
	return scores
}

func stems(text string) map[string]bool {
	all := map[string]bool{}
	for term := range keywords.Terms(keywords.Clip(text, maxProperty)) {
		all[keywords.Stem(term)] = true
	}
	return all
}

// outlines keeps those of the documents read lately, and forgets them all when full.
type outlines struct {
	mu    sync.Mutex
	kept  map[*graph.Document]*outline
	bytes int
}

func (c *outlines) of(d *graph.Document) *outline {
	c.mu.Lock()
	o := c.kept[d]
	c.mu.Unlock()
	if o != nil {
		return o
	}
	o = newOutline(d)
	size := len(d.Body) + 100*len(o.places)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kept == nil || c.bytes > outlineBytes {
		c.kept, c.bytes = map[*graph.Document]*outline{}, 0
	}
	c.kept[d], c.bytes = o, c.bytes+size
	return o
}
