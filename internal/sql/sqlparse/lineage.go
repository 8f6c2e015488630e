package sqlparse

// Relation is what the caller knows of a table that a query names.
type Relation struct {
	// Name identifies the table in the result. If it is zero, the name in the
	// query does.
	Name Name
	// Columns may include the fields of structs, as in rider and rider.postcode, which are then followed one by one.
	Columns []string
	// Types are those of the columns, in the same order, as far as they are known.
	Types []string
	// PartialFields says that its structs may have other fields too.
	PartialFields bool
	// Partial says that the table may have other columns too. One with no
	// columns is always partial.
	Partial bool
}

// Source is a column of a table, spelled as its [Relation] does, or else as
// the query does.
type Source struct {
	Table  Name
	Column string
}

// Transform is what a query does with a column.
type Transform string

// A column is copied, renamed or computed into a column of the result, or it
// filters, joins or groups the rows. Sorting counts as filtering.
const (
	Copied   Transform = "copied"
	Renamed  Transform = "renamed"
	Computed Transform = "computed"
	Filter   Transform = "filter"
	Join     Transform = "join"
	Group    Transform = "group"
)

// MaxExpression is the number of characters at which an expression is cut.
const MaxExpression = 200

// Input is one use of a source.
type Input struct {
	Source
	Transform Transform
	// Expression is, for a computed column, the last step that computes it,
	// on one line and without comments.
	Expression string
}

// Output is a column of a query's result. A constant has no inputs.
type Output struct {
	Name string
	// Unnamed is set if the query gives it no name, so that the database may
	// choose another than Name.
	Unnamed bool
	Inputs  []Input
	// Unknown is the reason why it may have other inputs, or is empty.
	Unknown string
}

// Missing is a column that a query names and that its tables, whose columns
// are all known, do not have. The query would fail.
type Missing struct {
	Column string
	// Tables are those in which the query looks for it, directly or through *.
	Tables []Name
	Line   int
}

// Lineage says where the result of a query comes from.
type Lineage struct {
	Columns []Output
	// Open is set if the result has further columns, whose names are not
	// known, as when it is SELECT * from a partial relation.
	Open bool
	// Conditions are the columns that are inputs of no output but decide
	// which rows the result has.
	Conditions []Input
	// Reads are the tables that the query names.
	Reads []Name
	// Named are the columns that it names, also where they have no effect.
	Named   []Source
	Missing []Missing
	// Ungrouped are the columns, in lower case, that a query with GROUP BY selects bare, and does not group by.
	Ungrouped []string
	// Unknown is the first reason why the above may be incomplete, or is empty.
	Unknown string
	// Fails is set if that is a reason for the database to refuse the query, rather than a limit of what is known.
	Fails bool

	uses   []Source // the columns that it names or that a star gives it
	beyond func(string) Output
}

// Beyond returns the lineage of a column that an open result is known, by
// other means, to have.
func (l *Lineage) Beyond(name string) Output {
	if l.beyond == nil {
		return Output{Name: name, Unknown: "the query has no column " + name}
	}
	return l.beyond(name)
}

// Trace reads one query and follows its columns to the tables that lookup
// describes; a nil lookup knows none. Columns match in any letter case. The
// error, an [*Error], is for SQL that cannot be read: doubts about SQL that
// can be read are part of the result.
func Trace(sql string, d Dialect, lookup func(Name) Relation) (*Lineage, error) {
	l, err := trace(sql, d, lookup, nil)
	if err != nil {
		return nil, err
	}
	return l, nil
}

// trace gives the first columns of the result the names of a view's own list.
func trace(sql string, d Dialect, lookup func(Name) Relation, names []string) (l *Lineage, err *Error) {
	err = parse(sql, d, func(p *parser) {
		q := p.wholeQuery()
		q.limited = true // the order of the result is part of it
		r := newResolver(p, lookup)
		l = r.lineage(r.query(q, nil, nil).renamed(names))
	})
	return l, err
}
