// Package graphtest draws random batches for property tests. They use few
// names, chosen to meet: one table at several lengths, rivals for its short
// names, aliases, and columns under each in more than one letter case.
package graphtest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
)

// Tables are the names that may have columns, and Columns those columns' suffixes.
var (
	Tables = []string{
		"table:postgres/a.s.t", "table:postgres/b.s.t", "table:postgres/s.t", "table:s.t", "table:t",
		"table:duckdb/a.s.u", "table:u", "model.p.t", "model.p.u",
	}
	Columns = []string{"#id", "#ID", "#n"}
	others  = []string{"job:j", "team:x", "test:t", "column:c", "models.yml#t"}
)

// Names lists every name that a batch may hold.
func Names() []string {
	names := append([]string{}, others...)
	for _, table := range Tables {
		names = append(names, table)
		for _, column := range Columns {
			names = append(names, table+column)
		}
	}
	return names
}

// Check tests a property on the same cases in every run, unless -rapid.seed is given.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func some[T any](t *rapid.T, most int, draw func(*rapid.T) T) []T {
	return rapid.SliceOfN(rapid.Custom(draw), 0, most).Draw(t, "")
}

func name(t *rapid.T) string {
	switch pick(t, "table", "table", "column", "other") {
	case "table":
		return pick(t, Tables...)
	case "column":
		return pick(t, Tables...) + pick(t, Columns...)
	default:
		return pick(t, others...)
	}
}

func properties(t *rapid.T) graph.Properties {
	return pick[graph.Properties](t, "", "", `{"a":1}`, `{"a":2,"tags":["pii","x"]}`, `{"a":null}`, `{"inferred":true}`, `{"position":1}`)
}

func entity(t *rapid.T) graph.Entity {
	e := graph.Entity{
		URN: name(t), Type: pick(t, "", "", "", "table", "column", "team", "test"), Name: pick(t, "", "t", "T", "id"),
		Description: pick(t, "", "one", "two"), Source: pick(t, "", "dbt", "openlineage"), Properties: properties(t),
	}
	if pick(t, false, false, true) {
		e.Aliases = some(t, 2, name)
	}
	return e
}

// EdgeTypes has a type of each flow.
var EdgeTypes = []string{"feeds", "depends_on", "tests", "contains", "part_of", "owned_by", "unheard_of"}

func edge(t *rapid.T) graph.Edge {
	return graph.Edge{Source: name(t), Target: name(t), Type: pick(t, EdgeTypes...), Properties: properties(t)}
}

func document(t *rapid.T) graph.Document {
	return graph.Document{Entity: name(t), Title: pick(t, "A", "B"), Body: pick(t, "x", "y"), SourceID: pick(t, "", "1")}
}

func records(t *rapid.T) graph.Records {
	return graph.Records{Entities: some(t, 6, entity), Edges: some(t, 8, edge), Documents: some(t, 2, document)}
}

// Batch draws a whole or partial batch from one of four origins.
func Batch(t *rapid.T) graph.Batch {
	b := graph.Batch{Origin: pick(t, "a", "b", "c", ""), Partial: pick(t, false, true), Records: records(t)}
	if pick(t, false, false, true) {
		b.Remove = records(t)
	}
	b.States = some(t, 2, func(t *rapid.T) graph.State {
		return graph.State{URN: pick(t, Tables[:5]...), Key: "k", Value: pick(t, "", "1", "2")}
	})
	return b
}

// Batches draws a short history.
func Batches(t *rapid.T) []graph.Batch {
	return rapid.SliceOfN(rapid.Custom(Batch), 1, 7).Draw(t, "batches")
}

// Rules draws rules that force and forbid a few matches, or none.
func Rules(t *rapid.T) graph.Rules {
	if pick(t, true, false) {
		return graph.Rules{}
	}
	pair := func(t *rapid.T) [2]string { return [2]string{name(t), name(t)} }
	return graph.Rules{Same: some(t, 2, pair), Apart: some(t, 2, pair)}
}
