package quant

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var dims = []int{1, 3, 31, 32, 33, 100, 384, 385, 768, 1536, MaxDim}

func encodeBoth(t testing.TB, v []float32) (code []int8, query []int16, codeScale, queryScale float32) {
	t.Helper()
	code, query = make([]int8, Width(len(v))), make([]int16, Width(len(v)))
	codeScale, ok := Encode(code, v)
	queryScale, ok2 := EncodeQuery(query, v)
	if !ok || !ok2 {
		t.Fatalf("refused a vector of %d components", len(v))
	}
	return code, query, codeScale, queryScale
}

func gaussian(r *rand.Rand, dim int) []float32 {
	v := make([]float32, dim)
	for i := range v {
		v[i] = float32(r.NormFloat64())
	}
	return v
}

func wideDot[A, B int8 | int16 | float32](a []A, b []B) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// Vectors of all ones give the largest sums, so they would show an overflow.
func TestKernelsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, dim := range dims {
		vectors := [][]float32{gaussian(r, dim), gaussian(r, dim), slices.Repeat([]float32{1}, dim), slices.Repeat([]float32{-1}, dim)}
		for _, u := range vectors {
			a, query, _, _ := encodeBoth(t, u)
			for _, v := range vectors {
				b, _, scale, _ := encodeBoth(t, v)
				Prefetch(b, &scale)
				if got, portable, want := Dot(a, b), dotPortable(a, b), wideDot(a, b); float64(got) != want || got != portable {
					t.Errorf("dim %d: Dot = %d and portably %d, want %.0f", dim, got, portable, want)
				}
				if got, portable, want := DotQuery(query, b), dotPortable(query, b), wideDot(query, b); float64(got) != want || got != portable {
					t.Errorf("dim %d: DotQuery = %d and portably %d, want %.0f", dim, got, portable, want)
				}
			}
		}
	}
}

func TestErrorShrinksAsTheQueryNears(t *testing.T) {
	for spread, limit := range map[float32]float64{100: 0.002, 0.1: 0.0003} {
		r := rand.New(rand.NewPCG(2, 0))
		for range 100 {
			v, q := gaussian(r, 384), gaussian(r, 384)
			for i := range q {
				q[i] = v[i] + spread*q[i]
			}
			code, _, codeScale, _ := encodeBoth(t, v)
			_, query, _, queryScale := encodeBoth(t, q)
			got := float64(float32(DotQuery(query, code)) * codeScale * queryScale)
			if want := wideDot(q, v) / math.Sqrt(wideDot(q, q)*wideDot(v, v)); math.Abs(got-want) > limit {
				t.Fatalf("spread %v: cosine = %v, want within %v of %v", spread, got, limit, want)
			}
		}
	}
}

func TestLengthDoesNotMatter(t *testing.T) {
	want, _, _, _ := encodeBoth(t, []float32{1, -0.25})
	for _, length := range []float32{1e-40, 7, math.MaxFloat32} {
		if got, _, _, _ := encodeBoth(t, []float32{length, -length / 4}); !slices.Equal(got, want) {
			t.Errorf("length %g: code = %v, want %v", length, got[:2], want[:2])
		}
	}
}

func BenchmarkDotQuery(b *testing.B) {
	code, query, _, _ := encodeBoth(b, gaussian(rand.New(rand.NewPCG(1, 0)), 384))
	for b.Loop() {
		DotQuery(query, code)
	}
}
