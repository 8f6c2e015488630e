package sqlparse

import (
	"strings"
)

// A statement is understood, or is known to change no schema, or is a [Problem].

var (
	// changesRows begin the statements that only change the rows of tables.
	changesRows = words("insert update delete merge replace upsert copy load unload truncate bulk refresh")
	// inert begin the other statements that change no schema.
	inert = words(`grant revoke deny reassign security commit savepoint save release lock unlock
		analyze analyse vacuum reindex cluster optimize repair check checkpoint flush msck cache uncache system
		deallocate print raiserror throw dbcc reconfigure waitfor enable disable pragma install reset discard
		show describe desc explain listen unlisten notify backup put get export values table`)
	// inertInBlocks are those that only procedural code has.
	inertInBlocks = words("raise null assert open fetch move close exit continue leave iterate break signal resignal")
)

// readerOf returns the method that reads what follows the first word of a statement, or nil.
func readerOf(first string) func(*Schema, *parser) {
	switch first {
	case "create":
		return (*Schema).create
	case "alter":
		return (*Schema).alter
	case "drop":
		return (*Schema).drop
	case "rename":
		return (*Schema).renameTables
	case "exchange":
		return (*Schema).exchange
	case "comment":
		return (*Schema).comment
	case "use":
		return (*Schema).use
	case "set":
		return (*Schema).set
	case "select", "with", "perform", "(":
		return (*Schema).query
	case "do":
		return (*Schema).do
	case "exec", "execute", "call":
		return (*Schema).execute
	case "prepare":
		return (*Schema).prepare
	case "declare":
		return (*Schema).declare
	case "start":
		return func(s *Schema, _ *parser) { s.committed = s.changes }
	case "rollback", "abort":
		return (*Schema).rollback
	}
	return nil
}

// apply applies a statement that has no words of a block before it.
func (s *Schema) apply(st Statement) *Error {
	l := newLexer(st.Text, s.dialect)
	first := l.next().key
	switch {
	case st.Command:
		return s.command(strings.Fields(st.Text))
	case st.Unclosed, st.Executed:
	case first == "commit":
		s.committed = s.changes
		return nil
	case changesRows[first]:
		s.noteQuery(first, l)
		return nil // without holding the tokens of a million rows
	case inert[first], inertInBlocks[first] && (s.block.inRoutine || len(s.block.open) > 0 || s.dialect == SQLServer):
		return nil
	}
	return parse(st.Text, s.dialect, func(p *parser) {
		p.inRoutine = s.block.inRoutine
		read := readerOf(first)
		switch {
		case st.Executed:
			s.runValue(p, s.stringValue(p))
		case p.inRoutine && s.assign(p):
		case read == nil:
			p.want("a statement such as CREATE TABLE")
		default:
			p.i++
			read(s, p)
		}
	})
}

// command follows a command of a database's client.
func (s *Schema) command(fields []string) *Error {
	switch lower(fields[0]) {
	case `\c`, `\connect`:
		s.connect(fields[1:])
	case `\i`, `\ir`, `\include`, `\include_relative`, `\.`, ":r", ".read":
		if len(fields) > 1 {
			return &Error{Line: 1, Column: 1, Message: "it includes another file, which is not applied here"}
		}
	case `\if`:
		return &Error{Line: 1, Column: 1, Message: `psql's \if is not followed, so all its branches are applied`}
	}
	return nil
}

// connect follows the arguments of psql's \connect.
func (s *Schema) connect(fields []string) {
	for _, field := range fields {
		if strings.HasPrefix(field, "-reuse") {
			continue
		}
		if _, name, ok := strings.Cut(field, "dbname="); ok {
			field = name
		} else if strings.ContainsAny(field, "=:") {
			continue // part of a connection string, perhaps its password
		}
		if field != "-" {
			s.database = strings.Trim(field, `"';`)
		}
		break
	}
	s.path = []string{s.dialect.defaultSchema()}
}

func (s *Schema) use(p *parser) {
	if p.peek(1).isName() && p.takeAny("role", "warehouse", "secondary") {
		return
	}
	what := ""
	if p.peek(1).isName() && p.takeAny("database", "catalog", "schema") {
		what = p.peek(-1).key
	}
	switch parts := p.path(); {
	case len(parts) > 1:
		s.database, s.path = parts[0], parts[1:2]
	case isPlaceholder(parts[0]):
	case what == "schema", what != "catalog" && s.dialect.databaseIsSchema():
		s.path = parts
	default:
		s.database, s.path = parts[0], []string{s.dialect.defaultSchema()}
	}
}

