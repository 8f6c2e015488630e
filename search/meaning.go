package search

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/search/hnsw"
)

const (
	// queryPatience is how long a search waits for its vector.
	queryPatience = 5 * time.Second
	// nearestTexts is the number of vectors that a search takes from the index.
	nearestTexts = 150
)

// meaning is a query's vector, and the index to compare it with.
type meaning struct {
	vector []float32
	index  *hnsw.Index
}

// understand embeds a query. It returns nil if vectors cannot be used, and a
// sentence for the user if they are on but not all there.
func (x *Index) understand(ctx context.Context, text string) (m *meaning, degraded string) {
	if x.vectors == nil {
		return nil, ""
	}
	unavailable := func(why error) string {
		reason, _, _ := strings.Cut(why.Error(), "\n")
		return fmt.Sprintf("Embeddings are unavailable (%s), so this search used keywords only.", reason)
	}
	pending, failure := x.vectors.status()
	index := x.vectors.index.Load()
	if index == nil || !x.opts.Embedder.Ready() {
		if failure != nil {
			return nil, unavailable(failure)
		}
		if index == nil && pending == 0 {
			return nil, "" // the graph is empty
		}
		return nil, "Embeddings are not ready yet, so this search used keywords only."
	}
	ctx, cancel := context.WithTimeout(ctx, queryPatience)
	defer cancel()
	vector, err := x.opts.Embedder.Query(ctx, text)
	if err != nil {
		return nil, unavailable(err)
	}
	if len(vector) != index.Dim() {
		return nil, unavailable(fmt.Errorf("the model now gives %d dimensions, not %d: give it a new name", len(vector), index.Dim()))
	}
	if pending > 0 {
		degraded = fmt.Sprintf("Embedding is not finished (%d to go), so some entities are found by keywords only.", pending)
	}
	return &meaning{vector, index}, degraded
}

// addNearest makes candidates of the entities whose texts are nearest the query.
func (r *ranking) addNearest() {
	keep := func(key uint64) bool { return slices.ContainsFunc(r.owners[key], r.accepts) }
	room := 10 * nearestTexts // thousands of entities can share a text
	for _, match := range r.meaning.index.Search(r.meaning.vector, nearestTexts, keep) {
		owners := slices.DeleteFunc(slices.Clone(r.owners[match.Key]), r.rejects)
		owners = best(owners, max(room/2, 1), r.byKeywords)
		room -= len(owners)
		for _, id := range owners {
			r.candidate(id)
		}
	}
}

// cosines yields each candidate with the cosines of its texts, NaN for those
// that have no vector yet.
func (r *ranking) cosines(vector []float32, candidates []*candidate) iter.Seq2[*candidate, []float32] {
	return func(yield func(*candidate, []float32) bool) {
		keys := make([]uint64, 0, aspects*len(candidates))
		for _, c := range candidates {
			keys = append(keys, r.rows[c.id].keys...)
		}
		all := r.meaning.index.Similarities(vector, keys)
		for _, c := range candidates {
			n := len(r.rows[c.id].keys)
			if !yield(c, all[:n]) {
				return
			}
			all = all[n:]
		}
	}
}

// compare gives candidates their cosines with the query.
func (r *ranking) compare(candidates []*candidate) {
	for c, cosines := range r.cosines(r.meaning.vector, candidates) {
		c.cosine = r.w.blend(cosines)
		c.closest = max(c.cosine, float64(cosines[aspectSummary]), float64(cosines[aspectDescription]))
		for i := aspects; i < len(cosines); i++ {
			if s := r.w.passage * float64(cosines[i]); s > c.cosine || math.IsNaN(c.cosine) && s > 0 {
				c.cosine, c.passage = s, r.rows[c.id].keys[i]
			}
		}
		if !(c.closest > c.cosine) {
			c.closest = c.cosine
		}
	}
}

func (w *weights) blend(cosines []float32) float64 {
	summary := float64(cosines[aspectSummary])
	return summary + w.nameCos*(float64(cosines[aspectName])-summary) + w.descriptionCos*(float64(cosines[aspectDescription])-summary)
}
