package search

import (
	"cmp"
	"math"
	"slices"
)

const (
	// companySize is the number of best candidates that show what a query is about.
	companySize = 50
	// rrfOffset is the usual constant of reciprocal rank fusion.
	rrfOffset = 60
)

// subject returns the mean vector of the best candidates, or nil if there is none to use.
func (r *ranking) subject() []float32 {
	if r.meaning == nil {
		return nil
	}
	var keys []uint64
	for _, c := range r.candidates[:min(companySize, len(r.candidates))] {
		keys = append(keys, r.rows[c.id].keys[:aspects]...)
	}
	return r.meaning.index.Mean(keys)
}

// judgeByCompany lifts the hits that are like the other good ones: near their
// subject, or from the same server or schema as a better one. This reorders
// hits and never makes one.
func (r *ranking) judgeByCompany(subject []float32) {
	var squares float64
	for _, component := range subject {
		squares += float64(component * component)
	}
	if squares > 0 {
		for c, cosines := range r.cosines(subject, r.candidates) {
			likeness := r.w.blend(cosines)
			if math.IsNaN(likeness) {
				likeness = math.Sqrt(squares) // what the average one has
			}
			c.score += r.w.subject * math.Sqrt(squares) * max(likeness, 0) * r.worth(c.id)
		}
	}
	bestAt := map[string]float64{}
	for _, c := range r.candidates {
		h := home(r.graph.Entity(c.id))
		bestAt[h] = max(bestAt[h], c.score)
	}
	for _, c := range r.candidates {
		c.score += r.w.home * (bestAt[home(r.graph.Entity(c.id))] - c.score) * r.worth(c.id)
	}
}

// fuseRanks replaces the scores by reciprocal rank fusion, scaled to reach 1.
func (r *ranking) fuseRanks() {
	slices.SortFunc(r.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.cosine, a.cosine), r.graph.Compare(a.id, b.id))
	})
	for i, c := range r.candidates {
		c.score = c.learned + r.worth(c.id)*rrfOffset/2/float64(rrfOffset+i+1)
	}
	slices.SortFunc(r.candidates, func(a, b *candidate) int { return r.byKeywords(a.id, b.id) })
	for i, c := range r.candidates {
		if r.mark(c.id).words != 0 {
			c.score += r.worth(c.id) * rrfOffset / 2 / float64(rrfOffset+i+1)
		}
	}
}
