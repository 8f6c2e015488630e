package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
)

// sum is what the words of a query add up to in one entity.
type sum struct {
	bm25     float32
	evidence float32 // their weights, less for those that were guessed
	inName   uint8   // number of words
}

// with adds a word. Words are always added the heaviest first, so that sums round alike.
func (s sum) with(q *word, worth, gain float32, inName bool) sum {
	s.bm25 += float32(float32(q.weight) * gain) // converted, so that no processor fuses the two steps
	s.evidence += float32(float32(q.weight) * worth)
	if inName {
		s.inName++
	}
	return s
}

// sumOf adds up words in an entity, given its segment's position and its number there.
func sumOf(byWeight []*word, position int, number uint32) (s sum) {
	for _, q := range byWeight {
		if o := q.present[position].in(number); o != nil {
			s = s.with(q, q.worths[o.term], o.gain, o.inName())
		}
	}
	return s
}

// mark is how the words of a query match one entity.
type mark struct {
	words uint64 // a bit for each that it has
	zones uint16 // where any word is, as in a posting
}

func (m mark) in(zone int) bool { return m.zones>>(zone*countBits)&maxCount != 0 }

// findWords finds where the words of the query are, and how rare each is.
func (r *ranking) findWords() error {
	fields, counted := r.vocabulary(), r.wholes
	if r.wantsParts {
		counted.entities += r.parts.entities
		for zone := range zones {
			counted.having[zone] += r.parts.having[zone]
			counted.words[zone] += r.parts.words[zone]
		}
	}
	fields.expand(r.query, r.w)
	scale := newScaling(r.w, counted)
	for _, q := range r.query {
		if err := r.locate(q, scale); err != nil {
			return err
		}
		r.weigh(q, counted.entities)
	}
	r.byWeight = slices.Clone(r.query)
	slices.SortStableFunc(r.byWeight, func(a, b *word) int { return cmp.Compare(b.weight, a.weight) })
	r.weighQuery(rarity(1, counted.entities))
	return fields.err()
}

func (r *ranking) vocabulary() vocabulary {
	if r.wantsParts {
		return vocabulary{r.snapshot.Field(fieldWholes), r.snapshot.Field(fieldParts)}
	}
	return vocabulary{r.snapshot.Field(fieldWholes)}
}

func (r *ranking) weigh(q *word, entities int) {
	holders := 0
	for i, s := range r.segments {
		if p := q.present[i]; p != nil {
			holders += p.holders.common(s.live)
		}
	}
	q.weight = rarity(max(holders, 1), entities)
	slight := len(r.query) > 1 && (keywords.Asking(q.text) || len(q.text) == 1)
	if slight {
		q.weight *= r.w.asking * float64(min(holders, 1))
	}
	q.known = holders > 0 && !q.guessed && !slight
}

// rarity is BM25's inverse document frequency. A few entities are imagined
// beside the real ones, so that a word is not worthless for being in all three
// of a tiny graph's.
func rarity(holders, entities int) float64 {
	return math.Log(1 + (float64(entities-holders)+10.5)/(float64(holders)+0.5))
}

// mark returns where the words are in one entity.
func (r *ranking) mark(id graph.ID) (m mark) {
	if r.row(id).content == 0 {
		return m
	}
	position, number := r.address(id)
	for i, q := range r.query {
		if o := q.present[position].in(number); o != nil {
			m.words, m.zones = m.words|1<<i, m.zones|o.zones
		}
	}
	return m
}

// match returns an entity's sum and score, as the scan found them if it did.
func (r *ranking) match(id graph.ID) contender {
	c, ok := r.matches[id]
	if ok || r.row(id).content == 0 {
		return c
	}
	position, number := r.address(id)
	if c = (contender{id: id, sum: sumOf(r.byWeight, position, number)}); c.evidence > 0 && r.accepts(id) {
		if c.score = r.shortlistScore(&r.rows[id].brief, c.sum); r.holding[id] {
			c.score += 1000 // more than words can score
		}
	}
	r.matches[id] = c
	return c
}

// keywordScore is the part of an entity's score that comes from words.
func (r *ranking) keywordScore(nameLength uint16, s sum) float64 {
	if s.evidence == 0 {
		return 0
	}
	length := max(nameLength, 1)
	name := float64(min(uint16(s.inName), length)) / float64(length)
	return r.w.keywords*float64(s.bm25) + r.w.coverage*float64(s.evidence)/r.queryWeight + r.w.nameShare*name*name
}

func (r *ranking) shortlistScore(b *brief, s sum) float32 {
	return float32(r.keywordScore(b.lengths[zoneName], s) * r.classes[b.class].worth())
}
