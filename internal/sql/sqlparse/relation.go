package sqlparse

import (
	"fmt"
	"slices"
)

// A relation is a table, or the result of a query, as the resolver sees it.
type relation struct {
	columns []column
	rest    *rest // the columns whose names are not known, if there are any
	rows    *node // what decides on its rows
	// origins are the tables whose columns it passes on, whatever they are.
	origins []Name
	index   map[string]*node
	element *node // what its name stands for, if its rows are the elements of an array
	read    bool  // it is a table, and among those that the query reads
}

type column struct {
	name, key string // key is name in lower case
	node      *node
}

func newColumn(name string, n *node) column { return column{name, lower(name), n} }

// rest stands for columns that become known only when something names them.
type rest struct {
	reason string
	find   func(name string) *node
	found  map[string]*node
}

func newRest(reason string, find func(name string) *node) *rest {
	return &rest{reason: reason, find: find, found: map[string]*node{}}
}

func (r *rest) column(name string) *node {
	n := r.found[lower(name)]
	if n == nil {
		n = r.find(name)
		r.found[lower(name)] = n
	}
	return n
}

// eitherRest joins the unknown columns of two relations that stand side by side.
func eitherRest(a, b *rest) *rest {
	if a == nil || a == b {
		return b
	}
	if b == nil {
		return a
	}
	return newRest(a.reason, func(name string) *node {
		for _, side := range []*rest{a, b} {
			if n := side.found[lower(name)]; n != nil && n.kind != doubtful {
				return n
			}
		}
		return doubt(fmt.Sprintf("%s may come from more than one table, and %s", name, a.reason))
	})
}

// known returns the column with a key, if the relation is known to have it.
func (rel *relation) known(key string) *node {
	if len(rel.columns) <= 8 {
		for _, c := range rel.columns {
			if c.key == key {
				return c.node
			}
		}
		return nil
	}
	if rel.index == nil {
		rel.index = make(map[string]*node, len(rel.columns))
		for _, c := range slices.Backward(rel.columns) {
			rel.index[c.key] = c.node
		}
	}
	return rel.index[key]
}

// column returns a column that the relation has or may have, or else nil.
func (rel *relation) column(name string) *node {
	n := rel.known(lower(name))
	if n == nil && rel.rest != nil {
		return rel.rest.column(name)
	}
	return n
}

func (rel *relation) nodes() []*node {
	nodes := make([]*node, len(rel.columns), len(rel.columns)+1)
	for i, c := range rel.columns {
		nodes[i] = c.node
	}
	return nodes
}

// whole returns the nodes of all columns, with a doubt for any unknown ones.
func (rel *relation) whole() []*node {
	if rel.rest != nil {
		return append(rel.nodes(), doubt(rel.rest.reason))
	}
	return rel.nodes()
}

// renamed returns the relation with new names for its first columns.
func (rel *relation) renamed(names []string) *relation {
	if len(names) == 0 {
		return rel
	}
	out := &relation{rows: rel.rows, rest: rel.rest}
	for i, name := range names {
		switch {
		case rel.rest != nil:
			out.columns = append(out.columns, newColumn(name, doubt(name+" is named by position, and "+rel.rest.reason)))
		case i < len(rel.columns):
			out.columns = append(out.columns, newColumn(name, rel.columns[i].node))
		default:
			out.columns = append(out.columns, newColumn(name, doubt("the query has no column to name "+name)))
		}
	}
	if rel.rest == nil {
		out.columns = append(out.columns, rel.columns[min(len(names), len(rel.columns)):]...)
	}
	return out
}

// unnamed returns a doubt if a name may be one that the database chose for a column, and else nil.
func (rel *relation) unnamed(name string) *node {
	for _, c := range rel.columns {
		if c.node.unnamed {
			return doubt(name+" may be the database's name for an expression that has no alias", c.node)
		}
	}
	return nil
}

// maxOrigins bounds the tables offered for a missing column.
const maxOrigins = 32

func addOrigins(list, more []Name) []Name {
	for _, n := range more {
		if len(list) < maxOrigins && !slices.Contains(list, n) {
			list = append(slices.Clip(list), n)
		}
	}
	return list
}
