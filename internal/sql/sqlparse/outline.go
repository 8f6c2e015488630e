package sqlparse

import (
	"fmt"
	"strconv"
	"strings"
)

// Outline lists all that decides the names of a query's columns: each name and each star of its select
// lists, in its CTEs and its FROM too, and what the stars draw on. It needs no table's columns. If an
// edit keeps every entry, the query has lost no column. The error is for SQL that cannot be read.
func Outline(sql string, d Dialect) ([]string, error) {
	var o outline
	if err := parse(sql, d, func(p *parser) { o.query("", p.wholeQuery()) }); err != nil {
		return nil, err
	}
	return o, nil
}

type outline []string

func (o *outline) add(at string, what ...any) { *o = append(*o, lower(fmt.Sprintln(at, what))) }

func (o *outline) query(at string, q *query) {
	for _, c := range q.ctes {
		o.add(at, c.name, c.columns)
		o.query(at+"/"+c.name, c.query)
	}
	for i, b := range q.branches {
		at := at + "/" + strconv.Itoa(i)
		if o.add(at, b.dropsLeft, b.dropsRight, b.only); b.nested != nil {
			o.query(at, b.nested)
		} else if b.selection != nil {
			o.selection(at, b.selection)
		}
	}
}

func (o *outline) selection(at string, s *selection) {
	starred := false
	for _, it := range s.items {
		switch st := it.star; {
		case st == nil:
			o.add(at, it.name)
		case st.of != nil:
			o.add(at, "*", st.of.text, st.exclude, st.rename, st.like)
		default:
			starred = true
			o.add(at, "*", st.qualifier, st.exclude, st.rename, st.like)
		}
	}
	o.sources(at, s.from, starred)
}

func (o *outline) sources(at string, from []*source, starred bool) {
	for _, s := range from {
		if o.sources(at, s.group, starred); s.query != nil {
			o.query(at+"/("+s.alias+")", s.query)
		}
		if !starred {
			continue
		}
		var shaping []string
		for _, arg := range s.args {
			shaping = append(shaping, arg.text)
		}
		for _, p := range s.pivots {
			shaping = append(shaping, p.text)
		}
		// A table's schema follows the target, and so is left out.
		o.add(at, "from", s.path[max(0, len(s.path)-1):], s.function, s.alias, s.columns, s.ordinal, s.hidden, strings.Fields(strings.Join(shaping, " ")))
	}
}
