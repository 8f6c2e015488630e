package search

import (
	"math"
	"slices"

	"github.com/sextant/sextant/graph"
)

// page counts the matches and returns those that were asked for. They are the
// candidates, then the other keyword matches, then a crowd of named columns.
func (r *ranking) page() (Results, []*candidate) {
	counts := make([]int, len(r.classes))
	for _, c := range r.candidates {
		counts[r.rows[c.id].class]++
	}
	rest := r.rest()
	for _, ids := range [][]graph.ID{rest, r.crowd} {
		for _, id := range ids {
			counts[r.briefs[id].class]++
		}
	}
	results := Results{Total: len(r.candidates) + len(rest) + len(r.crowd), Types: map[string]int{}, Hits: []Hit{}}
	for class, n := range counts {
		if n > 0 {
			results.Types[r.classes[class].typ] += n
		}
	}

	start := min(r.Offset, results.Total)
	end := start + min(r.Size, results.Total-start)
	all := slices.Clone(r.candidates)
	if end > len(all) {
		for _, id := range best(rest, end-len(all), r.byKeywords) {
			all = append(all, &candidate{id: id, score: r.keywordScore(id), confidence: r.restConfidence(id)})
		}
	}
	named := len(all)
	if end > len(all) {
		for _, id := range best(r.crowd, end-len(all), r.graph.Compare) {
			all = append(all, &candidate{id: id, tier: tierPart, confidence: r.opts.ExactMatchConfidence})
		}
	}
	// Scores are made to agree with the order, which tiers decide first.
	ceiling, top := math.Inf(1), 1.0
	for _, c := range r.candidates {
		top = max(top, c.score)
	}
	for i, c := range all[:end] {
		if c.score /= top; c.tier > tierNone && i < named {
			c.score = 1 + (float64(c.tier-1)+c.score)/float64(tierExact)
		}
		ceiling = min(ceiling, c.score)
		c.score = ceiling
	}
	return results, all[start:end]
}

// rest lists the keyword matches that are good enough but were not shortlisted.
func (r *ranking) rest() []graph.ID {
	if r.Mode == "semantic" {
		return nil
	}
	for id := range r.byID {
		r.marks[id].score = 0
	}
	ids := r.holders[:0]
	for _, id := range r.matched {
		if r.marks[id].score > 0 && r.restConfidence(id) >= *r.MinConfidence {
			ids = append(ids, id)
		}
	}
	return ids
}

func (r *ranking) restConfidence(id graph.ID) float64 {
	if r.meaning == nil {
		return r.keywordEvidence(id)
	}
	return either(0, r.keywordEvidence(id))
}
