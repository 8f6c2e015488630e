package search

import "slices"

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
