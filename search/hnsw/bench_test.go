package hnsw

import (
	"bytes"
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

// workload is real-text vectors, queries, and their exact answers.
type workload struct {
	model
	queries [][]float32
	exact   [][]Match
}

func newWorkload(m model, queries [][]float32, keep func(uint64) bool) workload {
	w := workload{m, queries, make([][]Match, len(queries))}
	for i, q := range queries {
		w.exact[i] = m.search(q, 10, keep)
	}
	return w
}

// measure times search, and reports its recall@10: over all the queries, and
// over the questions among them, which are the harder half.
func (w workload) measure(b *testing.B, search func(q []float32) []Match) {
	var times []time.Duration
	for i := 0; b.Loop(); i++ {
		start := time.Now()
		search(w.queries[i*7%len(w.queries)])
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)*95/100]), "p95-ns")

	sum := 0.0
	for i, q := range w.queries {
		sum += w.recall(q, w.exact[i], search(q))
		if i+1 == len(w.queries)/2 {
			b.ReportMetric(sum/float64(i+1), "questions-recall@10")
		}
	}
	b.ReportMetric(sum/float64(len(w.queries)), "recall@10")
}

// realText is shared by the benchmarks, as its exact answers are slow to find.
var realText workload

func realTextWorkload(b *testing.B) workload {
	if realText.model == nil {
		m, queries := embeddedCorpus(b)
		realText = newWorkload(m, queries, nil)
	}
	return realText
}

// measureBuild reports the time and heap that build takes for each vector.
func measureBuild(b *testing.B, vectors int, build func()) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	for b.Loop() {
		build()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*vectors), "ns/vector")
	b.ReportMetric((heap()-before)/float64(vectors), "B/vector")
}

// BenchmarkRealText measures the index, with the default options, against an
// exact float32 search of MiniLM vectors. Its steps build on each other.
func BenchmarkRealText(b *testing.B) {
	w := realTextWorkload(b)
	var x *Index
	b.Run("build", func(b *testing.B) { measureBuild(b, len(w.model), func() { x = w.index(b, Options{}) }) })
	if x == nil {
		x = w.index(b, Options{})
	}
	search := func(name string, w workload, keep func(uint64) bool) {
		b.Run(name, func(b *testing.B) {
			if keep != nil {
				w = newWorkload(w.model, w.queries, keep)
			}
			w.measure(b, func(q []float32) []Match { return x.Search(q, 10, keep) })
		})
	}
	search("search", w, nil)
	search("filter=1%", w, func(key uint64) bool { return key%100 == 0 })
	search("filter=10%", w, func(key uint64) bool { return key%10 == 0 })

	file := saved(b, x)
	load := func(b *testing.B) *Index {
		loaded, err := Read(bytes.NewReader(file), Options{})
		if err != nil {
			b.Fatal(err)
		}
		return loaded
	}
	b.Run("load", func(b *testing.B) {
		b.SetBytes(int64(len(file)))
		for b.Loop() {
			load(b)
		}
	})

	b.Run("while-writing", func(b *testing.B) {
		x := load(b)
		ctx, stop := context.WithCancel(b.Context())
		var writer sync.WaitGroup
		writer.Go(func() { rewrite(ctx, b, x, w.model) })
		defer writer.Wait()
		defer stop()
		w.measure(b, func(q []float32) []Match { return x.Search(q, 10, nil) })
	})

	b.Run("replaced=30%", func(b *testing.B) {
		w.model = replace(b, x, w.model, len(w.model)*3/10)
		w.measure(b, func(q []float32) []Match { return x.Search(q, 10, nil) })
		b.ReportMetric(float64(x.last)/float64(x.Len()), "slots/key")
	})
}

// rewrite deletes keys and puts them back until ctx ends.
func rewrite(ctx context.Context, b *testing.B, x *Index, m model) {
	for key := 0; ctx.Err() == nil; key = (key + 1) % len(m) {
		x.Delete(uint64(key))
		if err := x.Put(uint64(key), m[key]); err != nil {
			b.Error(err)
		}
	}
}

// replace gives n keys each other's vectors, and returns the new model, which
// has the same exact similarities. A vector comes back only long after its
// node has gone, so each one is a true removal and a true insertion.
func replace(b *testing.B, x *Index, old model, n int) model {
	m, keys, lag := slices.Clone(old), seeded(2).Perm(len(old))[:n], n/3
	for _, key := range keys[:lag] {
		x.Delete(uint64(key))
	}
	for i, from := range keys {
		to := keys[(i+lag)%n]
		m[to] = old[from]
		put(b, x, to, m[to])
	}
	return m
}
