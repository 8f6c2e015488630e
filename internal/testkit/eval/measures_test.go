package eval

import (
	"math"
	"testing"
)

func TestMeasures(t *testing.T) {
	q, ranked := Question{Relevant: []string{"a", "b"}}, []string{"a", "x", "b"}
	if got, want := q.NDCG(ranked, 10), 1.5/(1+1/math.Log2(3)); math.Abs(got-want) > 1e-12 {
		t.Errorf("nDCG is %v, want %v", got, want)
	}
	if q.Complete(ranked, 2) != 0 || q.Complete(ranked, 5) != 1 {
		t.Error("b should count only from the third place on")
	}
}
