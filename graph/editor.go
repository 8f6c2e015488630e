package graph

import (
	"maps"
	"slices"
	"sync/atomic"
)

var editors atomic.Uint64

// Editor makes the next version of a graph. It is not safe for concurrent
// use, but any number of editors may start from one graph.
type Editor struct {
	base, g *Graph
	id      uint64
	touched []ID // slots that this editor has copied
}

// Edit starts a new version of g, which itself stays as it is.
func (g *Graph) Edit() *Editor {
	next := &Graph{names: g.names, slots: g.slots.Fork(), refs: g.refs.Fork(), origins: maps.Clone(g.origins)}
	return &Editor{base: g, g: next, id: editors.Add(1)}
}

// Apply makes a change, which must have been planned for the graph as it then is.
func (e *Editor) Apply(c Change) {
	for _, facts := range c.Removed {
		e.remove(facts)
	}
	for _, facts := range c.Added {
		e.add(facts)
	}
}

// SetState records plain state.
func (e *Editor) SetState(s State) {
	r := e.rare(e.named(s.URN))
	if s.Value == "" {
		delete(r.state, s.Key)
		return
	}
	if r.state == nil {
		r.state = map[string]string{}
	}
	r.state[s.Key] = s.Value
}

// Done returns the new version. The editor must not be used again.
func (e *Editor) Done(revision int64) *Graph {
	e.resolve()
	e.g.revision = revision
	return e.g
}

func (e *Editor) add(f Facts) {
	stamp := new(f.Stamp)
	subjects := make([]uint32, 0, f.Len())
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
	shared := map[edgeFact]*edgeFact{}
	for _, edge := range f.Edges {
		key := edgeFact{edge.Type, edge.Properties, stamp}
		fact := shared[key]
		if fact == nil {
			fact = new(key)
			shared[key] = fact
		}
		source, target := e.named(edge.Source), e.named(edge.Target)
		direction := e.g.names.rules.flow(edge.Type).leaving()
		s, t := e.own(source), e.own(target)
		s.out = append(s.out, link{target, direction, fact})
		t.in = append(t.in, link{source, direction.reversed(), fact})
		subjects = append(subjects, uint32(source))
	}
	for _, document := range f.Documents {
		id := e.named(document.Entity)
		r := e.rare(id)
		r.documents = append(r.documents, Attachment{&document, stamp})
		subjects = append(subjects, uint32(id))
	}
	e.g.names.addSubjects(f.Origin, subjects)
	e.count(f.Origin, f.Len())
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

// named returns the ID of a name, and gives it a slot if it has none.
func (e *Editor) named(name string) ID {
	id := e.g.names.intern(name)
	if e.g.slots.Get(int(id)) == nil {
		e.g.slots.Set(int(id), &slot{name: name, editor: e.id, rare: noRare})
		e.touched = append(e.touched, id)
		if table, _, ok := splitColumn(name); ok {
			r := e.rare(e.named(table))
			r.columns = append(r.columns, id)
		}
	}
	return id
}

// own returns a name's slot, copied first if earlier versions share it.
func (e *Editor) own(id ID) *slot {
	s := e.g.slot(id)
	if s.editor == e.id {
		return s
	}
	c := &slot{name: s.name, editor: e.id, merged: s.merged, rare: noRare,
		facts: slices.Clone(s.facts), out: slices.Clone(s.out), in: slices.Clone(s.in)}
	if s.rare != noRare {
		c.rare = &rare{documents: slices.Clone(s.documents), state: maps.Clone(s.state),
			claimants: slices.Clone(s.claimants), columns: slices.Clip(s.columns), members: s.members}
	}
	e.g.slots.Set(int(id), c)
	e.touched = append(e.touched, id)
	return c
}

func (e *Editor) rare(id ID) *rare {
	s := e.own(id)
	if s.rare == noRare {
		s.rare = &rare{}
	}
	return s.rare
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
