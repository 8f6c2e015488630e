package sqlparse

import (
	"cmp"
	"slices"
	"strings"
)

// UniqueKey is a unique constraint or index, other than the primary key.
type UniqueKey struct {
	Name string // as it was given or as the database chooses it
	// Parts are the names of columns, or expressions in lower case with no spaces.
	Parts []string
	// Partial is set if it holds only for the rows that meet a condition.
	Partial bool
}

// InSomeRows ends the words for a partial key.
const InSomeRows = " (in some rows)"

// String lists the parts of a key, as "a, b".
func (k UniqueKey) String() string {
	if k.Partial {
		return strings.Join(k.Parts, ", ") + InSomeRows
	}
	return strings.Join(k.Parts, ", ")
}

// addUniqueKey gives a table a key. PostgreSQL ends the name that it chooses with the label.
func (s *Schema) addUniqueKey(t *Table, key UniqueKey, label string) {
	if len(key.Parts) == 0 {
		return
	}
	var words []string
	for _, part := range key.Parts {
		word, _, _ := strings.Cut(part, "(")
		words = append(words, cmp.Or(word, "expr"))
	}
	if key.Name == "" && s.dialect == MySQL {
		key.Name = words[0]
	} else if key.Name == "" {
		key.Name = s.postgresName(t, strings.Join(words, "_"), label)
	}
	t.dropUniqueKey(key.Name)
	t.UniqueKeys = append(t.UniqueKeys, key)
	s.noteConstraint(t, key.Name)
}

// uniqueConstraint reads what follows UNIQUE in a constraint of a table.
func (s *Schema) uniqueConstraint(p *parser, t *Table, name string) {
	if p.take("using", "index") && p.peek(1).key != "(" {
		if old := p.name(); name != "" {
			s.renameKey(t, old, name)
		}
		return
	}
	if p.takeAny("key", "index"); p.peek(0).isName() && p.peek(1).key == "(" && !p.is("clustered") && !p.is("nonclustered") {
		name = p.name()
	}
	s.addUniqueKey(t, UniqueKey{Name: name, Parts: t.respell(p.keyParts())}, "key")
}

// keyParts reads the next parenthesis of an item, as the parts of a key.
func (p *parser) keyParts() (parts []string) {
	for !p.is("(") && !p.itemEnds() {
		p.skip()
	}
	for more := p.take("("); more; more = p.take(",") {
		start, first := p.i, p.peek(0)
		isColumn := first.isName() && (p.peek(1).key != "(" || p.peek(2).kind == tokNumber) // MySQL may give a length
		if p.skipItem(); isColumn {
			parts = append(parts, p.value(first))
		} else {
			parts = append(parts, lower(strings.Join(strings.Fields(p.since(start)), "")))
		}
	}
	if parts != nil {
		p.take(")")
	}
	return parts
}

// dropUniqueIndexes follows DROP INDEX from after its first name.
func (s *Schema) dropUniqueIndexes(p *parser, name string) {
	if p.take("on") { // in MySQL each table has its own names
		if _, on := s.find(nameOf(p.path())); on != nil {
			on.dropUniqueKey(name)
		}
		return
	}
	for {
		for _, t := range s.constraints[lower(name)] {
			t.dropUniqueKey(name)
		}
		if !p.take(",") {
			return
		}
		name = nameOf(p.path()).Table
	}
}

func (t *Table) uniqueKey(name string) int {
	return slices.IndexFunc(t.UniqueKeys, func(key UniqueKey) bool { return strings.EqualFold(key.Name, name) })
}

func (t *Table) dropUniqueKey(name string) {
	if i := t.uniqueKey(name); i >= 0 {
		t.UniqueKeys = slices.Delete(t.UniqueKeys, i, i+1)
	}
}
