package search

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/postings"
)

// scratch is the memory that one search leaves for the next.
type scratch struct {
	sums     []sum // by number in a segment; all zero between segments
	postings []postings.Posting
}

// contender is an entity with its score for the shortlist.
type contender struct {
	id    graph.ID
	score float32
}

// scan scores every entity that has a word of the query. It returns in order the
// best n that keep allows, and counts by class all that are good enough to be hits.
//
// It takes one segment at a time, whose sums fit in the processor's cache, and
// looks no further at an entity whose sum is too small to matter.
func (r *ranking) scan(n int, keep func(graph.ID, sum) bool) (ids []graph.ID, confident []int) {
	confident = make([]int, len(r.classes))
	top := leaders{n: n}
	const margin = 1.001 // for rounding
	enough := float32(r.enough * *r.MinConfidence / margin)
	perGain, perEvidence, name := float32(r.w.keywords*margin), float32(r.w.coverage/r.queryWeight*margin), float32(r.w.nameShare*margin)
	for i, segment := range r.segments {
		sums := r.sumWords(i)
		for number, s := range sums {
			contends := perGain*s.bm25+perEvidence*s.evidence+name >= top.least
			if s.evidence < enough && !contends || s.evidence == 0 {
				continue
			}
			id := segment.entities[number]
			if id == graph.None || !r.accepted[r.briefs[id].class] || !r.underPrefix(id) {
				continue
			}
			if r.confident(s) {
				confident[r.briefs[id].class]++
			}
			if contends && !r.holding[id] && keep(id, s) {
				top.add(contender{id, r.shortlistScore(id, s)})
			}
		}
		clear(sums)
	}
	for id := range r.holding {
		if m := r.mark(id); m.score > 0 && keep(id, m.sum) {
			top.add(contender{id, m.score})
		}
	}
	for _, c := range best(top.all(), n, r.byShortlistScore) {
		ids = append(ids, c.id)
	}
	return ids, confident
}

// sumWords returns the sums of a segment's entities, or none if it has no word of the query.
func (r *ranking) sumWords(segment int) []sum {
	if !slices.ContainsFunc(r.query, func(q *word) bool { return len(q.lists[segment]) > 0 }) {
		return nil
	}
	size := len(r.segments[segment].entities)
	r.sums = slices.Grow(r.sums[:0], size)[:size]
	sums := r.sums
	for _, q := range r.query {
		weight, worths := float32(q.weight), q.worths
		for _, o := range q.lists[segment] {
			sums[o.number].add(weight, worths, o)
		}
	}
	return sums
}

func (r *ranking) byShortlistScore(a, b contender) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return r.graph.Compare(a.id, b.id)
}

func (r *ranking) byKeywords(a, b graph.ID) int {
	return r.byShortlistScore(contender{a, r.mark(a).score}, contender{b, r.mark(b).score})
}

// leaders keeps the entities that score as well as the n'th best, which saves
// breaking ties among the thousands that do not.
type leaders struct {
	n      int
	least  float32
	scores []float32 // the best so far
	found  []contender
}

func (l *leaders) add(c contender) {
	if c.score >= l.least {
		l.found = append(l.found, c)
	}
	if c.score <= l.least {
		return
	}
	if l.scores = append(l.scores, c.score); len(l.scores) == 2*l.n {
		slices.Sort(l.scores)
		l.scores = append(l.scores[:0], l.scores[l.n:]...)
		l.least = l.scores[0]
	}
}

func (l *leaders) all() []contender {
	return slices.DeleteFunc(l.found, func(c contender) bool { return c.score < l.least })
}
