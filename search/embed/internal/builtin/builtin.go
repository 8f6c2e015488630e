// Package builtin is the encoder that needs no server: it fetches and loads
// all-MiniLM-L6-v2, and shares the processor between queries and bulk work.
package builtin

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/search/embed/internal/bert"
	"github.com/sextant/sextant/search/embed/internal/hub"
)

// batchTokens is enough to hide the time spent reading the weights, and few
// enough that the activations stay in the processor's cache.
const batchTokens = 64

// Encoder is safe for concurrent use.
type Encoder struct {
	options   hub.Options
	preparing chan struct{} // a lock that a context can abandon
	loaded    atomic.Pointer[loaded]
	failure   atomic.Pointer[error] // of the latest Prepare
	queries   *priority
}

// New returns an encoder that has yet to be prepared.
func New(options hub.Options) *Encoder {
	return &Encoder{options: options, preparing: make(chan struct{}, 1), queries: newPriority()}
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
	l, err := load(ctx, e.options)
	if err != nil {
		e.failure.Store(&err)
		return err
	}
	e.loaded.Store(l)
	return nil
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
			yield, release := newYield()
			defer release()
			pause := e.queries.pauser(worker == 1, yield)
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
