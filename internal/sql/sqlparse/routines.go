package sqlparse

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Routine is code that may read and write tables, and that a [Schema] does not look into.
type Routine struct {
	// Kind is a word such as "function" or "trigger" or, for a statement that runs at once, its first word.
	Kind string
	// Name is empty for a statement that runs at once.
	Name string
	Place
}

// Routines returns, in order, those that exist after the scripts read so far,
// and the statements that moved or selected the rows of tables.
func (s *Schema) Routines() []Routine {
	all := slices.AppendSeq(slices.Clone(s.queries), maps.Values(s.routines))
	slices.SortFunc(all, func(a, b Routine) int { return cmp.Or(a.Script-b.Script, a.Line-b.Line, cmp.Compare(a.Name, b.Name)) })
	return all
}

// routine takes the kind and the name of a routine, if they come next.
func (s *Schema) routine(p *parser) (key string, r Routine, ok bool) {
	if r.Kind = p.key(); !routineKinds[r.Kind] {
		return "", r, false
	}
	p.i++
	_ = p.take("if", "not", "exists") || p.take("if", "exists")
	if !p.peek(0).isName() {
		return "", r, false
	}
	r.Name, r.Place = nameOf(p.path()).Table, Place{s.script, s.line}
	return r.Kind + " " + strings.ToLower(r.Name), r, true
}

// noteQuery notes a statement that shapes no table, if it reads one.
func (s *Schema) noteQuery(first string, rest lexer) {
	const most = 1000 // tokens, after which an INSERT holds only rows
	reads := first == "merge" || first == "do"
	if first == "insert" || first == "update" || first == "select" || first == "with" {
		for i, t := 0, rest.next(); i < most && t.kind != tokEnd && t.key != "values" && !reads; i, t = i+1, rest.next() {
			reads = t.key == "from"
		}
	}
	if reads {
		s.queries = append(s.queries, Routine{Kind: first, Place: Place{s.script, s.line}})
	}
}
