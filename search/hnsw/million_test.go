package hnsw

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"testing"
)

var million = flag.Bool("million", false, "run BenchmarkMillion, whose first run takes half an hour")

// blended tops real vectors up to n. Each new one lies between two real ones,
// nearer the first, as a text that combines their words would.
func blended(embedded model, n int) model {
	r, m := seeded(3), embedded
	for len(m) < n {
		first, second, share := embedded[r.IntN(len(embedded))], embedded[r.IntN(len(embedded))], 0.2+0.3*r.Float32()
		v := make([]float32, len(first))
		for i := range v {
			v[i] = (1-share)*first[i] + share*second[i]
		}
		m = append(m, near(r, v, 0.1))
	}
	return m
}

// BenchmarkMillion measures an index of a million vectors, which it keeps
// beside the real ones that they are made from.
func BenchmarkMillion(b *testing.B) {
	if !*million {
		b.Skip("needs -million")
	}
	embedded, all := embeddedCorpus(b)
	m, path := blended(embedded, 1_000_000), benchFile(b, "hnsw-million.index")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(path, saved(b, m.index(b, Options{})), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	var queries [][]float32
	for i := 0; i < len(all); i += 5 {
		queries = append(queries, all[i])
	}
	w := newWorkload(m, queries, nil)
	for _, ef := range []int{0, 100, 200} {
		var x *Index
		b.Run(fmt.Sprintf("ef=%d/load", ef), func(b *testing.B) {
			measureBuild(b, len(m), func() { x = readFile(b, path, Options{EfSearch: ef}) })
		})
		b.Run(fmt.Sprintf("ef=%d/search", ef), func(b *testing.B) {
			w.measure(b, func(q []float32) []Match { return x.Search(q, 10, nil) })
		})
	}
}

func readFile(b *testing.B, path string, o Options) *Index {
	f, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	x, err := Read(bufio.NewReader(f), o)
	if err != nil {
		b.Fatal(err)
	}
	return x
}
