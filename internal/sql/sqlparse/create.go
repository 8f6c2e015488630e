package sqlparse

import (
	"slices"
	"strings"
)

// otherObjects are what CREATE makes besides relations.
var otherObjects = words(`index schema database catalog sequence type domain function procedure proc trigger event rule aggregate
	operator cast collation conversion extension language role user group login policy publication subscription server wrapper
	statistics tablespace search transform method synonym assembly macro secret stage stream task pipe warehouse integration
	format tag share model volume connection default partition key certificate monitor alert reservation library`)

// relationKind takes the words for a kind of relation, if they come next.
func (p *parser) relationKind() Kind {
	switch {
	case p.is("table", "function") && p.peek(2).isName() && p.dialect == BigQuery:
	case p.take("table"), p.take("iceberg", "table"), p.take("virtual", "table"):
		return BaseTable
	case p.take("view"):
		return View
	case p.take("materialized", "view"), p.take("dynamic", "table"):
		return MaterializedView
	case p.take("foreign", "table"), p.take("external", "table"):
		return ForeignTable
	}
	return ""
}

func (s *Schema) create(p *parser) {
	start, temporary := p.i, false
	kind := p.relationKind()
	// Any number of words may come first: OR REPLACE, UNLOGGED, DEFINER = ….
	for ; kind == ""; kind = p.relationKind() {
		if otherObjects[p.key()] && p.peek(-1).key != "=" && !p.is("event", "table") {
			if key, r, ok := s.routine(p); ok {
				s.routines[key] = r
			}
			return
		}
		if p.done() || p.is("(") && p.peek(1).key != ")" {
			p.i = start
			p.want("TABLE, VIEW or another kind of object")
		}
		temporary = temporary || p.is("temp") || p.is("temporary") || p.is("volatile")
		p.skip()
	}
	keep := p.take("if", "not", "exists")
	t := &Table{Name: s.qualify(nameOf(p.path())), Kind: kind, At: Place{s.script, s.line}}
	old := s.byName[s.keyOf(t.Name)]
	if temporary || strings.HasPrefix(t.Name.Table, "#") || keep && old != nil && !old.Partial {
		return
	}
	s.define(p, t)
	if old != nil && t.Comment == "" && kind == View {
		t.Comment = old.Comment // CREATE OR REPLACE keeps it
	}
	s.add(t)
}

// define reads what follows the name of a new relation.
func (s *Schema) define(p *parser, t *Table) {
	defined := false
	if p.take("partition", "of") {
		t.PartitionOf = s.refer(t, nameOf(p.path()))
		s.inherit(t, t.PartitionOf, 0)
		return
	}
	if p.is("(") && !p.queryInParens(p.i) {
		s.elements(p, t)
		defined = true
	}
	for !p.done() {
		switch {
		case p.is("as") && p.startsQuery(p.i+1), p.is("select"), !defined && p.is("(") && p.queryInParens(p.i):
			p.take("as")
			s.defineQuery(p, t)
			return
		case p.is("like") && p.peek(1).isName(), p.is("clone"), p.is("of") && !defined:
			p.i++
			s.inherit(t, nameOf(p.path()), len(t.Columns))
			defined = true
		case p.take("inherits", "("):
			for own := len(t.Columns); !p.take(")"); p.take(",") {
				s.inherit(t, nameOf(p.path()), max(0, len(t.Columns)-own))
			}
		case p.take("partitioned", "by", "("):
			// Hive declares partition columns here, with their types.
			for ; !p.take(")"); p.take(",") {
				if p.peek(1).kind == tokWord {
					s.columnDefinition(p, t, "")
				}
				p.skipItem()
			}
		case p.description(&t.Comment):
		default:
			defined = defined || p.is("using") || p.is("location")
			p.skip()
		}
	}
	if t.Kind == View || !defined {
		p.want("a list of columns, or AS and a query")
	}
}

// inherit inserts another table's columns at a position.
func (s *Schema) inherit(t *Table, from Name, at int) {
	_, parent := s.find(from)
	if parent == nil {
		t.Partial = true
		return
	}
	columns := slices.DeleteFunc(slices.Clone(parent.Columns), func(c Column) bool { return t.column(c.Name) >= 0 })
	for i := range columns {
		columns[i].Comment, columns[i].At = "", Place{}
	}
	t.Columns = slices.Insert(t.Columns, at, columns...)
}

// description takes COMMENT 'text' or BigQuery's OPTIONS(description = 'text').
func (p *parser) description(into *string) bool {
	switch {
	case p.is("comment") && (p.peek(1).kind == tokString || p.peek(1).key == "="):
		p.i++
		p.take("=")
		*into = p.text()
	case p.take("options", "("):
		for ; !p.take(")") && !p.done(); p.take(",") {
			if p.take("description", "=") && !p.is("null") {
				*into = p.text()
			}
			p.skipItem()
		}
	default:
		return false
	}
	return true
}
