package graph_test

import (
	"slices"
	"testing"

	"github.com/sextant/sextant/graph"
)

const (
	orders    = "table:postgres/shop.public.orders"
	devOrders = "table:postgres/shop.dev.orders"
)

func edge(source, typ, target string) graph.Edge {
	return graph.Edge{Source: source, Type: typ, Target: target}
}

func entity(urn string, aliases ...string) graph.Entity {
	return graph.Entity{URN: urn, Aliases: aliases}
}

func says(origin string, records ...any) graph.Batch {
	b := graph.Batch{Origin: origin}
	for _, record := range records {
		switch r := record.(type) {
		case graph.Entity:
			b.Entities = append(b.Entities, r)
		case graph.Edge:
			b.Edges = append(b.Edges, r)
		default:
			b.Documents = append(b.Documents, r.(graph.Document))
		}
	}
	return b
}

func TestLookup(t *testing.T) {
	for name, c := range map[string]struct {
		rules   graph.Rules
		records []any
		want    map[string]string // the URN that each name finds
	}{
		"shorter names join the only fuller one": {
			records: []any{entity(orders), entity("table:orders"), edge("table:public.orders", "feeds", "x")},
			want:    map[string]string{"table:orders": orders, "table:public.orders": orders, "table:postgres/orders": orders, "table:mysql/orders": ""},
		},
		"a short name of two tables is neither": {
			records: []any{entity(orders), entity(devOrders), edge("table:orders", "feeds", "x")},
			want:    map[string]string{"table:orders": "table:orders", "table:dev.orders": devOrders, "table:postgres/orders": ""},
		},
		"an alias of two entities is neither": {
			records: []any{entity("a", "schema.yml"), entity("b", "schema.yml")},
			want:    map[string]string{"a": "a", "b": "b", "schema.yml": ""},
		},
		"a short name of another type stays": {
			records: []any{entity(orders), graph.Entity{URN: "table:orders", Type: "dashboard"}},
			want:    map[string]string{"table:orders": "table:orders"},
		},
		"a table is also known by the short names of its aliases": {
			records: []any{entity("model.shop.orders", orders)},
			want:    map[string]string{"table:public.orders": "model.shop.orders"},
		},
		"Same joins, and ends the doubt": {
			rules:   graph.Rules{Same: [][2]string{{devOrders, orders}}},
			records: []any{entity(orders), entity(devOrders)},
			want:    map[string]string{devOrders: orders, "table:orders": orders},
		},
		"Same may spell columns in another case": {
			rules:   graph.Rules{Same: [][2]string{{"a#ID", "bb#KEY"}}},
			records: []any{entity("a#id"), entity("bb#key")},
			want:    map[string]string{"a#id": "bb#key"},
		},
		"Apart leaves a short name to the other table": {
			rules:   graph.Rules{Apart: [][2]string{{"table:orders", devOrders}}},
			records: []any{entity(orders), entity(devOrders), entity("table:orders")},
			want:    map[string]string{"table:orders": orders},
		},
		"Apart outranks an alias": {
			rules:   graph.Rules{Apart: [][2]string{{"a", "b"}}},
			records: []any{entity("a", "b"), entity("b")},
			want:    map[string]string{"a": "a", "b": "b"},
		},
		"a column goes by any case and any of its table's names": {
			records: []any{entity(orders, "model.shop.orders", "a.yml#orders"), entity("model.shop.orders#id"), edge("table:orders#ID", "feeds", "x")},
			want:    map[string]string{"table:orders#ID": orders + "#id", orders + "#Id": orders + "#id", orders + "#nope": ""},
		},
		"a column needs no table": {
			records: []any{entity("t#id")},
			want:    map[string]string{"t#ID": "t#id", "t": ""},
		},
		"a fragment of another type is no column": {
			records: []any{graph.Entity{URN: "api#Pet", Type: "schema"}, graph.Entity{URN: "api#pet", Type: "schema"}},
			want:    map[string]string{"api#Pet": "api#Pet", "api#pet": "api#pet", "api#PET": ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := build(c.rules, says("o", c.records...))
			for name, want := range c.want {
				equal(t, name, append(urns(g, g.Lookup(name)), "")[0], want)
			}
		})
	}
}

