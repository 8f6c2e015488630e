// Package bert runs all-MiniLM-L6-v2, a six-layer BERT with mean pooling. Its
// weights are quantised to 8 bits as they are read, and activations token by
// token, so a text's vector does not depend on the rest of its batch.
package bert

import (
	"math"
	"sync"

	"github.com/sextant/sextant/search/embed/internal/kernel"
)

const (
	// Width is the length of a vector.
	Width = 384
	// MaxTokens is the longest input, as set by the model's authors.
	MaxTokens = 256

	depth      = 6
	innerWidth = 1536
	vocabulary = 30522
)

// Model is safe for concurrent use.
type Model struct {
	kernels    *kernel.Set
	words      []uint8
	wordRanges []kernel.Range
	positions  []float32
	inputNorm  norm
	layers     [depth]layer
	rooms      sync.Pool
}

type layer struct {
	qkv, merge, expand, contract *kernel.Matrix
	attentionNorm, outputNorm    norm
}

type norm struct{ gain, bias []float32 }

// newModel returns a model whose weights have yet to be filled in.
func newModel(kernels *kernel.Set) *Model {
	newNorm := func() norm { return norm{make([]float32, Width), make([]float32, Width)} }
	m := &Model{
		kernels: kernels,
		words:   make([]uint8, vocabulary*Width), wordRanges: make([]kernel.Range, vocabulary),
		positions: make([]float32, MaxTokens*Width), inputNorm: newNorm(),
	}
	for i := range m.layers {
		m.layers[i] = layer{
			qkv: kernel.NewMatrix(Width, 3*Width), merge: kernel.NewMatrix(Width, Width),
			expand: kernel.NewMatrix(Width, innerWidth), contract: kernel.NewMatrix(innerWidth, Width),
			attentionNorm: newNorm(), outputNorm: newNorm(),
		}
	}
	return m
}

// room holds the activations of one batch, a row for each token.
type room struct {
	state, update []float32
	wide          []float32 // queries, keys and values; later the inner layer
	rows          kernel.Rows
	scores        kernel.Scores
}

// Encode returns a unit vector for each text, given as 1 to MaxTokens token
// ids. It calls pause many times a millisecond, so that a caller can give way
// to other work.
func (m *Model) Encode(texts [][]int32, pause func()) [][]float32 {
	n := 0
	for _, ids := range texts {
		n += len(ids)
	}
	r := m.room(kernel.Padded(n))
	defer m.rooms.Put(r)
	k, state, inner := m.kernels, r.state[:n*Width], r.wide[:n*innerWidth]

	m.lookUp(state, texts)
	at := 0
	for _, ids := range texts {
		k.AddNorm(state[at*Width:(at+len(ids))*Width], m.positions, m.inputNorm.gain, m.inputNorm.bias)
		at += len(ids)
	}
	for i := range m.layers {
		l := &m.layers[i]
		k.Mul(r.wide, state, l.qkv, &r.rows, pause)
		at = 0
		for _, ids := range texts {
			k.Attend(r.update[at*Width:], r.wide[at*3*Width:], len(ids), Width, &r.scores, pause)
			at += len(ids)
		}
		k.Mul(r.update, r.update[:n*Width], l.merge, &r.rows, pause)
		k.AddNorm(state, r.update, l.attentionNorm.gain, l.attentionNorm.bias)

		k.Mul(r.wide, state, l.expand, &r.rows, pause)
		k.GELU(inner)
		k.Mul(r.update, inner, l.contract, &r.rows, pause)
		k.AddNorm(state, r.update, l.outputNorm.gain, l.outputNorm.bias)
	}

	vectors := make([][]float32, len(texts))
	for i, ids := range texts {
		vectors[i] = pool(state[:len(ids)*Width])
		state = state[len(ids)*Width:]
	}
	return vectors
}

func (m *Model) room(rows int) *room {
	if r, ok := m.rooms.Get().(*room); ok && len(r.state) >= rows*Width {
		return r
	}
	rows = (rows + 31) &^ 31
	return &room{
		state:  make([]float32, rows*Width),
		update: make([]float32, rows*Width),
		wide:   make([]float32, rows*innerWidth),
	}
}

func (m *Model) lookUp(dst []float32, texts [][]int32) {
	for _, ids := range texts {
		for _, id := range ids {
			in, row := m.wordRanges[id], (*[Width]float32)(dst)
			for i, q := range (*[Width]uint8)(m.words[int(id)*Width:]) {
				row[i] = in.Low + in.Step*float32(q)
			}
			dst = dst[Width:]
		}
	}
}

// pool returns the mean of the rows, scaled to unit length.
func pool(rows []float32) []float32 {
	sum := new([Width]float32)
	for ; len(rows) > 0; rows = rows[Width:] {
		for i, v := range (*[Width]float32)(rows) {
			sum[i] += v
		}
	}
	var square float64
	for _, v := range sum {
		square += float64(v) * float64(v)
	}
	scale := float32(1 / math.Sqrt(square))
	for i := range sum {
		sum[i] *= scale
	}
	return sum[:]
}
