package hnsw

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sextant/sextant/search/hnsw/internal/quant"
)

// Match is a key that a search found.
type Match struct {
	Key uint64
	// Similarity is the cosine of the key's vector and the query. Quantising
	// moves it by about 0.001 at most.
	Similarity float32
}

// What a search costs, in units of asking a filter about one key.
const (
	scanCost = 16 // scoring a node in a scan
	walkCost = 32 // scoring a node in a walk, which jumps about in memory
)

// filterSamples is the number of slots tried to learn how narrow a filter is.
const filterSamples = 512

// Search returns the k keys most similar to q among those that keep accepts,
// best first and ties by key. A nil keep accepts all. Where few vectors are
// held or accepted, every one is scored, so that none is missed.
//
// keep may be asked about any key, more than once. It should be quick, and
// must not call the index. Nothing matches a q that is all zeros or not
// finite. Search panics if q does not have Dim components.
func (x *Index) Search(q []float32, k int, keep func(key uint64) bool) []Match {
	w, ok := x.walkerFor(q)
	defer x.walkers.Put(w)
	x.mu.RLock()
	defer x.mu.RUnlock()
	if k = min(k, len(x.slotOf)); !ok || k <= 0 {
		return nil
	}

	if g, ok := x.plan(k, keep); ok {
		if w.descend(0); w.walk(0, g) && len(w.found) == g.ef {
			return x.matches(w.found, k, keep)
		}
	}
	w.scan(k, keep)
	return x.matches(w.found, k, keep)
}

// plan reports whether a walk looks cheaper than a scan. If so, the walk may go
// on for only as long as a scan would take, since a filter can accept many
// keys and yet none near the query.
func (x *Index) plan(k int, keep func(uint64) bool) (g goal, ok bool) {
	share := x.share(keep)
	g = goal{
		ef:       max(x.opts.EfSearch, k),
		keep:     keep,
		patience: 4 * x.opts.EfSearch * x.opts.M,
		budget:   int(float64(x.alive) * (1 + share*scanCost) / walkCost),
	}
	// A walk follows about ef/share nodes, and half their links are new to it.
	expected := float64(g.patience)/2 + float64(g.ef)/share*float64(x.opts.M)/2
	return g, expected < float64(g.budget)
}

// Similarities returns the similarity of q to each key's vector, as Search
// would report it, or NaN for a key that is absent. All are NaN if q is all
// zeros or not finite. It panics if q does not have Dim components.
func (x *Index) Similarities(q []float32, keys []uint64) []float32 {
	w, ok := x.walkerFor(q)
	defer x.walkers.Put(w)
	x.mu.RLock()
	defer x.mu.RUnlock()
	sims := make([]float32, len(keys))
	for i, key := range keys {
		sims[i] = float32(math.NaN())
		if slot := x.slotOf[key]; ok && slot != none {
			sims[i] = w.score(slot).sim
		}
	}
	return sims
}

// walkerFor returns a walker aimed at q, and whether q has a direction.
func (x *Index) walkerFor(q []float32) (w *walker, ok bool) {
	if len(q) != x.dim {
		panic(fmt.Sprintf("hnsw: the query has %d components, but the index holds vectors of %d", len(q), x.dim))
	}
	w = x.walkers.Get().(*walker)
	w.scale, ok = quant.EncodeQuery(w.query, q)
	return w, ok
}

// share estimates the fraction of the live nodes that keep accepts.
func (g *graph) share(keep func(uint64) bool) float64 {
	if keep == nil {
		return 1
	}
	tried, accepted := 0, 0
	for i := range uint64(filterSamples) {
		slot := uint32(mix(i) >> 32 * uint64(g.nodes.Cap()) >> 32)
		if g.nodes.At(slot).state == live {
			tried++
			if g.accepts(slot, keep) {
				accepted++
			}
		}
	}
	return float64(accepted) / float64(max(tried, 1))
}

// matches returns the first k keys of nodes that come best first.
func (g *graph) matches(nodes []scored, k int, keep func(uint64) bool) []Match {
	matches := make([]Match, 0, min(k, len(nodes)))
	var one [1]uint64
	for _, c := range nodes {
		if len(matches) >= k && c.sim < matches[len(matches)-1].Similarity {
			break
		}
		enough := len(matches) + k
		for _, key := range g.keys(c.slot, &one) {
			if keep == nil || keep(key) {
				if matches = append(matches, Match{key, c.sim}); len(matches) == enough {
					break
				}
			}
		}
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(b.Similarity, a.Similarity), cmp.Compare(a.Key, b.Key))
	})
	return matches[:min(k, len(matches))]
}

// Mean returns the average of the keys' unit vectors, leaving out keys that
// are absent. It is shorter the more they differ.
func (x *Index) Mean(keys []uint64) []float32 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	mean, n := make([]float32, x.dim), 0
	for _, key := range keys {
		if slot := x.slotOf[key]; slot != none {
			scale := x.nodes.At(slot).scale
			for i, c := range x.codes.Row(slot)[:x.dim] {
				mean[i] += float32(c) * scale
			}
			n++
		}
	}
	for i := range mean {
		mean[i] /= float32(max(n, 1))
	}
	return mean
}
