package sqlparse

import (
	"cmp"
	"strings"
)

// from adds the items of FROM to a scope, and what joins them to rows.
func (r *resolver) from(list []*source, sc *scope, rows *node) {
	for _, s := range list {
		if s.arrays != nil {
			r.arrayJoin(s, sc, rows)
			continue
		}
		if s.group != nil && s.alias == "" && s.pivots == nil && s.using == nil && !s.natural && !s.hidden {
			r.from(s.group, sc, rows)
			rows.inputs = append(rows.inputs, decide(Join, r.values(s.on, sc)...))
			continue
		}
		t, inner := r.source(s, sc)
		r.spend(len(t.columns))
		left := sc.all
		before := len(sc.tables)
		keys := r.using(s, sc, t)
		sc.add(t)
		if inner != nil && s.alias == "" && s.pivots == nil {
			// The tables of a join in parentheses keep their names, but add no columns.
			sc.tables = append(sc.tables, inner.tables...)
			sc.keep(inner.joined)
		}
		if len(keys) > 0 && !s.hidden {
			r.spend(len(sc.all.columns))
			sc.merge(keys, r.dialect.in(DuckDB, SQLite))
		}
		on := r.values(s.on, sc)
		for _, key := range keys {
			on = append(on, key.node)
		}
		rows.inputs = append(rows.inputs, t.rows, decide(Join, on...))
		if s.hidden {
			sc.tables, sc.all = sc.tables[:before], left
		}
	}
}

// using returns the columns that a join takes from both its sides.
func (r *resolver) using(s *source, sc *scope, right table) (keys []column) {
	names := s.using
	if s.natural {
		if rest := eitherRest(sc.all.rest, right.rest); rest != nil {
			keys = append(keys, column{node: doubt("a natural join matches columns by name, and " + rest.reason)})
		}
		for _, c := range right.columns {
			if sc.all.known(c.key) != nil {
				names = append(names, c.name)
			}
		}
	}
	for _, name := range names {
		n := &node{kind: merged}
		for _, side := range []*relation{&sc.all, right.relation} {
			in := side.column(name)
			if in == nil {
				in = r.miss(s.pos, name, side.origins)
			}
			n.inputs = append(n.inputs, in)
		}
		r.name(n, s.pos)
		keys = append(keys, newColumn(name, n))
	}
	return keys
}

func (sc *scope) keep(joined map[string]*node) {
	for key, n := range joined {
		if sc.joined == nil {
			sc.joined = map[string]*node{}
		}
		sc.joined[key] = n
	}
}

// merge makes one column of each pair that USING names. The standard puts them
// first; some databases leave them in the place of the left one.
func (sc *scope) merge(keys []column, inPlace bool) {
	joined := map[string]*node{}
	var columns []column
	for _, c := range keys {
		if c.key == "" {
			continue
		}
		if joined[c.key] = c.node; !inPlace || sc.all.known(c.key) == nil {
			columns = append(columns, c)
		}
	}
	placed := wordSet{}
	for _, c := range sc.all.columns {
		if n := joined[c.key]; n == nil {
			columns = append(columns, c)
		} else if inPlace && !placed[c.key] {
			columns, placed[c.key] = append(columns, column{c.name, c.key, n}), true
		}
	}
	sc.all.columns, sc.all.index = columns, nil
	sc.keep(joined)
}

// source resolves one item of FROM. For joins in parentheses it also returns their scope.
func (r *resolver) source(s *source, sc *scope) (t table, inner *scope) {
	outer := sc.outer
	if s.lateral {
		outer = sc
	} else if r.dialect == DuckDB && len(sc.tables) > 0 { // which needs no LATERAL
		siblings := *sc
		siblings.distant, outer = true, &siblings
	}
	switch {
	case s.query != nil:
		t.relation = r.query(s.query, outer, nil).renamed(s.columns)
	case s.group != nil:
		inner = &scope{outer: outer}
		inner.all.rows = decide("")
		r.from(s.group, inner, inner.all.rows)
		t.relation = inner.all.renamed(s.columns)
	case s.function != "":
		t = table{r.function(s, sc), []string{s.function}}
	case r.isArray(s.path, sc):
		unnest := *s
		unnest.function, unnest.alias = "unnest", cmp.Or(s.alias, s.path[len(s.path)-1])
		unnest.args = []*expr{{text: strings.Join(s.path, "."), plain: true, refs: []ref{{pos: s.pos, parts: s.path}}}}
		t = table{r.function(&unnest, sc), []string{unnest.alias}}
	default:
		t = table{r.relationNamed(s.path, s.pos).renamed(s.columns), s.path}
	}
	if s.alias != "" {
		t.path = []string{s.alias}
	}
	for _, pv := range s.pivots {
		if t.relation = r.pivot(pv, t, sc.outer).renamed(pv.columns); pv.alias != "" {
			t.path = []string{pv.alias}
		}
	}
	return t, inner
}

// isArray reports whether a path in FROM is a column to unnest, as in FROM t, t.items.
func (r *resolver) isArray(path []string, sc *scope) bool {
	for ; sc != nil && len(path) > 1 && r.dialect.in(BigQuery, Redshift); sc = sc.outer {
		if t := sc.table(path[:1]); t != nil {
			return t.known(lower(path[1])) != nil || (t.rest != nil || t.element != nil) && len(t.path) == 1
		}
	}
	return false
}
