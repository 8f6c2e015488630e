package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/sextant/sextant/graph"
)

const (
	// shortlisted is the number of keyword matches that are scored in full. The
	// others follow them, in the order of their keyword scores.
	shortlisted = 200
	// placeholderWorth scales the score of an entity that nobody has described.
	placeholderWorth = 0.5
	// manyDependants is the number past which an entity counts as no more used.
	manyDependants = 16
	// rrfOffset is the usual constant of reciprocal rank fusion.
	rrfOffset = 60
)

// candidate is an entity that may be a hit.
type candidate struct {
	id         graph.ID
	via        graph.ID
	tier       tier
	cosine     float64 // its texts' cosines, blended
	closest    float64 // the cosine of the text that counted most
	passage    uint64  // that text, if it is a passage
	score      float64
	confidence float64
}

func (r *ranking) candidate(id graph.ID) *candidate {
	c := r.byID[id]
	if c == nil {
		c = &candidate{id: id}
		r.byID[id], r.candidates = c, append(r.candidates, c)
	}
	return c
}

func (r *ranking) rejects(id graph.ID) bool { return !r.accepts(id) }

// shortlist adds the best matches by keyword and by vector to the candidates.
func (r *ranking) shortlist() {
	ids := r.holders[:0]
	for _, id := range r.matched {
		if r.accepts(id) {
			ids = append(ids, id)
			r.bestBM25 = max(r.bestBM25, float64(r.marks[id].bm25))
		}
	}
	for _, id := range ids {
		r.marks[id].score = float32(r.keywordScore(id) * r.worth(id))
	}
	r.holders = ids[:0]
	for _, id := range best(ids, shortlisted, r.byKeywords) {
		r.candidate(id)
	}
	if r.meaning != nil {
		r.addNearest()
	}
}

func (r *ranking) byKeywords(a, b graph.ID) int {
	if x, y := r.marks[a].score, r.marks[b].score; x != y {
		return cmp.Compare(y, x)
	}
	return r.graph.Compare(a, b)
}

func (r *ranking) byScore(a, b *candidate) int {
	if c := cmp.Or(cmp.Compare(b.tier, a.tier), cmp.Compare(b.score, a.score)); c != 0 {
		return c
	}
	return r.graph.Compare(a.id, b.id)
}

// score scores the candidates and sorts them.
func (r *ranking) score() {
	r.scoreEach(r.candidates)
	if r.Mode == "hybrid" && r.opts.Fusion == "rrf" {
		r.fuseRanks()
	}
	slices.SortFunc(r.candidates, r.byScore)
}

func (r *ranking) scoreEach(candidates []*candidate) {
	if r.meaning != nil {
		r.compare(candidates)
	}
	for _, c := range candidates {
		keywords, evidence := r.keywordScore(c.id), r.keywordEvidence(c.id)
		switch {
		case r.meaning == nil:
			c.score, c.confidence = keywords/r.w.allKeywords(), evidence
		case math.IsNaN(c.cosine): // not embedded yet, so its words stand in
			c.cosine = r.w.related * evidence * keywords / r.w.allKeywords()
			c.score, c.confidence = c.cosine, evidence
		default:
			c.score, c.confidence = max(c.cosine, 0), r.w.confidence(c.closest, evidence)
		}
		if r.Mode == "hybrid" {
			c.score += keywords
		}
		if c.tier != tierCrowd {
			c.score *= r.worth(c.id) * (1 + r.w.used*r.use(c.id))
		}
		switch {
		case c.tier.exact():
			c.confidence = r.opts.ExactMatchConfidence
		case c.tier == tierMistyped:
			c.confidence = max(c.confidence, r.w.typo)
		case c.tier != tierNone:
			c.confidence = max(c.confidence, r.w.form)
		}
	}
}

func (w *weights) allKeywords() float64 { return w.keywords + w.coverage + w.nameShare }

// confidence joins two kinds of evidence, either of which can be enough.
func (w *weights) confidence(cosine, keywords float64) float64 {
	meaning := clamp((cosine - w.unrelated) / (w.related - w.unrelated))
	return 1 - (1-meaning)*(1-keywords*keywords)
}

func (r *ranking) worth(id graph.ID) float64 {
	if r.class(id).placeholder {
		return placeholderWorth
	}
	return 1
}

// use says, from 0 to 1, how much depends on an entity, which puts a table
// ahead of its staging copy.
func (r *ranking) use(id graph.ID) float64 {
	var dependants []graph.ID
	for other := range r.graph.Neighbors(id, graph.Downstream) {
		if !r.class(other).part && !slices.Contains(dependants, other) {
			if dependants = append(dependants, other); len(dependants) == manyDependants {
				break
			}
		}
	}
	return math.Log1p(float64(len(dependants))) / math.Log1p(manyDependants)
}

// fuseRanks replaces the scores by reciprocal rank fusion, scaled to reach 1.
func (r *ranking) fuseRanks() {
	slices.SortFunc(r.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.cosine, a.cosine), r.graph.Compare(a.id, b.id))
	})
	for i, c := range r.candidates {
		c.score = r.worth(c.id) * rrfOffset / 2 / float64(rrfOffset+i+1)
	}
	slices.SortFunc(r.candidates, func(a, b *candidate) int { return r.byKeywords(a.id, b.id) })
	for i, c := range r.candidates {
		if r.marks[c.id].words != 0 {
			c.score += r.worth(c.id) * rrfOffset / 2 / float64(rrfOffset+i+1)
		}
	}
}

// best returns the first n of items in order. It rearranges items.
func best[T any](items []T, n int, order func(a, b T) int) []T {
	kept, full := items[:0], false
	for _, item := range items {
		if full && order(item, kept[n-1]) > 0 {
			continue
		}
		if kept = append(kept, item); len(kept) == 2*n {
			slices.SortFunc(kept, order)
			kept, full = kept[:n], true
		}
	}
	slices.SortFunc(kept, order)
	return kept[:min(n, len(kept))]
}
