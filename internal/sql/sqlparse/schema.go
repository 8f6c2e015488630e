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
	UniqueKeys  []UniqueKey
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

	// Fills names the table into which a materialized view of ClickHouse writes, and is otherwise zero.
	Fills Name

	keyName        string // of the primary key
	parents, heirs []*Table
	former         wordSet // the columns that it once had, in lower case
	listsColumns   bool    // its query's columns are named by a list
	dropped        bool
	retrace        func() // set while its query names a table that does not exist yet
}

// Column is a column of a table. Its type is as written, and may be empty.
type Column struct {
	Name, Type, Comment string
	NotNull             bool
	// HasDefault is set if the database fills it when a new row does not.
	HasDefault bool
	// Values are those of its type, if that is an enum which the scripts create.
	Values []string
	// At is where it was last defined or changed. It is zero if a query makes it.
	At Place

	userType    *userType
	inherited   bool     // only a parent defines it
	madeFrom    []string // the columns from which it is generated
	defaultName string   // of the constraint that holds its default
}

func (t *Table) isView() bool { return t.Kind == View || t.Kind == MaterializedView }

// ForeignKey says that Columns refer to the columns References of Table.
// References is empty if the script leaves it to a primary key that it lacks.
type ForeignKey struct {
	Name       string // of the constraint, as it was given or as the database chooses it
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
	// These are by their names in lower case.
	routines    map[string][]*Routine
	constraints map[string][]*Table
	indexes     map[string]index
	variables   map[string]stringValue
	goneSchemas wordSet // those that were dropped or renamed; any other may have been created elsewhere
	temporary   wordSet
	types       map[Name]*userType
	queries     []Query

	problems     []Problem  // of the script being read
	unknownDrops []TableUse // its DROPs of tables that it may be about to create
	sessionPath  []string   // the path to go back to after SET LOCAL
	// changes counts the statements that may have changed tables, and committed those that no rollback can undo.
	changes, committed int

	block          blocks
	nesting, calls int     // of code that is run by other code
	outer          *Schema // the schema for which this one only tries statements out

	script, line   int  // of the statement being read
	pinned         bool // its text is not where it runs, so all of it counts as being on that line
	counted, below int  // an offset in that statement, and the lines before it
}

// NewSchema returns an empty schema.
func NewSchema(d Dialect) *Schema {
	return &Schema{
		dialect: d, path: []string{d.defaultSchema()}, byName: map[Name]*Table{}, referrers: map[Name][]*Table{}, types: map[Name]*userType{},
		routines: map[string][]*Routine{}, constraints: map[string][]*Table{}, indexes: map[string]index{}, variables: map[string]stringValue{}, temporary: wordSet{}, goneSchemas: wordSet{},
	}
}

// Problem is a statement that was not understood, at a line of its script.
type Problem struct {
	Line    int
	Message string
	// Unclosed is set if the script ends in the middle of the statement.
	Unclosed bool
	// Unparsed is set if the statement itself could not be followed, rather than that what it names is absent.
	Unparsed bool
}

// Read applies a script. Each statement is understood, or is of a kind that is known to
// change no table, as indexes, grants and INSERT are, or is returned as a problem.
func (s *Schema) Read(script string) []Problem {
	s.problems, s.unknownDrops, s.block, s.committed = nil, nil, blocks{}, s.changes
	s.run(script, 1)
	for _, drop := range s.unknownDrops {
		if s.byName[s.keyOf(drop.Name)] == nil {
			s.problems = append(s.problems, Problem{Line: drop.Line, Message: "it drops " + drop.Name.String() + ", which the scripts do not create"})
		}
	}
	if s.sessionPath != nil {
		s.path, s.sessionPath = s.sessionPath, nil
	}
	clear(s.temporary)
	s.script++
	return s.problems
}

func (s *Schema) isTemporary(n Name) bool {
	return isTemporary(n) || n.Schema == "" && s.temporary[lower(n.Table)]
}

// Tables returns the tables and views that exist after the scripts read so
// far, in the order of their creation. Temporary tables are not among them.
func (s *Schema) Tables() []*Table {
	s.tables = slices.DeleteFunc(s.tables, func(t *Table) bool { return t.dropped })
	for _, t := range s.tables {
		t.settle()
		s.review(t)
		for i, c := range t.Columns {
			if c.userType != nil && c.Type != "" {
				t.Columns[i].Values = slices.Clone(c.userType.values)
			}
		}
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
		n.Schema = s.path[max(0, slices.IndexFunc(s.path, func(schema string) bool { return !s.goneSchemas[schema] }))]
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
		s.byName[s.keyOf(n)], s.tables = t, append(s.tables, t)
	}
	return t
}

func (s *Schema) add(t *Table) {
	s.changes++
	s.remove(s.byName[s.keyOf(t.Name)])
	s.byName[s.keyOf(t.Name)] = t
	for i := range t.ForeignKeys { // a key may refer to its own table
		s.complete(&t.ForeignKeys[i])
	}
	s.nameKeys(t)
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
