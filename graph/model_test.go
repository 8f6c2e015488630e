package graph_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

// model is the plainest reading of the rules: lists of records, with
// everything else worked out from nothing each time.
type model struct {
	origins map[string]graph.Records
	states  map[[2]string]string
}

func newModel(batches ...graph.Batch) *model {
	m := &model{map[string]graph.Records{}, map[[2]string]string{}}
	for _, b := range batches {
		m.write(b)
	}
	return m
}

func (m *model) write(b graph.Batch) {
	origin := cmp.Or(b.Origin, graph.Direct)
	var r graph.Records
	if b.Partial || b.Origin == "" {
		r = m.origins[origin]
	}
	for _, gone := range b.Remove.Entities {
		r.Entities = slices.DeleteFunc(r.Entities, func(e graph.Entity) bool { return e.URN == gone.URN })
	}
	for _, gone := range b.Remove.Edges {
		r.Edges = slices.DeleteFunc(r.Edges, sameEdge(gone))
	}
	for _, gone := range slices.Concat(b.Remove.Documents, b.Documents) {
		r.Documents = slices.DeleteFunc(r.Documents, func(d graph.Document) bool {
			return d.Entity == gone.Entity && d.Source == gone.Source && d.SourceID == gone.SourceID && (d.SourceID != "" || d.Title == gone.Title)
		})
	}
	for _, e := range b.Entities {
		was := entry(&r.Entities, func(o graph.Entity) bool { return o.URN == e.URN })
		aliases := slices.DeleteFunc(slices.Concat(was.Aliases, e.Aliases), func(a string) bool { return a == e.URN })
		*was = graph.Entity{
			URN: e.URN, Type: cmp.Or(e.Type, was.Type), Name: cmp.Or(e.Name, was.Name), Source: cmp.Or(e.Source, was.Source),
			Description: cmp.Or(e.Description, was.Description), Aliases: set(aliases), Properties: overlay(was.Properties, e.Properties),
		}
	}
	for _, e := range b.Edges {
		was := entry(&r.Edges, sameEdge(e))
		e.Properties = overlay(was.Properties, e.Properties)
		*was = e
	}
	for _, d := range b.Documents {
		*entry(&r.Documents, func(o graph.Document) bool { return o == d }) = d
	}
	m.origins[origin] = r
	for _, s := range b.States {
		m.states[[2]string{s.URN, s.Key}] = s.Value
	}
}

func sameEdge(a graph.Edge) func(graph.Edge) bool {
	return func(b graph.Edge) bool { return a.Source == b.Source && a.Target == b.Target && a.Type == b.Type }
}

func entry[T any](list *[]T, is func(T) bool) *T {
	if i := slices.IndexFunc(*list, is); i >= 0 {
		return &(*list)[i]
	}
	*list = append(*list, *new(T))
	return &(*list)[len(*list)-1]
}

func set(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func overlay(layers ...graph.Properties) graph.Properties {
	values := map[string]any{}
	for _, p := range layers {
		if err := json.Unmarshal([]byte(cmp.Or(p, "{}")), &values); err != nil {
			panic(err)
		}
	}
	return graph.NewProperties(values)
}

// batches returns one batch an origin, and one of states, that say all that m does.
func (m *model) batches() []graph.Batch {
	var states graph.Batch
	for key, value := range m.states {
		states.States = append(states.States, graph.State{URN: key[0], Key: key[1], Value: value})
	}
	states.Partial, states.Origin = true, "states"
	batches := []graph.Batch{states}
	for _, origin := range slices.Sorted(maps.Keys(m.origins)) {
		batches = append(batches, graph.Batch{Origin: origin, Records: m.origins[origin]})
	}
	return batches
}

func (m *model) all() (all graph.Records) {
	for _, r := range m.origins {
		all = joined(all, r)
	}
	return all
}

func joined(a, b graph.Records) graph.Records {
	return graph.Records{
		Entities: slices.Concat(a.Entities, b.Entities), Edges: slices.Concat(a.Edges, b.Edges), Documents: slices.Concat(a.Documents, b.Documents),
	}
}

var shorter = map[string][]string{
	"table:postgres/a.s.t": {"table:postgres/s.t", "table:s.t", "table:t"},
	"table:postgres/b.s.t": {"table:postgres/s.t", "table:s.t", "table:t"},
	"table:postgres/s.t":   {"table:s.t", "table:t"},
	"table:duckdb/a.s.u":   {"table:u"},
}

// classes gives the same label to the names that are one entity.
func (m *model) classes(same [][2]string) map[string]string {
	entities := m.all().Entities
	mayBe := func(name, typ string) bool {
		for _, origins := range [][]string{{graph.Direct}, {"a", "b", "c"}} {
			for _, source := range []string{"", "dbt", "openlineage"} {
				for _, origin := range origins {
					for _, e := range m.origins[origin].Entities {
						if e.URN == name && e.Source == source && e.Type != "" {
							return e.Type == typ
						}
					}
				}
			}
		}
		return true
	}
	class := map[string]string{}
	for _, name := range graphtest.Names() {
		class[name] = name
	}
	moved := true
	join := func(a, b string) {
		from, to := class[a], class[b]
		for name := range class {
			if class[name] == from && from != to {
				class[name], moved = to, true
			}
		}
	}
	for _, pair := range same {
		join(pair[0], pair[1])
	}
	for moved = true; moved; {
		moved = false
		for name := range class {
			var claimants []string
			for _, e := range entities {
				shortens := slices.ContainsFunc(append([]string{e.URN}, e.Aliases...), func(n string) bool { return slices.Contains(shorter[n], name) })
				if slices.Contains(e.Aliases, name) || shortens && mayBe(name, "table") {
					claimants = append(claimants, class[e.URN])
				}
			}
			if claimants = set(claimants); len(claimants) == 1 {
				join(name, claimants[0])
			}
			table, column, isColumn := strings.Cut(name, "#")
			for other := range class {
				t, c, _ := strings.Cut(other, "#")
				if isColumn && strings.EqualFold(c, column) && class[t] == class[table] && mayBe(name, "column") && mayBe(other, "column") {
					join(name, other)
				}
			}
		}
	}
	return class
}

// mentioned lists the names that a record is filed under or leads to.
func (m *model) mentioned() (names []string) {
	all := m.all()
	for _, e := range all.Entities {
		names = append(names, e.URN)
	}
	for _, e := range all.Edges {
		names = append(names, e.Source, e.Target)
	}
	for _, d := range all.Documents {
		names = append(names, d.Entity)
	}
	return set(names)
}

// steps returns the moves in a direction between g's entities, from the records alone.
func (m *model) steps(g *graph.Graph, d graph.Direction) map[[2]graph.ID]bool {
	steps := map[[2]graph.ID]bool{}
	for _, e := range m.all().Edges {
		from, to := g.Lookup(e.Source), g.Lookup(e.Target)
		forth, back := graph.Downstream, graph.Upstream
		switch e.Type {
		case "depends_on", "tests", "part_of":
			forth, back = back, forth
		case "owned_by":
			forth, back = graph.Sideways, graph.Sideways
		}
		if d&forth != 0 {
			steps[[2]graph.ID{from, to}] = true
		}
		if d&back != 0 {
			steps[[2]graph.ID{to, from}] = true
		}
	}
	return steps
}
