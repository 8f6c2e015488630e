package postings

import (
	"math"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/blevesearch/vellum/levenshtein"
)

// Field reads the terms of one field, for one goroutine. After a failure it
// finds nothing, and Err says why.
type Field struct {
	Err          error
	name         string
	families     *families
	segments     []Segment
	ids          []uint64 // theirs, in order
	dictionaries []segment.TermDictionary
	list         segment.PostingsList
	iterator     segment.PostingsIterator
}

// Field starts reading a field.
func (s *Snapshot) Field(name string) *Field {
	return &Field{name: name, families: s.families, segments: s.Segments, ids: s.ids, dictionaries: make([]segment.TermDictionary, len(s.Segments))}
}

// dictionary returns a segment's terms, or nil after a failure.
func (f *Field) dictionary(i int) segment.TermDictionary {
	if f.Err == nil && f.dictionaries[i] == nil {
		f.dictionaries[i], f.Err = f.segments[i].data.Dictionary(f.name)
	}
	if f.Err != nil {
		return nil
	}
	return f.dictionaries[i]
}

// Posting is a document that has a term, and the number that [Batch.Value] gave it there.
type Posting struct{ Number, Value uint32 }

// Postings appends, in order, the documents of one segment that have the term.
// Deleted ones are among them, so the result is the same in every snapshot.
func (f *Field) Postings(list []Posting, segment int, term string) []Posting {
	if !f.find(segment, term, nil) {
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
	if f.dictionary(i) == nil {
		return false
	}
	list, err := f.dictionaries[i].PostingsList([]byte(term), except, f.list)
	if f.failed(err) || list.Count() == 0 {
		return false
	}
	f.list = list
	return true
}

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
	return f.inAll(func(i int) []string { return f.terms(i, dfa, nil, nil, math.MaxInt) })
}

// inAll joins the terms that each segment has.
func (f *Field) inAll(terms func(segment int) []string) (all []string) {
	for i := range f.dictionaries {
		all = append(all, terms(i)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (f *Field) terms(i int, a segment.Automaton, from, to []byte, most int) (found []string) {
	if f.dictionary(i) == nil {
		return nil
	}
	for entries := f.dictionaries[i].AutomatonIterator(a, from, to); len(found) < most; {
		entry, err := entries.Next()
		if f.failed(err) || entry == nil {
			break
		}
		found = append(found, entry.Term)
	}
	return found
}

func (f *Field) failed(err error) bool {
	if f.Err == nil {
		f.Err = err
	}
	return f.Err != nil
}
