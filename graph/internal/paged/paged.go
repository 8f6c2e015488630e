// Package paged provides a sparse array that is cheap to copy: a copy shares
// its pages with the original until it writes to them.
package paged

import (
	"iter"
	"slices"
)

const (
	shift = 8
	size  = 1 << shift
)

// Array maps small non-negative integers to values; unset ones read as zero.
// The zero Array is empty and ready to use.
type Array[T comparable] struct {
	pages []*[size]T
	owned []bool // pages that no other Array shares
}

// Get returns the value at i.
func (a *Array[T]) Get(i int) (v T) {
	if p := i >> shift; p < len(a.pages) && a.pages[p] != nil {
		return a.pages[p][i&(size-1)]
	}
	return v
}

// Set stores v at i.
func (a *Array[T]) Set(i int, v T) {
	p := i >> shift
	if missing := p + 1 - len(a.pages); missing > 0 {
		a.pages = append(a.pages, make([]*[size]T, missing)...)
		a.owned = append(a.owned, make([]bool, missing)...)
	}
	if !a.owned[p] {
		page := new([size]T)
		if a.pages[p] != nil {
			*page = *a.pages[p]
		}
		a.pages[p], a.owned[p] = page, true
	}
	a.pages[p][i&(size-1)] = v
}

// Len returns a bound above every index that was set.
func (a *Array[T]) Len() int { return len(a.pages) << shift }

// All yields, in order, the values that are not zero.
func (a *Array[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		var zero T
		for p, page := range a.pages {
			for i := 0; page != nil && i < size; i++ {
				if page[i] != zero && !yield(p<<shift+i, page[i]) {
					return
				}
			}
		}
	}
}

// Fork returns a copy. The original must not be written to afterwards.
func (a *Array[T]) Fork() Array[T] {
	return Array[T]{pages: slices.Clone(a.pages), owned: make([]bool, len(a.pages))}
}

// Differences yields the indexes at which a and b differ, without looking
// inside the pages that they share.
func (a *Array[T]) Differences(b *Array[T]) iter.Seq[int] {
	return func(yield func(int) bool) {
		for p := range max(len(a.pages), len(b.pages)) {
			if p < len(a.pages) && p < len(b.pages) && a.pages[p] == b.pages[p] {
				continue
			}
			for i := p << shift; i < (p+1)<<shift; i++ {
				if a.Get(i) != b.Get(i) && !yield(i) {
					return
				}
			}
		}
	}
}
