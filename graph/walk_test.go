package graph_test

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

func TestWalksAgreeWithTheModel(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		batches := graphtest.Batches(t)
		g := build(graphtest.Rules(t), batches...)
		ids := slices.SortedFunc(g.All(), g.Compare)
		if len(ids) == 0 {
			t.Skip()
		}
		barred := rapid.SampledFrom(ids).Draw(t, "barred")
		w := graph.Walk{
			From:      rapid.SliceOfN(rapid.SampledFrom(ids), 1, 2).Draw(t, "from"),
			Direction: rapid.SampledFrom([]graph.Direction{graph.Downstream, graph.Upstream, graph.AnyWay, graph.Upstream | graph.Sideways}).Draw(t, "way"),
			Depth:     rapid.IntRange(0, 4).Draw(t, "depth"),
			Step:      func(from, to graph.ID) bool { return to != barred || from%2 == 0 },
		}
		steps := newModel(batches...).steps(g, w.Direction)
		distance, via := map[graph.ID]int{}, map[graph.ID]graph.ID{}
		for _, id := range w.From {
			distance[id] = 0
		}
		starts, deeper := len(distance), false
		for d := range w.Depth + 1 {
			for _, from := range ids {
				if at, reached := distance[from]; !reached || at != d || d > 0 && g.Type(from) == "team" {
					continue
				}
				for _, to := range ids {
					if _, reached := distance[to]; reached || !steps[[2]graph.ID{from, to}] || !w.Step(from, to) {
						continue
					}
					if deeper = d == w.Depth; !deeper {
						distance[to], via[to] = d+1, from
					}
				}
			}
		}
		r := g.Walk(w)
		equal(t, "deeper", r.Deeper, deeper)
		equal(t, "reached", r.Len(), len(distance)-starts)
		for _, id := range ids {
			want, reached := distance[id]
			if !reached {
				want = -1
			} else if !slices.Contains(r.Levels[want], id) {
				t.Fatalf("%v is not on level %d", urns(g, id), want)
			}
			equal(t, "distance", r.Distance(id), want)
			equal(t, "via", r.Via(id), via[id])
			equal(t, "length of the path", len(r.Path(id)), want+1)
		}
	})
}

func TestBetweenIsLinksNarrowedToOneNeighbour(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		g := build(graphtest.Rules(t), graphtest.Batches(t)...)
		for a := range g.All() {
			for b := range g.All() {
				want := slices.DeleteFunc(g.Links(a), func(l graph.Link) bool { return l.Other != b })
				slices.SortStableFunc(want, func(x, y graph.Link) int {
					if x.Outgoing != y.Outgoing {
						return 0
					}
					return cmp.Compare(x.Type, y.Type)
				})
				if got := g.Between(a, b); !slices.Equal(got, want) {
					t.Fatalf("between %v: got %v, want %v", urns(g, a, b), got, want)
				}
			}
		}
	})
}

func TestWhatAnEdgeMeans(t *testing.T) {
	rules := graph.Rules{Flows: map[string]graph.Flow{"mirrors": graph.TargetToSource, "feeds_back": graph.Nowhere}}
	for want, types := range map[graph.Direction][]string{
		graph.Downstream: {"feeds", "lineage", "writes", "produces", "provides", "contains", "unheard_of"},
		graph.Upstream:   {"depends_on", "reads", "consumes", "calls", "uses", "references", "tests", "part_of", "mirrors"},
		graph.Sideways:   {"owned_by", "owns", "governed_by", "member_of", "documents", "feeds_back"},
	} {
		for _, typ := range types {
			g := build(rules, says("o", edge("a", typ, "b")))
			equal(t, typ, g.Links(g.Lookup("a"))[0].Direction, want)
		}
	}
}

func TestWalkGoesThroughATeamOnlyFromIt(t *testing.T) {
	for _, hub := range []string{"team:x", "person:x", "policy:x"} {
		g := build(graph.Rules{}, says("o", edge("a", "owned_by", hub), edge("b", "owned_by", hub)))
		for from, want := range map[string]int{"a": 1, hub: 2, "unknown": 0} {
			equal(t, "from "+from, g.Walk(graph.Walk{From: []graph.ID{g.Lookup(from)}, Direction: graph.AnyWay, Depth: 5}).Len(), want)
		}
	}
}
