package sqlparse

import (
	"cmp"
	"strings"
)

// Place is a line of one of the scripts that a [Schema] has read.
type Place struct {
	// Script counts the calls of [Schema.Read] from 0.
	Script int
	Line   int
}

// here returns the place of the token that comes next.
func (s *Schema) here(p *parser) Place {
	if s.pinned {
		return Place{s.script, s.line}
	}
	pos := min(p.peek(0).pos, len(p.src))
	if pos < s.counted {
		s.counted, s.below = 0, 0
	}
	s.below, s.counted = s.below+strings.Count(p.src[s.counted:pos], "\n"), pos
	return Place{s.script, s.line + s.below}
}

// Lines says where a query names things, outside its comments and strings. It
// goes by words alone, so it also serves for a template. Lines count from 1, and 0 is nowhere.
type Lines struct {
	first, alias, table map[string]int // by name in lower case
}

// LinesOf finds the names in a query.
func LinesOf(sql string, d Dialect) Lines {
	lines := Lines{map[string]int{}, map[string]int{}, map[string]int{}}
	l, line, counted := newLexer(sql, d), 1, 0
	var last string
	inTable := false // the tokens since FROM or JOIN are one dotted name
	for t := l.next(); t.kind != tokEnd; last, t = t.key, l.next() {
		inTable = last == "from" || last == "join" || inTable && (t.key == "." || last == ".")
		if !t.isName() {
			continue
		}
		line, counted = line+strings.Count(sql[counted:t.pos], "\n"), t.pos
		name := t.key
		if t.kind == tokQuoted {
			name = strings.ToLower(strings.Trim(sql[t.pos:t.end], "\"`[]"))
			if d == BigQuery || d == Generic { // where one pair of quotes may hold a whole path
				name = name[strings.LastIndexByte(name, '.')+1:]
			}
		}
		if lines.first[name] == 0 {
			lines.first[name] = line
		}
		if last == "as" {
			lines.alias[name] = line
		} else if inTable && lines.table[name] == 0 {
			lines.table[name] = line
		}
	}
	return lines
}

// Use returns the first line that has a name.
func (l Lines) Use(name string) int { return l.first[strings.ToLower(name)] }

// Column returns the line that makes a column of the result: the last that gives it as an alias, or else the first that has it.
func (l Lines) Column(name string) int { return cmp.Or(l.alias[strings.ToLower(name)], l.Use(name)) }

// Table returns the first line that reads a table.
func (l Lines) Table(name string) int { return cmp.Or(l.table[strings.ToLower(name)], l.Use(name)) }
