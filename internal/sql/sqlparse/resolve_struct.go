package sqlparse

import "strings"

// tableColumns gives a table its columns. One with a dotted name becomes a field of the column that its name begins with.
func tableColumns(rel *relation, known Relation, newLeaf func(string) *node) {
	var byKey map[string]*node
	nodes := make([]*node, len(known.Columns))
	for i, name := range known.Columns {
		if nodes[i] = newLeaf(name); i < len(known.Types) {
			nodes[i].dataType = known.Types[i]
		}
		if byKey == nil && strings.Contains(name, ".") {
			byKey = map[string]*node{}
		}
	}
	for i := 0; byKey != nil && i < len(nodes); i++ {
		byKey[lower(known.Columns[i])] = nodes[i]
	}
	rel.columns = make([]column, 0, len(nodes))
	for i, name := range known.Columns {
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || byKey[lower(name[:dot])] == nil {
			rel.columns = append(rel.columns, newColumn(name, nodes[i]))
			continue
		}
		whole := byKey[lower(name[:dot])]
		if whole.fields == nil {
			whole.fields = &relation{}
			if known.Partial || known.PartialFields {
				whole.fields.rest = restOfStruct("the fields of "+whole.source.Column+" are not all known", whole, whole.source.Column+".*")
			}
		}
		whole.fields.columns = append(whole.fields.columns, newColumn(name[dot+1:], nodes[i]))
	}
}

// restOfStruct stands for fields that are only known to come from their struct.
func restOfStruct(reason string, whole *node, text string) *rest {
	n := &node{kind: computed, text: text, inputs: []*node{whole}}
	return newRest(reason, func(string) *node { return n })
}

// descend follows a path of fields as far as they are known, and reports whether that is to its end.
func descend(n *node, path []string) (_ *node, whole bool) {
	for _, name := range path {
		var field *node
		if n.fields != nil {
			if field = n.fields.known(lower(name)); field == nil && n.kind != leaf {
				field = n.fields.column(name)
			}
		}
		if field == nil {
			return n, false
		}
		n = field
	}
	return n, true
}

// rowOf returns the node of a whole row, whose fields are the table's columns.
func rowOf(t *relation) *node {
	if t.element != nil {
		return t.element
	}
	return &node{kind: merged, inputs: t.whole(), fields: t, row: true}
}

// parts are the nodes of what an expression refers to, in the order of its references and of its subqueries.
type parts struct {
	refs    []*node
	whole   []bool
	queries []*relation
}

// fieldsOf returns the fields of an expression's value, or nil if they are not known. The
// span is that of the expression, whose other references decide which value it has.
func (r *resolver) fieldsOf(f *form, all span, of parts) *relation {
	switch {
	case f == nil:
		return nil
	case f.kind == queryForm:
		rel := of.queries[f.index]
		return r.mapFields(rel, func(n *node) *node { return &node{kind: merged, inputs: []*node{n, rel.rows}, fields: n.fields} })
	case f.kind == refForm:
		if of.refs[f.index] == nil || !of.whole[f.index] || of.refs[f.index].fields == nil {
			return nil
		}
		others := decide(Filter, of.within(all, f.index)...)
		return r.mapFields(of.refs[f.index].fields, func(n *node) *node {
			return &node{kind: merged, inputs: []*node{n, others}, fields: n.fields, dataType: n.dataType}
		})
	}
	fields, others := &relation{}, decide(Filter, of.within(span{f.end.refs, all.lastRef, f.end.queries, all.lastQuery}, -1)...)
	for _, m := range f.members {
		n := &node{kind: computed, text: m.text, inputs: append(of.within(m.span, -1), others), fields: r.fieldsOf(m.form, m.span, of)}
		if m.plain && of.whole[m.firstRef] {
			n.kind = merged
		}
		fields.columns = append(fields.columns, newColumn(m.name, n))
	}
	return fields
}

// within returns the nodes in a span of an expression, but for one reference.
func (of parts) within(s span, except int) (nodes []*node) {
	for i := s.firstRef; i < s.lastRef; i++ {
		if i != except && of.refs[i] != nil {
			nodes = append(nodes, of.refs[i])
		}
	}
	for _, rel := range of.queries[s.firstQuery:s.lastQuery] {
		nodes = append(append(nodes, rel.rows), rel.whole()...)
	}
	return nodes
}

// mapFields returns fields like those given, each with a step added.
func (r *resolver) mapFields(fields *relation, step func(*node) *node) *relation {
	r.spend(len(fields.columns))
	out := &relation{origins: fields.origins, columns: make([]column, len(fields.columns))}
	for i, c := range fields.columns {
		out.columns[i] = column{c.name, c.key, step(c.node)}
	}
	if rest := fields.rest; rest != nil {
		out.rest = newRest(rest.reason, func(name string) *node { return step(rest.column(name)) })
	}
	return out
}
