package search

import (
	"math"
	"slices"

	"github.com/sextant/sextant/graph"
)

// page counts the matches and returns those that were asked for. They are the
// candidates, then the other keyword matches, then a crowd of named columns.
func (r *ranking) page() (Results, []*candidate) {
	counts, rest := r.rest()
	for _, c := range r.candidates {
		counts[r.rows[c.id].class]++
	}
	for _, id := range r.crowd {
		counts[r.rows[id].class]++
	}
	results := Results{Total: len(r.candidates) + rest + len(r.crowd), Types: map[string]int{}, Hits: []Hit{}}
	for class, n := range counts {
		if n > 0 {
			results.Types[r.classes[class].typ] += n
		}
	}

	start := min(r.Offset, results.Total)
	end := start + min(r.Size, results.Total-start)
	all := slices.Clone(r.candidates)
	if end > len(all) && rest > 0 {
		ids, _ := r.scan(end-len(all), func(id graph.ID, s sum) bool { return r.byID[id] == nil && r.confident(s) })
		for _, id := range ids {
			s := r.match(id).sum
			all = append(all, &candidate{id: id, score: r.keywordScore(r.rows[id].lengths[zoneName], s), confidence: r.restConfidence(s)})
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

// rest counts, by class and in all, the keyword matches that are good enough but were never candidates.
func (r *ranking) rest() (counts []int, total int) {
	if r.Mode == "semantic" {
		return make([]int, len(r.classes)), 0
	}
	counts = r.confidents
	for id := range r.byID {
		if m := r.match(id); m.score > 0 && r.confident(m.sum) {
			counts[r.rows[id].class]--
		}
	}
	for _, n := range counts {
		total += n
	}
	return counts, total
}

func (r *ranking) confident(s sum) bool { return r.restConfidence(s) >= *r.MinConfidence }

func (r *ranking) restConfidence(s sum) float64 {
	if r.meaning == nil {
		return r.keywordEvidence(s)
	}
	return either(0, r.keywordEvidence(s))
}