func TestConflictsFollowTheOrderOfSources(t *testing.T) {
	g := build(graph.Rules{},
		says("a", graph.Entity{URN: orders, Name: "ORDERS", Description: "seen", Source: "openlineage", Properties: `{"rows":1,"tier":3}`}),
		says("b", graph.Entity{URN: "table:orders", Name: "orders", Source: "dbt", Properties: `{"tier":2}`}))
	id := g.Lookup(orders)
	equal(t, "merged", *g.Entity(id), graph.Entity{
		URN: orders, Type: "table", Name: "orders", Description: "seen", Source: "dbt", Aliases: []string{"table:orders"}, Properties: `{"rows":1,"tier":2}`,
	})
	g = g.With(noon, says("z", graph.Entity{URN: orders, Name: "mine"}))
	equal(t, "a file of one's own", g.Entity(id).Name, "mine")
	g = g.With(noon, says("", graph.Entity{URN: orders, Name: "direct"}))
	equal(t, "a direct write", g.Entity(id).Name, "direct")
}

func TestPlaceholderComesAndGoes(t *testing.T) {
	g := build(graph.Rules{}, says("a", edge("job:load", "writes", orders)))
	id := g.Lookup(orders)
	equal(t, "guess", *g.Entity(id), graph.Entity{URN: orders, Type: "table", Name: "orders"})
	equal(t, "placeholders", g.Counts().Placeholders, 2)
	equal(t, "once described", g.With(noon, says("b", entity(orders))).Placeholder(id), false)
	equal(t, "once its edge is gone", g.With(noon, says("a")).Lookup(orders), graph.None)
}

func TestColumnsAndParents(t *testing.T) {
	g := build(graph.Rules{}, says("a", entity(orders),
		graph.Entity{URN: orders + "#z", Properties: `{"position":2}`}, graph.Entity{URN: "table:orders#y", Properties: `{"position":10}`},
		entity("column:held"), edge(orders, "contains", "column:held"), entity("column:aliased", orders+"#b"),
		edge("test:unique", "tests", orders+"#Z"), edge(orders, "feeds", "other#c")))
	table := g.Lookup(orders)
	equal(t, "columns", urns(g, g.Columns(table)...), []string{orders + "#z", orders + "#y", "column:aliased", "column:held"})
	for _, id := range append(g.Columns(table), g.Lookup("test:unique")) {
		equal(t, "parent of "+g.Entity(id).URN, g.Parent(id), table)
	}
	equal(t, "by name", urns(g, g.Lookup("table:orders#HELD")), []string{"column:held"})
}

func TestDeclaredEdgeOutranksInferred(t *testing.T) {
	inferred := graph.Edge{Source: "a", Target: "b", Type: "feeds", Properties: `{"inferred":true}`}
	g := build(graph.Rules{}, says("guess", inferred))
	equal(t, "alone", g.Links(g.Lookup("a"))[0].Inferred(), true)
	links := g.With(noon, says("known", edge("a", "feeds", "b"))).Links(g.Lookup("a"))
	if len(links) != 1 || links[0].Inferred() {
		t.Errorf("got %v, want one declared edge", links)
	}
}

func TestChangedLeavesOutTheUntouched(t *testing.T) {
	before := build(graph.Rules{}, says("a", entity(orders), entity(devOrders), entity(orders+"#id"), edge(orders, "feeds", "x")))
	after := before.With(noon, says("", graph.Entity{URN: orders, Description: "new"}))
	equal(t, "changed", urns(after, slices.Collect(after.Changed(before))...), []string{orders})
}

func TestABareNameJoinsTheOneTable(t *testing.T) {
	edges := says("edges", edge("job:a", "reads", "orders"), edge("public.orders#ID", "feeds", "job:b"))
	table := says("table", entity(orders), entity(orders+"#id"))
	for name, c := range map[string]struct {
		batches []graph.Batch
		want    []string
	}{
		"table first":       {[]graph.Batch{table, edges}, []string{orders, orders + "#id"}},
		"edges first":       {[]graph.Batch{edges, table}, []string{orders, orders + "#id"}},
		"table removed":     {[]graph.Batch{edges, table, says("table")}, []string{"orders", "public.orders#ID"}},
		"a second table":    {[]graph.Batch{edges, table, says("dev", entity(devOrders))}, []string{"orders", orders + "#id"}},
		"name is described": {[]graph.Batch{edges, table, says("own", entity("orders"))}, []string{"orders", orders + "#id"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := build(graph.Rules{}, c.batches...)
			if got := urns(g, g.Lookup("orders"), g.Lookup("public.orders#ID")); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
