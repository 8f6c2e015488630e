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
)

// candidate is an entity that may be a hit.
type candidate struct {
	id         graph.ID
	via        graph.ID
	tier       tier
	cosine     float64 // its texts' cosines, blended
	closest    float64 // the cosine of the text that counted most
	passage    uint64  // that text, if it is a passage
	learned    float64 // what lessons add to its score
	recalled   float64 // the confidence that they give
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
	var ids []graph.ID
	ids, r.confidents = r.scan(shortlisted, func(graph.ID, sum) bool { return true })
	for _, id := range ids {
		if c := r.candidate(id); r.holding[id] {
			c.raise(tierHolder)
		}
	}
	if r.meaning != nil {
		r.addNearest()
	}
}

func (r *ranking) byScore(a, b *candidate) int {
	if c := cmp.Or(cmp.Compare(b.tier, a.tier), cmp.Compare(b.score, a.score)); c != 0 {
		return c
	}
	return r.graph.Compare(a.id, b.id)
}

// rank finds the candidates that are hits, and puts them in order.
func (r *ranking) rank() {
	r.shortlist()
	r.recall()
	r.score(r.candidates)
	slices.SortFunc(r.candidates, r.byScore)
	subject := r.subject()
	if r.Spread {
		r.spread()
	}
	r.dropWeak()
	if r.Mode == "hybrid" && r.opts.Fusion == "rrf" {
		r.fuseRanks()
	} else {
		r.judgeByCompany(subject)
	}
	slices.SortFunc(r.candidates, r.byScore)
}

func (r *ranking) score(candidates []*candidate) {
	if r.meaning != nil {
		r.compare(candidates)
	}
	chance, ideal := r.chance(), r.w.keywords*r.queryWeight+r.w.coverage+r.w.nameShare
	for _, c := range candidates {
		s := r.match(c.id).sum
		keywords, evidence := r.keywordScore(r.rows[c.id].lengths[zoneName], s), r.keywordEvidence(s)
		switch {
		case r.meaning == nil:
			c.score, c.confidence = keywords/ideal, evidence
		case math.IsNaN(c.cosine): // not embedded yet, so its words stand in
			c.cosine = evidence * keywords / ideal / 2
			c.score, c.confidence = c.cosine, evidence
		default:
			c.score, c.confidence = max(c.cosine, 0), either(cosineEvidence(c.closest, chance), evidence)
		}
		if r.Mode == "hybrid" {
			c.score += keywords
		}
		c.score, c.confidence = c.score+c.learned, max(c.confidence, c.recalled)
		c.score *= r.worth(c.id) * (1 + r.w.used*r.use(c.id))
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

func (r *ranking) worth(id graph.ID) float64 { return r.class(id).worth() }

func (c *class) worth() float64 {
	if c.placeholder {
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
