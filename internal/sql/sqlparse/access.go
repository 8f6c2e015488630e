package sqlparse

import (
	"cmp"
	"slices"
	"strings"
)

// Verb is what a statement does to the table that it writes.
type Verb string

// The verbs. Create is CREATE TABLE … AS, CREATE VIEW and SELECT … INTO. Load is
// COPY and its like, which fill a table from a file.
const (
	Create   Verb = "create"
	Insert   Verb = "insert"
	Update   Verb = "update"
	Delete   Verb = "delete"
	Merge    Verb = "merge"
	Truncate Verb = "truncate"
	Load     Verb = "load"
)

// Access is what one statement reads and writes. Lines count from 1, in the text given to [Accesses].
type Access struct {
	Line int
	Text string
	// Reads are the tables whose rows it reads. The table of an UPDATE, a
	// DELETE or a MERGE is not among them, unless the statement names it again.
	Reads []TableUse
	// Columns are the columns that it reads by name, of any table, each at its first use.
	Columns []ColumnUse
	// Unplaced are the names that may be columns of several tables, whose columns are not known.
	Unplaced []Missing
	// Missing are the names that none of its tables has.
	Missing []Missing
	// Writes has one entry for most statements, none for a query, and more if a CTE changes rows.
	Writes []Write
	// Result is the lineage of the rows that it returns, or nil if it returns none.
	Result *Lineage
	// Err is set if it could not be read. Reads and Writes then hold the tables that could be made out.
	Err *Error
}

// TableUse is a table that a statement names.
type TableUse struct {
	Name Name
	Line int
}

// ColumnUse is a column that a statement names.
type ColumnUse struct {
	Source
	Line int
}

// Write is a change to the rows of one table.
type Write struct {
	TableUse
	Verb Verb
	// Kind is the kind of relation that Create makes.
	Kind      Kind
	Temporary bool
	// Columns are those that the statement names as the ones to fill.
	Columns []ColumnUse
	// Lineage has an output for each column that is filled, under the table's name for it.
	Lineage *Lineage
}

// Accesses reads a script, or a single statement, and says what each statement
// that touches rows reads and writes. It finds them inside blocks, loops and
// conditions too, and passes over all other statements. Bind parameters (?, $1,
// :name, @name, %s, %(name)s, #{name}) may stand for values. A table that the
// script creates from a query is known to later statements; lookup, which may
// be nil, describes the others.
func Accesses(script string, d Dialect, lookup func(Name) Relation) []Access {
	a := &accessReader{dialect: d, lookup: lookup, made: map[Name]Relation{}}
	for st := range Split(script, d) {
		a.read(st.Text, st.Line)
	}
	return a.found
}

type accessReader struct {
	dialect   Dialect
	lookup    func(Name) Relation
	made      map[Name]Relation // by the name in lower case
	variables wordSet           // of the routine whose body is read
	found     []Access
}

func lowerName(n Name) Name { return Name{lower(n.Database), lower(n.Schema), lower(n.Table)} }

func (a *accessReader) relation(n Name) Relation {
	if rel, ok := a.made[lowerName(n)]; ok {
		return rel
	}
	if a.lookup == nil {
		return Relation{}
	}
	return a.lookup(n)
}

// read finds the statements in a text that begins at a line.
func (a *accessReader) read(text string, line int) {
	err := parse(text, a.dialect, func(p *parser) {
		p.firstLine = line
		a.readAll(p)
	})
	if l := newLexer(text, a.dialect); err != nil && accessStarts[l.next().key] {
		a.found = append(a.found, Access{Line: line, Text: text, Err: err.from(line)})
	}
}

func (a *accessReader) readAll(p *parser) {
	for !p.done() {
		switch {
		case p.atAccess():
			a.statement(p)
		case p.atDefinition() && p.dialect == SQLServer && p.i > 0:
			for p.i++; !p.done() && !p.is(";") && !p.atBlockWord(); {
				p.skip()
			}
		case p.atDefinition():
			p.skipStatement()
		default:
			p.i++
		}
	}
}

