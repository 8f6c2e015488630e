package sqlparse

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A scope is what the names in one SELECT can mean.
type scope struct {
	outer  *scope
	tables []table
	all    relation         // what * stands for
	joined map[string]*node // the columns that USING has merged

	output        *relation
	aliases       map[string]*node
	seesAliases   bool
	trustsAliases bool // after WHERE, a name that an item has is taken to mean the item
	// distant is set on a scope that inner queries can see but hardly ever use.
	distant bool
	// qualifiedOnly is set if a name must follow its table, as those of a trigger's NEW row must.
	qualifiedOnly bool
	// lenient is set where a name that is not found may still be valid.
	lenient bool

	windows         map[string]*expr
	resolvedWindows map[string]*node
}

// A table is a relation under the name that it has in FROM.
type table struct {
	*relation
	path []string
}

func (sc *scope) add(t table) {
	sc.tables = append(sc.tables, t)
	sc.all.columns, sc.all.index = append(sc.all.columns, t.columns...), nil
	sc.all.rest, sc.all.origins = eitherRest(sc.all.rest, t.rest), addOrigins(sc.all.origins, t.origins)
}

// table returns the table that a qualifier names: one ends as the other does.
func (sc *scope) table(qualifier []string) *table {
next:
	for i, t := range sc.tables {
		if len(t.path) == 0 {
			continue
		}
		for n := 1; n <= min(len(t.path), len(qualifier)); n++ {
			if !strings.EqualFold(t.path[len(t.path)-n], qualifier[len(qualifier)-n]) {
				continue next
			}
		}
		return &sc.tables[i]
	}
	return nil
}

// known returns the column that a bare name means among those whose names are known.
func (sc *scope) known(key string) (found *node) {
	if n := sc.joined[key]; n != nil {
		return n
	}
	for _, t := range sc.tables {
		if n := t.known(key); n != nil && found != nil && n != found {
			return refusal("more than one table has a column "+key, found, n)
		} else if n != nil {
			found = n
		}
	}
	return found
}

// reference resolves a dotted name to a column or a whole row, and returns the fields that
// follow in the name. The node is nil for a name that turns out to be a keyword.
func (r *resolver) reference(ref ref, sc *scope) (n *node, fields []string) {
	parts, key := ref.parts, lower(ref.parts[0])
	hidden := r.dialect.hides(key)
	optional := ref.optional || ref.method || hidden || r.variables[key] || r.constants[key]
	var open *scope // the innermost scope that may have the column
	var origins []Name
	for s := sc; s != nil; s = s.outer {
		r.spend(len(s.tables))
		if n, fields := r.qualified(ref, s); n != nil {
			return n, fields
		}
		if s.qualifiedOnly {
			continue
		}
		n = r.bare(parts, s)
		switch {
		case open != nil && !s.distant && !optional && (n != nil || s.all.rest != nil && len(parts) == 1):
			return doubt(fmt.Sprintf("%s may belong to an inner or an outer query, and %s", parts[0], open.all.rest.reason)), parts[1:]
		case open != nil:
		case n != nil:
			return n, parts[1:]
		case s.all.rest != nil:
			open = s
		}
		origins = addOrigins(origins, s.all.origins)
	}
	switch {
	case ref.optional && open != nil && len(parts) == 1 && !builtIns[key]:
		return doubt(fmt.Sprintf("%s may be built in or a column, and %s", parts[0], open.all.rest.reason)), nil
	case optional || sc.lenient:
		return nil, nil
	case open != nil:
		if n = r.column(&open.all, parts[0]); n.kind == doubtful && len(open.all.origins) > 0 {
			r.unplaced = append(r.unplaced, Missing{Column: parts[0], Tables: open.all.origins, Line: r.line(ref.pos)})
		}
		return n, parts[1:]
	case len(parts) == 1:
		if n := cmp.Or(r.position(&sc.all, key), sc.all.unnamed(parts[0])); n != nil {
			return n, nil
		}
	case len(parts) == 2 && !r.dialect.in(BigQuery, Databricks, DuckDB, Trino, ClickHouse):
		return refusal(fmt.Sprintf("line %d names the table %s, which is not in its FROM", r.line(ref.pos), parts[0])), nil
	}
	return r.miss(ref.pos, parts[0], origins), nil
}

// bare resolves the first part of a name as a column, an alias or a whole row of one scope, or returns nil.
func (r *resolver) bare(parts []string, s *scope) *node {
	key, t := lower(parts[0]), s.table(parts[:1])
	if t != nil && t.element != nil && r.dialect == BigQuery { // the alias of an UNNEST hides a column
		return t.element
	}
	n := s.known(key)
	if n == nil && s.all.rest != nil {
		if seen := s.all.rest.found[key]; seen != nil && seen.kind != doubtful {
			n = seen // an earlier name has shown that the table has it
		}
	}
	if alias := s.aliases[key]; n != nil && n.fatal && alias != nil && s.trustsAliases && r.dialect == BigQuery {
		return alias // which settles a name that several tables have
	}
	if alias := s.aliases[key]; n == nil && alias != nil && s.seesAliases {
		if n = alias; s.all.rest != nil && !s.trustsAliases {
			n = doubt(fmt.Sprintf("%s may be an alias or a column, and %s", parts[0], s.all.rest.reason), alias)
		}
	}
	if n == nil && t != nil && len(parts) == 1 && (t.rest == nil || t.element != nil || r.dialect.in(Postgres, BigQuery, DuckDB)) {
		n = rowOf(t.relation)
	}
	return n
}

// qualified resolves a name that begins with one of the scope's tables.
func (r *resolver) qualified(ref ref, sc *scope) (n *node, fields []string) {
	if len(ref.parts) > 1 && r.dialect == ClickHouse { // the parts of a Nested column are columns, with dots in their names
		if n = sc.known(lower(strings.Join(ref.parts, "."))); n != nil {
			return n, nil
		}
	}
	for q := min(3, len(ref.parts)-1); q > 0; q-- {
		t, name := sc.table(ref.parts[:q]), ref.parts[q]
		// More parts than FROM gave are a schema only if the first is no column or table.
		if t == nil || q > len(t.path) && (sc.known(lower(ref.parts[0])) != nil || sc.table(ref.parts[:1]) != nil) {
			continue
		}
		if t.element != nil && (r.dialect == BigQuery || t.known(lower(name)) == nil) {
			return t.element, ref.parts[q:]
		}
		if t.known(lower(name)) == nil && r.dialect.hides(lower(name)) {
			return &node{kind: merged}, nil
		}
		if n = r.column(t.relation, name); n != nil {
			return n, ref.parts[q+1:]
		}
		if sc.known(lower(ref.parts[0])) != nil { // it is a field of that column
			continue
		}
		if n = t.unnamed(name); n == nil {
			n = r.miss(ref.pos, name, t.origins)
		}
		return n, nil
	}
	return nil, nil
}

func (r *resolver) column(rel *relation, name string) *node {
	if n := r.position(rel, name); n != nil {
		return n
	}
	return rel.column(name)
}

// position resolves Snowflake's $1, and returns nil for any other name.
func (r *resolver) position(rel *relation, name string) *node {
	digits, ok := strings.CutPrefix(name, "$")
	if !ok || r.dialect != Snowflake {
		return nil
	}
	if i, err := strconv.Atoi(digits); err == nil && rel.rest == nil && 0 < i && i <= len(rel.columns) {
		return rel.columns[i-1].node
	}
	return doubt("the column at " + name + " is not known")
}
