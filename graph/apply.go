package graph

import (
	"slices"

	"github.com/sextant/sextant/graph/internal/paged"
)

func (e *Editor) add(f Facts) {
	stamp := new(f.Stamp)
	subjects := make([]uint32, 0, len(f.Entities)+len(f.Documents))
	for _, entity := range f.Entities {
		id := e.named(entity.URN)
		s := e.own(id)
		s.facts = append(s.facts, Assertion{&entity, stamp})
		for _, name := range claims(&entity) {
			r := e.rare(e.named(name))
			r.claimants = append(r.claimants, id)
		}
		subjects = append(subjects, uint32(id))
	}
	subjects = e.addEdges(f.Edges, stamp, subjects)
	for _, document := range f.Documents {
		id := e.named(document.Entity)
		r := e.rare(id)
		r.documents = append(r.documents, Attachment{&document, stamp})
		subjects = append(subjects, uint32(id))
	}
	e.g.names.addSubjects(f.Origin, subjects)
	e.count(f.Origin, f.Len())
}

// addEdges appends the edges' sources to subjects. A restart spends most of its
// time here, so it reuses what one edge shares with the last, and grows each
// list of links once.
func (e *Editor) addEdges(edges []Edge, stamp *Stamp, subjects []uint32) []uint32 {
	ends := make([][2]ID, len(edges))
	var outs, ins paged.Array[int32]
	for i, edge := range edges {
		for side, name := range [...]string{edge.Source, edge.Target} {
			switch {
			case i > 0 && name == edges[i-1].Source:
				ends[i][side] = ends[i-1][0]
			case i > 0 && name == edges[i-1].Target:
				ends[i][side] = ends[i-1][1]
			default:
				ends[i][side] = e.named(name)
			}
		}
		source, target := int(ends[i][0]), int(ends[i][1])
		outs.Set(source, outs.Get(source)+1)
		ins.Set(target, ins.Get(target)+1)
	}
	shared := map[edgeFact]*edgeFact{}
	var fact *edgeFact
	var direction Direction
	for i, edge := range edges {
		if key := (edgeFact{edge.Type, edge.Properties, stamp}); fact == nil || *fact != key {
			if fact = shared[key]; fact == nil {
				fact = new(key)
				shared[key] = fact
			}
			direction = e.g.names.rules.flow(edge.Type).leaving()
		}
		source, target := ends[i][0], ends[i][1]
		s, t := e.own(source), e.own(target)
		if n := outs.Get(int(source)); n > 0 {
			s.out, subjects = slices.Grow(s.out, int(n)), append(subjects, uint32(source))
			outs.Set(int(source), 0)
		}
		if n := ins.Get(int(target)); n > 0 {
			t.in = slices.Grow(t.in, int(n))
			ins.Set(int(target), 0)
		}
		s.out = append(s.out, link{target, direction, fact})
		t.in = append(t.in, link{source, direction.reversed(), fact})
	}
	return subjects
}

// remove passes once over each list, however many of its items go.
func (e *Editor) remove(f Facts) {
	e.removeEntities(f)
	e.removeEdges(f)
	e.removeDocuments(f)
	e.count(f.Origin, -f.Len())
}

func (e *Editor) removeEntities(f Facts) {
	withdrawn := map[ID]map[ID]int{} // by name, then by claimant
	for _, entity := range f.Entities {
		id := e.named(entity.URN)
		s := e.own(id)
		s.facts = slices.DeleteFunc(s.facts, func(a Assertion) bool { return a.Stamp.Origin == f.Origin })
		for _, name := range claims(&entity) {
			claimed := e.named(name)
			if withdrawn[claimed] == nil {
				withdrawn[claimed] = map[ID]int{}
			}
			withdrawn[claimed][id]++
		}
	}
	for claimed, times := range withdrawn {
		r := e.rare(claimed)
		r.claimants = slices.DeleteFunc(r.claimants, func(id ID) bool {
			if times[id] == 0 {
				return false
			}
			times[id]--
			return true
		})
	}
}

func (e *Editor) removeDocuments(f Facts) {
	gone, holders := make(map[Document]bool, len(f.Documents)), map[ID]bool{}
	for _, document := range f.Documents {
		gone[document], holders[e.named(document.Entity)] = true, true
	}
	for id := range holders {
		r := e.rare(id)
		r.documents = slices.DeleteFunc(r.documents, func(a Attachment) bool { return a.Stamp.Origin == f.Origin && gone[*a.Document] })
	}
}

func (e *Editor) removeEdges(f Facts) {
	type key struct {
		source, target ID
		typ            string
	}
	gone := make(map[key]bool, len(f.Edges))
	sources, targets := map[ID]bool{}, map[ID]bool{}
	for _, edge := range f.Edges {
		k := key{e.named(edge.Source), e.named(edge.Target), edge.Type}
		gone[k], sources[k.source], targets[k.target] = true, true, true
	}
	for id := range sources {
		s := e.own(id)
		s.out = slices.DeleteFunc(s.out, func(l link) bool { return l.stamp.Origin == f.Origin && gone[key{id, l.other, l.typ}] })
	}
	for id := range targets {
		s := e.own(id)
		s.in = slices.DeleteFunc(s.in, func(l link) bool { return l.stamp.Origin == f.Origin && gone[key{l.other, id, l.typ}] })
	}
}

func (e *Editor) count(origin string, facts int) {
	if e.g.origins[origin] += facts; e.g.origins[origin] <= 0 {
		delete(e.g.origins, origin)
	}
}

// claims lists the other names that an entity's record says it goes by. An
// alias has its shorter forms too, as it would have as the URN of a merged record.
func claims(e *Entity) []string {
	names := shorterNames(e.URN)
	for _, alias := range e.Aliases {
		names = append(append(names, alias), shorterNames(alias)...)
	}
	return names
}
