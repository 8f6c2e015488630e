package sqlparse

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// expand returns the columns that a star stands for.
func (r *resolver) expand(st *star, sc *scope) *relation {
	all := r.starred(st, sc)
	r.spend(len(all.columns))
	for _, c := range all.columns {
		if n := c.node; n.kind == leaf && !n.starred {
			n.starred, r.expanded = true, append(r.expanded, n.source)
		}
	}
	if len(st.exclude)+len(st.replace)+len(st.rename)+len(st.like) == 0 {
		return all
	}
	out := &relation{rest: all.rest, origins: all.origins, columns: slices.Clone(all.columns)}
	for _, name := range st.names() {
		if all.known(name) != nil {
			continue
		}
		if all.rest != nil {
			out.columns = append(out.columns, newColumn(name, all.rest.column(name)))
		} else {
			r.miss(st.pos, name, all.origins)
		}
	}
	// DuckDB's EXCLUDE (t.a) leaves out one table's column; elsewhere a.b is a field.
	dropped := map[column]bool{}
	for name := range st.exclude {
		if qualifier, key, ok := strings.Cut(name, "."); ok {
			if t := sc.table([]string{qualifier}); t != nil {
				dropped[column{key: key, node: t.known(key)}] = true
			}
		}
	}
	pattern := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(lower(st.like), "")))
	like, err := regexp.Compile("^" + pattern + "$")
	out.columns = slices.DeleteFunc(out.columns, func(c column) bool {
		return st.exclude[c.key] || dropped[column{key: c.key, node: c.node}] || st.like != "" && err == nil && !like.MatchString(c.key)
	})
	for i, c := range out.columns {
		if e := st.replace[c.key]; e != nil {
			out.columns[i].node = r.value(e, sc)
		}
		if name := st.rename[c.key]; name != "" {
			out.columns[i] = newColumn(name, out.columns[i].node)
		}
	}
	return out
}

// names lists the columns that a star's options name.
func (st *star) names() (names []string) {
	for name := range st.exclude {
		if !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	for name := range st.replace {
		names = append(names, name)
	}
	for name := range st.rename {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *resolver) starred(st *star, sc *scope) *relation {
	if st.of == nil && st.qualifier == nil {
		return &sc.all
	}
	e := st.of
	if e == nil {
		for s := sc; s != nil; s = s.outer {
			if t := s.table(st.qualifier); t != nil && (t.element == nil || !r.dialect.in(BigQuery, Redshift)) {
				return t.relation
			}
		}
		e = &expr{text: strings.Join(st.qualifier, ".") + ".*", plain: true, refs: []ref{{pos: st.pos, parts: st.qualifier}}}
	}
	n := r.value(e, sc)
	if n.fields != nil {
		return n.fields
	}
	return &relation{rest: restOfStruct(fmt.Sprintf("line %d expands a struct, whose fields are not known", r.line(st.pos)), n, e.text)}
}
