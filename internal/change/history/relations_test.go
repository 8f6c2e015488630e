package history_test

import (
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/history"
)

func TestAGuessAtAToolsServerGoesUnremarked(t *testing.T) {
	for properties, want := range map[graph.Properties]int{`{"inferred":true}`: 0, "": 1} {
		edge := graph.Edge{Source: "backend:jira", Target: "tool:jira:search", Type: "contains", Properties: properties}
		got := history.Describe(graph.Change{Removed: []graph.Facts{{Records: graph.Records{Edges: []graph.Edge{edge}}}}})
		if len(got) != want {
			t.Errorf("with %q, got %v, want %d entries", properties, got, want)
		}
	}
}
