// Package kernel is the encoder's arithmetic: 8-bit matrix products, attention,
// GELU and layer normalisation. Each inner loop is written in portable Go, which
// defines it, and again in assembly for AVX2 and NEON; the matrix product also
// has an AVX-512 form. No row's result depends on the rows beside it.
package kernel

// Set is one implementation of the inner loops. The lengths of the vectors
// given to its methods are multiples of 32.
type Set struct {
	// Name is the instruction set.
	Name string

	stripWidth int // outputs that one call of strip computes for every row
	strip      func(dst []float32, stride int, a []uint8, ranges []Range, w []int8, cols []float32, k, prefetch int)
	bounds     func(x []float32) (lo, hi float32)
	narrow     func(dst []uint8, x []float32, lo, perStep float32)
	gelu       func(x []float32)
	addNorm    func(x, y, gain, bias []float32)
	tile       func(dst []float32, dstRow int, a []float32, aRow, aCol int, b []float32, bRow, k int)
	softmax    func(x []float32)
}

// Sets returns the implementations that this processor can run, fastest first.
// The last is the portable one.
func Sets() []*Set { return append(native(), portable) }

const (
	// block is how many rows the products work on at once.
	block = 4
	// lanes is how many columns they work on at once.
	lanes = 16
)

// Padded returns the number of rows that a buffer for n rows must have room
// for, since the products read and write whole blocks.
func Padded(n int) int { return n + block - 1 }

// GELU applies the Gaussian error linear unit to x in place.
func (s *Set) GELU(x []float32) { s.gelu(x) }

// AddNorm replaces each row of x, which is as wide as gain, with the layer
// normalisation of its sum with the same row of y.
func (s *Set) AddNorm(x, y, gain, bias []float32) {
	n := len(gain)
	for i := 0; i < len(x); i += n {
		s.addNorm(x[i:i+n], y[i:i+n], gain, bias[:n])
	}
}

// Range gives the meaning of a row's bytes: byte q stands for Low + q*Step.
type Range struct{ Step, Low float32 }

// Quantize rounds x to 256 even steps between its extremes.
func (s *Set) Quantize(dst []uint8, x []float32) Range {
	lo, hi := s.bounds(x)
	step := max((hi-lo)/255, 1e-20)
	s.narrow(dst[:len(x)], x, lo, 1/step)
	return Range{step, lo}
}
