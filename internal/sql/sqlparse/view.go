package sqlparse

import (
	"fmt"
	"slices"
	"strings"
)

// queryEndings may follow the query in a definition, and are no part of it.
var queryEndings = [][]string{
	{"with", "no", "data"}, {"with", "data"}, {"with", "no", "schema", "binding"}, {"with", "read", "only"},
	{"with", "check", "option"}, {"with", "local", "check", "option"}, {"with", "cascaded", "check", "option"},
}

func (p *parser) atQueryEnding() bool {
	return slices.ContainsFunc(queryEndings, func(keys []string) bool { return p.is(keys...) })
}

func (p *parser) takeQueryEnding() bool {
	return slices.ContainsFunc(queryEndings, func(keys []string) bool { return p.take(keys...) })
}

// defineQuery reads the query of a view or of CREATE TABLE … AS.
func (s *Schema) defineQuery(p *parser, t *Table) {
	start := p.i
	t.QueryAt = s.here(p)
	for !p.done() && !p.atQueryEnding() {
		p.skip()
	}
	t.Query = p.since(start)
	var names []string
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	if t.Kind == BaseTable && s.dialect == MySQL {
		names = nil // it matches the query's columns to these by name
	}
	t.listsColumns = names != nil
	if err := s.traceQuery(t, names); err != nil {
		line := t.QueryAt.Line + err.Line - 1
		t.Lineage, t.Partial = &Lineage{Unknown: fmt.Sprintf("its SQL could not be read at line %d: %s", line, err.Message)}, names == nil
		t.Reads = nil
		for _, use := range p.relationsNamed(start) {
			if n := s.refer(t, use.Name); !slices.Contains(t.Reads, n) {
				t.Reads = append(t.Reads, n)
			}
		}
	}
}

// traceQuery gives t the lineage and the columns of its query.
func (s *Schema) traceQuery(t *Table, names []string) *Error {
	early := false
	l, err := trace(t.Query, s.dialect, func(n Name) Relation {
		s.refer(t, n)
		_, read := s.find(n)
		early = early || read == nil || read.retrace != nil
		return s.relation(n)
	}, names)
	if err != nil {
		return err
	}
	t.Lineage, t.Reads, t.Partial = l, l.Reads, l.Open && names == nil
	for _, out := range l.Columns {
		i := t.column(out.Name)
		if i < 0 {
			i, t.Columns = len(t.Columns), append(t.Columns, Column{Name: out.Name})
		}
		if len(out.Inputs) > 0 && out.Inputs[0].Transform != Computed {
			if _, from := s.find(out.Inputs[0].Table); from != nil && from.column(out.Inputs[0].Column) >= 0 {
				c, source := &t.Columns[i], from.Columns[from.column(out.Inputs[0].Column)]
				c.userType = source.userType
				if c.userType.usedBy(t); s.dialect == MySQL && t.Kind == BaseTable && len(l.Reads) == 1 && len(out.Inputs) == 1 && c.Type == "" {
					c.NotNull, c.HasDefault = source.NotNull, source.HasDefault
				}
			}
		}
	}
	// Files and dumps may define a view before what it reads.
	if database, path := s.database, s.path; early && t.isView() {
		t.retrace = func() {
			for _, n := range t.Reads {
				if read := s.byName[s.keyOf(n)]; read != nil {
					read.settle()
				}
			}
			defer func(database string, path []string) { s.database, s.path = database, path }(s.database, s.path)
			s.database, s.path = database, path
			if err := s.traceQuery(t, names); err != nil {
				t.Lineage = &Lineage{Unknown: err.Message}
			}
			t.retrace = nil
		}
	}
	return nil
}

// relation describes a table to the resolver.
func (s *Schema) relation(n Name) Relation {
	n, t := s.find(n)
	rel := Relation{Name: n}
	if t == nil {
		return rel
	}
	rel.Partial = t.Partial
	for _, c := range t.Columns {
		rel.Columns, rel.Types = append(rel.Columns, c.Name), append(rel.Types, c.Type)
		for _, f := range Fields(c.Type, s.dialect) {
			rel.Columns, rel.Types = append(rel.Columns, c.Name+"."+f.Path), append(rel.Types, f.Type)
		}
	}
	return rel
}

// review brings a lineage up to date with what later statements did: a copy may now
// have another name than its source, and a view may name a column that is gone.
func (s *Schema) review(t *Table) {
	l := t.Lineage
	if l == nil {
		return
	}
	for _, out := range l.Columns {
		for i, in := range out.Inputs {
			if in.Transform != Computed {
				if out.Inputs[i].Transform = Renamed; strings.EqualFold(in.Column, out.Name) {
					out.Inputs[i].Transform = Copied
				}
			}
		}
	}
	if !t.isView() || s.dialect == Postgres {
		return
	}
	used := l.Named
	if s.dialect == MySQL { // it expands a star once and for all
		used = l.uses
	}
	for _, use := range used {
		from := s.byName[s.keyOf(use.Table)]
		lost := from != nil && from.former[lower(use.Column)] && from.column(use.Column) < 0
		if lost && slices.Contains(l.uses, use) && !slices.ContainsFunc(l.Missing, func(m Missing) bool { return m.Column == use.Column }) {
			l.Missing = append(l.Missing, Missing{Column: use.Column, Tables: []Name{use.Table}, Line: max(1, LinesOf(t.Query, s.dialect).Use(use.Column))})
		}
	}
}

// settle traces t's query again if it came before the tables that it reads.
func (t *Table) settle() {
	if retrace := t.retrace; retrace != nil {
		t.retrace = nil
		retrace()
	}
}
