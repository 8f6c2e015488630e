package search

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/words"
)

// tally holds the keyword scores of a query, in an array that is used again.
type tally struct {
	marks   []mark // by graph.ID
	matched []graph.ID
	holders []graph.ID // of the word being read
	scratch []occurrence
}

// mark is how the words of a query match one entity.
type mark struct {
	words    uint64 // a bit for each that it has
	bm25     float32
	score    float32 // for the shortlist
	evidence float32 // their weights, less for those that were guessed
	// For the word being read: its frequency, and what its best term counts for.
	frequency, worth float32
	zones            uint16 // where any word is, as in a posting
	inName           uint8  // number of words
	nameHas          bool   // the word being read
}

func (t *tally) reset(size int) {
	for _, id := range t.matched {
		t.marks[id] = mark{}
	}
	t.matched = t.matched[:0]
	t.marks = append(t.marks, make([]mark, max(0, size-len(t.marks)))...)
}

// order sorts the matches by ID if they are many, so that later passes over
// them read memory in sequence.
func (t *tally) order() {
	if len(t.matched) < len(t.marks)/16 {
		return
	}
	t.matched = t.matched[:0]
	for id := range t.marks {
		if t.marks[id].words != 0 {
			t.matched = append(t.matched, graph.ID(id))
		}
	}
}

func (m *mark) in(zone int) bool { return m.zones>>(zone*countBits)&maxCount != 0 }

// scoreWords gives each entity that has a word of the query its BM25F score.
func (r *ranking) scoreWords() error {
	fields, counted := vocabulary{r.snapshot.Field(fieldWholes)}, r.wholes
	if r.wantsParts {
		fields = append(fields, r.snapshot.Field(fieldParts))
		counted.entities += r.parts.entities
		for zone := range zones {
			counted.having[zone] += r.parts.having[zone]
			counted.words[zone] += r.parts.words[zone]
		}
	}
	scale := scaling{flat: float32(1 - r.w.length)}
	for zone := range zones {
		scale.weight[zone] = float32(r.w.zone[zone])
		scale.slope[zone] = float32(r.w.length) * float32(counted.having[zone]) / float32(max(counted.words[zone], 1))
	}
	fields.expand(r.query, r.w)
	for i, q := range r.query {
		for _, term := range slices.Sorted(maps.Keys(q.terms)) { // in order, so that sums round alike
			for n, f := range fields {
				r.addTerm(r.occurrences(f, termKey{n, term, scale}), float32(q.terms[term]))
			}
		}
		r.addWord(i, counted.entities)
	}
	r.order()
	r.weighQuery(rarity(1, counted.entities))
	var err error
	for _, f := range fields {
		err = errors.Join(err, f.Err)
	}
	return err
}

// addTerm adds a term's occurrences to the word being read.
func (r *ranking) addTerm(list []occurrence, worth float32) {
	for _, o := range list {
		m := &r.marks[o.id]
		if m.worth == 0 {
			r.holders = append(r.holders, o.id)
		}
		if worth > m.worth {
			m.worth = worth
		}
		m.frequency += worth * o.frequency
		m.zones |= o.zones
		m.nameHas = m.nameHas || o.zones&maxCount != 0
	}
}

// addWord adds the word that has been read to the scores of its holders.
func (r *ranking) addWord(i, entities int) {
	q := r.query[i]
	q.weight = rarity(max(len(r.holders), 1), entities)
	slight := len(r.query) > 1 && (words.Asking(q.text) || len(q.text) == 1)
	if slight {
		q.weight *= r.w.asking * float64(min(len(r.holders), 1))
	}
	q.known = len(r.holders) > 0 && !q.guessed && !slight
	weight, k := float32(q.weight), float32(r.w.saturation)
	for _, id := range r.holders {
		m := &r.marks[id]
		if m.words == 0 {
			r.matched = append(r.matched, id)
		}
		m.words |= 1 << i
		m.bm25 += weight * m.worth * m.frequency / (k + m.frequency)
		m.evidence += weight * m.worth
		if m.nameHas {
			m.inName++
		}
		m.frequency, m.worth, m.nameHas = 0, 0, false
	}
	r.holders = r.holders[:0]
}

// rarity is BM25's inverse document frequency. A few entities are imagined
// beside the real ones, so that a word is not worthless for being in all three
// of a tiny graph's.
func rarity(holders, entities int) float64 {
	return math.Log(1 + (float64(entities-holders)+10.5)/(float64(holders)+0.5))
}

// keywordScore is the part of an entity's score that comes from words.
func (r *ranking) keywordScore(id graph.ID) float64 {
	m := &r.marks[id]
	if m.words == 0 {
		return 0
	}
	length := max(r.briefs[id].lengths[zoneName], 1)
	name := float64(min(uint16(m.inName), length)) / float64(length)
	return r.w.keywords*float64(m.bm25) + r.w.coverage*float64(m.evidence)/r.queryWeight + r.w.nameShare*name*name
}
