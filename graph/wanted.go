package graph

import (
	"cmp"
	"slices"
)

// factKey identifies a fact within its origin. An entity has only a subject.
type factKey struct {
	subject, other ID
	typ            int32
}

func (k factKey) compare(o factKey) int {
	if k.subject != o.subject {
		return int(k.subject - o.subject)
	}
	return cmp.Or(int(k.other-o.other), int(k.typ-o.typ))
}

// recordKind is how entities, or edges, are compared.
type recordKind[T any] struct {
	over   func(T, *T) T // the first, with what it leaves unsaid taken from the second
	stored func(T) T     // as a graph would hold it
	equal  func(T, *T) bool
}

var (
	entityKind = recordKind[Entity]{Entity.over, Entity.stored, Entity.equal}
	edgeKind   = recordKind[Edge]{Edge.over, Edge.stored, Edge.equal}
)

// wanted is what a batch says of one kind of record. A batch may be most of a
// process's memory, so its records are indexed where they lie.
type wanted[T any] struct {
	recordKind[T]
	records []T
	partial bool
	places  []place     // sorted by key, one for each
	settled []bool      // by record: it repeats an earlier one, or the graph has it
	amended map[int32]T // records that others were folded into
	doomed  map[factKey]bool
}

// place is a record's key, and its position in the batch.
type place struct {
	factKey
	at int32
}

func newWanted[T any](kind recordKind[T], records []T, all, remove []place, partial bool) *wanted[T] {
	w := &wanted[T]{recordKind: kind, records: records, partial: partial, settled: make([]bool, len(records)), amended: map[int32]T{}, doomed: map[factKey]bool{}}
	slices.SortFunc(all, func(a, b place) int { return cmp.Or(a.compare(b.factKey), int(a.at-b.at)) })
	w.places = all[:0]
	for _, p := range all {
		if n := len(w.places); n == 0 || w.places[n-1].factKey != p.factKey {
			w.places = append(w.places, p)
			continue
		}
		first := w.places[len(w.places)-1].at
		w.amended[first], w.settled[p.at] = w.over(records[p.at], new(w.get(first))), true
	}
	for _, p := range remove {
		w.doomed[p.factKey] = true
	}
	return w
}

func (w *wanted[T]) get(at int32) T {
	if r, ok := w.amended[at]; ok {
		return r
	}
	return w.records[at]
}

// appendSubjects adds the names under which the batch may replace or remove a record.
func (w *wanted[T]) appendSubjects(ids []uint32) []uint32 {
	for _, p := range w.places {
		ids = append(ids, uint32(p.subject))
	}
	for k := range w.doomed {
		ids = append(ids, uint32(k.subject))
	}
	return ids
}

// keeps reports whether a record of the origin stands, and takes note of what
// that leaves to add. It reads the record only if the batch has one like it.
func (w *wanted[T]) keeps(k factKey, record func() *T) bool {
	i, found := slices.BinarySearchFunc(w.places, k, place.compare)
	updating := w.partial && !w.doomed[k]
	if !found {
		return updating
	}
	at, was := w.places[i].at, record()
	r := w.get(at)
	if updating {
		r = w.over(r, was)
	}
	if w.settled[at] = w.equal(w.stored(r), was); !w.settled[at] && updating {
		w.amended[at] = r
	}
	return w.settled[at]
}

// news returns the records to add, which on a first import are the batch's own.
func (w *wanted[T]) news() []T {
	same := 0
	for len(w.amended) == 0 && same < len(w.records) && !w.settled[same] && w.equal(w.stored(w.records[same]), &w.records[same]) {
		same++
	}
	news := w.records[:same:same]
	for at := same; at < len(w.records); at++ {
		if !w.settled[at] {
			news = append(news, w.stored(w.get(int32(at))))
		}
	}
	return news
}
