package sqlparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Keys are dropped and renamed by name, so those that a script leaves unnamed get the name that the database gives them.

const (
	longestPostgresName = 63
	innoDBKey           = "_ibfk_"
)

// nameKeys names a table's unnamed keys, and notes the names of all.
func (s *Schema) nameKeys(t *Table) {
	if t.PrimaryKey != nil && t.keyName == "" && s.dialect.in(Postgres, Redshift, Generic) {
		t.keyName = s.postgresName(t, "", "pkey")
	}
	s.noteConstraint(t, t.keyName)
	for i := range t.ForeignKeys {
		fk := &t.ForeignKeys[i]
		switch {
		case fk.Name != "":
		case s.dialect == MySQL:
			fk.Name = t.Name.Table + innoDBKey + strconv.Itoa(t.lastKeyNumber()+1)
		case s.dialect.in(Postgres, Redshift, Generic):
			fk.Name = s.postgresName(t, strings.Join(fk.Columns, "_"), "fkey")
		}
		s.noteConstraint(t, fk.Name)
	}
}

func (s *Schema) noteConstraint(t *Table, name string) {
	if key := lower(name); name != "" && !slices.Contains(s.constraints[key], t) {
		s.constraints[key] = append(slices.DeleteFunc(s.constraints[key], func(t *Table) bool { return t.dropped }), t)
	}
}

func (t *Table) lastKeyNumber() (last int) {
	for _, fk := range t.ForeignKeys {
		if digits, ok := strings.CutPrefix(fk.Name, t.Name.Table+innoDBKey); ok {
			n, _ := strconv.Atoi(digits) // anything else counts as 0
			last = max(last, n)
		}
	}
	return last
}

// postgresName joins a table, some columns and a label. The longer of the first two is
// cut to fit, and a number is added if the schema has that name already.
func (s *Schema) postgresName(t *Table, columns, label string) string {
	for n := 0; ; n++ {
		table, middle, end := t.Name.Table, columns, "_"+label
		if n > 0 {
			end += strconv.Itoa(n)
		}
		for room := longestPostgresName - len(end) - min(1, len(columns)); len(table)+len(middle) > room; {
			if len(table) > len(middle) {
				table = table[:len(table)-1]
			} else {
				middle = middle[:len(middle)-1]
			}
		}
		if table = clip(table, len(table)); columns != "" {
			table += "_" + clip(middle, len(middle))
		}
		name := table + end
		if !slices.ContainsFunc(s.constraints[lower(name)], func(other *Table) bool {
			return !other.dropped && other.Name.Schema == t.Name.Schema && other.hasKey(name)
		}) {
			return name
		}
	}
}

// clip cuts a name to a number of bytes, and then to whole characters.
func clip(name string, bytes int) string {
	name = name[:min(len(name), bytes)]
	for i := 0; i < utf8.UTFMax-1 && !utf8.ValidString(name); i++ {
		name = name[:len(name)-1]
	}
	return name
}

func (t *Table) hasKey(name string) bool {
	return strings.EqualFold(t.keyName, name) || t.foreignKey(name) >= 0 || t.uniqueKey(name) >= 0
}

func (t *Table) foreignKey(name string) int {
	return slices.IndexFunc(t.ForeignKeys, func(fk ForeignKey) bool { return strings.EqualFold(fk.Name, name) })
}

// dropConstraint follows DROP CONSTRAINT, which may also name a check or a unique key.
func (s *Schema) dropConstraint(p *parser, t *Table, foreign bool) {
	optional := p.take("if", "exists")
	name := p.name()
	cascade := p.is("cascade")
	t.dropUniqueKey(name)
	i := t.foreignKey(name)
	if digits, ok := strings.CutPrefix(name, t.Name.Table+innoDBKey); ok && i < 0 && s.dialect == Generic {
		if n, err := strconv.Atoi(digits); err == nil && 0 < n && n <= len(t.ForeignKeys) {
			i = n - 1
		}
	}
	unnamed := slices.ContainsFunc(t.ForeignKeys, func(fk ForeignKey) bool { return fk.Name == "" })
	switch {
	case i >= 0:
		t.ForeignKeys = slices.Delete(t.ForeignKeys, i, i+1)
	case strings.EqualFold(name, t.keyName), s.dialect == MySQL && strings.EqualFold(name, "primary"), t.keyName == "" && strings.HasPrefix(name, "PK__"):
		s.dropPrimaryKey(t, cascade)
	case foreign && !optional && !t.Partial, unnamed && (strings.HasPrefix(name, "FK__") || strings.HasPrefix(name, "SYS_")):
		p.absent("which key of %s is named %s is not known", t.Name, name)
	case cascade:
		s.refuseIfUniqueKeyIsUsed(p, t)
	}
}

func (s *Schema) dropPrimaryKey(t *Table, cascade bool) {
	if cascade {
		s.dropKeysTo(t, func(references []string) bool { return sameColumns(references, t.PrimaryKey) })
	}
	t.PrimaryKey, t.keyName = nil, ""
}

