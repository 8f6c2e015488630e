package graph_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
)

func TestLinkedStatesAreFoundByTheWordsOfTheirFirstLine(t *testing.T) {
	with := func(g *graph.Graph, key, value string) *graph.Graph {
		return g.With(time.Time{}, graph.Batch{States: []graph.State{{URN: graph.Linked, Key: key, Value: value}}})
	}
	one := with(graph.New(graph.Rules{}), "b.md", "orders refunds\nmemo")
	two := with(one, "a.md", "orders\n")
	for name, c := range map[string][2][]string{
		"once each":   {two.Awaiting("orders", "refunds"), {"a.md", "b.md"}},
		"the memo":    {two.Awaiting("memo"), nil},
		"the past":    {one.Awaiting("orders"), {"b.md"}},
		"removed":     {with(two, "b.md", "").Awaiting("orders"), {"a.md"}},
		"what is new": {two.NewStates(one, graph.Linked), {"a.md"}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s: got %q, want %q", name, c[0], c[1])
		}
	}
}
