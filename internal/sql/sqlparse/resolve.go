package sqlparse

import (
	"cmp"
	"fmt"
	"slices"
)

// maxSteps bounds the work on one query. Real ones take under a thousandth of
// it; one whose width doubles with each CTE would take for ever.
const maxSteps = 20_000_000

// A resolver turns the tree of a query into nodes.
type resolver struct {
	line      func(pos int) int
	dialect   Dialect
	lookup    func(Name) Relation
	tables    map[Name]*relation
	ctes      map[string][]*binding // by key, the innermost last
	current   *binding              // the CTE being resolved, or the query itself
	reads     []TableUse
	named     []ColumnUse
	expanded  []Source // the columns that stars give
	unplaced  []Missing
	ungrouped []string
	writes    []write
	variables wordSet // names that stand for values where no table has them
	unnamed   wordSet // the names that were last given by default
	constants wordSet // the names that ClickHouse's WITH gives to values
	visit     int
	steps     int
}

// A binding is a CTE that has been resolved.
type binding struct {
	relation *relation
	uses     []*binding
	missing  []Missing
}

func newResolver(p *parser, lookup func(Name) Relation) *resolver {
	return &resolver{
		line: p.line, dialect: p.dialect, lookup: lookup, current: &binding{},
		tables: map[Name]*relation{}, ctes: map[string][]*binding{}, unnamed: wordSet{}, constants: wordSet{},
	}
}

func (r *resolver) spend(steps int) {
	if r.steps += steps; r.steps > maxSteps {
		panic(&Error{Line: 1, Column: 1, Message: fmt.Sprintf("the query takes more than %d steps to follow", maxSteps)})
	}
}

// table returns a table of the database.
func (r *resolver) table(written Name) *relation {
	var known Relation
	if rel := r.tables[written]; rel != nil {
		return rel
	}
	if r.lookup != nil {
		known = r.lookup(written)
	}
	name := cmp.Or(known.Name, written)
	rel := r.tables[name]
	if rel == nil {
		newLeaf := func(column string) *node { return &node{kind: leaf, source: Source{name, column}} }
		rel = &relation{rows: decide(""), origins: []Name{name}}
		tableColumns(rel, known, newLeaf)
		if known.Partial || len(known.Columns) == 0 {
			rel.rest = newRest(fmt.Sprintf("the columns of %s are not known", name), newLeaf)
		}
	}
	r.tables[name], r.tables[written] = rel, rel
	return rel
}

// query resolves q inside a scope, which may be nil. If q is the body of a
// recursive CTE, anchored is given the result as soon as it has columns.
func (r *resolver) query(q *query, outer *scope, anchored func(*relation)) *relation {
	for _, it := range q.constants {
		r.constants[lower(it.name)] = true
	}
	for _, c := range q.ctes {
		r.define(c, q.recursive, outer)
	}
	var result *relation
	first := q.branches[0]
	if len(q.branches) == 1 && first.selection != nil {
		result = r.selection(first.selection, outer, q.order, q.limited)
	} else {
		result = r.branches(q.branches, outer, anchored)
		if q.limited && q.order != nil {
			result = r.sorted(result, q.order, outer)
		}
	}
	for _, c := range q.ctes {
		key := lower(c.name)
		r.ctes[key] = r.ctes[key][:len(r.ctes[key])-1]
	}
	return result
}

// sorted adds the order of a set operation, which names its columns.
func (r *resolver) sorted(rel *relation, order []*expr, outer *scope) *relation {
	sc := &scope{outer: outer, output: rel, lenient: true}
	sc.add(table{relation: rel})
	out := *rel
	out.rows = decide("", rel.rows, decide(Filter, r.keys(order, sc, true)...))
	return &out
}

func (r *resolver) define(c *cte, recursive bool, outer *scope) {
	b, user, key := &binding{}, r.current, lower(c.name)
	bind := func(rel *relation) {
		if b.relation == nil {
			r.ctes[key] = append(r.ctes[key], b)
		}
		if b.relation = rel.renamed(c.columns); c.added != nil {
			sc := &scope{}
			sc.add(table{relation: b.relation})
			for _, it := range c.added {
				sc.all.columns = append(sc.all.columns, newColumn(it.name, r.value(it.expr, sc)))
			}
			b.relation, sc.all.rows = &sc.all, rel.rows
		}
	}
	r.current = b
	// These three need no RECURSIVE.
	if recursive || r.dialect.in(SQLServer, Snowflake, SQLite) {
		bind(r.query(c.query, outer, bind))
	} else {
		bind(r.query(c.query, outer, nil))
	}
	r.current = user
	// These two do not look at a CTE that nothing uses.
	if !r.dialect.in(DuckDB, SQLite) {
		user.uses = append(user.uses, b)
	}
}

// relationNamed returns a CTE or a table.
func (r *resolver) relationNamed(path []string, pos int) *relation {
	if list := r.ctes[lower(path[0])]; len(path) == 1 && len(list) > 0 {
		b := list[len(list)-1]
		r.current.uses = append(r.current.uses, b)
		return b.relation
	}
	if len(path) == 1 && lower(path[0]) == "dual" && r.dialect.in(MySQL, Snowflake, Generic) {
		return &relation{rows: decide("")}
	}
	rel := r.table(nameOf(path))
	if !rel.read {
		rel.read, r.reads = true, append(r.reads, TableUse{rel.origins[0], r.line(pos)})
	}
	return rel
}

// miss notes a column that is nowhere to be found.
func (r *resolver) miss(pos int, column string, tables []Name) *node {
	line := r.line(pos)
	r.current.missing = append(r.current.missing, Missing{Column: column, Tables: tables, Line: line})
	if len(tables) == 1 {
		return refusal(fmt.Sprintf("line %d names the column %s, which %s does not have", line, column, tables[0]))
	}
	return refusal(fmt.Sprintf("line %d names the column %s, which none of its tables has", line, column))
}

// missingColumns lists, by line, what is missing where the database would look.
func (r *resolver) missingColumns() (list []Missing) {
	seen, live := map[string]bool{}, map[*binding]bool{}
	for queue := []*binding{r.current}; len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; !live[b] {
			live[b], queue, list = true, append(queue, b.uses...), append(list, b.missing...)
		}
	}
	slices.SortStableFunc(list, func(a, b Missing) int { return a.Line - b.Line })
	return slices.DeleteFunc(list, func(m Missing) bool {
		key := fmt.Sprint(lower(m.Column), m.Tables)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
