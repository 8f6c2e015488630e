package search

import (
	"maps"
	"math"
	"runtime"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/postings"
)

// segment says which entity each document of one part of the index is.
type segment struct {
	id       uint64
	entities []graph.ID // by number; None if the document is deleted
	briefs   []brief    // likewise, so that a pass over postings reads memory in sequence
	deleted  int
	live     set
	sorts    []sort
	// shortestName is the fewest words in the name of any of its entities.
	shortestName uint16
}

// sort is the entities of one class in a segment.
type sort struct {
	class   uint32
	members blocks // so that a class for each entity costs no more than the entities
}

// classify fills in what follows from the entities and their briefs.
func (s *segment) classify() {
	s.live, s.shortestName = newSet(len(s.entities)), math.MaxUint16
	places := map[uint32]int{}
	for number, id := range s.entities {
		if id == graph.None {
			continue
		}
		b := &s.briefs[number]
		place, ok := places[b.class]
		if !ok {
			place, places[b.class], s.sorts = len(s.sorts), len(s.sorts), append(s.sorts, sort{class: b.class})
		}
		s.sorts[place].members = s.sorts[place].members.with(uint32(number))
		s.live.add(uint32(number))
		s.shortestName = min(s.shortestName, b.lengths[zoneName])
	}
}

// address is where an entity's document is.
type address struct {
	segment uint64
	number  uint32
}

// update is the difference between a view and a later snapshot.
type update struct {
	graph    *graph.Graph
	snapshot *postings.Snapshot
	segments []segment
	fresh    []*freshSegment
	gone     []graph.ID
}

// freshSegment is what was read from a segment that the view does not have.
type freshSegment struct {
	*segment
	ids     []graph.ID // the entities whose rows differ
	rows    []row      // for each of ids, with its class as an index in encoded
	encoded []string   // classes
	strays  []string   // URNs that the graph lacks
}

// read finds the rows that differ in a snapshot, reading only the segments
// that the view does not have.
func (v *view) read(g *graph.Graph, snapshot *postings.Snapshot) (*update, error) {
	u := &update{graph: g, snapshot: snapshot, segments: make([]segment, len(snapshot.Segments))}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, data := range snapshot.Segments {
		if position, known := v.positions[data.ID]; known {
			u.segments[i] = v.segments[position].without(data.Deleted())
			continue
		}
		u.segments[i] = segment{id: data.ID, entities: make([]graph.ID, data.Len()), briefs: make([]brief, data.Len()), deleted: len(data.Deleted())}
		fresh := &freshSegment{segment: &u.segments[i]}
		u.fresh = append(u.fresh, fresh)
		readers.Go(func() error { return fresh.read(data, v, g) })
	}
	return u, readers.Wait()
}

func (s segment) without(deleted []uint32) segment {
	if len(deleted) != s.deleted {
		s.entities, s.live, s.deleted = slices.Clone(s.entities), slices.Clone(s.live), len(deleted)
		for _, number := range deleted {
			s.entities[number] = graph.None
			s.live.remove(number)
		}
	}
	return s
}

func (f *freshSegment) read(data postings.Segment, v *view, g *graph.Graph) error {
	if v.snapshot == nil { // every row is new, and a restart waits for this
		f.ids, f.rows = make([]graph.ID, 0, data.Len()), make([]row, 0, data.Len())
	}
	classes := map[string]uint32{}
	err := data.Documents(func(n int, urn, note []byte) {
		id := withURN(g, string(urn))
		if f.entities[n] = id; id == graph.None {
			f.strays = append(f.strays, string(urn))
		} else if v.row(id).content != contentOf(note) {
			r, class := decodeRow(note, v.owners != nil)
			var ok bool
			if r.class, ok = classes[string(class)]; !ok {
				r.class = uint32(len(classes))
				classes[string(class)] = r.class
			}
			f.ids, f.rows = append(f.ids, id), append(f.rows, r)
		}
	})
	f.encoded = slices.SortedFunc(maps.Keys(classes), func(a, b string) int { return int(classes[a]) - int(classes[b]) })
	return err
}

// found returns the number of rows that differ, and the URNs that the graph lacks.
func (u *update) found() (rows int, strays []string) {
	for _, f := range u.fresh {
		rows, strays = rows+len(f.rows), append(strays, f.strays...)
	}
	return rows, strays
}

// repeats reports whether an entity has two rows, as when the list of deleted documents is damaged.
func (u *update) repeats() bool {
	var seen roaring.Bitmap
	for _, f := range u.fresh {
		for _, id := range f.ids {
			if !seen.CheckedAdd(uint32(id)) {
				return true
			}
		}
	}
	return false
}

// contents returns the hash in each row that differs, or 0 for an entity that has two.
func (u *update) contents() map[graph.ID]uint64 {
	contents := map[graph.ID]uint64{}
	for _, f := range u.fresh {
		for i, id := range f.ids {
			if _, repeated := contents[id]; repeated {
				contents[id] = 0
			} else {
				contents[id] = f.rows[i].content
			}
		}
	}
	return contents
}

// withURN returns the entity whose own URN, not alias, this is.
func withURN(g *graph.Graph, urn string) graph.ID {
	if id := g.Lookup(urn); id != graph.None && g.Entity(id).URN == urn {
		return id
	}
	return graph.None
}
