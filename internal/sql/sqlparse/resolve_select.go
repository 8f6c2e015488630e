package sqlparse

import (
	"fmt"
	"slices"
	"strconv"
)

func (r *resolver) selection(s *selection, outer *scope, order []*expr, limited bool) *relation {
	out := &relation{rows: decide("")}
	sc := &scope{outer: outer, windows: s.windows, aliases: map[string]*node{}, output: out}
	r.from(s.from, sc, out.rows)

	// Most warehouses let an item, and WHERE, use the name of an earlier item.
	sc.seesAliases = !r.dialect.in(Postgres, BigQuery, SQLServer, MySQL, Trino)
	if r.dialect == ClickHouse {
		r.defineAliases(s, sc)
	}
	var groups []*node
	for _, it := range s.items {
		from := len(out.columns)
		r.item(it, sc, out)
		if s.groupAll && (it.star != nil || !it.expr.aggregate) {
			for _, c := range out.columns[from:] {
				groups = append(groups, c.node)
			}
		}
	}
	if outer == nil && !r.dialect.in(MySQL, SQLite) { // a subquery may select the outer row's columns, and those two allow any
		r.ungrouped = append(r.ungrouped, s.ungrouped()...)
	}
	filters := r.values(s.where, sc)
	sc.seesAliases, sc.trustsAliases = true, true
	groups = append(groups, r.keys(s.groups, sc, r.dialect == BigQuery)...)
	filters = append(filters, r.keys(s.having, sc, true)...)
	if keys := r.keys(order, sc, true); limited || s.limited {
		filters = append(filters, keys...)
	}
	if s.distinct {
		groups = append(groups, out.whole()...)
	}
	out.rows.inputs = append(out.rows.inputs, decide(Filter, filters...), decide(Group, groups...))
	return out
}

// defineAliases lets any part of a SELECT use any of its aliases, as ClickHouse does.
func (r *resolver) defineAliases(s *selection, sc *scope) {
	for _, it := range slices.Concat(s.items, s.defined) {
		named := it.expr != nil && !it.expr.unnamed && !slices.ContainsFunc(it.expr.refs, func(ref ref) bool {
			return ref.star == nil && lower(ref.parts[len(ref.parts)-1]) == lower(it.name) // then the name is a column's
		})
		if named {
			sc.aliases[lower(it.name)] = &node{kind: merged}
		}
	}
	sc.trustsAliases = true
	for _, it := range s.defined {
		if n := sc.aliases[lower(it.name)]; n != nil {
			n.inputs = append(n.inputs, r.value(it.expr, sc))
		}
	}
}

// item adds the columns of an entry of a select list to its result.
func (r *resolver) item(it item, sc *scope, out *relation) {
	var all *relation
	var n *node
	if it.star != nil {
		all = r.expand(it.star, sc)
	} else if n = r.value(it.expr, sc); it.expr.unnamed {
		all, n.unnamed = r.generated(it.expr, n), n.kind == computed
	}
	if all != nil {
		out.columns = append(out.columns, all.columns...)
		out.rest, out.origins = eitherRest(out.rest, all.rest), addOrigins(out.origins, all.origins)
	} else {
		c := newColumn(it.name, n)
		if early := sc.aliases[c.key]; early != nil && r.dialect == ClickHouse && early.kind == merged && early.inputs == nil && early != n {
			early.inputs = []*node{n}
		}
		r.unnamed[c.key] = it.expr.unnamed
		if out.columns = append(out.columns, c); sc.aliases != nil {
			sc.aliases[c.key] = c.node
		}
	}
	if len(out.columns) > maxColumns {
		panic(&Error{Line: 1, Column: 1, Message: fmt.Sprintf("a select list has more than %d columns", maxColumns)})
	}
}

func (r *resolver) values(list []*expr, sc *scope) []*node {
	nodes := make([]*node, len(list))
	for i, e := range list {
		nodes[i] = r.value(e, sc)
	}
	return nodes
}

// keys resolves the keys of GROUP BY or ORDER BY, where a number is a position
// and a bare name may mean an item before it means a table's column.
func (r *resolver) keys(list []*expr, sc *scope, itemsFirst bool) []*node {
	nodes := make([]*node, len(list))
	for i, e := range list {
		if n, err := strconv.Atoi(e.text); err == nil && n > 0 {
			if nodes[i] = (&node{kind: merged}); sc.output.rest != nil {
				nodes[i] = doubt("a key is given by position, and " + sc.output.rest.reason)
			} else if n <= len(sc.output.columns) {
				nodes[i] = sc.output.columns[n-1].node
			}
		} else if itemsFirst && e.plain && len(e.refs[0].parts) == 1 {
			nodes[i] = sc.output.known(lower(e.refs[0].parts[0]))
		}
		if nodes[i] == nil {
			nodes[i] = r.value(e, sc)
		}
	}
	return nodes
}

// value returns the node of an expression.
func (r *resolver) value(e *expr, sc *scope) *node {
	n := &node{kind: computed, text: e.text}
	of := parts{refs: make([]*node, len(e.refs)), whole: make([]bool, len(e.refs))}
	for i, ref := range e.refs {
		if ref.star != nil {
			of.refs[i] = &node{kind: merged, inputs: r.expand(ref.star, sc).whole()}
			n.inputs = append(n.inputs, of.refs[i])
			continue
		}
		in, path := r.reference(ref, sc)
		if in == nil {
			continue
		}
		in, whole := descend(in, append(slices.Clip(path), ref.fields...))
		if !in.row { // a whole row names none of its columns
			r.name(in, ref.pos)
		}
		if e.plain && whole && !in.row {
			return in
		}
		of.refs[i], of.whole[i], n.inputs = in, whole, append(n.inputs, in)
	}
	for _, sub := range e.queries {
		rel := r.query(sub.query, sc, nil)
		if of.queries = append(of.queries, rel); sub.exists {
			n.inputs = append(n.inputs, &node{kind: existence, inputs: []*node{rel.rows}})
		} else {
			n.inputs = append(append(n.inputs, rel.rows), rel.whole()...)
		}
	}
	for _, name := range e.windows {
		n.inputs = append(n.inputs, r.window(name, sc))
	}
	n.fields = r.fieldsOf(e.form, span{0, len(e.refs), 0, len(e.queries)}, of)
	return n
}

// name notes that the query names the columns that n stands for.
func (r *resolver) name(n *node, pos int) {
	if n.named || n.kind != leaf && n.kind != merged {
		return
	}
	if n.named = true; n.kind == leaf {
		r.named = append(r.named, ColumnUse{n.source, r.line(pos)})
	}
	for _, in := range n.inputs {
		r.name(in, pos)
	}
}

// window returns the node of a named window, which is resolved once.
func (r *resolver) window(name string, sc *scope) *node {
	if n := sc.resolvedWindows[name]; n != nil {
		return n
	}
	e := sc.windows[name]
	if e == nil {
		return doubt("the window " + name + " is not defined")
	}
	if sc.resolvedWindows == nil {
		sc.resolvedWindows = map[string]*node{}
	}
	n := &node{kind: merged}
	sc.resolvedWindows[name] = n // first, since windows may name each other
	n.inputs = []*node{r.value(e, sc)}
	return n
}
