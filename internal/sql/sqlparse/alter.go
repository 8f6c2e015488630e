package sqlparse

import (
	"slices"
	"strings"
)

// otherActions begin the actions of ALTER TABLE that shape nothing we keep.
var otherActions = words(`owner enable disable set reset unset cluster replica validate inherit no force of not check nocheck
	engine auto_increment default character charset collate convert algorithm lock order row_format partition remove coalesce
	reorganize exchange truncate rebuild switch suspend resume refresh recluster swap options discard import optimize analyze depends`)

// notColumns are what ADD, DROP and the like may name instead of a column.
var notColumns = words("constraint index key partition check default period row search clustering")

func (s *Schema) alter(p *parser) {
	kind := p.relationKind()
	if kind == "" {
		return
	}
	optional := p.take("if", "exists")
	p.take("only")
	name, t := s.find(nameOf(p.path()))
	p.take("*")
	if kind == View && (p.is("as") || p.is("(") || p.is("with")) {
		view := &Table{Name: name, Kind: kind, At: Place{s.script, s.line}}
		s.define(p, view)
		s.add(view)
		return
	}
	if t == nil && optional {
		return
	}
	if t == nil {
		// pg_dump alters sequences as tables, so keep only what gains a shape.
		t = s.altered(name, kind)
		defer func() {
			if len(t.Columns)+len(t.ForeignKeys)+len(t.PrimaryKey)+len(t.Comment) == 0 {
				s.remove(t)
			}
		}()
	}
	for verb, more := "", true; more; more = p.take(",") {
		if p.take("with") {
			p.skip() // CHECK or NOCHECK
		}
		// SQL Server and Snowflake write ADD a int, b int.
		if verb == "" || otherActions[p.key()] || slices.Contains(actions, p.key()) {
			if verb = p.key(); !otherActions[verb] && !slices.Contains(actions, verb) {
				p.want("an action such as ADD, DROP or RENAME")
			}
			p.i++
		}
		s.action(p, t, verb)
		p.skipItem()
	}
}

var actions = strings.Fields("add drop rename alter modify change attach detach comment")

func (s *Schema) action(p *parser, t *Table, verb string) {
	switch verb {
	case "add":
		s.addTo(p, t)
	case "drop":
		s.dropFrom(p, t)
	case "rename":
		s.renameIn(p, t)
	case "alter", "modify", "change":
		s.changeColumn(p, t, verb)
	case "attach", "detach":
		p.expect("partition")
		child := s.altered(nameOf(p.path()), BaseTable)
		if child.PartitionOf = (Name{}); verb == "attach" {
			child.PartitionOf = s.refer(child, t.Name)
		}
	case "comment":
		p.take("=")
		t.Comment = p.text()
	case "set":
		if p.take("schema") {
			s.rename(t, Name{Schema: p.name(), Table: t.Name.Table})
		} else {
			p.description(&t.Comment)
		}
	}
}

func (s *Schema) addTo(p *parser, t *Table) {
	column := p.takeAny("column", "columns")
	keep := p.take("if", "not", "exists")
	switch {
	case p.is("("):
		s.elements(p, t)
	case !column && (s.constraint(p, t) || p.is("partition") || p.is("default") || p.is("row", "access") || p.is("search", "optimization")):
	case keep && t.column(p.value(p.peek(0))) >= 0:
	default:
		s.columnDefinition(p, t, "")
	}
}

func (s *Schema) dropFrom(p *parser, t *Table) {
	switch {
	case p.take("primary", "key"):
		t.PrimaryKey = nil
	case p.take("constraint"), p.take("foreign", "key"):
		p.take("if", "exists")
		name := p.name()
		if name == t.Name.Table+"_pkey" {
			t.PrimaryKey = nil
		}
		t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(fk ForeignKey) bool {
			unnamed := t.Name.Table + "_" + strings.Join(fk.Columns, "_") + "_fkey" // as PostgreSQL names it
			return strings.EqualFold(fk.Name, name) || fk.Name == "" && strings.EqualFold(unnamed, name)
		})
	case notColumns[p.key()] && t.column(p.key()) < 0:
	default:
		p.takeAny("column", "columns")
		p.take("if", "exists")
		if !p.is("(") {
			t.dropColumn(p.name())
			return
		}
		for _, name := range p.names() {
			t.dropColumn(name)
		}
	}
}

func (s *Schema) renameIn(p *parser, t *Table) {
	switch {
	case p.takeAny("to", "as"), p.peek(1).kind == tokEnd:
		s.rename(t, nameOf(p.path()))
	case p.take("constraint"):
		old := p.name()
		p.expect("to")
		if i := slices.IndexFunc(t.ForeignKeys, func(fk ForeignKey) bool { return fk.Name == old }); i >= 0 {
			t.ForeignKeys[i].Name = p.name()
		}
	case notColumns[p.key()] && p.peek(1).key != "to":
	default:
		p.take("column")
		p.take("if", "exists")
		old := p.name()
		p.expect("to")
		s.renameColumn(p, t, old, p.name())
	}
}

func (s *Schema) changeColumn(p *parser, t *Table, verb string) {
	if !p.take("column") && (p.is("(") || t.column(p.key()) < 0 && (notColumns[p.key()] || afterType[p.key()] || p.is("diststyle"))) {
		return
	}
	p.take("if", "exists")
	at := s.here(p)
	name := p.name()
	c := t.columnToChange(p, name)
	if t.Query == "" {
		c.At = at
	}
	switch {
	case s.dialect.in(MySQL, Generic) && verb == "change":
		renamed := p.value(p.peek(0))
		s.renameColumn(p, t, name, renamed)
		s.columnDefinition(p, t, renamed)
	case s.dialect.in(MySQL, Generic) && verb == "modify":
		p.i--
		s.columnDefinition(p, t, name)
	case p.take("type"), p.take("set", "data", "type"):
		c.Type = p.columnType()
	case p.take("set", "not", "null"):
		c.NotNull = true
	case p.take("drop", "not", "null"):
		c.NotNull = false
	case p.take("set"), p.is("comment"):
		p.description(&c.Comment)
	case s.dialect.in(SQLServer, Snowflake) && !p.is("add") && !p.is("drop") && !p.is("unset"):
		c.Type = p.columnType()
		c.NotNull = p.take("not", "null") || s.dialect == Snowflake && c.NotNull
	}
}
