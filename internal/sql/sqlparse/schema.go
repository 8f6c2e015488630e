package sqlparse

import (
	"slices"
	"strings"
)

// Kind is a kind of relation.
type Kind string

// The kinds of relation.
const (
	BaseTable        Kind = "table"
	View             Kind = "view"
	MaterializedView Kind = "materialized view"
	ForeignTable     Kind = "foreign table"
)

// Table is a table or view as the scripts leave it. Its names are spelled as
// the database would keep them, and qualified as far as the scripts tell.
type Table struct {
	Name        Name
	Kind        Kind
	At          Place // where it is created
	Comment     string
	Columns     []Column
	PrimaryKey  []string
	ForeignKeys []ForeignKey
	// PartitionOf names the parent of a partition, and is otherwise zero.
	PartitionOf Name
	// Query is the text that defines a view or fills a CREATE TABLE … AS, and
	// Reads are the relations that it names.
	Query   string
	QueryAt Place
	Reads   []Name
	// Lineage is set if Query is. For a query that cannot be read, it holds
	// only the reason.
	Lineage *Lineage
	// Partial is set if the scripts alter or comment on the table but do not
	// create it, or if it takes columns from a table that they do not create,
	// so that it may have more columns than these.
	Partial bool

	dropped bool
	retrace func() // set while its query names a table that does not exist yet
}

// Column is a column of a table. Its type is as written, and may be empty.
type Column struct {
	Name, Type, Comment string
	NotNull             bool
	// At is where it was last defined or changed. It is zero if a query makes it.
	At Place
}

// ForeignKey says that Columns refer to the columns References of Table.
// References is empty if the script leaves it to a primary key that it lacks.
type ForeignKey struct {
	Name       string // of the constraint, if it was given one
	Columns    []string
	Table      Name
	References []string
	At         Place
}

// Schema is the state that a series of scripts builds.
type Schema struct {
	dialect  Dialect
	database string
	path     []string // schemas to search; the first takes new tables
	tables   []*Table
	byName   map[Name]*Table
	// referrers are the tables that may name a table, for renames to follow.
	referrers map[Name][]*Table
	routines  map[string]Routine
	queries   []Routine

	script, line   int // of the statement being read
	counted, below int // an offset in that statement, and the lines before it
}

// NewSchema returns an empty schema.
func NewSchema(d Dialect) *Schema {
	return &Schema{dialect: d, path: []string{d.defaultSchema()}, byName: map[Name]*Table{}, referrers: map[Name][]*Table{}, routines: map[string]Routine{}}
}

// Problem is a statement that was not understood, at a line of its script.
type Problem struct {
	Line    int
	Message string
	// Unclosed is set if the script ends in the middle of the statement.
	Unclosed bool
}

// Read applies a script. Statements that do not shape tables, such as indexes,
// grants and INSERT, are passed over; see [Schema.Routines]. Those that are not understood
// are returned, and the others are still applied.
func (s *Schema) Read(script string) (problems []Problem) {
	for st := range Split(script, s.dialect) {
		s.line, s.counted, s.below = st.Line, 0, 0
		if err := s.apply(st); err != nil {
			problems = append(problems, Problem{Line: st.Line + err.Line - 1, Message: err.Message, Unclosed: st.Unclosed})
		}
	}
	s.script++
	return problems
}

// Tables returns the tables and views that exist after the scripts read so
// far, in the order of their creation. Temporary tables are not among them.
func (s *Schema) Tables() []*Table {
	s.tables = slices.DeleteFunc(s.tables, func(t *Table) bool { return t.dropped })
	for _, t := range s.tables {
		t.settle()
		for i := range t.ForeignKeys {
			s.complete(&t.ForeignKeys[i])
		}
	}
	return slices.Clone(s.tables)
}

// complete spells a key's target as the target does, which may have been
// created after the key.
func (s *Schema) complete(fk *ForeignKey) {
	target := s.byName[s.keyOf(fk.Table)]
	if target == nil {
		return
	}
	fk.Table = target.Name
	if len(fk.References) == 0 {
		fk.References = slices.Clone(target.PrimaryKey)
	}
	target.respell(fk.References)
}

// keyOf returns the same value for all spellings of one name.
func (s *Schema) keyOf(n Name) Name {
	if s.dialect == Postgres {
		return n // "Users" and users are two tables
	}
	return Name{strings.ToLower(n.Database), strings.ToLower(n.Schema), strings.ToLower(n.Table)}
}

// qualify returns the full name under which n would be created.
func (s *Schema) qualify(n Name) Name {
	if n.Schema == "" {
		n.Schema = s.path[0]
	}
	if n.Database == "" {
		n.Database = s.database
	}
	return n
}

// find returns the full name that n stands for, and its table if there is one.
func (s *Schema) find(n Name) (Name, *Table) {
	for _, schema := range s.path {
		try := n
		if try.Schema == "" {
			try.Schema = schema
		}
		if t := s.byName[s.keyOf(s.qualify(try))]; t != nil {
			return t.Name, t
		}
	}
	return s.qualify(n), nil
}

// altered returns the table to change, which another script may have created.
func (s *Schema) altered(n Name, kind Kind) *Table {
	n, t := s.find(n)
	if t == nil {
		t = &Table{Name: n, Kind: kind, At: Place{s.script, s.line}, Partial: true}
		s.add(t)
	}
	return t
}

func (s *Schema) add(t *Table) {
	s.remove(s.byName[s.keyOf(t.Name)])
	s.byName[s.keyOf(t.Name)] = t
	s.tables = append(s.tables, t)
}

func (s *Schema) remove(t *Table) {
	if t != nil {
		t.dropped = true
		delete(s.byName, s.keyOf(t.Name))
	}
}

// refer resolves a name that t uses, and notes that it does.
func (s *Schema) refer(t *Table, n Name) Name {
	n, _ = s.find(n)
	key := s.keyOf(n)
	if list := s.referrers[key]; len(list) == 0 || list[len(list)-1] != t {
		s.referrers[key] = append(list, t)
	}
	return n
}

// column returns the index of a column, or -1.
func (t *Table) column(name string) int {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// respell gives names the letter case of the columns that they stand for.
func (t *Table) respell(names []string) []string {
	for i, name := range names {
		if j := t.column(name); j >= 0 {
			names[i] = t.Columns[j].Name
		}
	}
	return names
}
