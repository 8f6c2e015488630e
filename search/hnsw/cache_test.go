package hnsw

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search/embed"
)

const (
	benchDim     = 384
	benchQueries = 1000
)

// embeddedCorpus returns the vectors of the corpus: 100,000, or as many as
// SEXTANT_BENCH_VECTORS says. Embedding them takes minutes, so they are kept.
func embeddedCorpus(b *testing.B) (m model, queries [][]float32) {
	n, err := strconv.Atoi(cmp.Or(os.Getenv("SEXTANT_BENCH_VECTORS"), "100000"))
	if err != nil {
		b.Fatalf("SEXTANT_BENCH_VECTORS: %v", err)
	}
	path := benchFile(b, fmt.Sprintf("hnsw-minilm-%d.f32", n))
	file, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		file = embedTexts(b, slices.Concat(corpus(b, n, benchQueries)))
		err = os.WriteFile(path, file, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
	flat := make([]float32, (n+benchQueries)*benchDim)
	if _, err := binary.Decode(file, le, flat); err != nil {
		b.Fatalf("%s is cut short; delete it", path)
	}
	vectors := slices.Collect(slices.Chunk(flat, benchDim))
	return vectors[:n], vectors[n:]
}

// benchFile returns a path in the folder that SEXTANT_BENCH_CACHE names, or else in the user's cache folder.
func benchFile(b *testing.B, name string) string {
	dir := os.Getenv("SEXTANT_BENCH_CACHE")
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			b.Fatal(err)
		}
		dir = filepath.Join(cache, "sextant", "bench")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		b.Fatal(err)
	}
	return filepath.Join(dir, name)
}

func embedTexts(b *testing.B, texts []string) (file []byte) {
	e, err := embed.New(embed.Options{ModelDir: testkit.Model(b)})
	if err != nil {
		b.Fatal(err)
	}
	defer e.Close()
	if err := e.Prepare(b.Context()); err != nil {
		b.Fatal(err)
	}
	vectors, err := e.Documents(b.Context(), texts)
	if err == nil {
		file, err = binary.Append(nil, le, slices.Concat(vectors...))
	}
	if err != nil {
		b.Fatal(err)
	}
	return file
}
