// Package quant turns vectors into integers and takes their dot products: 8
// bits a component for the many that are stored, 16 for the one they are
// compared with. All arithmetic on them is exact, so the AVX2, NEON and
// portable kernels agree to the bit.
package quant

import "math"

// MaxDim is the longest vector that is supported; dot products up to this
// length fit an int32.
const MaxDim = 1 << 16

// block is the number of components that the kernels take at a time.
const block = 32

// Width returns the length of the slices that hold a vector of dim components.
// Components past dim stay zero.
func Width(dim int) int { return (dim + block - 1) / block * block }

// Encode writes v into code and returns the factor that makes code unit
// length. It reports false if v is all zeros or not finite.
//
// Scaling by the code's own length, rather than undoing the rounding step,
// removes the part of the rounding error that lies along v. That is the part
// that a nearby query sees most.
func Encode(code []int8, v []float32) (scale float32, ok bool) {
	return round(code, v, math.MaxInt8)
}

// EncodeQuery is Encode with the finer steps that a query can afford.
func EncodeQuery(query []int16, v []float32) (scale float32, ok bool) {
	return round(query, v, min(math.MaxInt16, math.MaxInt32/(128*len(query))))
}

func round[T int8 | int16](dst []T, v []float32, limit int) (float32, bool) {
	var peak uint32 // magnitudes order as their bits do, with infinity and NaN on top
	for _, x := range v {
		peak = max(peak, math.Float32bits(x)&^(1<<31))
	}
	if peak == 0 || peak > math.Float32bits(math.MaxFloat32) {
		return 0, false
	}
	step := float64(limit) / float64(math.Float32frombits(peak))
	var squares int64
	for i, x := range v {
		n := int64(math.RoundToEven(float64(x) * step))
		dst[i] = T(n)
		squares += n * n
	}
	return float32(1 / math.Sqrt(float64(squares))), true
}

func dotPortable[T int8 | int16](a []T, b []int8) int32 {
	var even, odd int32
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		even += int32(a[i-1]) * int32(b[i-1])
		odd += int32(a[i]) * int32(b[i])
	}
	return even + odd
}
