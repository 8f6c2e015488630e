package graph

import (
	"iter"

	"github.com/sextant/sextant/graph/internal/paged"
)

// Changed yields, once each, the entities of either graph whose record,
// documents, edges or state may differ from those in before, which must be
// another version of g. Its cost follows the size of the difference.
func (g *Graph) Changed(before *Graph) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		var seen paged.Array[bool]
		for name := range g.changedNames(before) {
			for _, id := range [...]ID{g.entityOf(name), before.entityOf(name)} {
				if id == None || seen.Get(int(id)) {
					continue
				}
				seen.Set(int(id), true)
				if !yield(id) {
					return
				}
			}
		}
	}
}

func (g *Graph) changedNames(before *Graph) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for _, differences := range [...]iter.Seq[int]{g.slots.Differences(&before.slots), g.refs.all.Differences(&before.refs.all)} {
			for i := range differences {
				if !yield(ID(i)) || !g.movedEdges(before, ID(i), yield) {
					return
				}
			}
		}
	}
}

// movedEdges yields the far ends of the edges that now end at another entity
// or URN because of what happened to a name, and reports whether to go on.
func (g *Graph) movedEdges(before *Graph, name ID, yield func(ID) bool) bool {
	was, is := before.entityOf(name), g.entityOf(name)
	if was == None || is == None || was == is && (is != name || before.Entity(was).URN == g.Entity(is).URN) {
		return true
	}
	if was == is { // renamed, which moves the edges of all its names
		for l := range g.ends(is) {
			if !yield(l.other) {
				return false
			}
		}
		return true
	}
	for _, links := range [...][]link{g.slot(name).out, g.slot(name).in} {
		for _, l := range links {
			if !yield(l.other) {
				return false
			}
		}
	}
	return true
}
