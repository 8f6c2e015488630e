//go:build !windows

package hnsw

import (
	"math/rand"
	"testing"

	coder "github.com/coder/hnsw"
)

// BenchmarkCoderHNSW gives github.com/coder/hnsw the work of BenchmarkRealText,
// as far as it can go: it has no filter, and panics on replacing a key. It does
// not compile for Windows.
func BenchmarkCoderHNSW(b *testing.B) {
	w := realTextWorkload(b)
	var g *coder.Graph[uint64]
	build := func() {
		defaults := Options{}.settled()
		g = coder.NewGraph[uint64]()
		g.M, g.EfSearch, g.Rng = defaults.M, defaults.EfSearch, rand.New(rand.NewSource(1))
		for key, v := range w.model {
			// The graph keeps the slice, so a copy makes it count as its memory.
			g.Add(coder.MakeNode(uint64(key), append([]float32(nil), v...)))
		}
	}
	b.Run("build", func(b *testing.B) { measureBuild(b, len(w.model), build) })
	if g == nil {
		build()
	}
	b.Run("search", func(b *testing.B) {
		w.measure(b, func(q []float32) (matches []Match) {
			for _, n := range g.Search(q, 10) {
				matches = append(matches, Match{Key: n.Key})
			}
			return matches
		})
	})
}
