package graph

import (
	"slices"

	"github.com/sextant/sextant/graph/internal/paged"
)

// link is one end of an edge. It holds no pointer, so that the collector need
// not read the millions that a large graph has.
type link struct {
	other ID
	bits  uint32 // the number of its edgeFact, above a Direction
}

const directionBits = 3

func newLink(other ID, fact int32, d Direction) link {
	return link{other, uint32(fact)<<directionBits | uint32(d)}
}

func (l link) direction() Direction { return Direction(l.bits & (1<<directionBits - 1)) }
func (l link) number() int          { return int(l.bits >> directionBits) }

// edgeFact is shared by the edges that differ only in their ends.
type edgeFact struct {
	typ        string
	typeNumber int32
	properties Properties
	stamp      *Stamp
}

// edgeFacts numbers the facts in use in one version, from 1, and gives a number
// out again once its last edge has gone.
type edgeFacts struct {
	facts paged.Array[*edgeFact]
	// uses counts a fact's edges. For a free number it holds the next free one.
	uses       paged.Array[int32]
	free, last int32
}

func (t *edgeFacts) fork() edgeFacts { return edgeFacts{t.facts.Fork(), t.uses.Fork(), t.free, t.last} }

func (t *edgeFacts) add(f *edgeFact) int32 {
	n := t.free
	if n == 0 {
		t.last++
		n = t.last
	} else {
		t.free = t.uses.Get(int(n))
	}
	t.facts.Set(int(n), f)
	t.uses.Set(int(n), 0)
	return n
}

func (t *edgeFacts) use(n int, by int32) {
	uses := t.uses.Get(n) + by
	if uses == 0 {
		t.facts.Set(n, nil)
		uses, t.free = t.free, int32(n)
	}
	t.uses.Set(n, uses)
}

func (g *Graph) fact(l link) *edgeFact { return g.edges.facts.Get(l.number()) }

// pendingEdge is an edge that is not yet in the lists of its ends.
type pendingEdge struct {
	source ID
	link
}

// addEdges appends the edges' sources to subjects.
func (e *Editor) addEdges(edges []Edge, stamp *Stamp, subjects []uint32) []uint32 {
	if len(edges) == 0 {
		return subjects
	}
	type kind struct {
		typ        string
		properties Properties
	}
	links := map[kind]link{}
	pending := make([]pendingEdge, len(edges))
	names := recentNames{find: e.named}
	for i, edge := range edges {
		k := kind{edge.Type, edge.Properties}
		l, ok := links[k]
		if !ok {
			fact := &edgeFact{k.typ, e.typeNumber(k.typ), k.properties, stamp}
			l = newLink(None, e.g.edges.add(fact), e.g.Leads(k.typ))
			links[k] = l
		}
		e.g.edges.use(l.number(), 1)
		pending[i].source, l.other = names.ends(&edge)
		pending[i].link = l
		subjects = append(subjects, uint32(pending[i].source))
	}
	e.pending = append(e.pending, pending)
	return subjects
}

// fileEdges puts the pending edges in their lists. A graph is read back in many
// pieces, and waiting for all of them lets each list grow just once.
func (e *Editor) fileEdges() {
	var outs, ins paged.Array[int32]
	for _, edges := range e.pending {
		for _, p := range edges {
			outs.Set(int(p.source), outs.Get(int(p.source))+1)
			ins.Set(int(p.other), ins.Get(int(p.other))+1)
		}
	}
	for id, n := range outs.All() {
		s := e.own(ID(id))
		s.out = slices.Grow(s.out, int(n))
	}
	for id, n := range ins.All() {
		s := e.own(ID(id))
		s.in = slices.Grow(s.in, int(n))
	}
	for _, edges := range e.pending {
		for _, p := range edges {
			s, t := e.g.slot(p.source), e.g.slot(p.other)
			s.out = append(s.out, p.link)
			t.in = append(t.in, newLink(p.source, int32(p.number()), p.direction().reversed()))
		}
	}
	e.pending = nil
}

func (e *Editor) removeEdges(f Facts) {
	if len(f.Edges) == 0 {
		return
	}
	e.fileEdges()
	gone := make(map[factKey]bool, len(f.Edges))
	sources, targets := map[ID]bool{}, map[ID]bool{}
	for _, edge := range f.Edges {
		k := factKey{e.named(edge.Source), e.named(edge.Target), e.typeNumber(edge.Type)}
		gone[k], sources[k.subject], targets[k.other] = true, true, true
	}
	goes := func(source, target ID, l link) bool {
		fact := e.g.fact(l)
		return sources[source] && targets[target] && fact.stamp.Origin == f.Origin && gone[factKey{source, target, fact.typeNumber}]
	}
	for id := range targets {
		s := e.own(id)
		s.in = slices.DeleteFunc(s.in, func(l link) bool { return goes(l.other, id, l) })
	}
	for id := range sources {
		s := e.own(id)
		s.out = slices.DeleteFunc(s.out, func(l link) bool {
			if !goes(id, l.other, l) {
				return false
			}
			e.g.edges.use(l.number(), -1)
			return true
		})
	}
}

// recentNames spares looking up an end that an edge shares with the one before, as most do.
type recentNames struct {
	find  func(string) ID
	names [2]string
	ids   [2]ID
}

func (r *recentNames) ends(edge *Edge) (source, target ID) {
	source, target = r.id(edge.Source), r.id(edge.Target)
	r.names, r.ids = [2]string{edge.Source, edge.Target}, [2]ID{source, target}
	return source, target
}

func (r *recentNames) id(name string) ID {
	for i, id := range r.ids {
		if id != None && r.names[i] == name {
			return id
		}
	}
	return r.find(name)
}
