package search

import (
	"cmp"
	"iter"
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
			found.scanSegment(i)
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

// scanner takes one segment at a time. It divides the entities by what each word
// of the query is worth in them, 64 at a step, and stops as soon as a part is known
// to be good enough or not, and to have no leader. So it looks at few one by one.
type scanner struct {
	*ranking
	*scratch
	keep   func(graph.ID, sum) bool
	top    leaders
	counts []int // by class

	*segment
	position int
	words    []*word // those that the segment has, the heaviest first
	rest     []sum   // the most that each of them and those after it can add
}

const (
	margin = 1.001 // for rounding
	// fewBlocks is the size of a part that is not worth dividing.
	fewBlocks = 4
)

func (r *scanner) scanSegment(position int) {
	r.segment, r.position = &r.segments[position], position
	r.words = slices.DeleteFunc(append(r.words[:0], r.byWeight...), func(q *word) bool { return q.present[position] == nil })
	if len(r.words) == 0 {
		return
	}
	r.rest = append(r.rest[:0], make([]sum, len(r.words)+1)...)
	for i, q := range slices.Backward(r.words) {
		var most group
		for _, g := range q.present[position].coarse {
			most = group{worth: max(most.worth, g.worth), gain: max(most.gain, g.gain), inName: most.inName || g.inName}
		}
		r.rest[i] = r.rest[i+1].with(q, most.worth, most.gain, most.inName)
	}
	size := len(r.live)
	r.room = slices.Grow(r.room[:0], size*(len(r.words)+1))
	r.found = append(r.found[:0], make(set, size)...)
	for _, c := range r.sorts {
		if r.accepted[c.class] {
			for _, b := range c.members {
				r.found[b.at] |= b.bits & r.live[b.at]
			}
		}
	}
	eligible := r.found.appendBlocks(r.room)
	clear(r.found)
	r.split(0, eligible, sum{}, false)
	r.count()
}

// split goes on with entities that agree on the words before depth, which add up
// to just the evidence of sofar, and to at most the rest of it.
func (r *scanner) split(depth int, among blocks, sofar sum, counted bool) {
	rest := r.rest[depth]
	most := sum{(sofar.bm25 + rest.bm25) * margin, (sofar.evidence + rest.evidence) * margin, sofar.inName + rest.inName}
	if len(among) == 0 || most.evidence == 0 {
		return
	}
	if !counted && sofar.evidence > 0 && r.confident(sofar) {
		for _, b := range among {
			r.found[b.at] |= b.bits
		}
		counted = true
	}
	mayLead := r.mayLead(most)
	if !mayLead && (counted || !r.confident(most)) {
		return
	}
	if depth == len(r.words) || len(among) <= fewBlocks {
		r.examine(among)
		return
	}
	q, room := r.words[depth], r.room[(depth+1)*len(r.live):(depth+2)*len(r.live)]
	p := q.present[r.position]
	groups := p.coarse
	if mayLead {
		groups = p.fine
	}
	for _, g := range groups {
		r.split(depth+1, among.within(room, g.members), sofar.with(q, g.worth, g.gain, g.inName), counted)
	}
	r.split(depth+1, among.outside(room, p.holders), sofar, counted)
}

func (r *scanner) mayLead(s sum) bool {
	return float32(margin*r.keywordScore(r.shortestName, s)) >= r.top.least
}

func (r *scanner) examine(among blocks) {
	for number := range among.all() {
		s := sumOf(r.words, r.position, number)
		if s.evidence == 0 {
			continue
		}
		if r.confident(s) {
			r.found.add(number)
		}
		if !r.mayLead(s) {
			continue
		}
		if score := r.shortlistScore(&r.briefs[number], s); score >= r.top.least {
			if id := r.entities[number]; !r.holding[id] && r.underPrefix(id) && r.keep(id, s) {
				r.top.add(contender{id, score, s})
			}
		}
	}
}

// count adds up the entities of the segment that were found good enough.
func (r *scanner) count() {
	if len(r.Prefixes) > 0 {
		for number := range r.found.appendBlocks(r.room).all() {
			if !r.underPrefix(r.entities[number]) {
				r.found.remove(number)
			}
		}
	}
	for _, c := range r.sorts {
		r.counts[c.class] += c.members.common(r.found)
	}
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
