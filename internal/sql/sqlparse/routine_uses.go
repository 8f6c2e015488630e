package sqlparse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Uses is what a routine does with tables. Lines count from the first of its body, and 0 is its head.
type Uses struct {
	Reads, Writes               []TableUse
	ReadColumns, WrittenColumns []ColumnUse
	Calls                       []Call
	// Missing are the columns that it names, and that a script has dropped or renamed.
	Missing []Missing
	// Unknown is the first reason why it may use more, or is empty.
	Unknown string
}

// Call is a routine that another calls.
type Call struct {
	Routine *Routine
	Line    int
}

// routineVariables are those that code has without declaring them.
var routineVariables = words(`new old found sqlstate sqlerrm row_count
	tg_op tg_name tg_when tg_level tg_relid tg_relname tg_table_name tg_table_schema tg_nargs tg_argv`)

// usesOf reads the body of a routine against the tables as they are now.
func (s *Schema) usesOf(r *Routine) (u Uses) {
	if r.On != nil {
		u.Reads = []TableUse{{r.On.Name, 0}}
		for _, name := range r.watched {
			u.rowColumn(r.On, name, 0)
		}
	}
	if r.executes.Table != "" {
		for _, f := range s.routines[lower(r.executes.Table)] {
			if f.Kind == Function && (r.executes.Schema == "" || f.Name.Schema == r.executes.Schema) {
				u.Calls = append(u.Calls, Call{f, 0})
				s.rowColumns(&u, r.On, f.Body, func(int) int { return 0 })
			}
		}
		if len(u.Calls) == 0 {
			u.Unknown = "the scripts do not define its function " + r.executes.Table
		}
	}
	if !r.isSQL() {
		u.Unknown = "it is written in " + abridge(r.language, 40)
		return u
	}
	err := parse(r.Body, s.dialect, func(p *parser) {
		p.inRoutine = s.dialect != SQLServer
		s.rowColumns(&u, r.On, r.Body, p.line)
		s.readBody(p, r, &u)
	})
	if err != nil {
		u.Unknown = fmt.Sprintf("its body could not be read at its line %d: %s", err.Line, err.Message)
	}
	return u
}

// rowColumns adds the columns that a trigger's code names through NEW and OLD.
func (s *Schema) rowColumns(u *Uses, on *Table, body string, line func(pos int) int) {
	if on == nil {
		return
	}
	_ = parse(body, s.dialect, func(p *parser) { // a body that cannot be read is reported for its own routine
		for ; !p.done(); p.i++ {
			if (p.is("new", ".") || p.is("old", ".")) && p.peek(2).isName() {
				u.rowColumn(on, p.value(p.peek(2)), line(p.peek(0).pos))
			} else if (p.is("new") || p.is("old")) && (p.peek(2).key == "*" || p.peek(-1).key == "(") {
				u.Unknown = cmp.Or(u.Unknown, "it uses whole rows of "+on.Name.Table)
			}
		}
	})
}

func (u *Uses) rowColumn(on *Table, name string, line int) {
	switch i := on.column(name); {
	case i >= 0:
		u.ReadColumns = append(u.ReadColumns, ColumnUse{Source{on.Name, on.Columns[i].Name}, line})
	case on.Partial:
		u.ReadColumns = append(u.ReadColumns, ColumnUse{Source{on.Name, name}, line})
	case on.former[lower(name)]:
		u.Missing = append(u.Missing, Missing{name, []Name{on.Name}, line})
	}
}

