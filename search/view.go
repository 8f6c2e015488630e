package search

import (
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/postings"
)

// view is one version of the graph with the index that reflects it. Searches
// read it under Index.mu, and Sync changes it in one short step.
type view struct {
	graph    *graph.Graph
	snapshot *postings.Snapshot // nil before the first Sync
	entities [][]graph.ID       // by segment and document number
	rows     []row              // by graph.ID
	briefs   []brief            // likewise
	classes  []class
	classIDs map[string]uint32
	owners   map[uint64][]graph.ID // of each embedded text; nil with vectors off

	wholes, parts census
	common        *commonTerms
}

// brief repeats the part of a row that is read for every keyword match, in few
// enough bytes to stay in the processor's cache.
type brief struct {
	lengths [zones]uint16
	class   uint32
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

// update is the difference between a view and a later snapshot.
type update struct {
	graph    *graph.Graph
	snapshot *postings.Snapshot
	entities [][]graph.ID
	classes  []class
	classIDs map[string]uint32
	ids      []graph.ID
	rows     []row    // for each of ids
	strays   []string // URNs that the graph lacks
}

func newView(g *graph.Graph) *view { return &view{graph: g, classIDs: map[string]uint32{}} }

// read finds the rows that differ in a snapshot, reading only the segments
// that the view does not have.
func (v *view) read(g *graph.Graph, snapshot *postings.Snapshot) (*update, error) {
	u := &update{graph: g, snapshot: snapshot, classes: slices.Clip(v.classes), classIDs: v.classIDs}
	known := map[uint64][]graph.ID{}
	for i, ids := range v.entities {
		known[v.snapshot.Segments[i].ID] = ids
	}
	if v.snapshot == nil { // every row is new, and a restart waits for this
		documents := 0
		for _, segment := range snapshot.Segments {
			documents += segment.Len()
		}
		u.ids, u.rows = make([]graph.ID, 0, documents), make([]row, 0, documents)
	}
	for _, segment := range snapshot.Segments {
		ids := known[segment.ID]
		if ids == nil {
			ids = make([]graph.ID, segment.Len())
			err := segment.Documents(func(n int, urn, note []byte) {
				if ids[n] = withURN(g, string(urn)); ids[n] == graph.None {
					u.strays = append(u.strays, string(urn))
				} else if v.row(ids[n]).content != contentOf(note) {
					r, class := decodeRow(note)
					r.class = u.intern(class, len(v.classes))
					u.ids, u.rows = append(u.ids, ids[n]), append(u.rows, r)
				}
			})
			if err != nil {
				return nil, err
			}
		}
		u.entities = append(u.entities, ids)
	}
	return u, nil
}

// intern numbers a class. The first shared classes are in use by searches.
func (u *update) intern(encoded []byte, shared int) uint32 {
	id, ok := u.classIDs[string(encoded)]
	if !ok {
		if len(u.classes) == shared {
			u.classIDs = maps.Clone(u.classIDs)
		}
		id = uint32(len(u.classes))
		u.classIDs[string(encoded)], u.classes = id, append(u.classes, decodeClass(encoded))
	}
	return id
}

// apply makes an update, and returns the texts that gained their first owner
// or lost their last. The caller closes the earlier snapshot.
func (v *view) apply(u *update) (texts []uint64) {
	v.graph, v.snapshot, v.entities, v.classes, v.classIDs = u.graph, u.snapshot, u.entities, u.classes, u.classIDs
	v.common = new(commonTerms)
	if len(u.ids) > 0 {
		v.rows = append(v.rows, make([]row, max(0, int(slices.Max(u.ids))+1-len(v.rows)))...)
		v.briefs = append(v.briefs, make([]brief, len(v.rows)-len(v.briefs))...)
	}
	left := map[uint64][]graph.ID{} // many columns share a text, so each list is passed over once
	for i, id := range u.ids {
		old := v.rows[id].keys
		v.count(id, -1)
		v.rows[id], v.briefs[id] = u.rows[i], brief{u.rows[i].lengths, u.rows[i].class}
		v.count(id, +1)
		if v.owners == nil {
			v.rows[id].keys = nil
			continue
		}
		for _, key := range old {
			if !slices.Contains(u.rows[i].keys, key) {
				left[key] = append(left[key], id)
			}
		}
		for n, key := range u.rows[i].keys {
			if slices.Contains(old, key) || slices.Contains(u.rows[i].keys[:n], key) {
				continue
			}
			if v.owners[key] = append(v.owners[key], id); len(v.owners[key]) == 1 {
				texts = append(texts, key)
			}
		}
	}
	for key, ids := range left {
		slices.Sort(ids)
		v.owners[key] = slices.DeleteFunc(v.owners[key], func(id graph.ID) bool {
			_, found := slices.BinarySearch(ids, id)
			return found
		})
		if len(v.owners[key]) == 0 {
			delete(v.owners, key)
			texts = append(texts, key)
		}
	}
	return texts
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

func (v *view) class(id graph.ID) *class { return &v.classes[v.briefs[id].class] }

func (v *view) close() error {
	if v.snapshot == nil {
		return nil
	}
	return v.snapshot.Close()
}

// withURN returns the entity whose own URN, not alias, this is.
func withURN(g *graph.Graph, urn string) graph.ID {
	if id := g.Lookup(urn); id != graph.None && g.Entity(id).URN == urn {
		return id
	}
	return graph.None
}
