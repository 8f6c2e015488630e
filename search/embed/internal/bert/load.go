package bert

import (
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/sextant/sextant/search/embed/internal/kernel"
)

// Load reads the model's safetensors file, a few megabytes at a time.
func Load(file io.ReaderAt, kernels *kernel.Set) (*Model, error) {
	index, err := readIndex(file)
	if err != nil {
		return nil, err
	}
	m := &Model{kernels: kernels}
	jobs := make(chan func(*reader), depth+1)
	for i := range m.layers {
		jobs <- func(r *reader) { m.layers[i] = r.layer(fmt.Sprintf("encoder.layer.%d.", i)) }
	}
	jobs <- m.loadEmbeddings
	close(jobs)
	var group errgroup.Group
	for range min(runtime.GOMAXPROCS(0), 4) {
		group.Go(func() error {
			r := &reader{index: index, buffer: make([]float32, innerWidth*Width)}
			for job := range jobs {
				job(r)
			}
			return r.err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Model) loadEmbeddings(r *reader) {
	m.words, m.wordRanges = make([]uint8, vocabulary*Width), make([]kernel.Range, vocabulary)
	const chunk = 256
	for first := 0; first < vocabulary; first += chunk {
		count := min(chunk, vocabulary-first)
		rows := r.read(r.buffer[:count*Width], "embeddings.word_embeddings.weight", first*Width)
		for i := range count {
			m.wordRanges[first+i] = m.kernels.Quantize(m.words[(first+i)*Width:], rows[i*Width:(i+1)*Width])
		}
	}
	// Every token is of the first type, so that is added to the positions once.
	m.positions = r.vector("embeddings.position_embeddings.weight", MaxTokens*Width)
	kind := r.vector("embeddings.token_type_embeddings.weight", Width)
	for i := range m.positions {
		m.positions[i] += kind[i%Width]
	}
	m.inputNorm = r.norm("embeddings.")
}

func (r *reader) layer(prefix string) layer {
	self := prefix + "attention.self."
	return layer{
		qkv:           r.matrix(Width, Width, self+"query", self+"key", self+"value"),
		merge:         r.matrix(Width, Width, prefix+"attention.output.dense"),
		attentionNorm: r.norm(prefix + "attention.output."),
		expand:        r.matrix(Width, innerWidth, prefix+"intermediate.dense"),
		contract:      r.matrix(innerWidth, Width, prefix+"output.dense"),
		outputNorm:    r.norm(prefix + "output."),
	}
}

// matrix joins linear layers that share an input into one.
func (r *reader) matrix(in, out int, names ...string) *kernel.Matrix {
	weights, bias := r.buffer[:len(names)*in*out], make([]float32, len(names)*out)
	for i, name := range names {
		r.read(weights[i*in*out:(i+1)*in*out], name+".weight", 0)
		r.read(bias[i*out:(i+1)*out], name+".bias", 0)
	}
	return kernel.NewMatrix(weights, bias)
}

func (r *reader) norm(prefix string) norm {
	return norm{r.vector(prefix+"LayerNorm.weight", Width), r.vector(prefix+"LayerNorm.bias", Width)}
}

func (r *reader) vector(name string, n int) []float32 { return r.read(make([]float32, n), name, 0) }
