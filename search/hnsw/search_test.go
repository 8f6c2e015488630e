package hnsw

import (
	"math"
	"slices"
	"testing"
)

func keysOf(matches []Match) (keys []uint64) {
	for _, c := range matches {
		keys = append(keys, c.Key)
	}
	return keys
}

func meanRecall(x *Index, m model, queries [][]float32, keep func(uint64) bool) (mean float64) {
	for _, q := range queries {
		mean += m.recall(q, m.search(q, 10, keep), x.Search(q, 10, keep)) / float64(len(queries))
	}
	return mean
}

func TestSearchOrdersAndFilters(t *testing.T) {
	x := model{{0, 1, 0}, {3, 4, 0}, {3, 0, 4}, {1, 0, 0}, {3, 4, 0}, {-1, 0, 0}, {3, -4, 0}}.index(t, Options{})
	q := []float32{1, 0, 0}
	even := func(key uint64) bool { return key%2 == 0 }
	for _, c := range []struct {
		k    int
		keep func(uint64) bool
		want []uint64
	}{
		{math.MaxInt, nil, []uint64{3, 1, 2, 4, 6, 0, 5}},
		{3, nil, []uint64{3, 1, 2}},
		{2, even, []uint64{2, 4}},
		{1, even, []uint64{2}},
		{0, nil, nil},
		{-1, nil, nil},
		{3, func(uint64) bool { return false }, nil},
	} {
		if got := x.Search(q, c.k, c.keep); !slices.Equal(keysOf(got), c.want) {
			t.Errorf("k = %d: got %v, want keys %v", c.k, got, c.want)
		}
	}
	sims := x.Similarities(q, []uint64{1, 99, 5})
	if sims[0] != x.Search(q, 2, nil)[1].Similarity || math.Abs(float64(sims[0])-0.6) > 0.002 || !math.IsNaN(float64(sims[1])) || sims[2] > -0.999 {
		t.Errorf("Similarities = %v, want 0.6, NaN and -1", sims)
	}
}

func TestBadQueries(t *testing.T) {
	x := model{{1, 0}}.index(t, Options{})
	for _, q := range [][]float32{{0, 0}, {1, float32(math.NaN())}} {
		if got, sims := x.Search(q, 1, nil), x.Similarities(q, []uint64{0}); got != nil || !math.IsNaN(float64(sims[0])) {
			t.Errorf("%v found %v, with similarities %v", q, got, sims)
		}
	}
	defer func() {
		if got, want := recover(), "hnsw: the query has 3 components, but the index holds vectors of 2"; got != want {
			t.Errorf("panic = %v, want %q", got, want)
		}
	}()
	x.Search([]float32{1, 0, 0}, 1, nil)
}

func TestRecall(t *testing.T) {
	const n = 4000
	r := seeded(1)
	vectors := clustered(r, 2*n+100, 32)
	m, queries := model(vectors[:n]), vectors[2*n:]
	x := m.index(t, Options{M: 8, EfConstruction: 40, EfSearch: 20})
	check := func(when string, keep func(uint64) bool) {
		t.Helper()
		if got := meanRecall(x, m, queries, keep); got < 0.97 {
			t.Errorf("%s: recall = %.3f, want at least 0.97", when, got)
		}
	}

	asked := 0
	x.Search(queries[0], 10, func(uint64) bool { asked++; return true })
	if asked > n/3 {
		t.Fatalf("a search looked at %d of %d keys, so it did not use the graph", asked, n)
	}
	check("when new", nil)
	for _, every := range []uint64{2, 10, 100} {
		check("under a filter", func(key uint64) bool { return key%every == 0 })
	}
	check("under a filter that drops whole topics", func(key uint64) bool { return m[key][0] > 0 })

	for i, key := range r.Perm(n) {
		m[key] = vectors[n+i]
		put(t, x, key, m[key])
	}
	check("after replacing every vector", nil)
	if x.last > n*11/10 {
		t.Errorf("%d keys take %d slots", n, x.last)
	}

	for key, v := range m {
		if v[0] > 0 {
			m[key] = nil
			x.Delete(uint64(key))
		}
	}
	check("after deleting whole topics", nil)
	checkIntegrity(t, x, m)
}

func TestCopiesShareANode(t *testing.T) {
	r := seeded(1)
	m := make(model, 4000)
	popular := anywhere(r, 16)
	for key := range m {
		if m[key] = popular; key%4 == 0 {
			m[key] = anywhere(r, 16)
		}
	}
	x := m.index(t, Options{M: 8, EfConstruction: 40, EfSearch: 10})
	if x.alive > 1005 {
		t.Errorf("1,001 different vectors take %d nodes", x.alive)
	}
	x.Delete(1)
	if got := keysOf(x.Search(popular, 4, nil)); !slices.Equal(got, []uint64{2, 3, 5, 6}) {
		t.Errorf("got keys %v, want the lowest that remain", got)
	}
	if got := keysOf(x.Search(popular, 2, func(key uint64) bool { return key > 1000 })); !slices.Equal(got, []uint64{1001, 1002}) {
		t.Errorf("got keys %v, want the lowest that the filter accepts", got)
	}
}

func TestModelSizes(t *testing.T) {
	for _, dim := range []int{384, 385, 768, 1536} {
		m := model(clustered(seeded(1), 60, dim))
		if got := meanRecall(m.index(t, small), m, m[:10], nil); got < 0.95 {
			t.Errorf("dim %d: recall = %.2f", dim, got)
		}
	}
}
