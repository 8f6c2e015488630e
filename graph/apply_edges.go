package graph

import (
	"slices"

	"github.com/sextant/sextant/graph/internal/paged"
)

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
	ends := e.g.names.internEnds(edges)
	for _, number := range ends {
		e.placed(ID(number))
	}
	for i, edge := range edges {
		k := kind{edge.Type, edge.Properties}
		l, ok := links[k]
		if !ok {
			fact := &edgeFact{k.typ, e.typeNumber(k.typ), k.properties, stamp}
			l = newLink(None, e.g.edges.add(fact), e.g.Leads(k.typ))
			links[k] = l
		}
		e.g.edges.use(l.number(), 1)
		pending[i].source, l.other = ID(ends[2*i]), ID(ends[2*i+1])
		pending[i].link = l
		subjects = append(subjects, uint32(pending[i].source))
	}
	e.pending = append(e.pending, pending)
	return subjects
}

// fileEdges puts the pending edges in their lists. A graph is read back in many
// pieces, and waiting for all of them lets the lists be laid out once, in order.
func (e *Editor) fileEdges() {
	if len(e.pending) == 0 {
		return
	}
	var outs, ins lists
	e.both(func() { outs.fill(e.pending, false) }, func() { ins.fill(e.pending, true) })
	e.pending = nil
	for id, links := range outs.all {
		s := e.own(id)
		s.out = joined(s.out, links)
	}
	for id, links := range ins.all {
		s := e.own(id)
		s.in = joined(s.in, links)
	}
}

func joined(links, more []link) []link {
	if len(links) == 0 {
		return more
	}
	return append(links, more...)
}

// lists holds one end of some edges, sorted by the name that they are filed under.
type lists struct {
	links []link
	ends  paged.Array[int32] // of each name's run, plus one
}

func (l *lists) fill(pending [][]pendingEdge, reversed bool) {
	for _, edges := range pending {
		for _, p := range edges {
			id := int(p.from(reversed).source)
			l.ends.Set(id, l.ends.Get(id)+1)
		}
	}
	var total int32
	for id, n := range l.ends.All() {
		l.ends.Set(id, total+1)
		total += n
	}
	l.links = make([]link, total)
	for _, edges := range pending {
		for _, p := range edges {
			p = p.from(reversed)
			next := l.ends.Get(int(p.source))
			l.links[next-1] = p.link
			l.ends.Set(int(p.source), next+1)
		}
	}
}

func (l *lists) all(yield func(ID, []link) bool) {
	var start int32
	for id, end := range l.ends.All() {
		if !yield(ID(id), l.links[start:end-1:end-1]) {
			return
		}
		start = end - 1
	}
}

func (p pendingEdge) from(target bool) pendingEdge {
	if target {
		return pendingEdge{p.other, newLink(p.source, int32(p.number()), p.direction().reversed())}
	}
	return p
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
