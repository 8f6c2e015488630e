package sqlparse

import (
	"cmp"
	"fmt"
)

func (r *resolver) pivot(pv *pivot, t table, outer *scope) *relation {
	sc := &scope{outer: outer}
	sc.add(t)
	r.spend(len(t.columns) + len(pv.labels)*len(pv.aggregates))
	consumed := wordSet{}
	consume := func(e *expr) *node {
		for _, ref := range e.refs {
			if ref.star == nil {
				consumed[lower(ref.parts[len(ref.parts)-1])] = true
			}
		}
		return r.value(e, sc)
	}
	out := &relation{rows: decide("", t.rows), rest: t.rest, origins: t.origins}
	var made []column
	if pv.unpivot {
		made = r.unpivoted(pv, consume)
	} else {
		made = r.pivoted(pv, out, consume)
	}
	for _, e := range pv.groups {
		name := e.text
		if e.plain {
			name = nameOf(e.refs[0].parts).Table
		}
		out.columns = append(out.columns, newColumn(name, r.value(e, sc)))
	}
	for _, c := range t.columns {
		if pv.groups == nil && !consumed[c.key] {
			out.columns = append(out.columns, c)
		}
	}
	if !pv.unpivot {
		out.rows.inputs = append(out.rows.inputs, decide(Group, out.nodes()...))
	}
	out.columns = append(out.columns, made...)
	return out
}

// pivoted returns a column for each label and aggregate, or gives out a rest
// if the labels depend on the data.
func (r *resolver) pivoted(pv *pivot, out *relation, consume func(*expr) *node) (made []column) {
	keys := &node{kind: merged}
	for _, e := range pv.keys {
		keys.inputs = append(keys.inputs, consume(e))
	}
	var cells []*node
	for _, a := range pv.aggregates {
		cells = append(cells, &node{kind: computed, text: pv.text, inputs: []*node{consume(a.expr), keys}})
	}
	if pv.groups != nil {
		out.rest = nil
	}
	if pv.labels == nil {
		reason := fmt.Sprintf("the data decides the columns of the pivot on line %d", r.line(pv.pos))
		cell := &node{kind: merged, inputs: cells}
		out.rest = eitherRest(newRest(reason, func(string) *node { return cell }), out.rest)
	}
	for _, label := range pv.labels {
		for i, a := range pv.aggregates {
			name := label
			switch {
			case a.name != "" && r.dialect == BigQuery:
				name = a.name + "_" + label
			case len(pv.aggregates) > 1 || a.name != "" && r.dialect != Databricks:
				name = label + "_" + cmp.Or(a.name, a.expr.text)
			}
			made = append(made, newColumn(name, cells[i]))
		}
	}
	return made
}

// unpivoted returns the column of labels and the columns of values.
func (r *resolver) unpivoted(pv *pivot, consume func(*expr) *node) (made []column) {
	label := &node{kind: computed, text: pv.text}
	for _, name := range pv.values {
		made = append(made, newColumn(name, &node{kind: computed, text: pv.text}))
	}
	for _, set := range pv.sets {
		for i, e := range set {
			n := consume(e)
			if label.inputs = append(label.inputs, n); i < len(made) {
				made[i].node.inputs = append(made[i].node.inputs, n)
			}
		}
	}
	if r.dialect.in(BigQuery, SQLServer) {
		return append(made, newColumn(pv.label, label))
	}
	return append([]column{newColumn(pv.label, label)}, made...)
}
