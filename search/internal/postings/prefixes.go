package postings

import (
	"math"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// headLength is the start of a prefix by which terms are remembered. A query
	// asks for many prefixes, most of which no term has, and few heads.
	headLength = 4
	// fewTerms is the most terms with one head that are remembered.
	fewTerms = 256
)

// families remembers the terms that have each head, so that only new segments need be asked.
type families = lru.Cache[familyKey, *family]

type familyKey struct{ field, head string }

// family never changes.
type family struct {
	segments []uint64 // the IDs of those that have been read, in order
	terms    []string // in order; those of earlier segments may be among them
	crowded  bool     // they are too many
}

func newFamilies() *families {
	cache, _ := lru.New[familyKey, *family](1 << 12) // fails only for a size under 1
	return cache
}

// Prefixed lists in order the terms that add at most more bytes to prefix. Like
// [Field.Near], it may list some that no live document has.
func (f *Field) Prefixed(prefix string, more int) (terms []string) {
	known := f.family(prefix[:min(len(prefix), headLength)])
	if known.crowded {
		return f.inAll(func(i int) []string { return f.prefixed(i, prefix, upTo(len(prefix)+more), math.MaxInt) })
	}
	first, _ := slices.BinarySearch(known.terms, prefix)
	for _, term := range known.terms[first:] {
		if !strings.HasPrefix(term, prefix) {
			break
		}
		if len(term) <= len(prefix)+more {
			terms = append(terms, term)
		}
	}
	return terms
}

func (f *Field) family(head string) *family {
	key := familyKey{f.name, head}
	known, ok := f.families.Get(key)
	if ok && (known.crowded || slices.Equal(known.segments, f.ids)) {
		return known
	}
	if ok {
		known = f.extend(known, head)
	}
	if !ok || known.crowded { // perhaps only with terms that have gone
		known = f.extend(&family{}, head)
	}
	if f.Err == nil {
		f.families.Add(familyKey{f.name, strings.Clone(head)}, known)
	}
	return known
}

// extend adds the terms of the segments that a family has not read.
func (f *Field) extend(known *family, head string) *family {
	terms := slices.Clone(known.terms)
	for i, s := range f.segments {
		if _, read := slices.BinarySearch(known.segments, s.ID); read {
			continue
		}
		terms = append(terms, f.prefixed(i, head, upTo(math.MaxInt32-1), fewTerms+1)...)
		slices.Sort(terms)
		if terms = slices.Compact(terms); len(terms) > fewTerms {
			return &family{crowded: true}
		}
	}
	return &family{segments: f.ids, terms: slices.Clone(terms)}
}

func (f *Field) prefixed(i int, prefix string, a upTo, most int) []string {
	return f.terms(i, a, []byte(prefix), []byte(prefix+"\xff"), most)
}

// upTo is an automaton that accepts terms of up to this length. Its state is
// one more than the bytes left, and 0 once there are too many.
type upTo int

func (n upTo) Start() int                 { return int(n) + 1 }
func (upTo) IsMatch(state int) bool       { return state > 0 }
func (upTo) CanMatch(state int) bool      { return state > 0 }
func (upTo) WillAlwaysMatch(int) bool     { return false }
func (upTo) Accept(state int, _ byte) int { return max(state-1, 0) }