// statement reads the statement that comes next.
func (a *accessReader) statement(p *parser) {
	start := p.i
	acc := Access{Line: p.line(p.peek(0).pos)}
	err := p.try(func() {
		q := p.statement()
		r := newResolver(p, a.relation)
		r.variables = a.variables
		r.access(q, &acc)
	})
	if err != nil {
		acc = Access{Line: acc.Line, Err: err.from(p.firstLine)}
		p.i = start
		p.skipStatement()
		a.salvage(p, start, &acc)
	}
	acc.Text = p.since(start)
	for _, w := range acc.Writes {
		if w.Verb == Create && acc.Err == nil {
			rel := Relation{Name: w.Name, Partial: w.Lineage.Open}
			for _, c := range w.Lineage.Columns {
				rel.Columns = append(rel.Columns, c.Name)
			}
			a.made[lowerName(w.Name)] = rel
		}
	}
	a.found = append(a.found, acc)
}

// salvage finds the tables of a statement that could not be parsed, and that runs from token start to the current one.
func (a *accessReader) salvage(p *parser, start int, acc *Access) {
	end := p.i
	defer func() { p.i = end }()
	known := func(n Name) Name { return cmp.Or(a.relation(n).Name, n) }
	p.i = start
	_ = p.try(func() { // what it finds before it fails is kept
		for p.is("with") || p.i > start && p.i < end && !p.atAccess() {
			p.skip()
		}
		if c := p.changeHead(); c != nil && c.target.path != nil {
			acc.Writes = []Write{{
				TableUse: TableUse{known(nameOf(c.target.path)), p.line(c.target.pos)}, Verb: c.verb, Kind: c.kind, Temporary: c.temporary,
				Lineage: &Lineage{Open: true, Unknown: "its SQL could not be read: " + acc.Err.Error()},
			}}
		}
	})
	p.i = end
	for _, use := range p.relationsNamed(start) {
		use.Name = known(use.Name)
		written := len(acc.Writes) > 0 && acc.Writes[0].TableUse == use
		if !written && !slices.ContainsFunc(acc.Reads, func(u TableUse) bool { return u.Name == use.Name }) {
			acc.Reads = append(acc.Reads, use)
		}
	}
}

// access resolves a statement.
func (r *resolver) access(q *query, acc *Access) {
	q.limited = true
	result := r.query(q, nil, nil)
	if first := q.branches[0]; first.selection != nil && first.selection.into != nil {
		r.write(first.selection.into, nil, result)
	} else if first.change == nil || first.change.returning != nil {
		acc.Result = r.lineage(result)
	}
	for _, w := range r.writes {
		w.Lineage = r.lineage(w.filled)
		acc.Writes = append(acc.Writes, w.Write)
	}
	acc.Reads, acc.Columns, acc.Unplaced, acc.Missing = r.reads, r.named, r.unplaced, r.missingColumns()
}

var accessStarts = words("select with insert replace upsert update delete merge truncate copy unload load create")

// atAccess reports whether a statement that touches rows begins here.
func (p *parser) atAccess() bool {
	next, before := p.peek(1), p.peek(-1).key
	if p.i > 0 && (before == "." || before == "for" && p.is("update")) {
		return false
	}
	switch p.key() {
	case "select":
		return true
	case "with":
		after := p.token(max(p.i+2, p.closer[min(p.i+2, len(p.closer)-1)]+1))
		return next.key == "recursive" || next.isName() && after.key == "as"
	case "from", "pivot", "unpivot":
		return p.i == 0 && p.dialect == DuckDB
	case "insert", "update", "delete", "merge", "truncate", "upsert":
		return next.isName() || next.kind == tokVariable
	case "replace":
		return next.key == "into" || p.i == 0
	case "copy":
		return p.i == 0 || next.key == "into"
	case "unload":
		return next.key == "("
	case "load":
		return next.key == "data"
	case "perform":
		return p.dialect.in(Postgres, Redshift, Generic)
	case "create":
		return p.createsFromQuery()
	}
	return p.i == 0 && p.is("(") && p.startsQuery(0)
}

var definitionStarts = words("create alter drop grant revoke deny comment explain show describe")

// atDefinition reports whether a statement begins here that may hold the words of a query, but runs none.
func (p *parser) atDefinition() bool {
	return definitionStarts[p.key()] && (p.i == 0 || p.peek(1).kind == tokWord && p.peek(-1).key != ".")
}

// skipStatement moves to the end of the current statement.
func (p *parser) skipStatement() {
	for p.skip(); !p.done() && !p.is(";") && !p.is(")"); {
		p.skip()
	}
}

// isTemporary reports whether a table's name says that it is temporary.
func isTemporary(n Name) bool {
	return strings.HasPrefix(n.Table, "#") || strings.HasPrefix(n.Table, "@") || n.Schema == "pg_temp" || strings.EqualFold(n.Schema, "_session")
}
