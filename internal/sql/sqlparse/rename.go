package sqlparse

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// renameTables follows MySQL's RENAME TABLE a TO b, c TO d.
func (s *Schema) renameTables(p *parser) {
	switch {
	case p.take("user"):
	case p.take("database"):
		old := p.path()
		p.expect("to")
		s.renameContainer(old, false, p.name())
	case p.takeAny("table", "tables", "dictionary"):
		optional := p.take("if", "exists")
		for more := true; more; more = p.take(",") {
			name, t := s.find(nameOf(p.path()))
			p.expect("to")
			if to := nameOf(p.path()); t != nil {
				s.rename(t, s.qualify(to))
			} else if s.changes++; !optional {
				p.absent("it renames %s, which the scripts do not create", name)
			}
		}
	default:
		p.want("TABLE")
	}
}

// existing takes the name of a table that the scripts must have created.
func (s *Schema) existing(p *parser) *Table {
	name, t := s.find(nameOf(p.path()))
	if s.changes++; t == nil {
		p.absent("it changes %s, which the scripts do not create", name)
	}
	return t
}

// exchange follows ClickHouse's EXCHANGE TABLES a AND b.
func (s *Schema) exchange(p *parser) {
	p.takeAny("tables", "dictionaries")
	a := s.existing(p)
	p.expect("and")
	s.swap(a, s.existing(p))
}

// swap gives each of two tables the other's name.
func (s *Schema) swap(a, b *Table) {
	first, second := a.Name, b.Name
	s.rename(a, Name{Table: "\x00"})
	s.rename(b, first)
	s.rename(a, second)
}

// move renames a table for ALTER TABLE. The loss of the old name shows only if the scripts created the table.
func (s *Schema) move(p *parser, t *Table, to Name) {
	if s.dialect == MySQL {
		to = s.qualify(to)
	}
	old := t.Name
	if s.rename(t, to); t.Partial && len(t.Columns) == 0 {
		p.absent("it renames %s, which the scripts do not create", old)
	}
}

// renameContainer renames a schema or, if whole is set, a database.
func (s *Schema) renameContainer(path []string, whole bool, to string) {
	s.changes++
	holds := s.container(path, whole)
	s.goneSchemas[path[len(path)-1]], s.goneSchemas[to] = !whole, false
	moved := func(n Name) Name {
		if whole {
			return Name{to, n.Schema, n.Table}
		}
		return Name{n.Database, to, n.Table}
	}
	for _, t := range s.tables {
		if !t.dropped && holds(t.Name) {
			s.rename(t, moved(t.Name))
		}
	}
	for _, typ := range slices.Collect(maps.Values(s.types)) {
		if holds(typ.name) {
			s.renameType(typ, moved(typ.name), "")
		}
	}
	for _, list := range s.routines {
		for _, r := range list {
			if holds(r.Name) {
				r.Name = moved(r.Name)
			}
		}
	}
}

// rename renames a table, also in the keys, views and partitions that follow it.
func (s *Schema) rename(t *Table, to Name) {
	to.Schema, to.Database = cmp.Or(to.Schema, t.Name.Schema), cmp.Or(to.Database, t.Name.Database)
	for i, fk := range t.ForeignKeys {
		if number, ok := strings.CutPrefix(fk.Name, t.Name.Table+innoDBKey); ok {
			t.ForeignKeys[i].Name = to.Table + innoDBKey + number
		}
	}
	old, key := s.keyOf(t.Name), s.keyOf(to)
	s.changes++
	delete(s.byName, old)
	s.remove(s.byName[key])
	t.Name, s.byName[key] = to, t
	referrers := s.referrers[old]
	delete(s.referrers, old)
	for _, r := range referrers {
		if !s.follows(r) {
			s.referrers[old] = append(s.referrers[old], r)
			continue
		}
		s.referrers[key] = append(s.referrers[key], r)
		r.eachName(func(n *Name, _ *string) {
			if s.keyOf(*n) == old {
				*n = to
			}
		})
	}
}

// follows reports whether a table or a view follows the renaming of what it names.
func (s *Schema) follows(t *Table) bool {
	return !t.dropped && (!t.isView() || s.dialect.bindsViews() || s.dialect == SQLite)
}

// renameColumn renames a column, also where keys and views follow it.
func (s *Schema) renameColumn(p *parser, t *Table, old, to string) {
	s.changes++
	if t.column(old) < 0 && t.Partial && !strings.EqualFold(old, to) {
		defer p.absent("it renames the column %s of %s, which the scripts do not create", old, t.Name)
	}
	c := t.columnToChange(p, old)
	if i := t.column(to); i >= 0 && &t.Columns[i] != c && t.Columns[i].Name == to {
		p.absent("%s has a column %s already", t.Name, to)
	}
	old = c.Name
	t.lose(old)
	c.Name, c.At = to, Place{s.script, s.line}
	follow := func(name *string) {
		if name != nil && (*name == old || s.dialect != Postgres && strings.EqualFold(*name, old)) {
			*name = to
		}
	}
	followAll := func(names []string) []string {
		names = slices.Clone(names)
		for i := range names {
			follow(&names[i])
		}
		return names
	}
	t.PrimaryKey = followAll(t.PrimaryKey)
	for i := range t.UniqueKeys {
		t.UniqueKeys[i].Parts = followAll(t.UniqueKeys[i].Parts)
	}
	for i := range t.Columns {
		t.Columns[i].madeFrom = followAll(t.Columns[i].madeFrom)
	}
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].Columns = followAll(t.ForeignKeys[i].Columns)
	}
	if t.Lineage != nil {
		for i := range t.Lineage.Columns {
			follow(&t.Lineage.Columns[i].Name)
		}
	}
	key := s.keyOf(t.Name)
	for _, r := range s.referrers[key] {
		if !s.follows(r) {
			continue
		}
		passes := s.dialect == SQLite && r.passesOn(Source{t.Name, old}, s.dialect) && r.column(to) < 0
		r.eachName(func(n *Name, column *string) {
			if s.keyOf(*n) == key {
				follow(column)
			}
		})
		if passes { // SQLite rewrites the view's text
			s.renameColumn(p, r, old, to)
		}
	}
}

// passesOn reports whether a view's column has its name only because a table's column has.
func (t *Table) passesOn(source Source, d Dialect) bool {
	if !t.isView() || t.listsColumns || t.Lineage == nil || LinesOf(t.Query, d).alias[lower(source.Column)] > 0 {
		return false
	}
	return slices.ContainsFunc(t.Lineage.Columns, func(out Output) bool {
		return strings.EqualFold(out.Name, source.Column) && len(out.Inputs) > 0 && out.Inputs[0].Source == source && out.Inputs[0].Transform != Computed
	})
}

// eachName visits the places where t names another table, with the column
// that it names there, if any.
func (t *Table) eachName(visit func(table *Name, column *string)) {
	visit(&t.PartitionOf, nil)
	for i := range t.Reads {
		visit(&t.Reads[i], nil)
	}
	if l := t.Lineage; l != nil {
		for i := range l.uses {
			visit(&l.uses[i].Table, &l.uses[i].Column)
		}
		for _, out := range append([]Output{{Inputs: l.Conditions}}, l.Columns...) {
			for i := range out.Inputs {
				visit(&out.Inputs[i].Table, &out.Inputs[i].Column)
			}
		}
	}
	for i := range t.ForeignKeys {
		fk := &t.ForeignKeys[i]
		visit(&fk.Table, nil)
		for j := range fk.References {
			visit(&fk.Table, &fk.References[j])
		}
	}
}
