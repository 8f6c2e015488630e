package sqlparse

import (
	"fmt"
	"slices"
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
		rel := Relation{Name: s.refer(t, n)}
		_, read := s.find(n)
		if read == nil {
			early = true
			return rel
		}
		early = early || read.retrace != nil
		rel.Partial = read.Partial
		for _, c := range read.Columns {
			rel.Columns = append(rel.Columns, c.Name)
		}
		return rel
	}, names)
	if err != nil {
		return err
	}
	t.Lineage, t.Reads, t.Partial = l, l.Reads, l.Open && names == nil
	for _, out := range l.Columns {
		if t.column(out.Name) < 0 {
			t.Columns = append(t.Columns, Column{Name: out.Name})
		}
	}
	// Files and dumps may define a view before what it reads.
	if database, path := s.database, s.path; early {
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

// settle traces t's query again if it came before the tables that it reads.
func (t *Table) settle() {
	if retrace := t.retrace; retrace != nil {
		t.retrace = nil
		retrace()
	}
}
