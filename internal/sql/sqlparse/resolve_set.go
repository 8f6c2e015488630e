package sqlparse

import (
	"fmt"
	"slices"
)

// branches resolves the branches of a set operation.
func (r *resolver) branches(list []branch, outer *scope, anchored func(*relation)) *relation {
	if len(list) == 1 && list[0].nested != nil {
		return r.query(list[0].nested, outer, anchored)
	}
	first := r.branch(list[0], outer)
	if list[0].change != nil {
		return first
	}
	// The nodes are new, and gain inputs later, so a recursive branch can read them.
	out := &relation{rows: decide("", first.rows), origins: first.origins, rest: first.rest}
	for _, c := range first.columns {
		out.columns = append(out.columns, column{c.name, c.key, &node{kind: merged, inputs: []*node{c.node}, unnamed: c.node.unnamed}})
	}
	if anchored != nil {
		anchored(out)
	}
	distinct := false
	for _, b := range list[1:] {
		next := r.branch(b, outer)
		r.spend(len(out.columns) + len(next.columns))
		out.rows.inputs, distinct = append(out.rows.inputs, next.rows), distinct || b.distinct
		switch {
		case b.except: // it takes rows away, and gives no values
			out.rows.inputs = append(out.rows.inputs, decide(Filter, append(next.whole(), out.whole()...)...))
		case b.byName:
			uniteByName(out, next, b)
		default:
			uniteByPosition(out, next)
		}
	}
	if distinct {
		out.rows.inputs = append(out.rows.inputs, decide(Group, out.whole()...))
	}
	return out
}

func (r *resolver) branch(b branch, outer *scope) *relation {
	switch {
	case b.selection != nil:
		return r.selection(b.selection, outer, nil, false)
	case b.change != nil:
		return r.change(b.change, outer)
	case b.nested != nil:
		return r.query(b.nested, outer, nil)
	}
	out, sc := &relation{rows: decide("")}, &scope{outer: outer}
	for _, row := range b.rows {
		for i, e := range row {
			if i == len(out.columns) {
				out.columns = append(out.columns, newColumn(r.dialect.valuesColumn(i), &node{kind: merged}))
			}
			if len(e.refs)+len(e.queries) > 0 {
				n := out.columns[i].node
				n.inputs = append(n.inputs, r.value(e, sc))
			}
		}
	}
	return out
}

// valuesColumn returns the name that column i of VALUES has by default.
func (d Dialect) valuesColumn(i int) string {
	switch d {
	case DuckDB:
		return fmt.Sprint("col", i)
	case Databricks:
		return fmt.Sprint("col", i+1)
	case MySQL:
		return fmt.Sprint("column_", i)
	}
	return d.fold(fmt.Sprint("column", i+1))
}

func uniteByPosition(out, next *relation) {
	var unsure *node
	if rest := eitherRest(out.rest, next.rest); rest != nil {
		unsure = doubt("a union matches columns by position, and " + rest.reason)
	} else if len(out.columns) != len(next.columns) {
		unsure = refusal(fmt.Sprintf("a union has %d columns in one branch and %d in another", len(out.columns), len(next.columns)))
	}
	for i, c := range out.columns {
		if unsure != nil {
			c.node.inputs = append(c.node.inputs, unsure)
		} else {
			c.node.inputs = append(c.node.inputs, next.columns[i].node)
		}
	}
	if left := out.rest; left != nil {
		out.rest = newRest(left.reason, func(name string) *node { return doubt(unsure.text, left.column(name)) })
	}
}

func uniteByName(out, next *relation, b branch) {
	if b.dropsLeft && next.rest == nil {
		out.columns, out.index = slices.DeleteFunc(slices.Clone(out.columns), func(c column) bool { return next.known(c.key) == nil }), nil
	}
	var unsure []*node
	if rest := eitherRest(out.rest, next.rest); rest != nil {
		unsure = []*node{doubt("a union matches columns by name, and " + rest.reason)}
		out.rest = newRest(rest.reason, func(string) *node { return unsure[0] })
	}
	var added []column
	for _, c := range next.columns {
		if n := out.known(c.key); n != nil {
			n.inputs = append(n.inputs, c.node)
		} else if !b.dropsRight || out.rest != nil {
			added = append(added, column{c.name, c.key, &node{kind: merged, inputs: []*node{c.node}}})
		}
	}
	out.columns, out.index, out.origins = append(out.columns, added...), nil, addOrigins(out.origins, next.origins)
	for _, c := range out.columns {
		c.node.inputs = append(c.node.inputs, unsure...)
	}
	if b.only == nil {
		return
	}
	var listed []column
	for _, name := range b.only {
		n := out.column(name)
		if n == nil {
			n = refusal("no branch of a union has the column " + name)
		}
		listed = append(listed, newColumn(name, &node{kind: merged, inputs: []*node{n}}))
	}
	out.columns, out.index, out.rest = listed, nil, nil
}
