package sqlparse

import (
	"slices"
	"strings"
)

// A userType is one that a script creates: an enum, a domain or a composite type.
type userType struct {
	name   Name
	values []string // of an enum
	users  []*Table // that have, or once had, a column of it
}

// typeNamed returns the type of the scripts that a name stands for, or nil.
func (s *Schema) typeNamed(n Name) *userType {
	for _, schema := range s.path {
		try := n
		if try.Schema == "" {
			try.Schema = schema
		}
		if typ := s.types[s.keyOf(s.qualify(try))]; typ != nil {
			return typ
		}
	}
	return nil
}

// setType takes the type of a column.
func (s *Schema) setType(p *parser, t *Table, c *Column) {
	start := p.i
	if c.userType = nil; len(s.types) > 0 && p.peek(0).isName() && !afterType[p.key()] {
		c.userType = s.typeNamed(nameOf(p.path()))
		c.userType.usedBy(t)
	}
	p.i = start
	c.Type = p.columnType()
}

func (typ *userType) usedBy(t *Table) {
	if typ != nil && (len(typ.users) == 0 || typ.users[len(typ.users)-1] != t) {
		typ.users = append(typ.users, t)
	}
}

func (s *Schema) createType(p *parser) {
	p.take("if", "not", "exists")
	typ := &userType{name: s.qualify(nameOf(p.path()))}
	if p.take("as", "enum") && p.is("(") {
		typ.values = p.names()
	}
	if s.types[s.keyOf(typ.name)] == nil {
		s.types[s.keyOf(typ.name)] = typ
	}
}

func (s *Schema) alterType(p *parser) {
	written := nameOf(p.path())
	typ := s.typeNamed(written)
	switch {
	case p.is("owner"), p.is("add") && p.peek(1).key != "value" && p.token(len(p.tokens)-2).key != "cascade", p.is("validate"),
		p.is("drop", "constraint"), p.is("rename", "constraint"), p.is("set", "default"), p.is("drop", "not", "null"):
	case typ == nil && p.is("add", "value"):
	case typ == nil:
		s.changes++
		p.absent("it changes the type %s, which the scripts do not create", written)
	case p.take("rename", "to"):
		s.renameType(typ, Name{typ.name.Database, typ.name.Schema, p.name()}, p.since(p.i-1))
	case p.take("set", "schema"):
		s.renameType(typ, Name{typ.name.Database, p.name(), typ.name.Table}, "")
	case p.take("add", "value"):
		p.take("if", "not", "exists")
		value, at := p.name(), len(typ.values)
		if after := p.is("after"); p.takeAny("before", "after") {
			if at = max(0, slices.Index(typ.values, p.name())); after {
				at = min(at+1, len(typ.values))
			}
		}
		if !slices.Contains(typ.values, value) {
			typ.values = slices.Insert(typ.values, at, value)
		}
	case p.take("rename", "value"):
		i := slices.Index(typ.values, p.name())
		if p.expect("to"); i >= 0 {
			s.changes++
			typ.values[i] = p.name()
		}
	default:
		p.failAt(0, "what this change to the type %s means for its columns is not known", written)
	}
}

// renameType renames a type, also in its columns. Spelled is its new name as the script writes it, if that has changed.
func (s *Schema) renameType(typ *userType, to Name, spelled string) {
	s.changes++
	delete(s.types, s.keyOf(typ.name))
	moved := to.Schema != typ.name.Schema
	typ.name, s.types[s.keyOf(to)] = to, typ
	for _, t := range typ.users {
		for i := range t.Columns {
			if c := &t.Columns[i]; c.userType == typ && c.Type != "" {
				c.Type = respellType(c.Type, s.dialect, to.Schema, moved, spelled)
			}
		}
	}
}

// respellType gives a type such as app."Rig"[] another schema or another name.
func respellType(text string, d Dialect, schema string, moved bool, name string) string {
	_ = parse(text, d, func(p *parser) { // it was read once already
		p.path()
		last := p.peek(-1)
		qualifier := text[:last.pos]
		if moved {
			qualifier = strings.TrimPrefix(schema+".", d.defaultSchema()+".")
		}
		if name == "" {
			name = text[last.pos:last.end]
		}
		text = qualifier + name + text[last.end:]
	})
	return text
}

func (s *Schema) dropTypes(p *parser, cascade bool) {
	optional := p.take("if", "exists")
	for more := true; more; more = p.take(",") {
		written := nameOf(p.path())
		if typ := s.typeNamed(written); typ != nil {
			s.dropType(typ, cascade)
		} else if cascade && !optional {
			s.changes++
			p.absent("it drops the type %s, which the scripts do not create", written)
		}
	}
}

// dropType drops a type and, with cascade, the columns that have it.
func (s *Schema) dropType(typ *userType, cascade bool) {
	delete(s.types, s.keyOf(typ.name))
	for _, t := range typ.users {
		for _, c := range slices.Clone(t.Columns) {
			if !cascade || t.dropped || c.userType != typ {
				continue
			}
			if s.changes++; t.isView() {
				s.dropTable(t, true)
			} else {
				s.dropColumn(t, c.Name, true)
			}
		}
	}
}
