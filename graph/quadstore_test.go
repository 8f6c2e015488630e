package graph_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	cayley "github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/memstore"
	"github.com/cayleygraph/cayley/query/path"
	"github.com/cayleygraph/quad"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

// run returns the distinct results of a query.
func run(t failer, qs cayley.QuadStore, p *path.Path) []string {
	t.Helper()
	results := p.Iterate(context.Background())
	if _, copied := qs.(*memstore.QuadStore); copied {
		results = results.UnOptimized() // on its sizes cayley's planner may divide by zero
	}
	values, err := results.AllValues(qs)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var found []string
	for _, v := range values {
		found = append(found, quad.ToString(v))
	}
	return set(found)
}

func iris(g *graph.Graph, ids []graph.ID) (all []string) {
	for _, urn := range urns(g, ids...) {
		all = append(all, graph.EntityIRI(urn).String())
	}
	return set(all)
}

// query draws a path from values that a store holds, as a function of the store to run it on.
func query(t *rapid.T, quads []quad.Quad, nesting int) func(cayley.QuadStore) *path.Path {
	q := rapid.SampledFrom(quads).Draw(t, "quad")
	step := rapid.IntRange(0, 10).Draw(t, "step")
	if nesting == 0 {
		start := [...][]quad.Value{nil, {q.Subject}, {q.Object}, {q.Subject, q.Object}}[step%4]
		return func(qs cayley.QuadStore) *path.Path { return path.StartPath(qs, start...) }
	}
	from, other := query(t, quads, nesting-1), query(t, quads, nesting/2)
	return func(qs cayley.QuadStore) *path.Path {
		// Whatever the store, cayley's planner fails on intersecting or subtracting all nodes.
		p, narrowed := from(qs), other(qs).Has(q.Predicate)
		return [...]*path.Path{
			p.Out(q.Predicate), p.In(q.Predicate), p.Out(), p.In(), p.Has(q.Predicate, q.Object), p.Has(q.Predicate), p.OutPredicates(),
			p.FollowRecursive(q.Predicate, 5, nil), p.And(narrowed), p.Except(narrowed), p.Or(other(qs)),
		}[step]
	}
}

func TestQueriesAgreeWithMemstore(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		view := build(graphtest.Rules(t), graphtest.Batches(t)...).QuadStore()
		quads, err := quad.ReadAll(cayley.NewQuadStoreReader(view))
		if err != nil {
			t.Fatal(err)
		}
		if len(quads) == 0 {
			t.Skip()
		}
		copied := memstore.New(quads...)
		got, err1 := view.Stats(t.Context(), true)
		want, err2 := copied.Stats(t.Context(), true)
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		equal(t, "exact sizes", got, want)
		for range 10 {
			p := query(t, quads, rapid.IntRange(0, 3).Draw(t, "steps"))
			equal(t, "results", run(t, view, p(view)), run(t, copied, p(copied)))
		}
	})
}

func TestFollowRecursiveAgreesWithWalk(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		node := rapid.Map(rapid.IntRange(0, 11), func(i int) string { return fmt.Sprint("job:", i) })
		records := []any{entity("job:0"), entity("job:1", "job:2")}
		for range 16 {
			records = append(records, edge(node.Draw(t, "from"), rapid.SampledFrom([]string{"feeds", "reads", "owns"}).Draw(t, "type"), node.Draw(t, "to")))
		}
		g := build(graph.Rules{}, says("o", records...))
		depth := rapid.IntRange(1, 6).Draw(t, "depth")
		reach := g.Walk(graph.Walk{From: []graph.ID{g.Lookup("job:0")}, Direction: graph.Downstream, Depth: depth})

		qs := g.QuadStore()
		level, seen := path.StartPath(qs, graph.EntityIRI("job:0")), path.StartPath(qs, graph.EntityIRI("job:0"))
		for range min(depth, 2) {
			level = level.Out(graph.EdgeIRI("feeds")).Or(level.In(graph.EdgeIRI("reads")))
			seen = seen.Or(level)
		}
		equal(t, "two steps", run(t, qs, seen), iris(g, slices.Concat(reach.Levels[:min(3, len(reach.Levels))]...)))

		feeds := func(from, to graph.ID) bool {
			return slices.ContainsFunc(g.Between(from, to), func(l graph.Link) bool { return l.Outgoing && l.Type == "feeds" })
		}
		reach = g.Walk(graph.Walk{From: reach.Levels[0], Direction: graph.Downstream, Depth: depth, Step: feeds})
		start := path.StartPath(qs, graph.EntityIRI("job:0"))
		equal(t, "recursively", run(t, qs, start.FollowRecursive(graph.EdgeIRI("feeds"), depth, nil).Or(start)), iris(g, slices.Concat(reach.Levels...)))
	})
}

