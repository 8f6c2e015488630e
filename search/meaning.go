package search

import (
	"context"
	"fmt"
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
	nearestTexts = 100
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

// compare gives candidates their cosines, which stay NaN without a vector.
func (r *ranking) compare(candidates []*candidate) {
	var keys []uint64
	for _, c := range candidates {
		keys = append(keys, r.rows[c.id].keys...)
	}
	all := r.meaning.index.Similarities(r.meaning.vector, keys)
	for _, c := range candidates {
		n := len(r.rows[c.id].keys)
		whole, rest := float64(all[0]), all[1:n]
		all = all[n:]
		c.cosine, c.closest = whole, whole
		if r.class(c.id).named() {
			if name := float64(rest[0]); !math.IsNaN(name) {
				c.cosine += r.w.nameCos * (name - whole)
			}
			rest = rest[1:]
		}
		for i, similarity := range rest {
			if s := r.w.passage * float64(similarity); s > c.cosine || math.IsNaN(c.cosine) && s > 0 {
				c.cosine, c.closest, c.passage = s, float64(similarity), r.rows[c.id].keys[n-len(rest)+i]
			}
		}
	}
}
