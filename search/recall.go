package search

import (
	"math"

	"github.com/sextant/sextant/graph"
)

const (
	// unrelated is the cosine with an entity's mean lesson below which no single one is compared.
	unrelated = 0.15
	// sameQuestion is the likeness to a lesson that makes a hit of its entity on its own.
	sameQuestion = 0.7
)

// ramp is 0 up to a likeness that chance reaches, and rises from there.
type ramp struct{ from, slope float64 }

func (r ramp) at(likeness float64) float64 { return r.slope * max(0, likeness-r.from) }

// recall makes candidates of the entities that queries like this one led to.
// It goes by likeness and never by number, so that an entity with many lessons
// gains nothing on a query about something else.
func (r *ranking) recall() {
	s := r.syllabus
	if s == nil || len(s.pupils) == 0 {
		return
	}
	var vector []float32
	forWords := r.w.taughtWordsAlone
	if r.meaning != nil {
		vector, forWords = unit(r.meaning.vector), r.w.taughtWords
	}
	for i, words := range r.sharedWords() {
		p := &s.pupils[i]
		id := withURN(r.graph, p.urn)
		if id == graph.None || r.rejects(id) {
			continue
		}
		mean, nearest := dot(vector, p.mean), 0.0
		if mean > unrelated {
			for _, past := range p.vectors {
				nearest = max(nearest, dot(vector, past))
			}
		}
		if learned := r.w.taughtMean.at(mean) + r.w.taughtNearest.at(nearest) + forWords.at(words); learned > 0 {
			c := r.candidate(id)
			if c.learned = learned; max(nearest, words) >= sameQuestion {
				c.recalled = clamp(max(nearest, words))
			}
		}
	}
}

// sharedWords says, from 0 to 1, how alike the query is in words to the most
// alike lesson of each pupil.
func (r *ranking) sharedWords() []float64 {
	s := r.syllabus
	alike := make([]float64, len(s.pupils))
	if r.Mode == "semantic" {
		return alike
	}
	type overlap struct{ words, weight float64 }
	shared, whole := make([]overlap, len(s.lessons)), 0.0
	for _, q := range r.query {
		// A word counts for little if many entities have it, or many lessons do.
		weight := q.weight * rarity(max(len(s.having[q.stem]), 1), len(s.lessons))
		whole += weight
		for _, lesson := range s.having[q.stem] {
			shared[lesson].words++
			shared[lesson].weight += weight
		}
	}
	for i, o := range shared {
		if l := s.lessons[i]; o.weight > 0 {
			alike[l.pupil] = max(alike[l.pupil], math.Sqrt(o.weight/whole*o.words/float64(l.stems)))
		}
	}
	return alike
}
