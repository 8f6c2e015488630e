package kernel

import "math"

var portable = &Set{
	Name: "portable", stripWidth: lanes, strip: strip,
	bounds: bounds, narrow: narrow, gelu: gelu, addNorm: addNorm, tile: tile, softmax: softmax,
}

// strip multiplies every row of a, which is k wide and described by ranges, by
// one panel of a Matrix, and writes rows that lie stride apart in dst.
func strip(dst []float32, stride int, a []uint8, ranges []Range, w []int8, cols []float32, k, _ int) {
	for r := 0; r < len(ranges); r += 2 {
		// Two rows share each multiplication, one in each half of 64 bits.
		var sums [lanes]int64
		for i := 0; i < k; i += 4 {
			p, q := (*[4]uint8)(a[r*k+i:]), (*[4]uint8)(a[(r+1)*k+i:])
			a0, a1 := int64(p[0])|int64(q[0])<<32, int64(p[1])|int64(q[1])<<32
			a2, a3 := int64(p[2])|int64(q[2])<<32, int64(p[3])|int64(q[3])<<32
			quad := (*[4 * lanes]int8)(w[i*lanes:])
			for c := 0; c < 4*lanes-3; c += 4 {
				sums[c>>2] += a0*int64(quad[c]) + a1*int64(quad[c+1]) + a2*int64(quad[c+2]) + a3*int64(quad[c+3])
			}
		}
		for c, both := range sums {
			first := int32(both)
			for i, sum := range [2]int32{first, int32((both - int64(first)) >> 32)} {
				in := ranges[r+i]
				dst[(r+i)*stride+c] = float32(sum)*in.Step*cols[c] + (in.Low*cols[lanes+c] + cols[2*lanes+c])
			}
		}
	}
}

func bounds(x []float32) (lo, hi float32) {
	lo, hi = x[0], x[0]
	for _, v := range x {
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}

func narrow(dst []uint8, x []float32, lo, perStep float32) {
	for i, v := range x {
		dst[i] = uint8(math.RoundToEven(float64((v - lo) * perStep)))
	}
}

func gelu(x []float32) {
	for i, v := range x {
		x[i] = v * float32(1+math.Erf(float64(v)/math.Sqrt2)) / 2
	}
}

// epsilon is BERT's guard against a variance of zero.
const epsilon = 1e-12

func addNorm(x, y, gain, bias []float32) {
	var mean, variance float32
	for i := range x {
		x[i] += y[i]
		mean += x[i]
	}
	mean /= float32(len(x))
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	scale := float32(1 / math.Sqrt(float64(variance)/float64(len(x))+epsilon))
	for i, v := range x {
		x[i] = (v-mean)*scale*gain[i] + bias[i]
	}
}

// tile writes the product of a (block by k) and b (k by lanes) to dst. The
// other arguments are the distances between rows and columns.
func tile(dst []float32, dstRow int, a []float32, aRow, aCol int, b []float32, bRow, k int) {
	for r := range block {
		var sums [lanes]float32
		for i := range k {
			v := a[r*aRow+i*aCol]
			for c, w := range (*[lanes]float32)(b[i*bRow:]) {
				sums[c] += v * w
			}
		}
		copy(dst[r*dstRow:], sums[:])
	}
}

// softmax normalises each column of x, which is lanes wide, in base 2.
func softmax(x []float32) {
	for c := range lanes {
		peak, sum := x[c], float32(0)
		for i := c; i < len(x); i += lanes {
			peak = max(peak, x[i])
		}
		for i := c; i < len(x); i += lanes {
			x[i] = float32(math.Exp2(float64(max(x[i]-peak, leastExponent))))
			sum += x[i]
		}
		for i := c; i < len(x); i += lanes {
			x[i] /= sum
		}
	}
}

// leastExponent keeps softmax clear of subnormal numbers, which are slow.
const leastExponent = -60
