package sqlparse

import (
	"slices"
	"strings"
)

// takesTablesAlong are the objects whose DROP … CASCADE may drop tables or columns that cannot be told.
var takesTablesAlong = words("extension server foreign collation aggregate operator")

func (s *Schema) drop(p *parser) {
	cascade := s.dialect != MySQL && slices.ContainsFunc(p.tokens, func(t token) bool { return t.key == "cascade" })
	p.takeAny("temporary", "temp")
	switch {
	case p.relationKind() != "":
		s.dropTables(p, cascade)
	case p.takeAny("schema", "database", "catalog"):
		s.dropSchemas(p)
	case p.takeAny("type", "domain"):
		s.dropTypes(p, cascade)
	case p.take("index"):
		s.dropIndex(p, cascade)
	case s.dropRoutines(p, cascade), p.is("prepare"):
	case cascade && takesTablesAlong[p.key()]:
		p.failAt(0, "what DROP %s … CASCADE takes with it is not known", strings.ToUpper(p.key()))
	case !otherObjects[p.key()] && !otherObjects[p.peek(1).key] && !otherObjects[p.peek(2).key]:
		p.want("TABLE, VIEW or another kind of object")
	}
}

func (s *Schema) dropTables(p *parser, cascade bool) {
	optional := p.take("if", "exists") || s.block.reach() > runs
	for more := true; more; more = p.take(",") {
		written := nameOf(p.path())
		if s.isTemporary(written) {
			delete(s.temporary, lower(written.Table))
			continue
		}
		s.changes++
		if name, t := s.find(written); t != nil {
			s.dropTable(t, cascade)
		} else if !optional {
			s.unknownDrops = append(s.unknownDrops, TableUse{name, s.line})
		}
	}
}

func (s *Schema) dropSchemas(p *parser) {
	whole := p.peek(-1).key == "catalog" || p.peek(-1).key == "database" && !s.dialect.databaseIsSchema()
	p.take("if", "exists")
	for more := true; more; more = p.take(",") {
		path := p.path()
		holds := s.container(path, whole)
		s.goneSchemas[path[len(path)-1]] = !whole
		if s.outer != nil {
			s.changes++
		}
		for _, t := range s.tables {
			if !t.dropped && holds(t.Name) {
				s.changes++
				s.dropTable(t, s.dialect.bindsViews())
			}
		}
		for _, typ := range s.types {
			if holds(typ.name) {
				s.dropType(typ, true)
			}
		}
		for key, list := range s.routines {
			s.routines[key] = slices.DeleteFunc(list, func(r *Routine) bool { return r.On == nil && holds(r.Name) })
		}
	}
}

// container returns a test of whether a name lies in a schema or, if whole is set, in a database.
func (s *Schema) container(path []string, whole bool) func(Name) bool {
	if whole {
		return func(n Name) bool { return strings.EqualFold(n.Database, path[0]) }
	}
	schema := s.keyOf(s.qualify(nameOf(append(path, ""))))
	return func(n Name) bool {
		n = s.keyOf(n)
		// A script that shows no dialect may still name PostgreSQL's default.
		return n.Database == schema.Database && (n.Schema == schema.Schema || n.Schema == "" && schema.Schema == "public")
	}
}

// dropTable drops a table and its partitions. With cascade, the tables that inherit
// from it, the views that read it and the keys that refer to it go too.
func (s *Schema) dropTable(t *Table, cascade bool) {
	s.remove(t)
	key := s.keyOf(t.Name)
	named := func(n Name) bool { return s.keyOf(n) == key }
	for _, heir := range t.heirs {
		if !heir.dropped && (cascade || named(heir.PartitionOf)) {
			s.dropTable(heir, cascade)
		}
	}
	for _, r := range s.referrers[key] {
		switch {
		case r.dropped || !cascade:
		case r.isView() && slices.ContainsFunc(r.Reads, named) && !s.dialect.in(Snowflake, Databricks):
			s.dropTable(r, cascade)
		default:
			r.ForeignKeys = slices.DeleteFunc(r.ForeignKeys, func(fk ForeignKey) bool { return named(fk.Table) })
		}
	}
}

// dropColumn drops a column and the keys that it is part of. With cascade, the
// views, the keys and the generated columns that need it go too.
func (s *Schema) dropColumn(t *Table, name string, cascade bool) {
	i := t.column(name)
	if i < 0 {
		return
	}
	name = t.Columns[i].Name
	t.Columns = slices.Delete(t.Columns, i, i+1)
	t.lose(name)
	if l := t.Lineage; l != nil {
		l.Columns = slices.DeleteFunc(l.Columns, func(out Output) bool { return out.Name == name })
	}
	if at := slices.Index(t.PrimaryKey, name); at >= 0 && s.dialect == MySQL && len(t.PrimaryKey) > 1 {
		t.PrimaryKey = slices.Delete(slices.Clone(t.PrimaryKey), at, at+1)
	} else if at >= 0 {
		t.PrimaryKey, t.keyName = nil, ""
	}
	t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(fk ForeignKey) bool { return slices.Contains(fk.Columns, name) })
	t.UniqueKeys = slices.DeleteFunc(t.UniqueKeys, func(key UniqueKey) bool { return slices.Contains(key.Parts, name) })
	if !cascade {
		return
	}
	s.dropKeysTo(t, func(references []string) bool { return slices.Contains(references, name) })
	for _, r := range s.referrers[s.keyOf(t.Name)] {
		if !r.dropped && r.isView() && r.Lineage != nil && slices.Contains(r.Lineage.uses, Source{t.Name, name}) {
			s.dropTable(r, true)
		}
	}
	for _, c := range slices.Clone(t.Columns) {
		if slices.Contains(c.madeFrom, name) {
			s.dropColumn(t, c.Name, true)
		}
	}
}

// lose notes that a table once had a column.
func (t *Table) lose(column string) {
	if t.former == nil {
		t.former = wordSet{}
	}
	t.former[lower(column)] = true
}
