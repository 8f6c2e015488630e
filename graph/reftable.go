package graph

import "github.com/sextant/sextant/graph/internal/paged"

// ref is the little that a walk needs to know of a name, kept apart from its
// slot so that it stays in the processor's cache.
type ref struct {
	entity ID    // the name that stands for this one's entity; None if there is none
	typ    int32 // its place in Graph.types
}

// refTable holds the ref of each name.
type refTable struct {
	all paged.Array[ref]
	// heads has a bit for each name that stands for its own entity, as most do. A
	// million refs outgrow the nearer caches, and a million bits do not.
	heads paged.Array[uint64]
}

func (t *refTable) fork() refTable { return refTable{t.all.Fork(), t.heads.Fork()} }

// bound is above every name that has a ref.
func (t *refTable) bound() int { return t.all.Len() }

func (t *refTable) get(name ID) ref { return t.all.Get(int(name)) }

func (t *refTable) entity(name ID) ID {
	if t.heads.Get(int(name>>6))>>(name&63)&1 != 0 {
		return name
	}
	return t.get(name).entity
}

func (t *refTable) set(name ID, r ref) {
	t.all.Set(int(name), r)
	word, bit := t.heads.Get(int(name>>6)), uint64(1)<<(name&63)
	if (r.entity == name) != (word&bit != 0) {
		t.heads.Set(int(name>>6), word^bit)
	}
}