func (s *Schema) readBody(p *parser, r *Routine, u *Uses) {
	variables, own := maps.Clone(routineVariables), wordSet{}
	maps.Copy(variables, r.parameters)
	variables[lower(r.Name.Table)] = true
	a := &accessReader{dialect: s.dialect, made: map[Name]Relation{}, variables: variables, lookup: func(n Name) Relation {
		if key := lower(n.Table); r.On != nil && n.Schema == "" && (key == "inserted" || key == "deleted") {
			n = r.On.Name
		}
		return s.relation(n)
	}}
	var quoted []Statement
	for declaring := false; !p.done(); p.i++ {
		t, before := p.peek(0), p.peek(-1).key
		declaring = t.key == "declare" && s.dialect != MySQL || declaring && t.key != "begin"
		switch name := lower(p.value(t)); {
		case !t.isName():
		case before == "declare", declaring && (before == ";" || before == ","), before == "for" && p.peek(1).key == "in", p.peek(1).key == ":=":
			variables[name] = true
		case before == "table" && (p.peek(-2).key == "create" || temporaryWords[p.peek(-2).key]), before == "exists" && temporaryWords[p.peek(-4).key]:
			own[name] = true
		case name == "execute" && s.dialect != SQLServer, name == "prepare", name == "sp_executesql", name == "exec" && p.peek(1).key == "(":
			if next := p.peek(1); next.kind == tokString && p.peek(2).key != "||" && p.peek(2).key != "+" {
				quoted = append(quoted, Statement{Text: p.value(next), Line: p.line(next.pos)})
			} else {
				u.Unknown = cmp.Or(u.Unknown, fmt.Sprintf("line %d runs SQL that is put together when it runs", p.line(t.pos)))
			}
		case p.peek(1).key == "(" && before != "into" || before == "exec" || before == "execute" || before == "." && (p.peek(-3).key == "exec" || p.peek(-3).key == "execute"):
			for _, called := range s.routines[name] {
				if called != r && called.Kind != Trigger {
					u.Calls = append(u.Calls, Call{called, p.line(t.pos)})
				}
			}
		}
	}
	p.i = 0
	a.readAll(p)
	for _, st := range quoted {
		a.read(st.Text, st.Line)
	}
	for _, acc := range a.found {
		s.addAccess(u, acc, func(n Name) bool { return isTemporary(n) || own[lower(n.Table)] && s.byName[s.keyOf(n)] == nil })
	}
}

// addAccess adds what a statement uses, but for the tables that last only while the routine runs.
func (s *Schema) addAccess(u *Uses, acc Access, passing func(Name) bool) {
	if acc.Err != nil {
		u.Unknown = cmp.Or(u.Unknown, fmt.Sprintf("its SQL could not be read at line %d: %s", acc.Err.Line, acc.Err.Message))
	}
	u.Reads = append(u.Reads, slices.DeleteFunc(acc.Reads, func(use TableUse) bool { return passing(use.Name) })...)
	columns, lineages := acc.Columns, []*Lineage{acc.Result}
	for _, w := range acc.Writes {
		if lineages = append(lineages, w.Lineage); w.Temporary || passing(w.Name) {
			continue
		}
		u.Writes, u.WrittenColumns = append(u.Writes, w.TableUse), append(u.WrittenColumns, w.Columns...)
		for _, out := range w.Lineage.Columns { // an INSERT need not list them
			if len(w.Columns) == 0 && w.Verb != Create {
				u.WrittenColumns = append(u.WrittenColumns, ColumnUse{Source{w.Name, out.Name}, w.Line})
			}
		}
	}
	for _, l := range lineages {
		if l == nil {
			continue
		}
		for _, source := range l.uses { // those that a star gives too
			columns = append(columns, ColumnUse{source, acc.Line})
		}
		if len(acc.Missing) == 0 {
			u.Unknown = cmp.Or(u.Unknown, l.Unknown)
		}
	}
	u.ReadColumns = append(u.ReadColumns, slices.DeleteFunc(columns, func(use ColumnUse) bool { return passing(use.Table) })...)
	for _, m := range acc.Missing {
		m.Tables = slices.DeleteFunc(slices.Clone(m.Tables), func(n Name) bool {
			t := s.byName[s.keyOf(n)]
			return t == nil || !t.former[lower(m.Column)]
		})
		if len(m.Tables) > 0 {
			u.Missing = append(u.Missing, m)
		} else { // it may be a variable
			u.Unknown = cmp.Or(u.Unknown, fmt.Sprintf("what %s on line %d stands for is not known", m.Column, m.Line))
		}
	}
}
