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
	pending [][]pendingEdge
}

// Edit starts a new version of g, which itself stays as it is.
func (g *Graph) Edit() *Editor {
	next := &Graph{names: g.names, types: g.types, slots: g.slots.Fork(), refs: g.refs.Fork(),
		edges: g.edges.fork(), origins: maps.Clone(g.origins)}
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
	e.fileEdges()
	e.resolve()
	e.recount()
	e.g.revision = revision
	return e.g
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
