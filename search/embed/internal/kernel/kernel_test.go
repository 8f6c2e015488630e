package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// eachSet runs a test on every implementation, with the same random numbers.
func eachSet(t *testing.T, test func(t *testing.T, s *Set, normal func(n int, spread float64) []float32)) {
	for _, s := range Sets() {
		t.Run(s.Name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			test(t, s, func(n int, spread float64) []float32 {
				x := make([]float32, n)
				for i := range x {
					x[i] = float32(random.NormFloat64() * spread)
				}
				return x
			})
		})
	}
}

func near(t *testing.T, got, want []float32, tolerance float32) {
	t.Helper()
	for i := range want {
		if !(abs(got[i]-want[i]) <= tolerance) {
			t.Fatalf("value %d of %d is %v, want %v", i, len(want), got[i], want[i])
		}
	}
}

func TestExpectedSetIsChosen(t *testing.T) {
	want := os.Getenv("SEXTANT_TEST_KERNELS")
	if want == "" {
		t.Skip("needs SEXTANT_TEST_KERNELS, which TestEmulated sets")
	}
	if got := Sets()[0].Name; got != want {
		t.Errorf("chose %s, want %s", got, want)
	}
}

func TestMul(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, normal func(int, float64) []float32) {
		var room Rows
		for _, shape := range [][3]int{{1, 32, 32}, {7, 384, 96}, {4, 1536, 32}, {13, 64, 64}} {
			n, in, out := shape[0], shape[1], shape[2]
			w, bias, x := normal(in*out, 1/math.Sqrt(float64(in))), normal(out, 1), normal(n*in, 1)
			exact := make([]float32, n*out)
			for i := range exact {
				exact[i] = bias[i%out]
				for k := range in {
					exact[i] += x[i/out*in+k] * w[i%out*in+k]
				}
			}
			m, got, want := NewMatrix(in, out).Fill(w, bias), make([]float32, Padded(n)*out), make([]float32, Padded(n)*out)
			s.Mul(got, x, m, &room, func() {})
			portable.Mul(want, x, m, &room, func() {})
			near(t, got, want[:n*out], 1e-4)
			near(t, got, exact, 0.08)
		}
	})
}

// The greatest inputs, times weights of one sign, are what would overflow 16 bits.
func TestMulCannotOverflow(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, normal func(int, float64) []float32) {
		const in, out = 64, 512
		w := normal(in*out, 0.1)
		for i := range w {
			w[i] += float32(i/in%2*2 - 1)
		}
		clear(w[:2*in])
		w[5] = 3 // one weight that takes the whole budget, and a row with none
		x := slices.Repeat([]float32{1}, in)
		x[0] = 0
		m, got, want := NewMatrix(in, out).Fill(w, make([]float32, out)), make([]float32, block*out), make([]float32, block*out)
		s.Mul(got, x, m, new(Rows), func() {})
		portable.Mul(want, x, m, new(Rows), func() {})
		near(t, got, want[:out], 1e-3)
		near(t, got, []float32{3, 0}, 1e-3)
	})
}

func TestQuantize(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, normal func(int, float64) []float32) {
		rows := [][]float32{make([]float32, 32), slices.Repeat([]float32{-2}, 32)}
		for peak := range 64 {
			x := normal(64, 1)
			x[peak], x[63-peak] = 9, -7
			rows = append(rows, x)
		}
		for _, x := range rows {
			q, back := make([]uint8, len(x)), make([]float32, len(x))
			r := s.Quantize(q, x)
			for i := range q {
				back[i] = r.Low + r.Step*float32(q[i])
			}
			near(t, back, x, (slices.Max(x)-slices.Min(x))/509)
		}
	})
}

func TestGELU(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, normal func(int, float64) []float32) {
		got := slices.Concat([]float32{0, 1, -1, 50}, normal(2044, 2), normal(256, 20))
		want := slices.Clone(got)
		s.GELU(got)
		portable.GELU(want)
		near(t, got, want, 5e-4)
		near(t, got, []float32{0, 0.841345, -0.158655, 50}, 5e-4)
	})
}

func TestAddNorm(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, normal func(int, float64) []float32) {
		got, y, gain, bias := normal(3*96, 5), normal(3*96, 1), normal(96, 1), normal(96, 1)
		for i := range 96 {
			got[i], y[i] = float32(i%2*4), 100
		}
		want := slices.Clone(got)
		s.AddNorm(got, y, gain, bias)
		portable.AddNorm(want, y, gain, bias)
		near(t, got, want, 1e-5)
		near(t, got, []float32{bias[0] - gain[0], bias[1] + gain[1]}, 1e-5)
	})
}

func TestAttend(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, normal func(int, float64) []float32) {
		const width, row = 2 * HeadWidth, 6 * HeadWidth
		var room Scores
		for n, spread := range map[int]float64{1: 1, 3: 1, 16: 1, 17: 6, 42: 2} {
			// Whatever follows the text must not reach its results.
			qkv := append(normal(n*row, spread), slices.Repeat([]float32{float32(math.NaN())}, (Padded(n)-n)*row)...)
			got, want := make([]float32, Padded(n)*width), make([]float32, n*width)
			s.Attend(got, qkv, n, width, &room, func() {})
			for i := range want {
				token, head := i/width, i%width/HeadWidth*HeadWidth
				var sum, total float64
				for other := range n {
					var score float64
					for d := range HeadWidth {
						score += float64(qkv[token*row+head+d] * qkv[other*row+width+head+d])
					}
					weight := math.Exp(score / math.Sqrt(HeadWidth))
					sum, total = sum+weight*float64(qkv[other*row+2*width+i%width]), total+weight
				}
				want[i] = float32(sum / total)
			}
			near(t, got, want, 1e-3)
		}
	})
}
