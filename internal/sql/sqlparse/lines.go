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
	// Each is by name in lower case, and has the first line, except that alias has the last.
	first, alias, table map[string]int
	item                map[string]int // where a name stands outside any function's arguments
	bare                map[string]int // where it has no qualifier
	qualified           map[[2]string]int
	aliases             map[string][]string // of a table
}

// LinesOf finds the names in a query.
func LinesOf(sql string, d Dialect) Lines {
	lines := Lines{map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[[2]string]int{}, map[string][]string{}}
	l, line, counted := newLexer(sql, d), 1, 0
	var last, lastName, table string    // table is the one whose alias may come next
	var inCall []bool                   // for each open bracket, whether it holds no query
	inTable, inTemplate := false, false // the tokens since FROM or JOIN are one dotted name, or one {{ ref('name') }}
	for t, next := l.next(), l.next(); t.kind != tokEnd; last, t, next = t.key, next, l.next() {
		inTable = last == "from" || last == "join" || inTable && (t.key == "." || last == ".")
		switch inTemplate = inTable && t.key == "{" || inTemplate && last != "}"; {
		case t.key == "(":
			inCall = append(inCall, next.key != "select" && next.key != "with")
		case t.key == ")":
			inCall = inCall[:max(0, len(inCall)-1)]
		case inTemplate && t.kind == tokString:
			table = strings.ToLower(strings.Trim(sql[t.pos:t.end], `'"`))
		}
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
		lines.first[name] = cmp.Or(lines.first[name], line)
		if key := [2]string{lastName, name}; last == "." {
			lines.qualified[key] = cmp.Or(lines.qualified[key], line)
		} else {
			lines.bare[name] = cmp.Or(lines.bare[name], line)
		}
		if len(inCall) == 0 || !inCall[len(inCall)-1] {
			lines.item[name] = cmp.Or(lines.item[name], line)
		}
		switch lastName = name; {
		case inTable:
			table, lines.table[name] = name, cmp.Or(lines.table[name], line)
		case inTemplate && t.kind == tokQuoted:
			table = name
		case !inTemplate && table != "" && name != "as": // a keyword may pass for an alias, since none qualifies a column
			table, lines.aliases[table] = "", append(lines.aliases[table], name)
		}
		if last == "as" {
			lines.alias[name] = line
		}
	}
	return lines
}

// Use returns the first line that has a name.
func (l Lines) Use(name string) int { return l.first[strings.ToLower(name)] }

// UseOf returns the first line that has a column with its table or that table's alias, or else by itself, or else at all.
func (l Lines) UseOf(table, column string) (line int) {
	table, column = strings.ToLower(table), strings.ToLower(column)
	for _, qualifier := range append([]string{table}, l.aliases[table]...) {
		if at := l.qualified[[2]string{qualifier, column}]; at > 0 && (line == 0 || at < line) {
			line = at
		}
	}
	return cmp.Or(line, l.bare[column], l.first[column])
}

// Column returns the line that makes a column of the result: the last that gives it as an alias, or else the first that has it outside any call.
func (l Lines) Column(name string) int {
	return cmp.Or(l.alias[strings.ToLower(name)], l.item[strings.ToLower(name)])
}

// Table returns the first line that reads a table.
func (l Lines) Table(name string) int { return cmp.Or(l.table[strings.ToLower(name)], l.Use(name)) }
