// Package sqlparse reads SQL in the dialects of the common databases and
// warehouses. A [Schema] follows a script of definitions to its final state,
// [Trace] says where each column of a query comes from, and [Normalize] tells
// a change of logic from a change of layout. The package is tolerant, since
// it need not run the SQL, but it does not guess: what it cannot read or be
// sure of, it reports with a position or a reason.
package sqlparse

import (
	"fmt"
	"strings"
)

// MaxDepth is how deeply parentheses, subqueries and expressions may nest.
const MaxDepth = 400

// Name names a table or a view. A part that is not known is empty. What MySQL
// calls a database is a Schema here, as in its own information_schema.
type Name struct {
	Database, Schema, Table string
}

// String joins the known parts with dots.
func (n Name) String() string {
	s := n.Table
	if n.Schema != "" {
		s = n.Schema + "." + s
	}
	if n.Database != "" {
		s = n.Database + "." + s
	}
	return s
}

// nameOf reads the last three parts of a dotted name.
func nameOf(parts []string) Name {
	var last [3]string
	parts = parts[max(0, len(parts)-3):]
	copy(last[3-len(parts):], parts)
	return Name{last[0], last[1], last[2]}
}

// Error is SQL that could not be read. Lines and columns count from 1.
type Error struct {
	Line, Column int
	Message      string

	absent bool // the statement was understood, but what it changes is not there
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// from returns the error of a text that begins at a line.
func (e *Error) from(line int) *Error {
	return &Error{Line: line + e.Line - 1, Column: e.Column, Message: e.Message}
}

// Normalize returns sql without its comments, layout and final semicolon, and
// with unquoted words in lower case. Two texts that differ in nothing else
// give the same result.
func Normalize(sql string, d Dialect) string {
	var b strings.Builder
	l := newLexer(sql, d)
	for t := l.next(); t.kind != tokEnd; t = l.next() {
		b.WriteByte(' ')
		if t.key != "" {
			b.WriteString(t.key)
		} else {
			b.WriteString(sql[t.pos:t.end])
		}
	}
	return strings.Trim(b.String(), " ;")
}

// wordSet is a set of keywords in lower case.
type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for w := range strings.FieldsSeq(list) {
		set[w] = true
	}
	return set
}

// abridge puts text on one line of at most limit characters and an ellipsis.
func abridge(text string, limit int) string {
	var b strings.Builder
	n := 0
	for field := range strings.FieldsSeq(text) {
		if n > 0 && n < limit {
			b.WriteByte(' ')
			n++
		}
		for _, r := range field {
			if n >= limit {
				return b.String() + "…"
			}
			b.WriteRune(r)
			n++
		}
	}
	return b.String()
}
