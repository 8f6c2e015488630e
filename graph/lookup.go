package graph

import (
	"slices"
	"strings"
)

// Lookup returns the entity that has name as its URN, as an alias that no
// other shares, or as "table#column" in any letter case; otherwise None.
func (g *Graph) Lookup(name string) ID {
	if id := g.entityOf(g.names.id(name)); id != None {
		return id
	}
	if table, column, ok := splitColumn(name); ok {
		id := g.names.id(table)
		if g.entityOf(id) == None { // nothing is known of the table but its columns
			return g.columnUnder(g.slot(id), column)
		}
		return g.Column(g.entityOf(id), column)
	}
	return None
}

// Column returns the column of a table that has this name in any letter case, or None.
func (g *Graph) Column(table ID, name string) ID {
	for s := range g.members(table) {
		if id := g.columnNamed(g.names.id(ColumnURN(s.name, name))); id != None {
			return id
		}
	}
	for s := range g.members(table) {
		if id := g.columnUnder(s, name); id != None {
			return id
		}
	}
	for _, c := range g.Columns(table) {
		if strings.EqualFold(g.Entity(c).Name, name) {
			return c
		}
	}
	return None
}

// columnUnder finds a column that is filed under one of its table's names.
func (g *Graph) columnUnder(table *slot, name string) ID {
	for _, c := range table.columns {
		if strings.EqualFold(g.slot(c).name[len(table.name)+1:], name) && g.columnNamed(c) != None {
			return g.entityOf(c)
		}
	}
	return None
}

func (g *Graph) columnNamed(name ID) ID {
	if !g.mayBe(g.slot(name), KindColumn) {
		return None
	}
	return g.entityOf(name)
}

// Named lists, by URN, the entities whose Name is name in any letter case.
func (g *Graph) Named(name string) []ID {
	return g.byURN(slices.DeleteFunc(g.names.named(name), func(id ID) bool {
		e := g.Entity(id)
		return e == nil || !strings.EqualFold(e.Name, name)
	}))
}

// Claimants lists, by URN, the entities that have name as an alias or as a
// shorter form of their URN. More than one makes the name ambiguous.
func (g *Graph) Claimants(name string) []ID {
	var ids []ID
	for _, c := range g.slot(g.names.id(name)).claimants {
		ids = append(ids, g.entityOf(c))
	}
	return slices.Compact(g.byURN(ids))
}

func (g *Graph) byURN(ids []ID) []ID {
	slices.SortFunc(ids, g.Compare)
	return ids
}

// Compare orders entities by URN, which is how every tie is broken.
func (g *Graph) Compare(a, b ID) int { return strings.Compare(g.Entity(a).URN, g.Entity(b).URN) }
