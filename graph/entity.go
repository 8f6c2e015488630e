package graph

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
)

// Entity returns the merged record of an entity, or nil if this version of
// the graph has none with that ID.
func (g *Graph) Entity(id ID) *Entity { return g.slot(id).merged }

// Type returns an entity's type, faster than [Graph.Entity] does.
func (g *Graph) Type(id ID) string {
	if r := g.refs.get(id); r.entity != None {
		return g.types[r.typ]
	}
	return ""
}

// Placeholder reports whether an entity is known only because an edge or a
// document names it.
func (g *Graph) Placeholder(id ID) bool { return len(g.slot(id).facts) == 0 }

// Assertions lists what each origin says of an entity, the one that wins a
// conflict first.
func (g *Graph) Assertions(id ID) []Assertion {
	var all []Assertion
	for s := range g.members(id) {
		all = append(all, s.facts...)
	}
	slices.SortFunc(all, g.compareAssertions)
	return all
}

// Documents lists the distinct documents of an entity, by title.
func (g *Graph) Documents(id ID) []Attachment {
	var all []Attachment
	for s := range g.members(id) {
		all = append(all, s.documents...)
	}
	content := func(a, b Attachment) int {
		return cmp.Or(cmp.Compare(a.Title, b.Title), cmp.Compare(a.Source, b.Source), cmp.Compare(a.SourceID, b.SourceID),
			cmp.Compare(a.Body, b.Body), cmp.Compare(a.Properties, b.Properties))
	}
	slices.SortFunc(all, func(a, b Attachment) int {
		return cmp.Or(content(a, b), cmp.Compare(a.Stamp.Origin, b.Stamp.Origin), cmp.Compare(a.Entity, b.Entity))
	})
	return slices.CompactFunc(all, func(a, b Attachment) bool { return content(a, b) == 0 })
}

// State returns a plain state of an entity. If several of its names have one,
// the greatest wins, which for a time is the latest.
func (g *Graph) State(id ID, key string) string {
	var value string
	for s := range g.members(id) {
		value = max(value, s.state[key])
	}
	return value
}

// StateOf returns the plain state filed under exactly this name, which need not be an entity's.
func (g *Graph) StateOf(name, key string) string { return g.slot(g.names.id(name)).state[key] }

// StatesOf yields the keys and values of all the plain state filed under exactly this name, in no fixed order.
func (g *Graph) StatesOf(name string) iter.Seq2[string, string] {
	return maps.All(g.slot(g.names.id(name)).state)
}

// Columns lists the columns of an entity by their "position" property, then by URN.
func (g *Graph) Columns(id ID) []ID {
	type column struct {
		id       ID
		position int
		urn      string
	}
	var found []column
	add := func(c ID) {
		if g.Type(c) == KindColumn {
			e := g.Entity(c)
			position, err := strconv.Atoi(e.Properties.Get(KeyPosition))
			if err != nil {
				position = 1 << 30
			}
			found = append(found, column{c, position, e.URN})
		}
	}
	for s := range g.members(id) {
		for _, name := range s.columns {
			add(g.entityOf(name))
		}
	}
	for l, other := range g.ends(id) {
		if l.direction() == Downstream && g.Type(other) == KindColumn && g.holds(l) && g.namedTable(other) != id {
			add(other)
		}
	}
	slices.SortFunc(found, func(a, b column) int { return cmp.Or(a.position-b.position, cmp.Compare(a.urn, b.urn)) })
	ids := make([]ID, len(found))
	for i, c := range found {
		ids[i] = c.id
	}
	return slices.Compact(ids)
}

// Parent returns the entity that a column belongs to or that a test tests,
// and None for anything else.
func (g *Graph) Parent(id ID) ID {
	typ := g.Type(id)
	if typ != "column" && typ != "test" {
		return None
	}
	if table := g.namedTable(id); typ == "column" && table != None {
		return table
	}
	parent := None
	for l, other := range g.ends(id) {
		if l.direction() != Upstream || typ == "column" && !g.holds(l) || typ == "test" && g.fact(l).typ != "tests" {
			continue
		}
		if typ == "test" && g.Type(other) == KindColumn {
			other = g.Parent(other)
		}
		if other != None && (parent == None || g.Entity(other).URN < g.Entity(parent).URN) {
			parent = other
		}
	}
	return parent
}

// holds reports whether a link joins a whole and its part.
func (g *Graph) holds(l link) bool {
	flow := g.names.rules.flow(g.fact(l).typ)
	return flow == WholeToPart || flow == PartToWhole
}

// namedTable returns the table in a column's "table#column" name, the first by
// URN if its own URN names none and its other names do.
func (g *Graph) namedTable(column ID) ID {
	found := None
	for s := range g.members(column) {
		name, _, ok := splitColumn(s.name)
		if !ok {
			continue
		}
		if table := g.entityOf(g.names.id(name)); table != None && table != column {
			if s.merged != nil {
				return table
			} else if found == None || g.Compare(table, found) < 0 {
				found = table
			}
		}
	}
	return found
}
