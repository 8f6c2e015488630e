package graph

import "testing"

func TestANameThatHasLeftKeepsNoSlot(t *testing.T) {
	facts := []Facts{{Stamp: Stamp{Origin: "o", Revision: 1}, Records: Records{
		Entities: []Entity{{URN: "table:pg/shop.orders", Type: "table", Aliases: []string{"old_orders"}}},
		Edges:    []Edge{{Source: "job:load", Target: "table:pg/shop.orders", Type: "writes"}},
	}}}
	g := New(Rules{})
	for revision, change := range []Change{{Added: facts}, {Removed: facts}} {
		e := g.Edit()
		e.Apply(change)
		g = e.Done(int64(revision + 1))
	}
	for _, s := range g.slots.All() {
		t.Errorf("%s still has a slot", s.name)
	}
}
