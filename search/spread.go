package search

import (
	"slices"

	"github.com/sextant/sextant/graph"
)

const (
	// spreaders is the number of best candidates whose relevance spreads.
	spreaders = 30
	// hubNeighbours is the most neighbours that an entity may bring along. One
	// with more only lifts those that matched by themselves, and lifts them less.
	hubNeighbours = 24
	hubDamping    = 0.85
	// along is the edges that relevance travels: not to owners or policies.
	along = graph.Upstream | graph.Downstream
)

// spread mixes each entity's score with that of its best neighbour.
func (r *ranking) spread() {
	type offer struct {
		from  *candidate
		score float64
	}
	seeds := slices.Clone(r.candidates[:min(spreaders, len(r.candidates))])
	matched := len(r.candidates)
	neighbours, damping := make([][]graph.ID, len(seeds)), make([]float64, len(seeds))
	for i, seed := range seeds {
		neighbours[i], damping[i] = r.neighbours(seed, r.candidates[:min(matched, shortlisted)])
		for _, id := range neighbours[i] {
			r.candidate(id)
		}
	}
	r.score(r.candidates[matched:])

	offers := map[*candidate]offer{}
	give := func(from, to *candidate, damping float64) {
		score := from.score
		if r.queryWeight > 0 {
			score += r.w.complement * r.weightOf(r.marks[from.id].words&^r.marks[to.id].words) / r.queryWeight *
				min(1, to.score/max(from.score, 1e-9))
		}
		score *= damping
		if o, ok := offers[to]; !ok || score > o.score || score == o.score && r.graph.Compare(from.id, o.from.id) < 0 {
			offers[to] = offer{from, score}
		}
	}
	for i, seed := range seeds {
		for _, id := range neighbours[i] {
			give(seed, r.byID[id], damping[i])
			give(r.byID[id], seed, damping[i])
		}
	}
	for _, c := range r.candidates {
		o := offers[c]
		if o.score > c.score && c.tier == tierNone && !slices.Contains(seeds, c) {
			c.via = o.from.id
		}
		c.score += r.w.spread * (max(o.score, r.w.alone*c.score) - c.score)
	}
}

// neighbours lists the entities that a seed's relevance reaches, and the part of it that they get.
func (r *ranking) neighbours(seed *candidate, matched []*candidate) (ids []graph.ID, damping float64) {
	for other := range r.graph.Neighbors(seed.id, along) {
		if r.accepts(other) && !slices.Contains(ids, other) {
			if ids = append(ids, other); len(ids) > hubNeighbours {
				break
			}
		}
	}
	if len(ids) <= hubNeighbours {
		return ids, 1
	}
	ids = ids[:0]
	for _, c := range matched[:min(len(matched), 2*spreaders)] {
		if slices.ContainsFunc(r.graph.Between(seed.id, c.id), func(l graph.Link) bool { return l.Direction&along != 0 }) && c != seed {
			ids = append(ids, c.id)
		}
	}
	return ids, hubDamping
}
