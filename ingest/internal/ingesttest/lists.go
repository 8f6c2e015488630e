package ingesttest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
)

// ID returns an entity that something describes, or ends the test.
func (w *World) ID(name string) graph.ID {
	w.T.Helper()
	id := w.Lookup(name)
	if id == graph.None || w.Placeholder(id) {
		w.T.Fatalf("no entity %s", name)
	}
	return id
}

// ColumnNames lists a table's columns in order.
func (w *World) ColumnNames(table string) (names []string) {
	w.T.Helper()
	for _, id := range w.Columns(w.ID(table)) {
		names = append(names, w.Entity(id).Name)
	}
	return names
}

// URNsOf lists the entities of a type that something describes.
func (w *World) URNsOf(typ string) (urns []string) {
	for id := range w.All() {
		if w.Type(id) == typ && !w.Placeholder(id) {
			urns = append(urns, w.Entity(id).URN)
		}
	}
	slices.Sort(urns)
	return urns
}

// LinksOf lists as "type target" the edges that leave an entity, other than to its columns.
func (w *World) LinksOf(name string) (links []string) {
	w.T.Helper()
	for _, l := range w.Links(w.Lookup(name)) {
		if l.Outgoing && l.Type != "contains" {
			links = append(links, strings.TrimSpace(l.Type+" "+w.Entity(l.Other).URN+" "+l.Properties.Get("transform")))
		}
	}
	slices.Sort(links)
	return links
}

// CountLinks counts the edges of some types that leave entities of one type.
func (w *World) CountLinks(from string, types ...string) (n int) {
	for id := range w.All() {
		for _, l := range w.Links(id) {
			if l.Outgoing && w.Type(id) == from && slices.Contains(types, l.Type) {
				n++
			}
		}
	}
	return n
}

// Targets lists, in order, the final URNs that an entity's edges of one type lead to.
func (w *World) Targets(name, edge string) (urns []string) {
	w.T.Helper()
	for _, l := range w.Links(w.Lookup(name)) {
		if l.Outgoing && l.Type == edge {
			urns = append(urns, w.Entity(l.Other).URN)
		}
	}
	slices.Sort(urns)
	return urns
}

// Linked lists the entities that one has edges of a type with.
func (w *World) Linked(name, typ string) (urns []string) {
	for id, edge := range w.Neighbors(w.Lookup(name), graph.AnyWay) {
		if edge == typ {
			urns = append(urns, w.Entity(id).URN)
		}
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

// Downstream lists, in order, the URNs that a change to an entity reaches.
func (w *World) Downstream(name string) (urns []string) {
	w.T.Helper()
	reach := w.Walk(graph.Walk{From: []graph.ID{w.ID(name)}, Direction: graph.Downstream, Depth: 100})
	for _, id := range slices.Concat(reach.Levels[1:]...) {
		urns = append(urns, w.Entity(id).URN)
	}
	slices.Sort(urns)
	return urns
}

// Impacted lists what any change to an entity reaches, the nearest first.
func (w *World) Impacted(name string) (urns []string) {
	for _, id := range (impact.View{Graph: w.Graph}).AnyChange(w.Lookup(name), graph.Downstream, 10, false).Reached {
		urns = append(urns, w.Entity(id).URN)
	}
	return urns
}

// Attached lists, in order, the names of the entities other than its own that have a file's document. An inferred one ends in "?".
func (w *World) Attached(file string) (names []string) {
	for id := range w.All() {
		for _, d := range w.Documents(id) {
			if d.SourceID == file && w.Type(id) != "document" {
				names = append(names, w.Entity(id).Name+map[string]string{"true": "?"}[d.Properties.Get("inferred")])
			}
		}
	}
	slices.Sort(names)
	return names
}

// GapList lists the gaps as "code name-or-subject sites".
func (w *World) GapList() (all []string) {
	for _, g := range w.Gaps() {
		all = append(all, fmt.Sprint(g.Code, " ", g.Name, graph.PlainName(g.Subject), " ", g.Sites))
	}
	slices.Sort(all)
	return all
}

func texts(sites []graph.Site) (all []string) {
	for _, s := range sites {
		all = append(all, s.String())
	}
	return all
}

// Everything words the whole graph, with its times and counts.
func Everything(g *graph.Graph) (facts []string) {
	for id := range g.All() {
		facts = append(facts, fmt.Sprintf("%+v %s %s %s", *g.Entity(id), g.State(id, "last_run"), g.State(id, "last_success"), g.State(id, "rows")))
		for _, l := range g.Links(id) {
			facts = append(facts, fmt.Sprintf("%+v", g.Edge(id, l)))
		}
	}
	slices.Sort(facts)
	return facts
}

// EdgesFrom lists as "type target", in order, the edges that leave a URN, other than to its columns.
func EdgesFrom(r ingest.Result, urn string) (edges []string) {
	for _, imp := range r.Imports {
		for _, e := range imp.Batch.Edges {
			if e.Source == urn && e.Type != "contains" {
				edges = append(edges, e.Type+" "+e.Target)
			}
		}
	}
	slices.Sort(edges)
	return edges
}

// Origins lists those of an import's batches.
func Origins(r ingest.Result) (all []string) {
	for _, imp := range r.Imports {
		all = append(all, imp.Batch.Origin)
	}
	return all
}