// afterKeyChange follows MySQL at the end of an ALTER TABLE that took away a primary key, or a column of it.
func (s *Schema) afterKeyChange(p *parser, t *Table, old []string, lostColumn bool) {
	if lostColumn && !slices.ContainsFunc(old, func(name string) bool { return t.column(name) < 0 }) && len(t.PrimaryKey) < len(old) {
		t.setPrimaryKey(old) // the column was added again
	}
	if t.PrimaryKey == nil || t.PrimaryKey[0] == old[0] {
		return
	}
	for _, r := range append([]*Table{t}, s.referrers[s.keyOf(t.Name)]...) {
		for _, fk := range r.ForeignKeys {
			if !r.dropped && (r == t && slices.Contains(fk.Columns, old[0]) || fk.Table == t.Name && slices.Contains(fk.References, old[0])) {
				p.failAt(0, "whether the key %s outlasts the primary key that it relied on is not known", fk.Name)
			}
		}
	}
}

func sameColumns(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// dropKeysTo drops the foreign keys that refer to some columns of a table.
func (s *Schema) dropKeysTo(t *Table, chosen func(references []string) bool) {
	for _, r := range s.referrers[s.keyOf(t.Name)] {
		r.ForeignKeys = slices.DeleteFunc(r.ForeignKeys, func(fk ForeignKey) bool { return s.keyOf(fk.Table) == s.keyOf(t.Name) && chosen(fk.References) })
	}
}

// refuseIfUniqueKeyIsUsed gives up on a CASCADE that may drop the foreign keys to a unique key.
func (s *Schema) refuseIfUniqueKeyIsUsed(p *parser, t *Table) {
	for _, r := range s.referrers[s.keyOf(t.Name)] {
		for _, fk := range r.ForeignKeys {
			if !r.dropped && s.keyOf(fk.Table) == s.keyOf(t.Name) && !sameColumns(fk.References, t.PrimaryKey) {
				p.failAt(0, "whether CASCADE drops the key from %s to %s is not known", r.Name, t.Name)
			}
		}
	}
}

// renameKey renames a key of a table, and reports whether it has one of that name.
func (s *Schema) renameKey(t *Table, old, to string) bool {
	if i := t.foreignKey(old); i >= 0 {
		t.ForeignKeys[i].Name = to
	} else if strings.EqualFold(t.keyName, old) {
		t.keyName = to
	} else if i := t.uniqueKey(old); i >= 0 {
		t.UniqueKeys[i].Name = to
	} else {
		return false
	}
	s.noteConstraint(t, to)
	return true
}

// renameConstraint renames a key of whichever table has it.
func (s *Schema) renameConstraint(old, to string) bool {
	return slices.ContainsFunc(s.constraints[lower(old)], func(t *Table) bool { return !t.dropped && s.renameKey(t, old, to) })
}

// An index is a unique one, which may become a primary key, or be the target of a foreign key.
type index struct {
	table   *Table
	columns []string
}

// createIndex notes a unique index.
func (s *Schema) createIndex(p *parser) {
	_ = p.try(func() { // an index of another form is of no use here
		p.take("concurrently")
		p.take("if", "not", "exists")
		name := ""
		if !p.is("on") {
			name = nameOf(p.path()).Table
		}
		p.expect("on")
		p.take("only")
		if _, t := s.find(nameOf(p.path())); t != nil {
			if p.take("using") {
				p.skip()
			}
			parts := t.respell(p.keyParts())
			s.indexes[lower(name)] = index{t, parts}
			partial := slices.ContainsFunc(p.tokens[p.i:], func(t token) bool { return t.key == "where" })
			s.addUniqueKey(t, UniqueKey{Name: name, Parts: slices.Clone(parts), Partial: partial}, "idx")
		}
	})
}

func (s *Schema) alterIndex(p *parser) {
	p.take("if", "exists")
	if old := nameOf(p.path()).Table; p.take("rename", "to") {
		to := p.name()
		s.renameConstraint(old, to)
		s.indexes[lower(to)] = s.indexes[lower(old)]
	}
}

func (s *Schema) dropIndex(p *parser, cascade bool) {
	p.take("concurrently")
	p.take("if", "exists")
	name := nameOf(p.path()).Table
	if strings.EqualFold(name, "primary") && p.take("on") {
		if _, t := s.find(nameOf(p.path())); t != nil {
			s.changes++
			s.dropPrimaryKey(t, false)
		}
	} else if t := s.indexes[lower(name)].table; t != nil && cascade {
		s.refuseIfUniqueKeyIsUsed(p, t)
	}
	s.dropUniqueIndexes(p, name)
}

// primaryKey reads what follows PRIMARY KEY in a constraint of a table.
func (s *Schema) primaryKey(p *parser, t *Table, name string) {
	var columns []string
	if p.take("using", "index") && p.peek(1).key != "(" {
		written := p.name()
		if columns, name = slices.Clone(s.indexes[lower(written)].columns), cmp.Or(name, written); columns == nil {
			p.failAt(0, "the columns of the index %s are not known", written)
		}
	} else {
		for !p.is("(") && !p.itemEnds() {
			p.skip()
		}
		if !p.is("(") {
			return
		}
		columns = p.names()
	}
	t.keyName = name
	t.setPrimaryKey(columns)
}
