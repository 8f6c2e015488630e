package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// sqlName returns the name by which compiled SQL knows a node.
func (n *node) sqlName() sqlparse.Name {
	return sqlparse.Name{Database: unquoted(n.Database), Schema: unquoted(n.Schema), Table: unquoted(cmp.Or(n.Identifier, n.Alias, n.Name))}
}

func folded(n sqlparse.Name) sqlparse.Name {
	return sqlparse.Name{Database: strings.ToLower(n.Database), Schema: strings.ToLower(n.Schema), Table: strings.ToLower(n.Table)}
}

// productionName returns a resource's name as reasons show it, which does not
// change with the schema that the project was compiled for.
func (p *project) productionName(r *resource) sqlparse.Name {
	parts := append([]string{"", ""}, p.relationOf(r.node)...)
	parts = parts[len(parts)-3:]
	return sqlparse.Name{Database: parts[0], Schema: parts[1], Table: parts[2]}
}

func (p *project) indexRelations() {
	p.relations, p.compiledAs = map[sqlparse.Name]*resource{}, map[sqlparse.Name]*resource{}
	for _, r := range p.resources {
		for _, n := range r.nodes {
			if n.isRelation() {
				p.relations[p.productionName(r)], p.compiledAs[folded(n.sqlName())] = r, r
			}
		}
	}
}

// describe tells the SQL reader of a table that a resource names.
func (p *project) describe(reader *resource, n sqlparse.Name) sqlparse.Relation {
	table := p.tableNamed(reader, folded(n))
	if table == nil {
		if n.Schema != "" && n.Schema != elsewhere {
			n.Database = cmp.Or(n.Database, unquoted(reader.Database))
		}
		return sqlparse.Relation{Name: n}
	}
	return table.withFields(sqlparse.Relation{Name: p.productionName(table), Columns: table.columnNames(), Partial: !table.closed()})
}

// withFields adds what the warehouse listed of a table's types and of its structs' fields.
// A model's SQL may be newer than that list.
func (r *resource) withFields(rel sqlparse.Relation) sqlparse.Relation {
	rel.PartialFields = r.derived
	for _, name := range rel.Columns {
		if c := r.columns[strings.ToLower(name)]; c != nil && c.position > 0 && !r.derived {
			rel.Types = append(rel.Types, c.dataType)
		} else {
			rel.Types = append(rel.Types, "")
		}
	}
	var fields []*column
	for key, c := range r.columns {
		if whole, _, nested := strings.Cut(key, "."); nested && c.position > 0 && c.order == 0 && !c.stale && r.columns[whole] != nil && r.columns[key[:strings.LastIndexByte(key, '.')]] != nil {
			fields = append(fields, c)
		}
	}
	slices.SortFunc(fields, func(a, b *column) int { return a.position - b.position })
	for _, c := range fields {
		rel.Columns, rel.Types = append(rel.Columns, c.name), append(rel.Types, c.dataType)
	}
	return rel
}

func (p *project) tableNamed(reader *resource, n sqlparse.Name) *resource {
	if table := p.compiledAs[n]; table != nil {
		return table
	}
	var elsewhere []*resource
	for _, parent := range append(p.inputs(reader.node, map[*node]bool{}), reader.node) {
		own := folded(parent.sqlName())
		if own.Table != n.Table || !parent.isRelation() {
			continue
		}
		if (n.Schema == "" || n.Schema == own.Schema) && (n.Database == "" || own.Database == "") {
			return p.byID[parent.id]
		}
		// SQL that was deferred, or kept from an earlier import, names a
		// parent in another schema, and then nowhere in its own.
		if parent != reader.node && (parent.RelationName == "" || !strings.Contains(reader.compiledSQL, parent.RelationName)) {
			elsewhere = append(elsewhere, p.byID[parent.id])
		}
	}
	if elsewhere = slices.Compact(elsewhere); len(elsewhere) == 1 {
		return elsewhere[0]
	}
	n.Database = cmp.Or(n.Database, folded(reader.sqlName()).Database)
	return p.compiledAs[n]
}

// inputs lists a node's parents, and those of the ephemeral models in its SQL.
func (p *project) inputs(n *node, seen map[*node]bool) (list []*node) {
	for _, parent := range p.parents(n) {
		if seen[parent] {
			continue
		}
		if seen[parent], list = true, append(list, parent); !parent.isRelation() {
			list = append(list, p.inputs(parent, seen)...)
		}
	}
	return list
}

// urnOf names a table that some SQL reads. One outside the project is named as
// another importer would name it.
func (p *project) urnOf(n sqlparse.Name) string {
	if table := p.relations[n]; table != nil {
		return table.urn
	} else if n.Schema == elsewhere {
		return strings.ReplaceAll(n.Table, "/", ".")
	} else if hasMark(n.String()) {
		return ""
	}
	return graph.TableURN(p.manifest.Metadata.Adapter, n.Database, n.Schema, n.Table)
}

// namedWithoutRef lists the tables that a model's SQL reads and that dbt does not know as its parents.
func (p *project) namedWithoutRef(r *resource) (names []sqlparse.Name) {
	inputs := p.inputs(r.node, map[*node]bool{})
	for _, name := range r.lineage.Reads {
		table := p.relations[name]
		// A bare name that is no table of the project may as well be a function or a variable.
		if table == r || table == nil && (name.Schema == "" || name.Schema == elsewhere || hasMark(name.String())) || slices.Contains(names, name) {
			continue
		}
		if !slices.ContainsFunc(inputs, func(n *node) bool { return p.byID[n.id] == table }) {
			names = append(names, name)
		}
	}
	return names
}
