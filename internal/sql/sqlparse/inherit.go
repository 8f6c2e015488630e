package sqlparse

import "slices"

// A table that inherits from another, or is a partition of it, is its heir: it
// has the parent's columns, and follows what later statements do to them.

// copyColumns inserts another table's columns at a position, and returns that table if it is known.
func (s *Schema) copyColumns(t *Table, from Name, at int, adjust func(*Column)) *Table {
	_, source := s.find(from)
	if source == nil {
		t.Partial = true
		return nil
	}
	t.Partial = t.Partial || source.Partial
	columns := slices.DeleteFunc(slices.Clone(source.Columns), func(c Column) bool { return t.column(c.Name) >= 0 })
	for i := range columns {
		columns[i].Comment, columns[i].At, columns[i].inherited = "", Place{}, false
		columns[i].userType.usedBy(t)
		adjust(&columns[i])
	}
	t.Columns = slices.Insert(t.Columns, at, columns...)
	return source
}

// like follows LIKE, CLONE and their kin, which copy a table's definition once.
func (s *Schema) like(p *parser, t *Table) {
	from := nameOf(p.path())
	all := !s.dialect.in(Postgres, Redshift)
	defaults, keys := all, all
	for p.takeAny("including", "excluding") {
		on := p.peek(-1).key == "including"
		if p.is("all") || p.is("defaults") {
			defaults = on
		}
		if p.is("all") || p.is("indexes") {
			keys = on
		}
		p.skip()
	}
	source := s.copyColumns(t, from, len(t.Columns), func(c *Column) {
		if !defaults {
			c.HasDefault, c.madeFrom = false, nil
		}
	})
	if source != nil && keys && source.PrimaryKey != nil {
		t.PrimaryKey = slices.Clone(source.PrimaryKey)
	}
}

// inherit makes a new table the heir of others. Their columns come first, and one that it defines too is merged.
func (s *Schema) inherit(t *Table, parents []Name) {
	own := t.Columns
	t.Columns = nil
	for _, from := range parents {
		parent := s.copyColumns(t, from, len(t.Columns), func(c *Column) { c.inherited = true })
		if parent == nil {
			continue
		}
		t.adopt(parent)
		for _, c := range parent.Columns {
			merged := &t.Columns[t.column(c.Name)]
			merged.NotNull, merged.HasDefault = merged.NotNull || c.NotNull, merged.HasDefault || c.HasDefault
		}
	}
	for _, c := range own {
		if i := t.column(c.Name); i >= 0 {
			c.NotNull, c.HasDefault = c.NotNull || t.Columns[i].NotNull, c.HasDefault || t.Columns[i].HasDefault
			t.Columns[i] = c
		} else {
			t.Columns = append(t.Columns, c)
		}
	}
}

// adopt makes t the heir of a parent, unless that would close a circle.
func (t *Table) adopt(parent *Table) {
	if parent != t && !slices.Contains(t.descendants(), parent) && !slices.Contains(t.parents, parent) {
		t.parents, parent.heirs = append(t.parents, parent), append(parent.heirs, t)
	}
}

// leave ends t's inheritance from a parent. The columns that no other parent has become its own.
func (t *Table) leave(parent *Table) {
	t.parents = slices.DeleteFunc(t.parents, func(other *Table) bool { return other == parent })
	parent.heirs = slices.DeleteFunc(parent.heirs, func(other *Table) bool { return other == t })
	for i := range t.Columns {
		t.Columns[i].inherited = t.Columns[i].inherited && t.inherits(t.Columns[i].Name)
	}
}

// inherits reports whether some parent has a column.
func (t *Table) inherits(column string) bool {
	return slices.ContainsFunc(t.parents, func(parent *Table) bool { return !parent.dropped && parent.column(column) >= 0 })
}

// descendants lists the heirs of a table at any depth, each once.
func (t *Table) descendants() []*Table {
	if len(t.heirs) == 0 {
		return nil
	}
	list, seen := []*Table{t}, map[*Table]bool{t: true}
	for i := 0; i < len(list); i++ {
		for _, heir := range list[i].heirs {
			if !heir.dropped && !seen[heir] {
				seen[heir], list = true, append(list, heir)
			}
		}
	}
	return list[1:]
}

// passOn gives a new column to the heirs of its table. One that has such a column already keeps
// its own, which becomes NOT NULL if the new one is, as it does from PostgreSQL 18.
func (t *Table) passOn(c Column) {
	c.inherited, c.Comment = true, ""
	for _, heir := range t.heirs {
		switch i := heir.column(c.Name); {
		case heir.dropped:
		case i < 0:
			heir.Columns = append(heir.Columns, c)
			c.userType.usedBy(heir)
			heir.passOn(c)
		case c.NotNull && !heir.Columns[i].NotNull:
			heir.Columns[i].NotNull = true
			heir.passOn(c)
		}
	}
}

// dropInherited drops a column from the heirs that had it from this table alone. With only, they keep it as their own.
func (s *Schema) dropInherited(t *Table, name string, only, cascade bool) {
	for _, heir := range t.heirs {
		switch i := heir.column(name); {
		case heir.dropped || i < 0:
		case only:
			heir.Columns[i].inherited = false
		case heir.Columns[i].inherited && !heir.inherits(name):
			s.dropColumn(heir, name, cascade)
			s.dropInherited(heir, name, false, cascade)
		}
	}
}
