package sqlparse

import (
	"slices"
	"strings"
)

// renameTables follows MySQL's RENAME TABLE a TO b, c TO d.
func (s *Schema) renameTables(p *parser) {
	if !p.takeAny("table", "tables") {
		return
	}
	for more := true; more; more = p.take(",") {
		_, t := s.find(nameOf(p.path()))
		p.expect("to")
		if to := nameOf(p.path()); t != nil {
			s.rename(t, to)
		}
	}
}

// rename renames a table, also in the keys, views and partitions that name it.
func (s *Schema) rename(t *Table, to Name) {
	if to.Schema == "" {
		to.Schema = t.Name.Schema
	}
	if to.Database == "" {
		to.Database = t.Name.Database
	}
	old, key := s.keyOf(t.Name), s.keyOf(to)
	delete(s.byName, old)
	s.remove(s.byName[key])
	t.Name, s.byName[key] = to, t
	referrers := s.referrers[old]
	delete(s.referrers, old)
	s.referrers[key] = append(s.referrers[key], referrers...)
	for _, r := range referrers {
		r.eachName(func(n *Name, _ *string) {
			if s.keyOf(*n) == old {
				*n = to
			}
		})
	}
}

// renameColumn renames a column, also where keys and views name it.
func (s *Schema) renameColumn(p *parser, t *Table, old, to string) {
	c := t.columnToChange(p, old)
	c.Name, c.At = to, Place{s.script, s.line}
	follow := func(name *string) {
		if name != nil && strings.EqualFold(*name, old) {
			*name = to
		}
	}
	for i := range t.PrimaryKey {
		follow(&t.PrimaryKey[i])
	}
	if t.Lineage != nil {
		for i := range t.Lineage.Columns {
			follow(&t.Lineage.Columns[i].Name)
		}
	}
	for _, fk := range t.ForeignKeys {
		for i := range fk.Columns {
			follow(&fk.Columns[i])
		}
	}
	key := s.keyOf(t.Name)
	for _, r := range s.referrers[key] {
		r.eachName(func(n *Name, column *string) {
			if s.keyOf(*n) == key {
				follow(column)
			}
		})
	}
}

// eachName visits the places where t names another table, with the column
// that it names there, if any.
func (t *Table) eachName(visit func(table *Name, column *string)) {
	visit(&t.PartitionOf, nil)
	for i := range t.Reads {
		visit(&t.Reads[i], nil)
	}
	if l := t.Lineage; l != nil {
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

// dropTable drops a table and its partitions. With cascade, the views that
// read it and the keys that refer to it go too.
func (s *Schema) dropTable(t *Table, cascade bool) {
	s.remove(t)
	key := s.keyOf(t.Name)
	named := func(n Name) bool { return s.keyOf(n) == key }
	for _, r := range s.referrers[key] {
		switch {
		case r.dropped:
		case named(r.PartitionOf), cascade && r.Kind != BaseTable && slices.ContainsFunc(r.Reads, named):
			s.dropTable(r, cascade)
		case cascade:
			r.ForeignKeys = slices.DeleteFunc(r.ForeignKeys, func(fk ForeignKey) bool { return named(fk.Table) })
		}
	}
}

// dropColumn drops a column and the keys that it is part of.
func (t *Table) dropColumn(name string) {
	i := t.column(name)
	if i < 0 {
		return
	}
	name = t.Columns[i].Name
	t.Columns = slices.Delete(t.Columns, i, i+1)
	if l := t.Lineage; l != nil {
		l.Columns = slices.DeleteFunc(l.Columns, func(out Output) bool { return out.Name == name })
	}
	if slices.Contains(t.PrimaryKey, name) {
		t.PrimaryKey = nil
	}
	t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(fk ForeignKey) bool { return slices.Contains(fk.Columns, name) })
}
