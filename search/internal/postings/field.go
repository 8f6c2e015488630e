package postings

import (
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/blevesearch/vellum/levenshtein"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Field reads the terms of one field, for one goroutine. After a failure it
// finds nothing, and Err says why.
type Field struct {
	Err          error
	name         string
	prefixes     *prefixes
	segments     []Segment
	dictionaries []segment.TermDictionary
	list         segment.PostingsList
	iterator     segment.PostingsIterator
}

// Field starts reading a field.
func (s *Snapshot) Field(name string) *Field {
	f := &Field{name: name, prefixes: s.prefixes, segments: s.Segments}
	for _, seg := range s.Segments {
		dictionary, err := seg.data.Dictionary(name)
		if err != nil {
			return &Field{Err: err}
		}
		f.dictionaries = append(f.dictionaries, dictionary)
	}
	return f
}

// Posting is a document that has a term, and the number that [Batch.Value] gave it there.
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
	return f.inAll(func(i int) []string {
		key := prefixKey{f.segments[i].ID, f.name, prefix, more}
		terms, ok := f.prefixes.Get(key)
		if !ok {
			if terms = f.terms(i, upTo(len(prefix)+more), []byte(prefix), []byte(prefix+"\xff")); f.Err == nil && len(terms) <= fewTerms {
				f.prefixes.Add(key, terms)
			}
		}
		return terms
	})
}

// prefixes remembers what [Field.Prefixed] found in a segment, which it is asked
// for every word of every query.
type prefixes = lru.Cache[prefixKey, []string]

type prefixKey struct {
	segment       uint64
	field, prefix string
	more          int
}

// fewTerms is the longest list that is remembered.
const fewTerms = 64

func newPrefixes() *prefixes {
	cache, _ := lru.New[prefixKey, []string](1 << 15) // fails only for a size under 1
	return cache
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
	return f.inAll(func(i int) []string { return f.terms(i, dfa, nil, nil) })
}

// inAll joins the terms that each segment has.
func (f *Field) inAll(terms func(segment int) []string) (all []string) {
	for i := range f.dictionaries {
		all = append(all, terms(i)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (f *Field) terms(i int, a segment.Automaton, from, to []byte) (found []string) {
	for entries := f.dictionaries[i].AutomatonIterator(a, from, to); ; {
		entry, err := entries.Next()
		if f.failed(err) || entry == nil {
			return found
		}
		found = append(found, entry.Term)
	}
}

func (f *Field) failed(err error) bool {
	if f.Err == nil {
		f.Err = err
	}
	return f.Err != nil
}
