package search

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
)

const (
	// spreaders is the number of best candidates whose relevance spreads.
	spreaders = 30
	// hubNeighbours is the most neighbours that an entity may bring along. One
	// with more only lifts those that are there anyway, and lifts them less.
	hubNeighbours = 24
	hubDamping    = 0.85
	// vastDegree is the number of edges past which a hub passes on nothing.
	vastDegree = 2000
	// along is the edges that relevance travels: not to owners or policies.
	along = graph.Upstream | graph.Downstream
)

// offer is the relevance that a neighbour passes on.
type offer struct {
	from  *candidate
	score float64
}

// spread mixes each entity's score with that of its best neighbour.
func (r *ranking) spread() {
	matched := slices.Clip(r.candidates)
	seeds := matched[:min(spreaders, len(matched))]
	hubs := make([]bool, len(seeds))
	for i, seed := range seeds {
		neighbours := r.neighbours(seed.id)
		if hubs[i] = len(neighbours) > hubNeighbours; !hubs[i] {
			for _, id := range neighbours {
				r.candidate(id)
			}
		}
	}
	r.score(r.candidates[len(matched):])

	offers := map[*candidate][]offer{}
	for i, seed := range seeds {
		damping := 1.0
		if hubs[i] {
			if damping = hubDamping; r.graph.Degree(seed.id) > vastDegree {
				continue
			}
		}
		for id := range r.graph.Neighbors(seed.id, along) {
			if c := r.byID[id]; c != nil && r.accepts(id) {
				offers[c] = append(offers[c], offer{seed, seed.score * damping})
				offers[seed] = append(offers[seed], offer{c, c.score * damping})
			}
		}
	}
	for i, c := range r.candidates {
		own, received := c.score, r.w.alone*c.score
		if offered := offers[c]; offered != nil {
			first := slices.MinFunc(offered, func(a, b offer) int {
				return cmp.Or(cmp.Compare(b.score, a.score), r.graph.Compare(a.from.id, b.from.id))
			})
			received = max(received, first.score)
			if first.score > own && c.tier == tierNone && (i >= len(seeds) || c.confidence < *r.MinConfidence) {
				c.via = first.from.id
			}
			r.bridge(c, first.from, offered)
		}
		c.score += r.w.spread * (received - own)
	}
}

// bridge lifts an entity that joins two others, each with words of the query
// that the other lacks. It may have none of them itself.
func (r *ranking) bridge(c, first *candidate, offered []offer) {
	var most float64
	own, one := r.mark(c.id).words, r.mark(first.id).words
	for _, o := range offered {
		other := r.mark(o.from.id).words
		if joined := min(r.share(one&^other&^own), r.share(other&^one&^own)); joined > 0 {
			most = max(most, joined)
			c.confidence = max(c.confidence, min(r.keywordEvidence(r.match(first.id).sum), r.keywordEvidence(r.match(o.from.id).sum)))
		}
	}
	c.score += r.w.bridge * most
}

// share returns the part of the query's weight that some of its words have.
func (r *ranking) share(words uint64) float64 {
	if words == 0 {
		return 0
	}
	return r.weightOf(words) / r.queryWeight
}

// neighbours lists those that may be hits, stopping once they are too many.
func (r *ranking) neighbours(id graph.ID) (ids []graph.ID) {
	for other := range r.graph.Neighbors(id, along) {
		if r.accepts(other) && !slices.Contains(ids, other) {
			if ids = append(ids, other); len(ids) > hubNeighbours {
				break
			}
		}
	}
	return ids
}