func (s *Schema) set(p *parser) {
	local := p.take("local")
	if p.take("session"); !p.takeAny("search_path", "schema") {
		s.assign(p)
		return
	}
	if local && s.sessionPath == nil {
		s.sessionPath = s.path
	}
	p.takeAny("to", "=")
	var list []string
	for ; !p.done() && !p.is("default"); p.take(",") {
		list = append(list, p.name())
	}
	s.setPath(strings.Join(list, ","))
}

func (s *Schema) setPath(list string) {
	s.path = nil
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.Trim(name, ` "`); name != "" && name != "$user" && name != "pg_catalog" && !isPlaceholder(name) {
			s.path = append(s.path, name)
		}
	}
	if len(s.path) == 0 {
		s.path = []string{s.dialect.defaultSchema()}
	}
}

func (s *Schema) rollback(p *parser) {
	if s.changes > s.committed && s.dialect.in(Postgres, Redshift, SQLServer, SQLite, DuckDB, Generic) {
		s.committed = s.changes
		p.failAt(0, "a rollback is not followed, so the changes that it undoes are kept")
	}
}

// query follows a SELECT, which may create a table or call a function that does.
func (s *Schema) query(p *parser) {
	p.i = 0
	reads, into := false, false
	for ; !p.done(); p.skip() {
		reads, into = reads || p.is("from"), into || p.is("into") && p.peek(-1).key != "insert" && p.peek(-1).key != "merge"
	}
	if p.i = 0; into && !p.inRoutine && s.selectInto(p) {
		return
	}
	if reads && !p.inRoutine {
		s.queries = append(s.queries, Query{p.tokens[0].key, Place{s.script, s.line}})
	}
	for p.i = 1; !p.done(); p.i++ {
		if !p.peek(0).isName() || p.peek(1).key != "(" {
			continue
		}
		// A statement that selects nothing but a call is there for what the call does.
		name, alone := lower(p.value(p.peek(0))), !reads && !into && (p.i == 1 || p.i == 3 && p.peek(-1).key == ".")
		if name == "set_config" && p.peek(2).kind == tokString && p.value(p.peek(2)) == "search_path" && p.peek(4).kind == tokString {
			s.setPath(p.value(p.peek(4)))
		} else if !s.call(p, name) && (alone && !isHarmless(name) || shapingFunctions[name]) {
			p.failAt(p.peek(0).pos, "what %s(…) does to the schema is not known", name)
		}
	}
}

// selectInto follows SELECT … INTO, and reports whether that names a table.
func (s *Schema) selectInto(p *parser) bool {
	first := p.query().branches[0].selection
	if first == nil || first.into == nil {
		return false
	}
	t := &Table{Name: s.qualify(nameOf(first.into.target.path)), Kind: BaseTable, At: Place{s.script, s.line}}
	if first.into.temporary || isTemporary(t.Name) {
		s.temporary[lower(t.Name.Table)] = true
		return true
	}
	p.i = 0
	s.defineQuery(p, t)
	s.add(t)
	return true
}

func (s *Schema) comment(p *parser) {
	p.take("if", "exists")
	p.expect("on")
	column := p.take("column")
	kind := BaseTable
	if !column {
		if kind = p.relationKind(); kind == "" {
			s.commentOnRoutine(p)
			return
		}
	}
	parts := p.path()
	p.expect("is")
	text := ""
	if !p.take("null") {
		text = p.text()
	}
	if !column {
		s.altered(nameOf(parts), kind).Comment = text
		return
	}
	if len(parts) < 2 {
		p.failAt(0, "found a comment on the column %s, wanted TABLE.COLUMN", parts[0])
	}
	// What is not a known table may be a composite type.
	if _, t := s.find(nameOf(parts[:len(parts)-1])); t != nil {
		t.columnToChange(p, parts[len(parts)-1]).Comment = text
	}
}

// text takes a string, which may be written in several pieces.
func (p *parser) text() string {
	if p.peek(0).kind != tokString && p.peek(0).kind != tokQuoted {
		p.want("a string")
	}
	var b strings.Builder
	for b.WriteString(p.name()); p.peek(0).kind == tokString; {
		b.WriteString(p.name())
	}
	return b.String()
}

// Query is a statement of a script that moves or selects the rows of tables.
type Query struct {
	// Verb is its first word, in lower case.
	Verb string
	Place
}

// Queries returns those of the scripts read so far, in order.
func (s *Schema) Queries() []Query { return s.queries }

// noteQuery notes a statement that changes rows, if it reads a table.
func (s *Schema) noteQuery(first string, rest lexer) {
	const most = 1000 // tokens, after which an INSERT holds only rows
	reads := first == "merge"
	if first == "insert" || first == "update" {
		for i, t := 0, rest.next(); i < most && t.kind != tokEnd && t.key != "values" && !reads; i, t = i+1, rest.next() {
			reads = t.key == "from"
		}
	}
	if reads {
		s.queries = append(s.queries, Query{first, Place{s.script, s.line}})
	}
}
