package sqlparse

import (
	"iter"
	"strings"
)

// Statement is one statement of a script, without its terminator and the
// comments around it, or a command of a database's client.
type Statement struct {
	Text string
	Line int
	// Unclosed is set if the script ends inside a quote, a comment or a
	// parenthesis of this statement, as a half-written file does.
	Unclosed bool
	// Command is set for a line such as \connect, :setvar or .read.
	Command bool
	// Executed is set for a query whose rows psql runs as statements.
	Executed bool
}

// Split yields the statements of a script. It follows the conventions of the
// databases' own clients: GO, DELIMITER, backslash commands, and the rows
// after COPY … FROM stdin, which it passes over.
func Split(script string, d Dialect) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		s := splitter{lexer: newLexer(script, d), delimiter: ";"}
		s.batches = d == SQLServer && (strings.Contains(script, "\nGO") || strings.Contains(script, "\ngo"))
		line, counted := 1, 0
		for s.pos < len(script) {
			st := s.statement()
			if st.end == st.pos {
				continue
			}
			line += strings.Count(script[counted:st.pos], "\n")
			counted = st.pos
			if !yield(Statement{Text: script[st.pos:st.end], Line: line, Unclosed: st.unclosed, Command: st.command, Executed: st.executed}) {
				return
			}
		}
	}
}

type splitter struct {
	lexer
	delimiter string
	batches   bool // the script uses GO, so a routine runs until the next one
}

// A piece is a statement as far as it has been read.
type piece struct {
	pos, end          int
	first, last       string // keys of tokens
	kindKnown         bool
	routine           bool // its body may hold semicolons
	parens, blocks    int
	rows, unclosed    bool
	command, executed bool
	schema            bool // it is CREATE SCHEMA, which may hold other definitions
}

var (
	otherKinds = words("table view index schema type sequence database as on (")
	// batchStarts begin a statement of SQL Server, which needs no semicolons.
	batchStarts = words("create alter exec execute use insert print grant declare")
	branchWords = words("if else begin end while")
	blockEnds   = words("if loop while repeat for")
)

func (s *splitter) statement() (st piece) {
	for {
		t := s.next()
		empty := st.end == st.pos
		switch {
		case t.kind == tokEnd:
			st.unclosed = st.unclosed || st.parens > 0
			return st
		case empty && (t.key == `\` || t.key == ":" && s.dialect == SQLServer || t.key == "." && s.dialect.in(SQLite, DuckDB)):
			s.pos = s.lineEnd(t.pos)
			st.pos, st.end, st.command = t.pos, s.pos, true
			return st
		case empty && t.key == "delimiter":
			s.pos = s.lineEnd(t.end)
			if fields := strings.Fields(s.src[t.end:s.pos]); len(fields) > 0 {
				s.delimiter = fields[0]
			}
			return st
		case t.key == "go" && s.dialect == SQLServer && s.startsLine(t) && s.endsBatch(t):
			return st
		case t.key == `\` && s.at(t.end) == 'g':
			st.executed = strings.HasPrefix(s.src[t.end:], "gexec")
			s.pos = s.lineEnd(t.pos) // \g and \gexec send the statement
			return st
		case s.terminates(t, &st):
			if st.rows {
				s.skipRows()
			}
			return st
		case !empty && !st.routine && s.startsAnother(t, &st):
			s.pos = t.pos
			return st
		}
		if empty {
			st.pos, st.first = t.pos, t.key
		}
		st.add(t)
	}
}

func (st *piece) add(t token) {
	if !st.kindKnown && (st.first == "create" || st.first == "alter") {
		st.routine, st.schema = routineKinds[t.key] != "", t.key == "schema" && st.first == "create"
		st.kindKnown = st.routine || otherKinds[t.key]
	}
	switch {
	case t.kind == tokUnclosed:
		st.unclosed = true
	case t.key == "(":
		st.parens++
	case t.key == ")":
		st.parens--
	case t.key == "stdin" && st.last == "from" && st.first == "copy":
		st.rows = true
	case st.parens > 0 || st.last == ".":
	case t.key == "begin", t.key == "case" && st.last != "end", st.last == "end" && blockEnds[t.key]:
		st.blocks++
	case t.key == "end" && st.end > st.pos, st.last == "begin" && (t.key == "transaction" || t.key == "tran") && st.first != "begin":
		st.blocks--
	}
	st.end, st.last = t.end, t.key
}

// terminates reports whether t ends the statement, and if so moves past it.
func (s *splitter) terminates(t token, st *piece) bool {
	if s.delimiter == ";" {
		return t.key == ";" && (!st.routine || !s.batches && st.blocks <= 0 && st.parens <= 0)
	}
	if t.kind == tokString || t.kind == tokQuoted || t.kind == tokUnclosed {
		return false
	}
	// A delimiter such as $$ may be stuck to a word, or span several tokens.
	i := strings.Index(s.src[t.pos:min(len(s.src), t.end+len(s.delimiter)-1)], s.delimiter)
	if i > 0 && st.end > st.pos {
		st.end = t.pos + i
	}
	if i >= 0 {
		s.pos = t.pos + i + len(s.delimiter)
	}
	return i >= 0
}

// startsAnother reports whether t begins a statement though the one before it
// has no terminator, so that one slip does not cost the next table too.
func (s *splitter) startsAnother(t token, st *piece) bool {
	if !batchStarts[t.key] && t.key != "drop" && !branchWords[t.key] || st.schema && t.key == "create" && s.dialect != MySQL {
		return false
	}
	ahead := s.lexer
	object := ahead.next().key
	if branchWords[t.key] {
		// CASE has ELSE and END too, and DROP has IF EXISTS.
		inCase := st.blocks > 0 && st.first != "begin" || st.blocks > 1
		return s.dialect == SQLServer && st.parens == 0 && st.last != "." && !inCase && (t.key != "if" || object != "exists" || ahead.next().key == "(")
	}
	if s.dialect != SQLServer {
		return t.key == "create" && (object == "table" || st.first == "create" && st.parens == 0) && s.startsLine(t)
	}
	if st.parens > 0 || (t.key == "alter" || t.key == "drop") && object != "table" && object != "view" && routineKinds[object] == "" && object != "schema" {
		return false
	}
	return s.startsLine(t) || st.first != "grant" && st.first != "deny" && st.first != "revoke"
}

func (s *splitter) startsLine(t token) bool {
	before := strings.TrimRight(s.src[:t.pos], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

// endsBatch reports whether GO is alone on its line, but for a count or a
// comment, and if so moves past the line.
func (s *splitter) endsBatch(t token) bool {
	end := s.lineEnd(t.end)
	rest := strings.TrimLeft(s.src[t.end:end], " \t0123456789;")
	if rest != "" && !strings.HasPrefix(rest, "--") {
		return false
	}
	s.pos = end
	return true
}

func (s *splitter) skipRows() {
	if i := strings.Index(s.src[s.pos:], "\n\\."); i >= 0 {
		s.pos += i + 3
	} else {
		s.pos = len(s.src)
	}
}
