package sqlparse

import "slices"

// elements reads the parenthesis of columns and constraints in CREATE TABLE.
func (s *Schema) elements(p *parser, t *Table) {
	p.expect("(")
	for !p.take(")") {
		switch {
		case p.take("like"):
			s.inherit(t, nameOf(p.path()), len(t.Columns))
		case !s.constraint(p, t):
			s.columnDefinition(p, t, "")
		}
		p.skipItem()
		p.take(",")
	}
	t.setPrimaryKey(t.PrimaryKey) // it may have come before its columns
}

func (t *Table) setPrimaryKey(names []string) {
	t.PrimaryKey = t.respell(names)
	for _, name := range names {
		if i := t.column(name); i >= 0 {
			t.Columns[i].NotNull = true
		}
	}
}

// constraint reads a constraint or an index of a table, if one comes next.
func (s *Schema) constraint(p *parser, t *Table) bool {
	name, named := "", p.take("constraint")
	if named && !p.is("primary", "key") && !p.is("foreign", "key") {
		name = p.name()
	}
	switch {
	case p.take("primary", "key"):
		for !p.is("(") && !p.itemEnds() {
			p.skip()
		}
		if p.is("(") {
			t.setPrimaryKey(p.names())
		}
	case p.take("foreign", "key"):
		if !p.is("(") {
			p.name()
		}
		columns := t.respell(p.names())
		p.expect("references")
		s.references(p, t, name, columns)
	default:
		return named || p.atIndex()
	}
	return true
}

// atIndex tells KEY name (column) and its like from a column named key.
func (p *parser) atIndex() bool {
	next := p.peek(1)
	switch p.key() {
	case "unique", "check":
		return true
	case "fulltext", "spatial":
		return p.dialect.in(MySQL, Generic)
	case "exclude":
		return next.key == "using" || next.key == "("
	case "period":
		return next.key == "for"
	case "not":
		return next.key == "null"
	case "key", "index":
		return p.dialect.in(MySQL, SQLServer) || next.key == "(" || p.dialect == Generic && p.peek(2).key == "(" && p.peek(3).isName()
	}
	return false
}

func (s *Schema) references(p *parser, t *Table, name string, columns []string) {
	at := s.here(p)
	target := nameOf(p.path())
	if target.Schema == "" && s.dialect == MySQL {
		target.Schema = t.Name.Schema
	}
	fk := ForeignKey{Name: name, Columns: columns, Table: s.refer(t, target), At: at}
	if p.is("(") {
		fk.References = p.names()
	}
	t.ForeignKeys = append(t.ForeignKeys, fk)
}

// afterType are the words that end a column's type.
var afterType = words(`not null default primary references unique check constraint collate comment generated as identity foreign
	auto_increment autoincrement encode distkey sortkey options on using first after charset masking mask tag storage compression
	sparse rowguidcol filestream masked invisible visible key`)

// columnType takes a type as it is written.
func (p *parser) columnType() string {
	start := p.i
	for !p.itemEnds() && !afterType[p.key()] && !p.is("character", "set") && (!p.is("with") || p.peek(1).key == "time" || p.peek(1).key == "local") {
		if p.is("<") {
			p.skipAngles()
		} else {
			p.skip()
		}
	}
	if first := p.tokens[start]; first.kind == tokQuoted && p.dialect == SQLServer && p.i > start && p.token(start+1).key != "." {
		return p.value(first) + p.since(start+1) // [nvarchar](50)
	}
	return abridge(p.since(start), 1000)
}

// skipAngles moves past the <…> of a type such as ARRAY<STRUCT<a INT64>>.
func (p *parser) skipAngles() {
	for depth := 0; ; {
		switch p.key() {
		case "<":
			depth++
		case ">":
			depth--
		case ">>":
			depth -= 2
		}
		if p.done() || p.is(")") {
			p.want(`">"`)
		}
		if p.skip(); depth <= 0 {
			return
		}
	}
}

// columnDefinition reads a column, which takes the place of the column named
// old, or of one of its own name, or else comes last.
func (s *Schema) columnDefinition(p *parser, t *Table, old string) {
	c := Column{At: s.here(p)}
	c.Name = p.name()
	c.Type = p.columnType()
	at := t.column(old)
	if at < 0 {
		at = slices.IndexFunc(t.Columns, func(o Column) bool { return o.Name == c.Name })
	}
	place, constraint := at, ""
	for !p.itemEnds() {
		switch {
		case p.take("is", "not", "null"): // in a generated column's expression
		case p.take("not", "null"):
			c.NotNull = true
		case p.take("primary", "key"):
			t.PrimaryKey, c.NotNull = []string{c.Name}, true
		case p.take("constraint"):
			constraint = p.name()
		case p.take("references"):
			s.references(p, t, constraint, []string{c.Name})
		case s.dialect.in(MySQL, Databricks) && p.take("first"):
			place = 0
		case s.dialect.in(MySQL, Databricks) && p.take("after"):
			if place = t.column(p.name()) + 1; 0 <= at && at < place {
				place--
			}
		case p.description(&c.Comment):
		default:
			p.skip()
		}
	}
	if at >= 0 {
		t.Columns = slices.Delete(t.Columns, at, at+1)
	}
	if place < 0 {
		place = len(t.Columns)
	}
	if len(t.Columns) >= maxColumns {
		p.failAt(0, "%s has more than %d columns", t.Name, maxColumns)
	}
	t.Columns = slices.Insert(t.Columns, place, c)
}

// maxColumns is above what any of the databases allows in a table or a query.
const maxColumns = 33_000

// columnToChange returns a column that a statement takes to exist.
func (t *Table) columnToChange(p *parser, name string) *Column {
	i := t.column(name)
	if i < 0 {
		if !t.Partial && t.Query == "" {
			p.failAt(0, "%s has no column %s", t.Name, name)
		}
		i, t.Columns = len(t.Columns), append(t.Columns, Column{Name: name})
	}
	return &t.Columns[i]
}