func TestQuestionsInOneQuery(t *testing.T) {
	pii := func(urn string, aliases ...string) graph.Entity {
		return graph.Entity{URN: urn, Aliases: aliases, Properties: `{"tags":["core","pii"],"type":"view"}`}
	}
	qs := build(graph.Rules{}, says("o", pii("table:a", "model.a"), pii("table:b"), entity("table:c"), pii("topic:d"),
		edge("model.a", "owned_by", "team:x"), edge("table:c", "owned_by", "team:x"), edge("table:c", "type", "topic:d"),
		edge("table:a", "feeds", "table:b"), edge("table:b", "feeds", "dashboard:e"))).QuadStore()
	all, typ, ownedBy := path.StartPath(qs), graph.FieldIRI("type"), graph.EdgeIRI("owned_by")
	tagged := all.Has(typ, quad.String("table")).Has(graph.PropertyIRI("tags"), quad.String("pii"))
	owned := path.StartPath(qs, graph.EntityIRI("team:x")).In(ownedBy)
	feeding := all.Has(typ, quad.String("dashboard")).FollowRecursive(path.StartMorphism().In(graph.EdgeIRI("feeds")), 10, nil)
	for name, c := range map[string]struct {
		query *path.Path
		want  string
	}{
		"tables tagged pii with no owner":      {tagged.Except(all.Has(ownedBy)), "<table:b>"},
		"what a team owns that feeds any":      {owned.And(feeding), "<table:a>"},
		"how many":                             {tagged.Count(), quad.Int(2).String()},
		"how many in an intersection":          {tagged.And(owned).Count(), quad.Int(1).String()},
		"from an alias":                        {path.StartPath(qs, graph.EntityIRI("model.a")), "<table:a>"},
		"from nothing":                         {path.StartPath(qs, graph.EntityIRI("table:z")), ""},
		"a field is not the edge of that name": {all.Out(typ), "dashboard table team topic"},
		"nor the property":                     {all.Out(graph.PropertyIRI("type")), "view"},
	} {
		equal(t, name, strings.Join(run(t, qs, c.query), " "), c.want)
	}
}

func TestAnyURNHasAValidIRIThatFindsIt(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		urn := rapid.SampledFrom([]string{"", "table:", "http://", "pg://u@h:", "sextant:", "sextant:edge/", "a_b:", "x:%41#"}).Draw(t, "start") +
			rapid.StringN(1, 8, -1).Draw(t, "rest")
		iri := string(graph.EntityIRI(urn))
		if u, err := url.Parse(iri); err != nil || !u.IsAbs() || strings.Count(iri, "#") > 1 || strings.ContainsAny(iri, " <>\"{}|^`\\[]\n") {
			t.Fatalf("%q is no valid IRI: %v", iri, err)
		}
		g := build(graph.Rules{}, says("o", entity(urn)))
		if ref, err := g.QuadStore().ValueOf(quad.IRI(iri)); err != nil || ref != g.Lookup(urn) {
			t.Fatalf("%q finds %v: %v", iri, ref, err)
		}
	})
}

func TestQuadStoreRefusesWritesAndStopsWhenCancelled(t *testing.T) {
	qs := build(graph.Rules{}, says("o", entity("a"))).QuadStore()
	if _, err := qs.NewQuadWriter(); err == nil || qs.ApplyDeltas(nil, cayley.IgnoreOpts{}) == nil {
		t.Error("a write was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := qs.Stats(ctx, true); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}
