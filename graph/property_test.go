package graph_test

import (
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

func TestOriginsAssertWhatTheyWrote(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		batches := graphtest.Batches(t)
		g := build(graph.Rules{}, batches...)
		for origin, want := range newModel(batches...).origins {
			var got graph.Records
			for _, f := range g.Asserted(origin) {
				got = joined(got, f.Records)
			}
			equal(t, origin, lines(got), lines(want))
			equal(t, "listed "+origin, slices.Contains(g.Origins(), origin), want.Len() > 0)
		}
	})
}

func TestNamesMergeAsTheModelSays(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		rules, batches := graph.Rules{Same: graphtest.Rules(t).Same}, graphtest.Batches(t)
		g, m := build(rules, batches...), newModel(batches...)
		class, names := m.classes(rules.Same), m.mentioned()
		var labels, edges []string
		for _, a := range names {
			labels = append(labels, class[a])
			for _, b := range names {
				equal(t, a+" is "+b, g.Lookup(a) == g.Lookup(b), class[a] == class[b])
			}
			described := slices.ContainsFunc(m.all().Entities, func(e graph.Entity) bool { return class[e.URN] == class[a] })
			equal(t, a+" is a placeholder", g.Placeholder(g.Lookup(a)), !described)
		}
		for _, e := range m.all().Edges {
			if e.Source == e.Target || class[e.Source] != class[e.Target] {
				edges = append(edges, class[e.Source]+" "+e.Type+" "+class[e.Target])
			}
		}
		equal(t, "entities", g.Counts().Entities+g.Counts().Placeholders, len(set(labels)))
		equal(t, "edges", g.Counts().Edges, len(set(edges)))
		for id := range g.All() {
			alike := slices.DeleteFunc(slices.Collect(g.All()), func(other graph.ID) bool { return g.Type(other) != g.Type(id) })
			equal(t, "of one type", slices.Collect(g.OfType(g.Type(id), "unheard of")), alike)
		}
	})
}

func TestEveryURNFindsItsEntityAndApartHolds(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		rules, batches := graphtest.Rules(t), graphtest.Batches(t)
		g := build(rules, batches...)
		for id := range g.All() {
			equal(t, g.Entity(id).URN, g.Lookup(g.Entity(id).URN), id)
		}
		names := newModel(batches...).mentioned()
		for _, p := range rules.Apart {
			if p[0] != p[1] && slices.Contains(names, p[0]) && slices.Contains(names, p[1]) && g.Lookup(p[0]) == g.Lookup(p[1]) {
				t.Fatalf("%v are one entity", p)
			}
		}
	})
}

func TestAnyHistoryEqualsAFreshBuildInAnyOrder(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		rules, batches := graphtest.Rules(t), graphtest.Batches(t)
		want := snapshot(build(rules, batches...))
		shuffled := rapid.Permutation(newModel(batches...).batches()).Draw(t, "order")
		equal(t, "an origin at a time", snapshot(build(rules, shuffled...)), want)

		empty := graph.New(rules)
		e := empty.Edit()
		for _, b := range shuffled {
			change, states := empty.Plan(b, noon)
			e.Apply(change)
			for _, s := range states {
				e.SetState(s)
			}
		}
		equal(t, "in one edit, as a restart does", snapshot(e.Done(1)), want)
	})
}

func TestSwappedChangesUndoThem(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		before := build(graphtest.Rules(t), graphtest.Batches(t)...)
		g := before
		var changes []graph.Change
		for _, b := range graphtest.Batches(t) {
			b.States = nil
			change, _ := g.Plan(b, noon)
			changes, g = append(changes, change), g.With(noon, b)
		}
		e := g.Edit()
		for _, c := range slices.Backward(changes) {
			e.Apply(graph.Change{Removed: c.Added, Added: c.Removed})
		}
		undone := e.Done(before.Revision())
		equal(t, "graph", snapshot(undone), snapshot(before))
		for _, origin := range before.Origins() {
			equal(t, origin, asserted(undone, origin), asserted(before, origin))
		}
	})
}

func TestVersionsAreUntouchedByLaterAndSiblingEdits(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		rules, past := graphtest.Rules(t), graphtest.Batches(t)
		base := build(rules, past...)
		want := snapshot(base)
		futures := [...][]graph.Batch{graphtest.Batches(t), graphtest.Batches(t)}
		var siblings [len(futures)]*graph.Graph
		var wg sync.WaitGroup
		for i, future := range futures {
			wg.Go(func() { siblings[i] = base.With(noon, future...) })
		}
		during := snapshot(base)
		wg.Wait()
		equal(t, "during the edits", during, want)
		equal(t, "after them", snapshot(base), want)
		for i, future := range futures {
			equal(t, "sibling", snapshot(siblings[i]), snapshot(build(rules, slices.Concat(past, future)...)))
		}
	})
}

func TestRepeatedBatchPlansNothing(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		batches := graphtest.Batches(t)
		change, states := build(graphtest.Rules(t), batches...).Plan(batches[len(batches)-1], noon)
		if !change.Empty() || len(states) > 0 {
			t.Fatalf("planned %v and %v", change, states)
		}
	})
}

func TestChangedMissesNothing(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		before := build(graphtest.Rules(t), graphtest.Batches(t)...)
		after := before.With(noon, graphtest.Batch(t))
		for _, pair := range [...][2]*graph.Graph{{before, after}, {after, before}} {
			changed := slices.Collect(pair[0].Changed(pair[1]))
			equal(t, "distinct", len(slices.Compact(slices.Sorted(slices.Values(changed)))), len(changed))
			for _, id := range slices.AppendSeq(slices.Collect(before.All()), after.All()) {
				if !slices.Contains(changed, id) {
					equal(t, "an entity not reported", describe(after, id), describe(before, id))
				}
			}
		}
	})
}
