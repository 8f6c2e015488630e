package kernel

import "math"

// HeadWidth is the width of an attention head.
const HeadWidth = 32

// Scores is room for attention's intermediate values. The zero value is ready.
type Scores struct {
	queries [HeadWidth * lanes]float32
	weights []float32
}

// Attend computes self-attention among n tokens. A row of qkv is a token's
// query, key and value, each width wide; a row of dst is width wide. Both need
// room for Padded(n) rows, and dst's rows past n are overwritten. It calls pause
// after each head.
//
// Scores are held with a column for each query, so that softmax works on
// sixteen queries at once and needs neither masks nor sums across a register.
func (s *Set) Attend(dst, qkv []float32, n, width int, room *Scores, pause func()) {
	row := 3 * width
	dst, qkv = dst[:Padded(n)*width], qkv[:Padded(n)*row]
	weights := grow(&room.weights, Padded(n)*lanes)
	scale := float32(math.Log2E / math.Sqrt(HeadWidth)) // softmax works in base 2
	for head := 0; head < width; head += HeadWidth {
		keys, values := qkv[width+head:], qkv[2*width+head:]
		for first := 0; first < n; first += lanes {
			count := min(lanes, n-first)
			for i := range count {
				column := (*[(HeadWidth-1)*lanes + 1]float32)(room.queries[i:])
				for d, v := range (*[HeadWidth]float32)(qkv[(first+i)*row+head:]) {
					column[d*lanes] = v * scale
				}
			}
			for key := 0; key < n; key += block {
				s.tile(weights[key*lanes:], lanes, keys[key*row:], row, 1, room.queries[:], lanes, HeadWidth)
			}
			s.softmax(weights[:n*lanes])
			for i := 0; i < count; i += block {
				for d := 0; d < HeadWidth; d += lanes {
					s.tile(dst[(first+i)*width+head+d:], width, weights[i:], 1, lanes, values[d:], row, n)
				}
			}
		}
		pause()
	}
}
