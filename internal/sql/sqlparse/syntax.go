package sqlparse

// The tree of a query keeps only what lineage needs. An expression, in
// particular, is no tree but the list of what it refers to.

// A query is one or more branches joined by set operators.
type query struct {
	ctes      []*cte
	recursive bool
	constants []item // ClickHouse's WITH expression AS name
	branches  []branch
	order     []*expr
	limited   bool // so that its order decides which rows it has
}

type cte struct {
	name    string
	columns []string
	query   *query
	added   []item
}

// A branch is a selection, a nested query or VALUES, and how it joins those before it.
type branch struct {
	except, distinct, byName bool
	// Of columns that are matched by name, those that only one side has may be left out, or all but those listed.
	dropsLeft, dropsRight bool
	only                  []string

	selection *selection
	nested    *query
	rows      [][]*expr
	alias     string // of the rows
	change    *change
}

// A change is a statement that writes a table.
type change struct {
	verb      Verb
	kind      Kind
	temporary bool
	target    *source
	others    []*source    // the further tables of a TRUNCATE
	columns   []assignment // that query fills, with no values
	query     *query
	byName    bool // columns are filled from those of the same name
	unloads   bool // it is COPY … TO, which only reads
	sets      []assignment
	from      []*source
	where     []*expr
	returning []item
}

// An assignment gives a value to a column, known by its name or its position from 1.
type assignment struct {
	pos      int
	path     []string
	position int
	value    *expr
	inserted bool // by a MERGE, into a new row
}

type selection struct {
	distinct, limited bool
	groupAll          bool
	items             []item
	defined           []item // ClickHouse's aliases inside expressions
	asStruct          bool
	into              *change
	from              []*source
	where             []*expr // evaluated before the items have names
	groups            []*expr
	having            []*expr // and QUALIFY and DISTINCT ON
	windows           map[string]*expr
}

// An item of a select list is a named expression or a star.
type item struct {
	name string
	expr *expr
	star *star
}

type star struct {
	pos       int
	qualifier []string
	of        *expr // in (expression).*
	exclude   wordSet
	replace   map[string]*expr
	rename    map[string]string
	like      string
}

type expr struct {
	text      string
	refs      []ref
	queries   []subquery
	windows   []string // named windows
	plain     bool     // it is its one reference and nothing more
	aggregate bool
	unnamed   bool // it is an item with no alias, and no bare column
	form      *form
	function  string // that it is a call of
	scalar    bool   // it is an array, and not of structs
}

// A form says where the fields of an expression's value come from.
type form struct {
	kind    formKind
	index   int // of the reference or the subquery
	members []member
	end     struct{ refs, queries int } // how many the expression has after the last member
}

type formKind uint8

const (
	refForm    formKind = iota // those of a reference
	queryForm                  // the columns of SELECT AS STRUCT
	structForm                 // its members
)

// A member is an argument of STRUCT(…).
type member struct {
	shape
	span
	text string
}

// A span is a range of an expression's references, and of its subqueries.
type span struct{ firstRef, lastRef, firstQuery, lastQuery int }

// A ref is a dotted name in an expression, or with star, the whole of a row.
type ref struct {
	pos   int
	parts []string
	star  *star
	// fields follow a subscript or a call that keeps the value's fields.
	fields []string
	// method is set if it is a column before a method, unless it is the schema of a function.
	method bool
	// optional is set if the word may be no column but a keyword of the dialect.
	optional bool
}

type subquery struct {
	query  *query
	exists bool // only its rows matter, not its columns
}

// A source is an item of FROM, and how it joins those before it.
type source struct {
	pos      int
	path     []string
	query    *query
	group    []*source // joins in parentheses
	function string
	args     []*expr
	quoted   *query // that a function is given as a string
	arrays   []item // of an ARRAY JOIN

	alias   string
	columns []string
	ordinal string // the column that numbers a function's rows
	pivots  []*pivot

	lateral, natural bool
	hidden           bool // the right side of a semi or anti join
	on               []*expr
	using            []string
}

// A pivot turns rows into columns or, with unpivot, columns into rows.
type pivot struct {
	pos     int
	text    string
	alias   string
	columns []string
	keys    []*expr

	aggregates []item
	labels     []string // nil if the data decides them
	groups     []*expr  // nil for all the other columns

	unpivot bool
	label   string    // the column that takes the old columns' names
	values  []string  // the columns that take their values
	sets    [][]*expr // the old columns, as many in each as there are values
}
