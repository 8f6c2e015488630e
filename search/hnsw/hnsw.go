// Package hnsw finds the stored vectors that are most similar to a query, by
// cosine. It is a hierarchical navigable small world graph (Malkov and
// Yashunin, 2016) over vectors quantised to int8, with replacement, deletion,
// filters and a file format. Keys whose vectors are equal share one node, so a
// text repeated thousands of times neither fills the graph nor traps a search.
// The same operations in the same order give the same index.
//
// It needs nothing else of Sextant's. A later release may refuse an index's file,
// so keep the vectors from which to build it again.
package hnsw

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/sextant/sextant/search/hnsw/internal/quant"
)

// Options trade time and memory for recall. Zero means the default, and a
// value out of range is clamped.
type Options struct {
	// M is the number of links that a new vector makes; it can come to hold
	// twice as many. The default is 16, and the range 4 to 64.
	M int
	// EfConstruction is the number of candidates that those links are chosen
	// from. The default is 200, and the range 40 to 800.
	EfConstruction int
	// EfSearch is the least number of candidates that a search keeps. The
	// default is 50, and the range 10 to 400.
	EfSearch int
}

func (o Options) settled() Options {
	return Options{
		M:              min(max(cmp.Or(o.M, 16), 4), 64),
		EfConstruction: min(max(cmp.Or(o.EfConstruction, 200), 40), 800),
		EfSearch:       min(max(cmp.Or(o.EfSearch, 50), 10), 400),
	}
}

// Index holds one vector for each key. It is safe for concurrent use: writes
// take turns, and do nearly all their work while searches go on.
type Index struct {
	dim  int
	opts Options

	// writing is held for the whole of a write. Its holder may read anything,
	// change links (which are atomic), and fill a slot that nothing links to.
	writing sync.Mutex
	// mu is held to search and, briefly, to make any other change.
	mu sync.RWMutex
	graph

	walkers sync.Pool
}

// New returns an empty index for vectors of dim components.
func New(dim int, o Options) *Index {
	o = o.settled()
	x := &Index{dim: dim, opts: o, graph: newGraph(dim, o.M)}
	x.walkers.New = func() any { return newWalker(&x.graph, dim) }
	return x
}

// Dim returns the number of components in each vector.
func (x *Index) Dim() int { return x.dim }

// Len returns the number of keys.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.slotOf)
}

// Has reports whether key has a vector.
func (x *Index) Has(key uint64) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.slotOf[key] != none
}

// Keys yields, in ascending order, the keys held when the loop starts. The
// loop may change the index.
func (x *Index) Keys() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		x.mu.RLock()
		keys := slices.AppendSeq(make([]uint64, 0, len(x.slotOf)), maps.Keys(x.slotOf))
		x.mu.RUnlock()
		slices.Sort(keys)
		slices.Values(keys)(yield)
	}
}

// Put gives key the vector v, in place of any that it had. Only v's direction
// is kept. After an error the index is unchanged.
func (x *Index) Put(key uint64, v []float32) error {
	if len(v) != x.dim {
		return fmt.Errorf("hnsw: the vector has %d components, but the index holds vectors of %d; use one index for each model", len(v), x.dim)
	}
	if len(v) > quant.MaxDim {
		return fmt.Errorf("hnsw: the vector has %d components, and the limit is %d; use a smaller model", len(v), quant.MaxDim)
	}
	w := x.walkers.Get().(*walker)
	defer x.walkers.Put(w)
	scale, ok := quant.Encode(w.code, v)
	if !ok {
		return fmt.Errorf("hnsw: the vector for key %d is all zeros or not finite, and a direction is wanted; check the embedder", key)
	}

	x.writing.Lock()
	defer x.writing.Unlock()
	old := x.slotOf[key]
	if old != none && slices.Equal(x.codes.Row(old), w.code) {
		return nil
	}
	slot := x.place(w, scale)

	x.mu.Lock()
	x.attach(key, slot)
	died := old != none && x.detach(key, old)
	x.mu.Unlock()
	if died {
		x.sweep(w)
	}
	return nil
}

// Delete removes key, if it is there. Later writes reuse its space.
func (x *Index) Delete(key uint64) {
	x.writing.Lock()
	defer x.writing.Unlock()
	slot := x.slotOf[key]
	if slot == none {
		return
	}

	x.mu.Lock()
	delete(x.slotOf, key)
	died := x.detach(key, slot)
	if len(x.slotOf) == 0 {
		x.graph, died = newGraph(x.dim, x.opts.M), false
	}
	x.mu.Unlock()
	if died {
		w := x.walkers.Get().(*walker)
		defer x.walkers.Put(w)
		x.sweep(w)
	}
}
