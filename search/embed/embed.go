// Package embed turns text into unit vectors whose dot product measures likeness
// of meaning. The vectors come from the built-in encoder, all-MiniLM-L6-v2 run in
// Go, or from Ollama or a server with OpenAI's embeddings API.
//
// It needs nothing else of Sextant's. Vectors may be compared, and kept, for as
// long as [Embedder.ID] stays the same.
package embed

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// cachedQueries is how many query vectors are remembered.
const cachedQueries = 1024

var errClosed = errors.New("the embedder is closed")

// provider is a source of unit vectors.
type provider interface {
	Prepare(ctx context.Context) error
	Ready() bool
	Query(ctx context.Context, text string) ([]float32, error)
	Documents(ctx context.Context, texts []string) ([][]float32, error)
}

// Embedder embeds queries and documents. It is safe for concurrent use.
type Embedder struct {
	provider provider
	id       string
	prefixes prefixes
	cache    *lru.Cache[[sha256.Size]byte, []float32]
	open     context.Context
	close    context.CancelFunc
}

// New checks the options and returns an Embedder. It reads no file and makes no
// connection.
func New(o Options) (*Embedder, error) {
	p, name, err := o.provider()
	if err != nil {
		return nil, err
	}
	cache, err := lru.New[[sha256.Size]byte, []float32](cachedQueries)
	if err != nil {
		return nil, err
	}
	e := &Embedder{provider: p, prefixes: o.prefixes(name), cache: cache}
	e.id = name + e.prefixes.id()
	e.open, e.close = context.WithCancel(context.Background())
	return e, nil
}

// ID names the vector space: the provider, model, revision and prefixes. Vectors
// from embedders with different IDs must not be compared.
func (e *Embedder) ID() string { return e.id }

// Prepare loads the built-in model, downloading it if need be, or checks that the
// server answers. It may be called again after a failure, and by several
// processes that share a cache folder.
func (e *Embedder) Prepare(ctx context.Context) error {
	return e.do(ctx, e.provider.Prepare)
}

// Ready reports whether Query can be expected to succeed: the model is loaded, or
// the server has answered and its circuit breaker is not open.
func (e *Embedder) Ready() bool { return e.open.Err() == nil && e.provider.Ready() }

// Query returns the vector of a search text, ahead of any bulk work. It never
// waits for a download or a retry: it fails at once, saying why, if the model is
// not loaded or the circuit breaker is open. The caller owns the result.
func (e *Embedder) Query(ctx context.Context, text string) ([]float32, error) {
	var vector []float32
	err := e.do(ctx, func(ctx context.Context) (err error) {
		key := sha256.Sum256([]byte(text))
		var known bool
		if vector, known = e.cache.Get(key); known {
			return nil
		}
		if vector, err = e.provider.Query(ctx, e.prefixes.query+text); err == nil {
			e.cache.Add(key, vector)
		}
		return err
	})
	return slices.Clone(vector), err
}

// Documents returns a vector for each text, or an error and none. It prepares the
// embedder if need be, uses every core, and gives way to queries. A text's vector
// does not depend on the other texts. Only the start of a long text counts: with
// the built-in model, its first 256 tokens.
func (e *Embedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	prefixed := make([]string, len(texts))
	for i, text := range texts {
		prefixed[i] = e.prefixes.document + text
	}
	var vectors [][]float32
	err := e.do(ctx, func(ctx context.Context) (err error) {
		vectors, err = e.provider.Documents(ctx, prefixed)
		return err
	})
	return vectors, err
}

// Close cancels downloads, requests and bulk work. Later calls fail.
func (e *Embedder) Close() error {
	e.close()
	return nil
}

// do runs work with a context that Close also cancels.
func (e *Embedder) do(ctx context.Context, work func(context.Context) error) error {
	if e.open.Err() != nil {
		return errClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.open, cancel)()
	return work(ctx)
}
