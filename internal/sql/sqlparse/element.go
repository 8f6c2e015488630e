package sqlparse

import (
	"cmp"
	"slices"
	"strings"
)

// elements reads the parenthesis of columns and constraints in CREATE TABLE.
func (s *Schema) elements(p *parser, t *Table) {
	p.expect("(")
	for !p.take(")") {
		switch {
		case p.take("like"):
			s.like(p, t)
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
		s.primaryKey(p, t, name)
	case p.take("unique"):
		s.uniqueConstraint(p, t, name)
	case named && p.is("default"):
		s.defaultFor(p, t, name)
	case p.take("foreign", "key"):
		p.take("if", "not", "exists")
		if !p.is("(") { // MariaDB names the key after its index
			name = cmp.Or(name, p.name())
		}
		columns := t.respell(p.names())
		p.expect("references")
		s.references(p, t, name, columns)
	default:
		return named || p.atIndex()
	}
	return true
}

// defaultFor reads SQL Server's DEFAULT value FOR column.
func (s *Schema) defaultFor(p *parser, t *Table, name string) {
	for !p.itemEnds() && (!p.is("for") || p.peek(-1).key == "value") {
		p.skip()
	}
	if p.take("for") {
		c := t.columnToChange(p, p.name())
		c.HasDefault, c.defaultName = true, name
	}
}

// atIndex tells KEY name (column) and its like from a column named key.
func (p *parser) atIndex() bool {
	next := p.peek(1)
	switch p.key() {
	case "check":
		return true
	case "fulltext", "spatial":
		return p.dialect.in(MySQL, Generic)
	case "exclude":
		return next.key == "using" || next.key == "("
	case "projection":
		return p.dialect == ClickHouse
	case "period":
		return next.key == "for"
	case "not":
		return next.key == "null"
	case "key", "index":
		return p.dialect.in(MySQL, SQLServer) || p.dialect == ClickHouse && p.is("index") && p.peek(2).key != "," || next.key == "(" || p.dialect == Generic && p.peek(2).key == "(" && p.peek(3).isName()
	}
	return false
}

func (s *Schema) references(p *parser, t *Table, name string, columns []string) {
	at := s.here(p)
	target := nameOf(p.path())
	if target.Schema == "" && s.dialect == MySQL {
		target.Schema = t.Name.Schema
	}
	if s.keyOf(s.qualify(target)) == s.keyOf(t.Name) { // which may not be in the schema yet
		target = t.Name
	}
	fk := ForeignKey{Name: name, Columns: columns, Table: s.refer(t, target), At: at}
	if p.is("(") {
		fk.References = p.names()
	}
	if _, known := s.find(fk.Table); known != nil {
		s.complete(&fk)
	}
	if name == "" || t.foreignKey(name) < 0 {
		t.ForeignKeys = append(t.ForeignKeys, fk)
	}
}

// afterType are the words that end a column's type.
var afterType = words(`not null default primary references unique check constraint collate comment generated as identity foreign
	auto_increment autoincrement encode distkey sortkey options on using first after charset masking mask tag storage compression
	sparse rowguidcol filestream masked invisible visible key codec ttl materialized alias ephemeral`)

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
func (s *Schema) columnDefinition(p *parser, t *Table, old string) Column {
	c := Column{At: s.here(p)}
	if c.Name = p.name(); p.is(".") { // a field of a struct, or of a Nested column
		p.i--
		c.Name = strings.Join(p.path(), ".")
	}
	s.setType(p, t, &c)
	c.HasDefault = serialTypes[lower(c.Type)]
	c.NotNull = c.HasDefault || slices.Contains(t.PrimaryKey, c.Name)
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
			t.PrimaryKey, t.keyName, c.NotNull, constraint = []string{c.Name}, constraint, true, ""
		case p.take("unique"):
			s.addUniqueKey(t, UniqueKey{Name: constraint, Parts: []string{c.Name}}, "key")
			constraint = ""
		case p.take("on", "delete", "set"), p.take("on", "update", "set"):
			p.skip()
		case p.take("as", "identity"), p.take("identity"), p.take("auto_increment"):
			c.HasDefault, c.NotNull = true, true
		case p.is("as", "("):
			c.HasDefault, c.madeFrom = true, p.namesIn(p.i+1)
			p.i++
		case p.takeAny("default", "autoincrement", "as"):
			c.HasDefault, c.defaultName, constraint = !p.is("null"), constraint, ""
		case p.take("constraint"):
			constraint = p.name()
		case p.take("references"):
			s.references(p, t, constraint, []string{c.Name})
		case s.dialect.in(MySQL, Databricks, ClickHouse, Generic) && p.take("first"):
			place = 0
		case s.dialect.in(MySQL, Databricks, ClickHouse, Generic) && p.take("after"):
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
	return c
}

var serialTypes = words("serial bigserial smallserial serial2 serial4 serial8")

// namesIn lists the names in the parenthesis that opens at token i.
func (p *parser) namesIn(i int) (names []string) {
	for _, t := range p.tokens[i:p.closer[i]] {
		if t.isName() {
			names = append(names, p.value(t))
		}
	}
	return names
}

// maxColumns is above what any of the databases allows in a table or a query.
const maxColumns = 33_000

// columnToChange returns a column that a statement takes to exist.
func (t *Table) columnToChange(p *parser, name string) *Column {
	i := t.column(name)
	if i < 0 {
		if !t.Partial && t.Query == "" {
			p.absent("%s has no column %s", t.Name, name)
		}
		i, t.Columns = len(t.Columns), append(t.Columns, Column{Name: name})
	}
	return &t.Columns[i]
}
