package sqlparse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A write is a [Write] whose lineage has yet to be followed.
type write struct {
	Write
	filled *relation
}

// change resolves a statement that changes rows, and returns the rows that it returns.
func (r *resolver) change(c *change, outer *scope) *relation {
	if c.verb == Create {
		r.write(c, nil, r.query(c.query, outer, nil).renamed(namesOf(c.columns)))
		return &relation{rows: decide("")}
	}
	c = c.withOwnTarget()
	if c.unloads {
		r.relationNamed(c.target.path, c.target.pos)
		return &relation{rows: decide("")}
	}
	target, filled := r.table(nameOf(c.target.path)), &relation{rows: decide("")}
	sc := &scope{outer: outer, output: filled}
	if c.query != nil {
		given := r.query(c.query, outer, nil)
		filled.rows.inputs = append(filled.rows.inputs, given.rows)
		r.insert(c, target, given, filled)
	} else if c.verb != Merge {
		for _, a := range c.columns {
			filled.fill(a.column(), &node{kind: merged})
		}
	}
	r.changeScope(c, target, sc, filled)
	for _, a := range c.sets {
		r.assign(c, a, target, sc, filled)
	}
	if c.verb == Merge && c.byName && len(sc.tables) > 1 {
		given := sc.tables[len(sc.tables)-1]
		for _, col := range given.columns {
			filled.fill(col.name, col.node)
		}
		filled.rest = given.rest
	}
	filled.rows.inputs = append(filled.rows.inputs, decide(Filter, r.values(c.where, sc)...))
	r.write(c, target, filled)
	for _, other := range c.others {
		r.write(&change{verb: c.verb, target: other}, r.table(nameOf(other.path)), filled)
	}
	out := &relation{rows: filled.rows}
	for _, it := range c.returning {
		r.item(it, sc, out)
	}
	return out
}

// withOwnTarget follows UPDATE t SET … FROM trips t, where the target is one of the tables in FROM.
func (c *change) withOwnTarget() *change {
	if c.verb != Update && c.verb != Delete || c.target.alias != "" {
		return c
	}
	name := strings.Join(c.target.path, ".")
	for i, s := range c.from {
		if s.path != nil && strings.EqualFold(cmp.Or(s.alias, strings.Join(s.path, ".")), name) {
			own := *c
			own.target, own.from, own.where = s, slices.Delete(slices.Clone(c.from), i, i+1), slices.Concat(c.where, s.on)
			return &own
		}
	}
	return c
}

// changeScope gives a scope the changed table, the tables beside it, and the names for its old and new rows.
func (r *resolver) changeScope(c *change, target *relation, sc *scope, filled *relation) {
	own := table{target, c.target.path}
	if c.target.alias != "" {
		own.path = []string{c.target.alias}
	}
	sc.add(own)
	r.from(c.from, sc, filled.rows)
	rows := &scope{outer: sc.outer, distant: true, qualifiedOnly: true}
	if c.verb == Insert {
		proposed := &relation{columns: slices.Clone(filled.columns), rest: newRest("", func(string) *node { return &node{kind: merged} })}
		rows.tables = append(rows.tables, table{proposed, []string{"excluded"}})
		if c.query != nil && c.query.branches[0].alias != "" {
			rows.tables = append(rows.tables, table{proposed, []string{c.query.branches[0].alias}})
		}
	}
	if c.returning != nil && r.dialect == SQLServer {
		rows.tables = append(rows.tables, table{target, []string{"inserted"}}, table{target, []string{"deleted"}})
	}
	sc.outer = rows
}

// insert matches the columns of a query to those of the table that it fills.
func (r *resolver) insert(c *change, target, given, filled *relation) {
	names := namesOf(c.columns)
	if names == nil && !c.byName && target.rest == nil {
		for _, col := range target.columns {
			names = append(names, col.name)
		}
		if given.rest == nil {
			names = names[:min(len(names), len(given.columns))]
		}
	}
	switch {
	case c.byName:
		filled.rest = given.rest
	case names == nil:
		// The query's own names are likely, but only the table can tell.
		reason := fmt.Sprintf("the INSERT on line %d lists no columns, and %s", r.line(c.target.pos), target.rest.reason)
		filled.rest = newRest(reason, func(string) *node { return doubt(reason, given.nodes()...) })
		filled.rows.inputs = append(filled.rows.inputs, decide(Filter, given.whole()...))
		return
	default:
		given = given.renamed(names)
	}
	for _, col := range given.columns {
		filled.fill(col.name, col.node)
	}
}

func (r *resolver) assign(c *change, a assignment, target *relation, sc *scope, filled *relation) {
	if a.value == nil {
		return
	}
	if a.inserted && len(sc.tables) > 1 { // there is no row of the target to read
		given := &scope{outer: sc.outer}
		for _, t := range sc.tables[1:] {
			given.add(t)
		}
		sc = given
	}
	value := r.value(a.value, sc)
	switch {
	case a.path != nil:
		filled.fill(c.assigned(a), value)
	case a.position > 0 && target.rest == nil && a.position <= len(target.columns):
		filled.fill(target.columns[a.position-1].name, value)
	case a.position > 0:
		filled.rows.inputs = append(filled.rows.inputs, decide(Filter, doubt("an INSERT lists no columns, and those of its table are not known", value)))
	}
}

// assigned returns the column that an assignment sets, which may follow its table and precede a field.
func (c *change) assigned(a assignment) string {
	own := cmp.Or(c.target.alias, nameOf(c.target.path).Table)
	for i, part := range a.path[:len(a.path)-1] {
		if strings.EqualFold(part, own) {
			return a.path[i+1]
		}
	}
	return a.path[0]
}

func (a assignment) column() string { return a.path[len(a.path)-1] }

func namesOf(list []assignment) (names []string) {
	for _, a := range list {
		names = append(names, a.column())
	}
	return names
}

// fill adds a value that a column may be given.
func (rel *relation) fill(name string, value *node) {
	if n := rel.known(lower(name)); n != nil {
		n.inputs = append(n.inputs, value)
		return
	}
	c := newColumn(name, &node{kind: merged, inputs: []*node{value}})
	if rel.columns = append(rel.columns, c); rel.index != nil {
		rel.index[c.key] = c.node
	}
}

// write notes that a statement fills a table, which is nil if the statement creates it.
func (r *resolver) write(c *change, target, filled *relation) {
	name := nameOf(c.target.path)
	if target != nil {
		name = target.origins[0]
	} else if r.lookup != nil {
		name = cmp.Or(r.lookup(name).Name, name)
	}
	w := write{Write{TableUse: TableUse{name, r.line(c.target.pos)}, Verb: c.verb, Kind: c.kind, Temporary: c.temporary || isTemporary(name)}, filled}
	seen := wordSet{}
	for _, a := range slices.Concat(c.columns, c.sets) {
		if a.path == nil || seen[lower(c.assigned(a))] {
			continue
		}
		column := c.assigned(a)
		if seen[lower(column)] = true; target != nil {
			if n := target.column(column); n == nil {
				r.miss(a.pos, column, target.origins)
			} else {
				column = n.source.Column
			}
		}
		w.Columns = append(w.Columns, ColumnUse{Source{name, column}, r.line(a.pos)})
	}
	r.writes = append(r.writes, w)
}
