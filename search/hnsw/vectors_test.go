package hnsw

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// near returns a unit vector about spread away from centre.
func near(r *rand.Rand, centre []float32, spread float64) []float32 {
	v := make([]float32, len(centre))
	for i := range v {
		v[i] = centre[i] + float32(r.NormFloat64()*spread/math.Sqrt(float64(len(v))))
	}
	length := float32(math.Sqrt(float64(dot(v, v))))
	for i := range v {
		v[i] /= length
	}
	return v
}

func anywhere(r *rand.Rand, dim int) []float32 { return near(r, make([]float32, dim), 1) }

// clustered returns vectors shaped like a catalogue's: topics, families of
// near-duplicates within them, and some exact copies.
func clustered(r *rand.Rand, n, dim int) [][]float32 {
	topics := make([][]float32, 1+n/500)
	for i := range topics {
		topics[i] = anywhere(r, dim)
	}
	families := make([][]float32, 1+n/40)
	for i := range families {
		families[i] = near(r, topics[r.IntN(len(topics))], 0.8)
	}
	vectors := make([][]float32, n)
	for i := range vectors {
		if i > 0 && r.IntN(10) == 0 {
			vectors[i] = vectors[r.IntN(i)]
		} else {
			vectors[i] = near(r, families[r.IntN(1+r.IntN(len(families)))], 0.4)
		}
	}
	return vectors
}

func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	for i := range a {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}

// model is what an index should hold: a vector, or nil, for each key.
type model [][]float32

func (m model) index(t testing.TB, o Options) *Index {
	t.Helper()
	x := New(len(m[0]), o)
	for key, v := range m {
		put(t, x, key, v)
	}
	return x
}

func put(t testing.TB, x *Index, key int, v []float32) {
	t.Helper()
	if err := x.Put(uint64(key), v); err != nil {
		t.Fatal(err)
	}
}

// search is an exact search in float32.
func (m model) search(q []float32, k int, keep func(uint64) bool) []Match {
	var best []Match
	for key, v := range m {
		if v == nil || keep != nil && !keep(uint64(key)) {
			continue
		}
		if c := (Match{uint64(key), dot(q, v)}); len(best) < k || c.Similarity > best[k-1].Similarity {
			best = append(best, c)
			slices.SortStableFunc(best, func(a, b Match) int { return cmp.Compare(b.Similarity, a.Similarity) })
			best = best[:min(k, len(best))]
		}
	}
	return best
}

// recall returns the share of the exact results that got has. A key whose
// exact similarity equals the last result's is as right as that one.
func (m model) recall(q []float32, exact, got []Match) float64 {
	hits := 0
	for _, c := range got {
		if v := m[c.Key]; v != nil && dot(q, v) >= exact[len(exact)-1].Similarity {
			hits++
		}
	}
	return float64(hits) / float64(len(exact))
}
