// Package graph holds Sextant's records and the live graph made from them.
//
// Facts are filed under the names that their origins used. Which names are one
// entity is derived from them, so it does not depend on the order of imports
// and is undone when a fact goes.
//
// A [Graph] never changes. An [Editor] makes the next version, which shares
// all that it did not touch, so readers need no lock and always see one whole
// revision, and a past or proposed state costs only its difference.
//
// Other programs may build, edit and walk a graph. An [ID] means something only
// in the graph that gave it and its later versions; keep the URN instead.
package graph

import (
	"iter"
	"slices"

	"github.com/sextant/sextant/graph/internal/paged"
)

// ID stands for an entity in the versions of one graph, within one process.
// Its value depends on the order of writes, so it must not break ties.
type ID int32

// None is the ID of no entity.
const None ID = 0

// Graph is one version of the merged graph. It is safe for concurrent use,
// and what its methods return must not be modified.
type Graph struct {
	names    *names
	revision int64
	slots    paged.Array[*slot]
	refs     refTable
	edges    edgeFacts
	types    []string         // of entities and edges; shared with names, which only appends
	origins  paged.Array[int] // number of facts, by the number in names.origins
	counts   Counts
}

// slot holds all that is filed under one name.
type slot struct {
	name    string
	editor  uint64 // the Editor that may change it in place
	facts   []Assertion
	out, in []link
	merged  *Entity // set on the name that stands for the entity
	*rare
}

// rare is the part of a slot that most names do not need.
type rare struct {
	documents []Attachment
	state     map[string]string
	claimants []ID // names that give this one as an alias or a shorter name, once for each claim
	columns   []ID // names of the form "this#column"
	inner     []ID // scoped names whose next outer name this is
	members   []ID // all names of the entity, if this one stands for several
}

// Assertion is what one origin says of an entity, under the name that it used.
type Assertion struct {
	*Entity
	Stamp *Stamp
}

// Attachment is a document with its provenance.
type Attachment struct {
	*Document
	Stamp *Stamp
}

var (
	noRare = &rare{}
	noSlot = &slot{rare: noRare}
)

// New returns an empty graph.
func New(rules Rules) *Graph {
	e := (&Graph{names: newNames(rules)}).Edit()
	for _, pair := range slices.Concat(rules.Same, rules.Apart) {
		// A rule may spell a column as no fact does.
		e.named(pair[0])
		e.named(pair[1])
	}
	return e.Done(0)
}

// Revision returns the revision that the graph reflects.
func (g *Graph) Revision() int64 { return g.revision }

// Origins lists, in order, the origins that assert anything.
func (g *Graph) Origins() (origins []string) {
	for number := range g.origins.All() {
		origins = append(origins, g.names.origins.Text(int32(number)))
	}
	slices.Sort(origins)
	return origins
}

// Asserts reports whether an origin asserts anything.
func (g *Graph) Asserts(origin string) bool {
	return g.origins.Get(int(g.names.origins.Find(origin))) > 0
}

// All yields every entity, placeholders included, in no fixed order.
func (g *Graph) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for id := ID(1); int(id) < g.refs.bound(); id++ {
			if g.entityOf(id) == id && !yield(id) {
				return
			}
		}
	}
}

// OfType is [Graph.All] for entities of some types, at a cost that follows their number.
func (g *Graph) OfType(types ...string) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for _, number := range g.names.typed(types) {
			if id := ID(number); g.entityOf(id) == id && slices.Contains(types, g.Type(id)) && !yield(id) {
				return
			}
		}
	}
}

func (g *Graph) slot(id ID) *slot {
	if s := g.slots.Get(int(id)); s != nil {
		return s
	}
	return noSlot
}

func (g *Graph) entityOf(name ID) ID { return g.refs.entity(name) }

// members yields the slots of all the names of an entity.
func (g *Graph) members(id ID) iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		s := g.slot(id)
		if len(s.members) == 0 {
			if s.merged != nil {
				yield(s)
			}
			return
		}
		for _, member := range s.members {
			if !yield(g.slot(member)) {
				return
			}
		}
	}
}

// namesOf lists all the names of an entity.
func (g *Graph) namesOf(id ID) []ID {
	if members := g.slot(id).members; len(members) > 0 {
		return members
	}
	return []ID{id}
}
