package hnsw

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// small builds quickly, and makes even a few hundred vectors worth a walk.
var small = Options{M: 4, EfConstruction: 40, EfSearch: 10}

// checkIntegrity fails unless the index holds just what the model does, and
// its graph and books are in order.
func checkIntegrity(t *testing.T, x *Index, m model) {
	t.Helper()
	var keys []uint64
	for key, v := range m {
		if x.Has(uint64(key)) != (v != nil) {
			t.Fatalf("Has(%d) = %v", key, v == nil)
		}
		if v != nil {
			keys = append(keys, uint64(key))
			if sim := x.Similarities(v, keys[len(keys)-1:])[0]; !(sim > 0.999) {
				t.Fatalf("key %d has similarity %v to its own vector", key, sim)
			}
		}
	}
	if got := slices.Collect(x.Keys()); !slices.Equal(got, keys) || x.Len() != len(keys) {
		t.Fatalf("Keys gave %d and Len %d, want %d", len(got), x.Len(), len(keys))
	}
	if !x.sound() {
		t.Fatal("a walk can reach a vacant slot")
	}
	if n := x.alive + len(x.dead) + len(x.doomed) + len(x.free); n != int(x.last) {
		t.Fatalf("%d of %d slots are accounted for", n, x.last)
	}
	for slot := uint32(1); slot <= x.last; slot++ {
		if x.nodes.At(slot).state != live {
			continue
		}
		for _, key := range x.keys(slot, new([1]uint64)) {
			if x.slotOf[key] != slot {
				t.Fatalf("slot %d lists key %d, which is in slot %d", slot, key, x.slotOf[key])
			}
		}
		for layer := range level(slot) + 1 {
			links := x.neighbours([]uint32{slot}, slot, layer)
			if len(slices.Compact(slices.Sorted(slices.Values(links)))) != len(links) {
				t.Fatalf("slot %d links to itself, or to a node twice: %v", slot, links[1:])
			}
		}
	}
}

func saved(t testing.TB, x *Index) []byte {
	t.Helper()
	var b bytes.Buffer
	if n, err := x.WriteTo(&b); err != nil || n != int64(b.Len()) {
		t.Fatalf("WriteTo = %d, %v, having written %d bytes", n, err, b.Len())
	}
	return b.Bytes()
}

// The twin is saved and loaded again and again, and must still end up the same.
func TestRandomOperations(t *testing.T) {
	for seed, dim := range []int{1, 2, 7, 33} {
		r := seeded(uint64(seed))
		vectors, m := clustered(r, 2000, dim), make(model, 500)
		x, twin := New(dim, small), New(dim, small)
		for _, deletes := range []float64{0, 0.3, 0.9, 0.1, 1, 1, 1, 1, 1, 1, 1, 1, 0.2, 0.5} {
			for range 500 {
				key := r.IntN(len(m))
				if r.Float64() < deletes {
					m[key] = nil
					x.Delete(uint64(key))
					twin.Delete(uint64(key))
				} else {
					m[key] = vectors[r.IntN(len(vectors))]
					put(t, x, key, m[key])
					put(t, twin, key, m[key])
				}
			}
			checkIntegrity(t, x, m)
			file := saved(t, twin)
			if !bytes.Equal(file, saved(t, x)) {
				t.Fatalf("dim %d: the same operations gave different indexes", dim)
			}
			var err error
			if twin, err = Read(bytes.NewReader(file), small); err != nil {
				t.Fatal(err)
			}
			checkIntegrity(t, twin, m)
			if got := twin.Search(vectors[0], 10, nil); len(got) != min(10, x.Len()) {
				t.Fatalf("dim %d: %d matches among %d keys", dim, len(got), x.Len())
			}
		}
	}
}

func TestPutRefusesBadVectors(t *testing.T) {
	m := model{{1, 0}}
	x := m.index(t, Options{})
	for _, c := range []struct {
		v    []float32
		want string
	}{
		{nil, "has 0 components"},
		{[]float32{1, 0, 0}, "has 3 components, but the index holds vectors of 2"},
		{[]float32{0, 0}, "all zeros"},
		{[]float32{1, float32(math.NaN())}, "not finite"},
		{[]float32{float32(math.Inf(-1)), 1}, "not finite"},
	} {
		if err := x.Put(0, c.v); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Put(%v) = %v, want an error saying %q", c.v, err, c.want)
		}
	}
	checkIntegrity(t, x, m)
	if err := New(70000, Options{}).Put(0, make([]float32, 70000)); err == nil || !strings.Contains(err.Error(), "limit is 65536") {
		t.Errorf("a vector past the limit gave %v", err)
	}
}

func TestOptionsAreDefaultedAndClamped(t *testing.T) {
	for given, want := range map[Options]Options{
		{}: {16, 200, 50}, {-1, 1, 1}: {4, 40, 10}, {999, 999, 999}: {64, 800, 400}, {8, 100, 70}: {8, 100, 70},
	} {
		if got := New(2, given).opts; got != want {
			t.Errorf("%+v became %+v, want %+v", given, got, want)
		}
	}
}

func TestDeletingEveryKeyFreesEverything(t *testing.T) {
	m := model(clustered(seeded(1), 300, 8))
	x := m.index(t, small)
	for key := range x.Keys() {
		x.Delete(key)
	}
	if x.codes.Cap() != 0 || x.Search(m[0], 1, func(uint64) bool { return true }) != nil {
		t.Errorf("an emptied index has %d rows, and finds %v", x.codes.Cap(), x.Search(m[0], 1, nil))
	}
}

// Each key moves between two vectors, so a match must have the similarity of
// one of them, whatever the writer is doing to its slot.
func TestSearchesDuringWrites(t *testing.T) {
	const n = 600
	vectors := clustered(seeded(1), 2*n, 16)
	m := model(slices.Clone(vectors[:n]))
	x := m.index(t, small)
	var done atomic.Bool
	var readers sync.WaitGroup
	for _, keep := range []func(uint64) bool{nil, func(key uint64) bool { return key%20 == 0 }} {
		readers.Go(func() {
			for i := 0; !done.Load(); i++ {
				q := vectors[i%len(vectors)]
				got := x.Search(q, 5, keep)
				if len(got) != 5 {
					t.Errorf("%d matches, want 5", len(got))
				}
				for _, c := range got {
					off := func(v []float32) bool { return math.Abs(float64(dot(q, v)-c.Similarity)) > 0.02 }
					if off(vectors[c.Key]) && off(vectors[n+c.Key]) {
						t.Errorf("%+v fits neither of the key's vectors", c)
					}
				}
			}
		})
	}
	for i := range 2 * n {
		key := i * 7 % n
		m[key] = vectors[key+n*(1-i/n)]
		put(t, x, key, m[key])
	}
	done.Store(true)
	readers.Wait()
	checkIntegrity(t, x, m)
}
