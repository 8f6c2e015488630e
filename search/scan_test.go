package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

// The scan skips most entities and shares its segments among workers, so it is
// held to scoring each entity by itself.
func TestAScanAgreesWithScoringEveryEntity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(n int) string {
		vocabulary, picked := strings.Fields("order orders ordering user daily refund ledger eu us click"), make([]string, 1+random.IntN(n))
		for i := range picked {
			picked[i] = vocabulary[random.IntN(1+random.IntN(len(vocabulary)))]
		}
		return strings.Join(picked, " ")
	}
	g := graph.New(graph.Rules{})
	x := open(t, "", Options{}, g, "")
	for range 2*segmentsPerWorker + 1 {
		var b graph.Batch
		for range 30 + 600*random.IntN(2) { // some replace earlier ones
			b.Entities = append(b.Entities, graph.Entity{URN: fmt.Sprint("table:t", random.IntN(9000)), Type: "table", Name: text(3), Description: text(8)})
		}
		g = with(g, b)
		must(t, x.Sync(t.Context(), g, "", nil))
	}
	for range 50 {
		r := &ranking{Query: Query{Text: text(7), MinConfidence: new(random.Float64())}, view: x.view, w: &x.weights, matches: map[graph.ID]contender{}}
		r.filter()
		r.query = queryWords(r.Text)
		must(t, r.findWords())
		matches := slices.DeleteFunc(slices.Collect(g.All()), func(id graph.ID) bool { return r.mark(id).words == 0 })
		slices.SortFunc(matches, r.byKeywords)
		clear(r.matches)
		n := 1 + random.IntN(20)
		got, confident := r.scan(n, func(graph.ID, sum) bool { return true })
		if !slices.Equal(got, matches[:n]) {
			t.Fatalf("%q: the best are %v, want %v", r.Text, got, matches[:n])
		}
		if want := len(slices.DeleteFunc(matches, func(id graph.ID) bool { return !r.confident(r.match(id).sum) })); confident[0] != want {
			t.Fatalf("%q: %d are good enough, want %d", r.Text, confident[0], want)
		}
	}
}
