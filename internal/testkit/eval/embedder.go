package eval

import (
	"context"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search/embed"
)

// Embedder is the built-in encoder, remembering each vector. If
// SEXTANT_TEST_CACHE names a folder, they are kept there between runs.
type Embedder struct {
	*embed.Embedder
	mu      sync.Mutex
	vectors map[string][]float32
}

// NewEmbedder loads the model, and the vectors kept under name.
func NewEmbedder(t testing.TB, name string) *Embedder {
	encoder, err := embed.New(embed.Options{ModelDir: testkit.Model(t)})
	check(t, err)
	t.Cleanup(func() { check(t, encoder.Close()) })
	check(t, encoder.Prepare(t.Context()))
	e := &Embedder{Embedder: encoder, vectors: map[string][]float32{}}
	dir := os.Getenv("SEXTANT_TEST_CACHE")
	if dir == "" {
		return e
	}
	path := filepath.Join(dir, fmt.Sprintf("%s-%08x.gob", name, crc32.ChecksumIEEE([]byte(encoder.ID()))))
	if f, err := os.Open(path); err == nil {
		check(t, gob.NewDecoder(f).Decode(&e.vectors))
		check(t, f.Close())
	}
	kept := len(e.vectors)
	t.Cleanup(func() {
		if len(e.vectors) > kept {
			f, err := os.CreateTemp(dir, name)
			check(t, err)
			check(t, gob.NewEncoder(f).Encode(e.vectors))
			check(t, f.Close())
			check(t, os.Rename(f.Name(), path))
		}
	})
	return e
}

// Query embeds a query, which the built-in encoder treats like any text.
func (e *Embedder) Query(ctx context.Context, text string) ([]float32, error) {
	vectors, err := e.Documents(ctx, []string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Documents embeds the texts that it has not seen.
func (e *Embedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if unseen := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return e.vectors[text] != nil }); len(unseen) > 0 {
		vectors, err := e.Embedder.Documents(ctx, unseen)
		if err != nil {
			return nil, err
		}
		for i, text := range unseen {
			e.vectors[text] = vectors[i]
		}
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = slices.Clone(e.vectors[text])
	}
	return vectors, nil
}
