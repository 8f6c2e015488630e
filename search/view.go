package search

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/postings"
)

// view is one version of the graph with the index that reflects it. Searches
// read it under Index.mu, and Sync changes it in one short step.
type view struct {
	graph     *graph.Graph
	snapshot  *postings.Snapshot // nil before the first Sync
	segments  []segment          // as in the snapshot
	positions map[uint64]int     // in segments, by ID
	rows      []row              // by graph.ID
	addresses []address          // likewise
	classes   []class
	classIDs  map[string]uint32
	owners    map[uint64][]graph.ID // of each embedded text; nil with vectors off

	wholes, parts census
	common        *commonWords
}

// census counts live entities exactly, so that a score does not depend on
// what was once written and then deleted.
type census struct {
	entities      int
	having, words [zones]int
}

func (c *census) add(r *row, sign int) {
	c.entities += sign
	for zone, n := range r.lengths {
		c.having[zone] += sign * int(min(n, 1))
		c.words[zone] += sign * int(n)
	}
}

func newView(g *graph.Graph) *view {
	return &view{graph: g, classIDs: map[string]uint32{}, common: newCommonWords()}
}

// apply makes an update, and returns the texts that gained their first owner
// or lost their last. The caller closes the earlier snapshot.
func (v *view) apply(u *update) (texts []uint64) {
	v.graph, v.snapshot, v.segments = u.graph, u.snapshot, u.segments
	v.positions = make(map[uint64]int, len(v.segments))
	for i, s := range v.segments {
		v.positions[s.id] = i
	}
	v.grow(u)
	t := transfer{view: v, left: map[uint64][]graph.ID{}}
	for _, f := range u.fresh {
		classes := make([]uint32, len(f.encoded))
		for i, encoded := range f.encoded {
			classes[i] = v.intern(encoded)
		}
		for i, r := range f.rows {
			r.class = classes[r.class]
			t.set(f.ids[i], r)
		}
		for number, id := range f.entities {
			v.addresses[id], f.briefs[number] = address{f.id, uint32(number)}, v.rows[id].brief
		}
		f.classify()
	}
	for _, id := range u.gone {
		t.set(id, row{})
	}
	return t.finish()
}

// grow makes room for the entities of an update.
func (v *view) grow(u *update) {
	last := slices.Max(append([]graph.ID{graph.None}, u.gone...))
	for _, f := range u.fresh {
		for _, id := range f.entities {
			last = max(last, id)
		}
	}
	more := max(0, int(last)+1-len(v.rows))
	if len(v.rows)+more > cap(v.rows) {
		more += (len(v.rows) + more) / 16 // so that the writes that follow a restart need not copy them all
	}
	v.rows, v.addresses = append(v.rows, make([]row, more)...), append(v.addresses, make([]address, more)...)
}

func (v *view) intern(encodedClass string) uint32 {
	id, ok := v.classIDs[encodedClass]
	if !ok {
		id = uint32(len(v.classes))
		v.classIDs[encodedClass], v.classes = id, append(v.classes, decodeClass(encodedClass))
	}
	return id
}

// transfer replaces rows, and moves the ownership of their embedded texts.
type transfer struct {
	*view
	left  map[uint64][]graph.ID // many columns share a text, so each list is passed over once
	texts []uint64
}

func (t *transfer) set(id graph.ID, r row) {
	old := t.rows[id].keys
	t.count(id, -1)
	t.rows[id] = r
	t.count(id, +1)
	for _, key := range old {
		if !slices.Contains(r.keys, key) {
			t.left[key] = append(t.left[key], id)
		}
	}
	for n, key := range r.keys {
		if slices.Contains(old, key) || slices.Contains(r.keys[:n], key) {
			continue
		}
		if t.owners[key] = append(t.owners[key], id); len(t.owners[key]) == 1 {
			t.texts = append(t.texts, key)
		}
	}
}

func (t *transfer) finish() (texts []uint64) {
	for key, ids := range t.left {
		slices.Sort(ids)
		t.owners[key] = slices.DeleteFunc(t.owners[key], func(id graph.ID) bool {
			_, found := slices.BinarySearch(ids, id)
			return found
		})
		if len(t.owners[key]) == 0 {
			delete(t.owners, key)
			t.texts = append(t.texts, key)
		}
	}
	return t.texts
}

func (v *view) count(id graph.ID, sign int) {
	switch r := &v.rows[id]; {
	case r.content == 0:
	case v.classes[r.class].part:
		v.parts.add(r, sign)
	default:
		v.wholes.add(r, sign)
	}
}

var noRow row

func (v *view) row(id graph.ID) *row {
	if int(id) >= len(v.rows) {
		return &noRow
	}
	return &v.rows[id]
}

// address returns the position of an entity's segment, and its number there.
func (v *view) address(id graph.ID) (position int, number uint32) {
	return v.positions[v.addresses[id].segment], v.addresses[id].number
}

func (v *view) class(id graph.ID) *class { return &v.classes[v.rows[id].class] }

func (v *view) close() error {
	if v.snapshot == nil {
		return nil
	}
	return v.snapshot.Close()
}
