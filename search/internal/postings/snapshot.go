package postings

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/blevesearch/vellum/levenshtein"
)

// Snapshot is the index at one moment. It is safe for concurrent use.
type Snapshot struct {
	Segments []Segment
	reader   *scorch.IndexSnapshot
}

// Segment is a part of the index, whose documents are numbered from 0.
type Segment struct {
	// ID is the same, and so are the numbers, in each snapshot that has the segment.
	ID      uint64
	data    segment.Segment
	deleted *roaring.Bitmap
}

// Snapshot returns the index as it is now, which must be closed.
func (s *Store) Snapshot() (*Snapshot, error) {
	reader, err := s.engine.Reader()
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{reader: reader.(*scorch.IndexSnapshot)}
	for _, seg := range snapshot.reader.Segments() {
		snapshot.Segments = append(snapshot.Segments, Segment{seg.Id(), seg.Segment(), seg.Deleted()})
	}
	return snapshot, nil
}

// Close releases the snapshot's files.
func (s *Snapshot) Close() error { return s.reader.Close() }

// Stamp returns the stamp of the last batch.
func (s *Snapshot) Stamp() string { return strings.TrimPrefix(s.internal(stampKey), "=") }

func (s *Snapshot) internal(key string) string { return string(s.reader.Internal()[key]) }

// Len returns the number of documents, deleted ones included.
func (s Segment) Len() int { return int(s.data.Count()) }

// Deleted lists the numbers of the deleted documents.
func (s Segment) Deleted() []uint32 {
	if s.deleted == nil {
		return nil
	}
	return s.deleted.ToArray()
}

// Documents visits those that are not deleted. The slices are reused.
func (s Segment) Documents(visit func(number int, key, note []byte)) error {
	var key, note []byte
	read := func(field string, _ byte, value []byte, _ []uint64) bool {
		if field == noteField {
			note = append(note[:0], value...)
		} else {
			key = append(key[:0], value...)
		}
		return true
	}
	for n := range s.Len() {
		if s.deleted != nil && s.deleted.ContainsInt(n) {
			continue
		}
		if err := s.data.VisitStoredFields(uint64(n), read); err != nil {
			return err
		}
		visit(n, key, note)
	}
	return nil
}

// Field reads the terms of one field, for one goroutine. After a failure it
// finds nothing, and Err says why.
type Field struct {
	Err          error
	segments     []Segment
	dictionaries []segment.TermDictionary
	list         segment.PostingsList
	iterator     segment.PostingsIterator
}

// Field starts reading a field.
func (s *Snapshot) Field(name string) *Field {
	f := &Field{segments: s.Segments}
	for _, seg := range s.Segments {
		dictionary, err := seg.data.Dictionary(name)
		if err != nil {
			return &Field{Err: err}
		}
		f.dictionaries = append(f.dictionaries, dictionary)
	}
	return f
}

// Posting is a document that has a term, and the number that [Terms] gave it there.
type Posting struct{ Number, Value uint32 }

// Postings appends, in order, the documents of one segment that have the term.
// Deleted ones are among them, so the result is the same in every snapshot.
func (f *Field) Postings(list []Posting, segment int, term string) []Posting {
	if f.Err != nil || !f.find(segment, term, nil) {
		return list
	}
	f.iterator = f.list.Iterator(true, false, false, f.iterator)
	for {
		p, err := f.iterator.Next()
		if f.failed(err) || p == nil {
			return list
		}
		list = append(list, Posting{uint32(p.Number()), uint32(p.Frequency())})
	}
}

// Has reports whether a live document has the term.
func (f *Field) Has(term string) bool {
	for i := range f.dictionaries {
		if f.find(i, term, f.segments[i].deleted) {
			return true
		}
	}
	return false
}

// Count returns the number of live documents that have the term.
func (f *Field) Count(term string) int {
	n := 0
	for i := range f.dictionaries {
		if f.find(i, term, f.segments[i].deleted) {
			n += int(f.list.Count())
		}
	}
	return n
}

func (f *Field) find(i int, term string, except *roaring.Bitmap) bool {
	list, err := f.dictionaries[i].PostingsList([]byte(term), except, f.list)
	if f.failed(err) || list.Count() == 0 {
		return false
	}
	f.list = list
	return true
}

// Prefixed lists in order the terms that add at most more bytes to prefix. Like
// [Field.Near], it may list some that only deleted documents have.
func (f *Field) Prefixed(prefix string, more int) []string {
	return f.terms(upTo(len(prefix)+more), []byte(prefix), []byte(prefix+"\xff"))
}

// upTo is an automaton that accepts terms of up to this length. Its state is
// one more than the bytes left, and 0 once there are too many.
type upTo int

func (n upTo) Start() int                 { return int(n) + 1 }
func (upTo) IsMatch(state int) bool       { return state > 0 }
func (upTo) CanMatch(state int) bool      { return state > 0 }
func (upTo) WillAlwaysMatch(int) bool     { return false }
func (upTo) Accept(state int, _ byte) int { return max(state-1, 0) }

var automata = [...]func() (*levenshtein.LevenshteinAutomatonBuilder, error){1: automaton(1), 2: automaton(2)}

func automaton(edits uint8) func() (*levenshtein.LevenshteinAutomatonBuilder, error) {
	return sync.OnceValues(func() (*levenshtein.LevenshteinAutomatonBuilder, error) {
		return levenshtein.NewLevenshteinAutomatonBuilder(edits, true)
	})
}

// Near lists in order the terms within 1 or 2 edits of term. Swapping two
// neighbouring letters is one edit.
func (f *Field) Near(term string, edits uint8) []string {
	builder, err := automata[edits]()
	if f.failed(err) {
		return nil
	}
	dfa, err := builder.BuildDfa(term, edits)
	if f.failed(err) {
		return nil
	}
	return f.terms(dfa, nil, nil)
}

func (f *Field) terms(a segment.Automaton, from, to []byte) []string {
	found := map[string]bool{}
	for _, dictionary := range f.dictionaries {
		for entries := dictionary.AutomatonIterator(a, from, to); ; {
			entry, err := entries.Next()
			if f.failed(err) || entry == nil {
				break
			}
			found[entry.Term] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func (f *Field) failed(err error) bool {
	if f.Err == nil {
		f.Err = err
	}
	return f.Err != nil
}
