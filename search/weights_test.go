package search

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit/eval"
)

var tune = flag.String("tune", "", `weights to cross-validate, such as "keywords,home"`)

const folds = 2

func (w *weights) named(name string) *float64 {
	return map[string]*float64{
		"name": &w.zone[zoneName], "address": &w.zone[zoneAddress], "parts": &w.zone[zoneParts], "detail": &w.zone[zoneDetail],
		"saturation": &w.saturation, "length": &w.length, "nameCos": &w.nameCos, "descriptionCos": &w.descriptionCos,
		"keywords": &w.keywords, "coverage": &w.coverage, "nameShare": &w.nameShare, "used": &w.used, "subject": &w.subject,
		"home": &w.home, "spread": &w.spread, "alone": &w.alone, "bridge": &w.bridge,
	}[name]
}

// figures are, for one fold, nDCG@10 on metatool and livemcp, and spider's share of questions complete at 5 and 15.
type figures [4]float64

func (f figures) sum() float64 { return f[0] + f[1] + f[2] + f[3] }

// TestTuning fits the weights to each half of the queries, and prints how the
// fit does on the other half beside the weights in use. A change is worth
// making only if both halves ask for it and it wins on both.
func TestTuning(t *testing.T) {
	if *tune == "" {
		t.Skip("name some weights with -tune")
	}
	embedder := eval.NewEmbedder(t, "retrieval")
	sets := []eval.Set{eval.Tools(t, "metatool"), eval.Tools(t, "livemcp"), eval.Spider(t)}
	var indexes []*Index
	for _, set := range sets {
		x := open(t, "", Options{Embedder: embedder}, set.Graph(), "")
		must(t, x.Embed(t.Context(), nil))
		indexes = append(indexes, x)
	}
	measure := func(w weights) (byFold [folds]figures) {
		for i, set := range sets {
			indexes[i].weights = w
			share := folds / float64(len(set.Questions))
			for n, q := range set.Questions {
				f := &byFold[n*folds/len(set.Questions)] // in blocks, since neighbouring queries are alike
				if ranked := urns(find(t, indexes[i], Query{Text: q.Query, Size: 15, Spread: set.Name == "spider"})); set.Name == "spider" {
					f[2], f[3] = f[2]+share*q.Complete(ranked, 5), f[3]+share*q.Complete(ranked, 15)
				} else {
					f[i] += share * q.NDCG(ranked, 10)
				}
			}
		}
		return byFold
	}
	inUse, fits := measure(tuned), [folds]weights{tuned, tuned}
	for name := range strings.SplitSeq(*tune, ",") {
		if tuned.named(name) == nil {
			t.Fatalf("no weight is named %q", name)
		}
		bestSoFar := inUse
		for _, factor := range []float64{0.5, 1.5} {
			w := tuned
			*w.named(name) *= factor
			for fold, f := range measure(w) {
				if f.sum() > bestSoFar[fold].sum() {
					bestSoFar[fold], *fits[fold].named(name) = f, *w.named(name)
				}
			}
		}
		fmt.Printf("%-15s is %.3g; the halves ask for %.3g and %.3g\n", name, *tuned.named(name), *fits[0].named(name), *fits[1].named(name))
	}
	for fold, w := range fits {
		fmt.Printf("half %d: in use %.3f, fitted to the other half %.3f\n", folds-fold, inUse[1-fold], measure(w)[1-fold])
	}
}
