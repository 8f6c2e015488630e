package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/sextant/sextant/internal/cmpbool"
)

// Link is an edge of the merged graph, seen from one of its ends.
type Link struct {
	Other      ID
	Type       string
	Outgoing   bool      // the end it is seen from is the edge's source
	Direction  Direction // where Other lies
	Properties Properties
	Stamp      *Stamp
}

// Inferred reports whether the edge was guessed rather than declared.
func (l Link) Inferred() bool { return l.Properties != "" && l.Properties.Get(KeyInferred) == "true" }

// Edge returns a link of the entity id as a record, with the final URNs of its ends.
func (g *Graph) Edge(id ID, l Link) Edge {
	source, target := id, l.Other
	if !l.Outgoing {
		source, target = target, source
	}
	return Edge{Source: g.Entity(source).URN, Target: g.Entity(target).URN, Type: l.Type, Properties: l.Properties}
}

// Links lists the distinct edges of an entity, outgoing ones first and
// otherwise in no fixed order. Of an edge that several origins assert, a
// declared copy outranks an inferred one.
func (g *Graph) Links(id ID) []Link {
	return g.appendLinks(g.appendLinks(nil, id, true), id, false)
}

// Between lists the distinct edges that join two entities, as seen from the
// first, outgoing ones first and then by type. It is quick if either has few edges.
func (g *Graph) Between(a, b ID) []Link {
	flipped := g.Degree(b) < g.Degree(a)
	if flipped {
		a, b = b, a
	}
	var links []Link
	for _, outgoing := range [...]bool{!flipped, flipped} {
		start := len(links)
		for l := range g.side(a, outgoing) {
			if l.Other == b {
				links = append(links, l)
			}
		}
		links = links[:start+len(distinct(links[start:]))]
	}
	if flipped {
		for i, l := range links {
			links[i].Other, links[i].Outgoing, links[i].Direction = a, !l.Outgoing, l.Direction.reversed()
		}
	}
	return links
}

// Degree returns the number of edges asserted of an entity, counting each origin's copy.
func (g *Graph) Degree(id ID) int {
	n := 0
	for s := range g.members(id) {
		n += len(s.out) + len(s.in)
	}
	return n
}

// Neighbors yields the entities next to one in the given directions, each with
// the type of the edge. It allocates nothing, keeps no order and may repeat.
func (g *Graph) Neighbors(id ID, d Direction) iter.Seq2[ID, string] {
	return func(yield func(ID, string) bool) {
		for s := range g.members(id) {
			for _, links := range [...][]link{s.out, s.in} {
				for _, l := range links {
					if l.direction()&d == 0 {
						continue
					}
					if other := g.entityOf(l.other); other != id && !yield(other, g.fact(l).typ) {
						return
					}
				}
			}
		}
	}
}

// ends yields every stored link of an entity, with the entity at its far end.
func (g *Graph) ends(id ID) iter.Seq2[link, ID] {
	return func(yield func(link, ID) bool) {
		for s := range g.members(id) {
			for _, links := range [...][]link{s.out, s.in} {
				for _, l := range links {
					if !yield(l, g.entityOf(l.other)) {
						return
					}
				}
			}
		}
	}
}

// side yields the outgoing or incoming links of an entity, repeats included.
func (g *Graph) side(id ID, outgoing bool) iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for s := range g.members(id) {
			links := s.in
			if outgoing {
				links = s.out
			}
			for _, l := range links {
				fact := g.fact(l)
				if other, ok := g.across(id, s, l); ok && !yield(Link{other, fact.typ, outgoing, l.direction(), fact.properties, fact.stamp}) {
					return
				}
			}
		}
	}
}

// across returns the entity at the far end of a link in one of id's slots. An
// edge between two names of one entity says nothing, and is not ok.
func (g *Graph) across(id ID, s *slot, l link) (other ID, ok bool) {
	other = g.entityOf(l.other)
	return other, other != id || g.slot(l.other) == s
}

func (g *Graph) appendLinks(links []Link, id ID, outgoing bool) []Link {
	start := len(links)
	links = slices.AppendSeq(links, g.side(id, outgoing))
	return links[:start+len(distinct(links[start:]))]
}

// distinct keeps the best copy of each edge among links of one side.
func distinct(links []Link) []Link {
	slices.SortFunc(links, func(a, b Link) int {
		if a.Other != b.Other {
			return int(a.Other - b.Other)
		}
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmpbool.FalseFirst(a.Inferred(), b.Inferred()),
			len(b.Properties)-len(a.Properties), cmp.Compare(a.Properties, b.Properties),
			cmp.Compare(a.Stamp.Origin, b.Stamp.Origin), cmp.Compare(a.Stamp.Revision, b.Stamp.Revision))
	})
	return slices.CompactFunc(links, func(a, b Link) bool { return a.Other == b.Other && a.Type == b.Type })
}
