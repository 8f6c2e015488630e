package search

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/sextant/sextant/graph"
)

// contender is an entity with its score for the shortlist, which is 0 if it may not be a hit.
type contender struct {
	id    graph.ID
	score float32
	sum
}

// scan scores every entity that has a word of the query. It returns in order the
// best n that keep allows, and counts by class all that are good enough to be hits.
func (r *ranking) scan(n int, keep func(graph.ID, sum) bool) (ids []graph.ID, confident []int) {
	var all []contender
	confident = make([]int, len(r.classes))
	for _, found := range divide(len(r.segments), func(s *scratch, segments iter.Seq[int]) *scanner {
		found := &scanner{ranking: r, scratch: s, keep: keep, top: leaders{n: n}, counts: make([]int, len(r.classes))}
		for i := range segments {
			found.segment(i)
		}
		return found
	}) {
		all = append(all, found.top.all()...)
		for class, n := range found.counts {
			confident[class] += n
		}
	}
	for id := range r.holding {
		if c := r.match(id); c.score > 0 && keep(id, c.sum) {
			all = append(all, c)
		}
	}
	for _, c := range best(all, n, r.byShortlistScore) {
		ids, r.matches[c.id] = append(ids, c.id), c
	}
	return ids, confident
}

// scanner takes one segment at a time, whose sums fit in the processor's cache,
// and looks no further at an entity whose sum is too small to matter.
type scanner struct {
	*ranking
	*scratch
	keep   func(graph.ID, sum) bool
	top    leaders
	counts []int // by class
}

func (r *scanner) segment(i int) {
	const margin = 1.001 // for rounding
	perGain, perEvidence, name := float32(r.w.keywords*margin), float32(r.w.coverage/r.queryWeight*margin), float32(r.w.nameShare*margin)
	// A gain is never more than its evidence, so one comparison rules out most.
	floor := min(float32(r.enough**r.MinConfidence/margin), (r.top.least-name)/(perGain+perEvidence))
	segment, sums := &r.segments[i], r.sumWords(i)
	for _, number := range r.reaching(sums, max(floor, math.SmallestNonzeroFloat32)) {
		s, id, b := sums[number], segment.entities[number], &segment.briefs[number]
		if id == graph.None || !r.accepted[b.class] || !r.underPrefix(id) {
			continue
		}
		if r.confident(s) {
			r.counts[b.class]++
		}
		if perGain*s.bm25+perEvidence*s.evidence+name < r.top.least {
			continue
		}
		if score := r.shortlistScore(b, s); score >= r.top.least && !r.holding[id] && r.keep(id, s) {
			r.top.add(contender{id, score, s})
		}
	}
	clear(sums)
}

// sumWords returns the sums of a segment's entities, or none if it has no word of the query.
func (r *scanner) sumWords(segment int) []sum {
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

// reaching lists the sums that have so much evidence. Which do is past
// predicting, so the loop has no branch.
func (r *scanner) reaching(sums []sum, floor float32) []int32 {
	r.numbers = slices.Grow(r.numbers[:0], len(sums))[:len(sums)]
	numbers, n := r.numbers, 0
	least := math.Float32bits(floor) - 1 // positive numbers are in the order of their bits
	for i := range sums {
		numbers[n] = int32(i)
		n += int((least - math.Float32bits(sums[i].evidence)) >> 31)
	}
	return numbers[:n]
}

func (r *ranking) byShortlistScore(a, b contender) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return r.graph.Compare(a.id, b.id)
}

func (r *ranking) byKeywords(a, b graph.ID) int {
	return r.byShortlistScore(r.match(a), r.match(b))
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
	if len(l.found) == cap(l.found) {
		l.found = slices.Grow(l.all(), len(l.found)/2+l.n) // dropping those that have been passed
	}
	l.found = append(l.found, c)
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
