// Package awaited finds origins by the names that they wait for. A graph keeps
// an [Index] of the state [Key] of its origins, and the linker reads it through
// this package, so that neither is part of the public API.
package awaited

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

// Key is the state of an origin whose first line lists, with spaces between, the words that it waits for.
const Key = "links"

// These are set by package graph. Their arguments are of type *graph.Graph.
var (
	// Origins lists, in order, the origins that wait for any of some words. It
	// may also list those that do so in another version of the graph.
	Origins func(g any, words ...string) []string
	// Written lists the origins whose state differs between two versions.
	Written func(before, g any) []string
)

// Index holds the numbers of origins by word. It only grows, and is shared by
// the versions of a graph. The zero value is ready to use.
type Index struct {
	mu     sync.RWMutex
	byWord map[uint64][]int32 // in order
}

var seed = maphash.MakeSeed()

// Add files an origin under the words of its state.
func (x *Index) Add(origin int32, state string) {
	words, _, _ := strings.Cut(state, "\n")
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byWord == nil {
		x.byWord = map[uint64][]int32{}
	}
	for word := range strings.FieldsSeq(words) {
		h := maphash.String(seed, word)
		if at, found := slices.BinarySearch(x.byWord[h], origin); !found {
			x.byWord[h] = slices.Insert(x.byWord[h], at, origin)
		}
	}
}

// Find lists, once each, the origins that were ever filed under any of some words.
func (x *Index) Find(words []string) (origins []int32) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, word := range words {
		origins = append(origins, x.byWord[maphash.String(seed, word)]...)
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}
