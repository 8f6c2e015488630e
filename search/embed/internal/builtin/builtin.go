// Package builtin is the encoder that needs no server: it fetches and loads
// all-MiniLM-L6-v2, and shares the processor between queries and bulk work.
package builtin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/search/embed/internal/bert"
	"github.com/sextant/sextant/search/embed/internal/hub"
	"github.com/sextant/sextant/search/embed/internal/kernel"
	"github.com/sextant/sextant/search/embed/internal/wordpiece"
)

const (
	// Name is the model's name.
	Name     = "all-MiniLM-L6-v2"
	revision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
	// Version names the weights, and the arithmetic that is done on them.
	Version = revision + "+int8"

	weightsFile    = "model.safetensors"
	vocabularyFile = "vocab.txt"

	// batchTokens is enough to hide the time spent reading the weights, and few
	// enough that the activations stay in the processor's cache.
	batchTokens = 64
)

var files = hub.Model{
	Repository: "sentence-transformers/" + Name,
	Revision:   revision,
	Files: []hub.File{
		{Name: weightsFile, Size: 90868376, CRC32C: 0x560f74dd, SHA256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		{Name: vocabularyFile, Size: 231508, CRC32C: 0xcdf9151d, SHA256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
	},
}

// Encoder is safe for concurrent use.
type Encoder struct {
	options   hub.Options
	preparing chan struct{} // a lock that a context can abandon
	loaded    atomic.Pointer[loaded]
	failure   atomic.Pointer[error] // of the latest Prepare
	queries   priority
}

type loaded struct {
	tokenizer *wordpiece.Tokenizer
	model     *bert.Model
}

// New returns an encoder that has yet to be prepared.
func New(options hub.Options) *Encoder {
	return &Encoder{options: options, preparing: make(chan struct{}, 1)}
}

// Prepare downloads the model if need be, and loads it.
func (e *Encoder) Prepare(ctx context.Context) error {
	select {
	case e.preparing <- struct{}{}:
		defer func() { <-e.preparing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if e.Ready() {
		return nil
	}
	l, err := e.load(ctx)
	if err != nil {
		e.failure.Store(&err)
		return err
	}
	e.loaded.Store(l)
	return nil
}

func (e *Encoder) load(ctx context.Context) (*loaded, error) {
	dir, err := files.Find(ctx, e.options)
	if err != nil {
		return nil, err
	}
	vocabulary, err := os.ReadFile(filepath.Join(dir, vocabularyFile))
	if err != nil {
		return nil, err
	}
	weights, err := os.Open(filepath.Join(dir, weightsFile))
	if err != nil {
		return nil, err
	}
	defer weights.Close()
	var l loaded
	if l.tokenizer, err = wordpiece.New(string(vocabulary)); err == nil {
		l.model, err = bert.Load(weights, kernel.Sets()[0])
	}
	if err != nil {
		return nil, fmt.Errorf("loading the embedding model in %s: %w", dir, err)
	}
	return &l, nil
}

// Ready reports whether the model is loaded.
func (e *Encoder) Ready() bool { return e.loaded.Load() != nil }

// Query embeds one text while bulk work waits.
func (e *Encoder) Query(_ context.Context, text string) ([]float32, error) {
	l := e.loaded.Load()
	if l == nil {
		if err := e.failure.Load(); err != nil {
			return nil, *err
		}
		return nil, errors.New("the embedding model is not loaded yet")
	}
	e.queries.begin()
	defer e.queries.end()
	return l.model.Encode([][]int32{l.tokenizer.Encode(text, bert.MaxTokens)}, func() {})[0], nil
}

// Documents embeds texts on every core, preparing the model first if need be.
func (e *Encoder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	if err := e.Prepare(ctx); err != nil {
		return nil, err
	}
	l := e.loaded.Load()
	vectors := make([][]float32, len(texts))
	var claimed atomic.Int64
	var workers sync.WaitGroup
	for worker := range min(runtime.GOMAXPROCS(0), len(texts)) {
		workers.Go(func() {
			pause := e.queries.pauser(worker == 1)
			for ctx.Err() == nil {
				var places []int
				var batch [][]int32
				for tokens := 0; tokens < batchTokens; {
					i := int(claimed.Add(1)) - 1
					if i >= len(texts) {
						break
					}
					ids := l.tokenizer.Encode(texts[i], bert.MaxTokens)
					places, batch, tokens = append(places, i), append(batch, ids), tokens+len(ids)
				}
				if batch == nil {
					return
				}
				for i, v := range l.model.Encode(batch, pause) {
					vectors[places[i]] = v
				}
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return vectors, nil
}
