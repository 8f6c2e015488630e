package graph_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func build(rules graph.Rules, batches ...graph.Batch) *graph.Graph {
	return graph.New(rules).With(noon, batches...)
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

func urns(g *graph.Graph, ids ...graph.ID) (names []string) {
	for _, id := range ids {
		if e := g.Entity(id); e != nil {
			names = append(names, e.URN)
		}
	}
	return names
}

// describe returns all that Changed watches of an entity, free of IDs and times.
func describe(g *graph.Graph, id graph.ID) []string {
	if g.Entity(id) == nil {
		return nil
	}
	lines := []string{fmt.Sprintln(*g.Entity(id), g.Type(id), g.Placeholder(id), g.State(id, "k"))}
	for _, a := range g.Assertions(id) {
		lines = append(lines, fmt.Sprintln("says", a.Stamp.Origin, *a.Entity))
	}
	for _, d := range g.Documents(id) {
		lines = append(lines, fmt.Sprintln("document", d.Stamp.Origin, *d.Document))
	}
	var edges []string
	for _, l := range g.Links(id) {
		edges = append(edges, fmt.Sprintln("edge", g.Edge(id, l), l.Outgoing, l.Direction, l.Stamp.Origin))
	}
	slices.Sort(edges)
	return append(lines, edges...)
}

// snapshot returns all that a reader can learn from g, free of IDs and times.
func snapshot(g *graph.Graph) map[string][]string {
	s := map[string][]string{"origins": g.Origins(), "counts": {fmt.Sprint(g.Counts())}}
	for id := range g.All() {
		urn := g.Entity(id).URN
		s[urn], s["columns of "+urn], s["parent of "+urn] = describe(g, id), urns(g, g.Columns(id)...), urns(g, g.Parent(id))
	}
	for _, name := range graphtest.Names() {
		s["lookup "+name], s["claimants of "+name] = urns(g, g.Lookup(name)), urns(g, g.Claimants(name)...)
	}
	for _, name := range []string{"t", "id", "u"} {
		s["named "+name] = urns(g, g.Named(name)...)
	}
	return s
}

func lines(r graph.Records) (all []string) {
	for _, e := range r.Entities {
		all = append(all, fmt.Sprint("entity", e))
	}
	for _, e := range r.Edges {
		all = append(all, fmt.Sprint("edge", e))
	}
	for _, d := range r.Documents {
		all = append(all, fmt.Sprint("document", d))
	}
	slices.Sort(all)
	return all
}

// asserted returns an origin's facts with their stamps.
func asserted(g *graph.Graph, origin string) map[string][]string {
	byStamp := map[string][]string{}
	for _, f := range g.Asserted(origin) {
		byStamp[fmt.Sprint(f.Stamp)] = lines(f.Records)
	}
	return byStamp
}
