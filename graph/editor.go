package graph

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/internal/awaited"
)

var editors atomic.Uint64

// Editor makes the next version of a graph. It is not safe for concurrent
// use, but any number of editors may start from one graph.
type Editor struct {
	base, g *Graph
	id      uint64
	touched []ID // slots that this editor has copied
	pending [][]pendingEdge
	renamed []ID // entities that have a new Name
	slots   supply[slot]
	records supply[heldEntity]
}

// Edit starts a new version of g, which itself stays as it is.
func (g *Graph) Edit() *Editor {
	next := &Graph{names: g.names, types: g.types, slots: g.slots.Fork(), refs: g.refs.fork(),
		edges: g.edges.fork(), origins: g.origins.Fork()}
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
	id := e.named(s.URN)
	r := e.rare(id)
	if s.Value == "" {
		delete(r.state, s.Key)
		return
	}
	if r.state == nil {
		r.state = map[string]string{}
	}
	r.state[s.Key] = s.Value
	if strings.HasPrefix(s.URN, originPrefix) {
		if e.g.names.addWithState(s.Key, id); s.Key == awaited.Key {
			e.g.names.awaiting.Add(int32(id), s.Value)
		}
	}
}

// Done returns the new version. The editor must not be used again.
func (e *Editor) Done(revision int64) *Graph {
	e.fileEdges()
	e.resolve()
	e.both(e.recount, func() {
		e.g.names.addNamed(e.g, slices.DeleteFunc(e.renamed, func(id ID) bool { return e.g.Entity(id) == nil }))
	})
	e.release()
	e.g.revision = revision
	return e.g
}

// release gives up the slots of names that have left the graph. A column's or a scoped name's stays, since another name lists it.
func (e *Editor) release() {
	for _, id := range e.touched {
		if e.g.entityOf(id) != None {
			continue
		}
		s := e.g.slot(id)
		if _, _, isColumn := splitColumn(s.name); !isColumn && outerName(s.name) == "" && !s.mentioned() &&
			len(s.state)+len(s.claimants)+len(s.columns)+len(s.inner) == 0 {
			e.g.slots.Set(int(id), nil)
		}
	}
}

// both calls two functions, at once if the change is large enough to gain by it.
func (e *Editor) both(one, other func()) {
	var others sync.WaitGroup
	defer others.Wait()
	if len(e.touched) < 1000 {
		other()
	} else {
		others.Go(other)
	}
	one()
}

// named returns the ID of a name, and gives it a slot if it has none.
func (e *Editor) named(name string) ID { return e.placed(e.g.names.intern(name)) }

func (e *Editor) placed(id ID) ID {
	if e.g.slots.Get(int(id)) != nil {
		return id
	}
	s := e.slots.next()
	*s = slot{name: e.g.names.ids.Text(int32(id)), editor: e.id, rare: noRare}
	e.g.slots.Set(int(id), s)
	e.touched = append(e.touched, id)
	if table, _, ok := splitColumn(s.name); ok {
		r := e.rare(e.named(table))
		r.columns = append(r.columns, id)
	} else if outer := outerName(s.name); outer != "" {
		r := e.rare(e.named(outer))
		r.inner = append(r.inner, id)
	}
	return id
}

// supply allocates values together, more of them the more it is asked for. That
// makes a large graph quicker to build and to collect, and costs a small change nothing.
type supply[T any] struct {
	spare []T
	given int
}

func (s *supply[T]) next() *T {
	const most = 64 // any one of them keeps the others in memory
	if len(s.spare) == 0 {
		s.spare = make([]T, min(1+s.given/most, most))
	}
	v := &s.spare[0]
	s.spare, s.given = s.spare[1:], s.given+1
	return v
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
			claimants: slices.Clone(s.claimants), columns: slices.Clip(s.columns), inner: slices.Clip(s.inner), members: s.members}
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
