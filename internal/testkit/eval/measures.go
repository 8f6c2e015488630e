package eval

import (
	"math"
	"slices"
)

// NDCG returns the normalised discounted cumulative gain of the first k URNs,
// with binary relevance.
func (q Question) NDCG(ranked []string, k int) float64 {
	var gain, ideal float64
	for i := range k {
		discount := 1 / math.Log2(float64(i+2))
		if i < len(ranked) && slices.Contains(q.Relevant, ranked[i]) {
			gain += discount
		}
		if i < len(q.Relevant) {
			ideal += discount
		}
	}
	return gain / ideal
}

// Complete returns 1 if all the relevant URNs are among the first k, else 0.
func (q Question) Complete(ranked []string, k int) float64 {
	for _, urn := range q.Relevant {
		if !slices.Contains(ranked[:min(k, len(ranked))], urn) {
			return 0
		}
	}
	return 1
}
