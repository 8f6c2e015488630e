package export_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog/export"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

func roundTrip(t *rapid.T, g *graph.Graph) {
	first := written(t, export.JSONLines, g)
	if first == "" {
		t.Skip()
	}
	read, err := ingest.Stream(t.Context(), strings.NewReader(first), "export", ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	again := graph.New(graph.Rules{}).With(time.Now(), read.Batch)
	if diff := cmp.Diff(first, written(t, export.JSONLines, again)); diff != "" {
		t.Fatalf("JSON Lines (-first +second):\n%s\nthe first:\n%s", diff, first)
	}
	quads := written(t, export.NQuads, g)
	if diff := cmp.Diff(quads, written(t, export.NQuads, again)); diff != "" {
		t.Fatalf("N-Quads (-first +second):\n%s", diff)
	}
	if !slices.IsSorted(slices.Collect(strings.Lines(quads))) {
		t.Fatalf("not sorted:\n%s", quads)
	}
}

// contradictory reports whether an entity is kept from another by something
// that one line cannot say: that its names differ in type, that an alias is not
// of the type that it looks, or that it and a rival both have its URN as an alias.
func contradictory(g *graph.Graph, id graph.ID) bool {
	e := g.Entity(id)
	return slices.ContainsFunc(g.Assertions(id), func(a graph.Assertion) bool {
		misleading := a.URN != e.URN && (a.Type == "column") != strings.Contains(a.URN, "#")
		return a.Type != "" && (a.Type != e.Type || misleading) || slices.Contains(a.Aliases, e.URN) && len(g.Claimants(e.URN)) > 1
	})
}

func TestRoundTripOfMergedGraphs(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		batches := graphtest.Batches(t)
		if rapid.Bool().Draw(t, "untyped") {
			for _, b := range batches {
				for i := range b.Entities {
					b.Entities[i].Type = ""
				}
			}
		}
		g := graph.New(graph.Rules{}).With(time.Now(), batches...)
		for id := range g.All() {
			if contradictory(g, id) {
				t.Skip()
			}
		}
		roundTrip(t, g)
	})
}

func TestRoundTripOfAnyText(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		text := func() string { return rapid.String().Draw(t, "text") }
		name := func() string { return rapid.StringMatching(`[\pL<"][\pL\pP\pS ]{0,8}[\pL>]`).Draw(t, "name") }
		properties := graph.NewProperties(map[string]any{text(): text(), "list": []any{text(), 1.5, map[string]any{text(): nil}}})
		urn := name()
		roundTrip(t, graph.New(graph.Rules{}).With(time.Now(), graph.Batch{Records: graph.Records{
			Entities:  []graph.Entity{{URN: urn, Name: name(), Description: text(), Aliases: []string{name()}, Properties: properties}},
			Edges:     []graph.Edge{{Source: urn, Target: name(), Type: "feeds", Properties: properties}},
			Documents: []graph.Document{{Entity: name(), Title: name(), Body: text(), Properties: properties}},
		}}))
	})
}
