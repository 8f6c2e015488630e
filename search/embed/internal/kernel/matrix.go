package kernel

import "math"

// Matrix is a linear layer with 8-bit weights.
//
// Without VNNI, x86 multiplies bytes into 16-bit sums, and widening those costs
// as much as multiplying. So the weights are scaled until any eight that share a
// 16-bit lane cannot overflow it, whatever the input, and the assembly widens
// once for every four multiplications. The integer sums are exact, and the same
// on every processor.
type Matrix struct {
	in, out int
	w       []int8    // [out/lanes][in/4][lanes][4]
	cols    []float32 // [out/lanes][scale, sum of weights, bias][lanes]
}

// laneBudget bounds a lane's positive weights, and its negative ones, in total:
// 128 times the greatest input, 255, fits in 16 bits.
const laneBudget = 128

// laneMembers are the inputs that share a lane in each run of 16. The other
// eight, which share the next lane, are these plus 2.
var laneMembers = [8]int{0, 1, 4, 5, 8, 9, 12, 13}

// NewMatrix returns an empty layer, whose dimensions must be multiples of 32.
func NewMatrix(in, out int) *Matrix {
	return &Matrix{in: in, out: out, w: make([]int8, in*out), cols: make([]float32, 3*out)}
}

// Size returns the number of inputs and outputs.
func (m *Matrix) Size() (in, out int) { return m.in, m.out }

// Storage returns the slices that hold the layer, for saving and restoring it.
func (m *Matrix) Storage() []any { return []any{m.w, m.cols} }

// Fill quantises weights, which have a row for each output, and returns m.
func (m *Matrix) Fill(weights, bias []float32) *Matrix {
	in := m.in
	for o := range m.out {
		row := weights[o*in : (o+1)*in]
		panel, lane := o/lanes, o%lanes
		scale := max(heaviestLane(row)/(laneBudget-1), 1e-20)
		var total int32
		for k := 0; k < in; k += 16 {
			src, dst := (*[16]float32)(row[k:]), (*[16*lanes - 4*lanes + 4]int8)(m.w[(panel*in+k)*lanes+4*lane:])
			for half := 0; half <= 2; half += 2 {
				q := roundLane(src, half, 1/scale)
				for i, j := range laneMembers {
					dst[j&^3*lanes+j&3+half] = int8(q[i])
					total += q[i]
				}
			}
		}
		c := m.cols[3*lanes*panel+lane:]
		c[0], c[lanes], c[2*lanes] = scale, scale*float32(total), bias[o]
	}
	return m
}

// heaviestLane returns the greatest total of one sign among the lanes of row.
func heaviestLane(row []float32) float32 {
	var peak float32
	for k := 0; k < len(row); k += 16 {
		run := (*[16]float32)(row[k:])
		for half := 0; half <= 2; half += 2 {
			var sum, size float32
			for _, j := range laneMembers {
				w := run[(j+half)&15]
				sum += w
				size += abs(w)
			}
			if total := (size + abs(sum)) / 2; total > peak {
				peak = total
			}
		}
	}
	return peak
}

// roundLane rounds one lane's weights. Where rounding takes the lane over its
// budget, the weights that were rounded furthest give a step back. The float32
// conversions forbid fused multiplication, so every processor rounds alike.
func roundLane(run *[16]float32, half int, perStep float32) (q [8]int32) {
	var sum, size int32
	for i, j := range laneMembers {
		v := int32(float32(run[(j+half)&15]*perStep)+256.5) - 256
		q[i] = v
		sum += v
		size += max(v, -v)
	}
	if size+max(sum, -sum) <= 2*laneBudget {
		return q
	}
	for _, sign := range []int32{1, -1} {
		for total := (size + sign*sum) / 2; total > laneBudget; total-- {
			worst, excess := 0, float32(math.Inf(-1))
			for i, j := range laneMembers {
				if e := float32(sign) * (float32(q[i]) - float32(run[j+half]*perStep)); q[i]*sign > 0 && e > excess {
					worst, excess = i, e
				}
			}
			q[worst] -= sign
		}
	}
	return q
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Rows is room for the quantised input of a product. The zero value is ready.
type Rows struct {
	bytes  []uint8
	ranges []Range
}

// Mul applies m to each row of x and writes the results to dst, which needs
// room for Padded rows. It calls pause after every few microseconds of work.
func (s *Set) Mul(dst, x []float32, m *Matrix, room *Rows, pause func()) {
	n := len(x) / m.in
	blocks := (n + block - 1) / block
	rows := blocks * block
	a, ranges := grow(&room.bytes, rows*m.in), grow(&room.ranges, rows)
	for r := range n {
		ranges[r] = s.Quantize(a[r*m.in:], x[r*m.in:(r+1)*m.in])
	}
	clear(ranges[n:])
	dst = dst[:rows*m.out]
	// Each strip of weights is fetched from memory, evenly, during the one before.
	prefetch := (128 + blocks - 1) / blocks
	for o := 0; o < m.out; o += s.stripWidth {
		s.strip(dst[o:], m.out, a, ranges, m.w[o*m.in:], m.cols[3*o:], m.in, prefetch)
		pause()
	}
}

func grow[T any](buf *[]T, n int) []T {
	if len(*buf) < n {
		*buf = make([]T, n)
	}
	return (*buf)[:n]
}
