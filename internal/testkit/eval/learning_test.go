package eval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit/eval"
	"github.com/sextant/sextant/search"
)

const folds = 5

// choice picks the pairs to teach from those that are not being asked.
type choice func([]eval.Question) []eval.Question

func first(n int) choice {
	return func(some []eval.Question) []eval.Question { return some[:min(n, len(some))] }
}

func without(drop func(eval.Question) bool) choice {
	return func(some []eval.Question) []eval.Question { return slices.DeleteFunc(some, drop) }
}

// TestLearning cross-validates learning from use: each fifth of metatool's
// queries is asked after the others have been taught.
func TestLearning(t *testing.T) {
	if !*enabled {
		t.Skip("run it with make eval")
	}
	s := load(t, eval.NewEmbedder(t, "retrieval"), eval.Tools(t, "metatool"))
	all := s.Questions
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	every := func(eval.Question) bool { return true }
	// A tenth of the tools get all their lessons, and the others none.
	neglected := func(q eval.Question) bool { return search.Lesson{Query: q.Relevant[0]}.Hash()>>8%10 != 0 }

	for _, mode := range []string{"hybrid", "keyword"} {
		before, neglectedBefore := s.hitRate(mode, first(0), every), s.hitRate(mode, first(0), neglected)
		missed := map[string]bool{} // the gateway learns from these only the second time
		for _, q := range all {
			missed[q.Query] = !slices.Contains(s.find(mode, q.Query, 8), q.Relevant[0])
		}
		s.report(mode+": hit@1 with no lessons", before, 0, 1)
		s.report(mode+": hit@1 after 200 pairs", s.hitRate(mode, first(200), every), before+0.02, 1)
		s.report(mode+": after the pairs in the first 8 hits", s.hitRate(mode, without(func(q eval.Question) bool { return missed[q.Query] }), every), before+0.03, 1)
		s.report(fmt.Sprintf("%s: hit@1 after all %d pairs", mode, len(all)-len(all)/folds), s.hitRate(mode, first(len(all)), every), before+0.06, 1)
		s.absences(mode)
		s.report(mode+": hit@1 lost to popular tools", neglectedBefore-s.hitRate(mode, without(neglected), neglected), -1, 0.03)
	}
}

// hitRate returns hit@1 on the questions that count.
func (s subject) hitRate(mode string, choose choice, counts func(eval.Question) bool) float64 {
	var hits, asked float64
	for fold := range folds {
		start, end := fold*len(s.Questions)/folds, (fold+1)*len(s.Questions)/folds
		var lessons []search.Lesson
		for _, q := range choose(slices.Concat(s.Questions[end:], s.Questions[:start])) {
			lessons = append(lessons, search.Lesson{URN: q.Relevant[0], Query: q.Query})
		}
		check(s.T, s.catalog.Learn(s.Context(), nil, time.Now().Add(time.Hour)))
		check(s.T, s.catalog.Learn(s.Context(), lessons, time.Time{}))
		check(s.T, s.catalog.Embed(s.Context(), nil))
		for _, q := range s.Questions[start:end] {
			if counts(q) {
				hits, asked = hits+q.NDCG(s.find(mode, q.Query, 1), 1), asked+1
			}
		}
	}
	return hits / asked
}
