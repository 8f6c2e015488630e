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
	m := newModel(kernels)
	jobs := make(chan func(*reader), depth+1)
	for i := range m.layers {
		jobs <- func(r *reader) { r.layer(&m.layers[i], fmt.Sprintf("encoder.layer.%d.", i)) }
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
	const chunk = 256
	for first := 0; first < vocabulary; first += chunk {
		count := min(chunk, vocabulary-first)
		rows := r.read(r.buffer[:count*Width], "embeddings.word_embeddings.weight", first*Width)
		for i := range count {
			m.wordRanges[first+i] = m.kernels.Quantize(m.words[(first+i)*Width:], rows[i*Width:(i+1)*Width])
		}
	}
	// Every token is of the first type, so that is added to the positions once.
	r.read(m.positions, "embeddings.position_embeddings.weight", 0)
	kind := r.read(r.buffer[:Width], "embeddings.token_type_embeddings.weight", 0)
	for i := range m.positions {
		m.positions[i] += kind[i%Width]
	}
	r.norm(m.inputNorm, "embeddings.")
}

func (r *reader) layer(l *layer, prefix string) {
	self := prefix + "attention.self."
	r.matrix(l.qkv, self+"query", self+"key", self+"value")
	r.matrix(l.merge, prefix+"attention.output.dense")
	r.norm(l.attentionNorm, prefix+"attention.output.")
	r.matrix(l.expand, prefix+"intermediate.dense")
	r.matrix(l.contract, prefix+"output.dense")
	r.norm(l.outputNorm, prefix+"output.")
}

// matrix joins linear layers that share an input into one.
func (r *reader) matrix(m *kernel.Matrix, names ...string) {
	in, out := m.Size()
	weights, bias, each := r.buffer[:in*out], make([]float32, out), out/len(names)
	for i, name := range names {
		r.read(weights[i*each*in:(i+1)*each*in], name+".weight", 0)
		r.read(bias[i*each:(i+1)*each], name+".bias", 0)
	}
	m.Fill(weights, bias)
}

func (r *reader) norm(n norm, prefix string) {
	r.read(n.gain, prefix+"LayerNorm.weight", 0)
	r.read(n.bias, prefix+"LayerNorm.bias", 0)
}
