package impact

import (
	"strings"

	"github.com/sextant/sextant/graph"
)

// A struct's fields are columns of its table, with dotted names: rider and rider.postcode.
// What uses a struct uses each of its fields, and what uses a field uses the struct.
// What uses one field does not use the others.

// fieldPath returns a column's name below its table, in lower case.
func (w columnWalk) fieldPath(column graph.ID) string {
	_, name, _ := graph.SplitColumn(w.Entity(column).URN)
	return name
}

// fieldsIn lists the columns of a table that have dotted names.
func (w columnWalk) fieldsIn(table graph.ID) []graph.ID {
	fields, done := w.fields[table]
	if !done {
		for other := range w.Neighbors(table, graph.Downstream) {
			if w.Type(other) == graph.KindColumn && strings.Contains(w.fieldPath(other), ".") && w.Parent(other) == table {
				fields = append(fields, other)
			}
		}
		w.fields[table] = fields
	}
	return fields
}

// isKin reports whether one of two columns is a field of the other.
func (w columnWalk) isKin(a, b graph.ID) bool {
	if w.Type(b) != graph.KindColumn || w.Parent(a) != w.Parent(b) {
		return false
	}
	x, y := w.fieldPath(a), w.fieldPath(b)
	return strings.HasPrefix(x, y+".") || strings.HasPrefix(y, x+".")
}

// throughKin lists what the edges of a column's fields lead to, and those of the structs that it is a field of.
func (w columnWalk) throughKin(column, table graph.ID) (next []graph.ID) {
	path := w.fieldPath(column)
	for _, field := range w.fieldsIn(table) {
		if strings.HasPrefix(w.fieldPath(field), path+".") {
			next = append(next, w.beyondColumn(field, table)...)
		}
	}
	for end := strings.LastIndexByte(path, '.'); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		whole := w.Column(table, path[:end])
		if whole == graph.None {
			continue
		}
		for _, other := range w.beyondColumn(whole, table) {
			how := w.Derivation(whole, other)
			if w.Type(other) == graph.KindColumn && how.keepsValues() { // a copy of the struct has the same field
				if same := w.Column(w.Parent(other), w.fieldPath(other)+path[end:]); same != graph.None {
					other = same
				}
			}
			if graph.Transform(how.Transform) != graph.TransformJoin { // an UNNEST needs the array, but none of its fields
				next = append(next, other)
			}
		}
	}
	return next
}

// beyondColumn lists what a column's own edges lead to, but for its table and its kin.
func (w columnWalk) beyondColumn(column, table graph.ID) (next []graph.ID) {
	nested := len(w.fieldsIn(table)) > 0
	for other := range w.Neighbors(column, w.direction) {
		if other != table && (!nested || !w.isKin(column, other)) {
			next = append(next, other)
		}
	}
	return next
}

// ownName returns the last part of a field's name, and whether the column is a field.
func (w columnWalk) ownName(column graph.ID) (name string, isField bool) {
	path := w.fieldPath(column)
	dot := strings.LastIndexByte(path, '.')
	return path[dot+1:], dot > 0 && w.Column(w.Parent(column), path[:dot]) != graph.None
}
