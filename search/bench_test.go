package search

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/eval"
	"github.com/sextant/sextant/internal/text/keywords"
)

var entities = flag.Int("entities", 20_000, "size of the benchmarks' catalogue")

// phrases returns the names of some entities, as words.
func phrases(set eval.Set) (all []string) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		all = append(all, keywords.Spaced(set.Records.Entities[random.IntN(len(set.Records.Entities))].Name))
	}
	return all
}

func mistyped(phrase string) string {
	longest := slices.MaxFunc(strings.Fields(phrase), func(a, b string) int { return len(a) - len(b) })
	return strings.Replace(phrase, longest, longest[:2]+longest[3:], 1)
}

func timeEach(b *testing.B, name string, call func(i int)) {
	b.Run(name, func(b *testing.B) {
		var times []time.Duration
		for i := 0; b.Loop(); i++ {
			start := time.Now()
			call(i)
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
	})
}

func timeSearches(b *testing.B, x *Index, names []string) {
	timeEach(b, "name", func(i int) { find(b, x, Query{Text: names[i%len(names)]}) })
	timeEach(b, "typo", func(i int) { find(b, x, Query{Text: mistyped(names[i%len(names)])}) })
	timeEach(b, "spread", func(i int) {
		find(b, x, Query{Text: "debug the " + names[i%len(names)] + " pipeline", Size: 30, Spread: true})
	})
	timeEach(b, "filtered", func(i int) { find(b, x, Query{Text: names[i%len(names)], Types: []string{"policy"}}) })
}

func BenchmarkKeyword(b *testing.B) {
	set, dir := eval.Catalogue(b, *entities), b.TempDir()
	g, names := set.Graph(), phrases(set)
	var documented []string
	for _, d := range set.Records.Documents[:30] {
		documented = append(documented, d.Entity)
	}
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			must(b, open(b, b.TempDir(), Options{}, g, "1").Close())
		}
	})
	must(b, open(b, dir, Options{}, g, "1").Close())
	timeEach(b, "restart", func(int) { must(b, open(b, dir, Options{}, g, "1").Close()) })
	x := open(b, dir, Options{}, g, "1")
	timeSearches(b, x, names)
	timeEach(b, "passages", func(i int) {
		_, err := x.Passages(b.Context(), "consumer lag of "+names[i%len(names)], documented)
		must(b, err)
	})
	timeEach(b, "write", func(i int) {
		g = with(g, graph.Batch{Records: graph.Records{Entities: table(fmt.Sprint("written_", i), "A new table.")}})
		must(b, x.Sync(b.Context(), g, fmt.Sprint(g.Revision()), nil))
	})
}

// afresh embeds every query anew, as a server must.
type afresh struct{ *eval.Embedder }

func (e afresh) Query(ctx context.Context, text string) ([]float32, error) {
	return e.Embedder.Embedder.Query(ctx, fmt.Sprint(text, " ", rand.N(1000)))
}

func BenchmarkHybrid(b *testing.B) {
	set := eval.Catalogue(b, *entities)
	x := open(b, b.TempDir(), Options{Embedder: afresh{eval.NewEmbedder(b, "catalogue")}}, set.Graph(), "1")
	must(b, x.Embed(b.Context(), nil))
	timeSearches(b, x, phrases(set))
}
