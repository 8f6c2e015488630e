package sqlparse

import (
	"cmp"
	"slices"
	"strings"
)

// RoutineKind is a kind of code that a database keeps.
type RoutineKind string

// The kinds of routine. A rule counts as a trigger, and an event or a task as a procedure.
const (
	Function  RoutineKind = "function"
	Procedure RoutineKind = "procedure"
	Trigger   RoutineKind = "trigger"
)

var routineKinds = map[string]RoutineKind{
	"function": Function, "procedure": Procedure, "proc": Procedure, "event": Procedure, "task": Procedure, "trigger": Trigger, "rule": Trigger,
}

// Routine is a function, a procedure or a trigger as the scripts leave it.
type Routine struct {
	Kind    RoutineKind
	Name    Name // whose Table is its own name
	At      Place
	Comment string
	Body    string
	BodyAt  Place
	// Parameters are those that a caller gives, in order.
	Parameters []Parameter
	// On is the table of a trigger, if the scripts have it.
	On *Table
	// Uses is set by [Schema.Routines].
	Uses Uses

	language   string
	signature  []string // the last word of each parameter's type
	parameters wordSet
	watched    []string // the columns in a trigger's UPDATE OF and WHEN
	executes   Name     // the function of a trigger
	database   string   // and path are those in which its names are looked for
	path       []string
	defines    *bool // whether its body has a word that can change a schema, once that is known
}

func (r *Routine) isSQL() bool {
	return r.language == "" || r.language == "sql" || r.language == "plpgsql"
}

var definingWords = words("create alter drop rename execute exec call perform prepare into")

// mayDefine reports whether running the routine may change a schema.
func (r *Routine) mayDefine() bool {
	if r.defines == nil {
		r.defines = new(false)
		l := newLexer(r.Body, Generic)
		for t := l.next(); t.kind != tokEnd && !*r.defines; t = l.next() {
			*r.defines = definingWords[t.key] || t.kind == tokUnclosed
		}
	}
	return *r.defines
}

// Routines returns those that exist after the scripts read so far, in order, with what they use of the final tables.
func (s *Schema) Routines() (all []*Routine) {
	for _, list := range s.routines {
		for _, r := range list {
			if r.On == nil || !r.On.dropped {
				all = append(all, r)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Routine) int {
		return cmp.Or(a.At.Script-b.At.Script, a.At.Line-b.At.Line, cmp.Compare(a.Name.Table, b.Name.Table), slices.Compare(a.signature, b.signature))
	})
	defer func(database string, path []string) { s.database, s.path = database, path }(s.database, s.path)
	for _, r := range all {
		s.database, s.path = r.database, r.path
		r.Uses = s.usesOf(r)
	}
	return all
}

// RoutinesOf reads the definitions of routines against tables that come from a database's own catalog.
func RoutinesOf(definitions []string, d Dialect, tables []*Table) []*Routine {
	s := NewSchema(d)
	for _, t := range tables {
		s.database, s.byName[s.keyOf(t.Name)] = t.Name.Database, t
	}
	for _, definition := range definitions {
		s.Read(definition) // a database writes them in one regular form
	}
	return s.Routines()
}

// routineHead takes the kind, the name and the parameters of a routine, if they come next.
func (s *Schema) routineHead(p *parser) *Routine {
	if p.is("event", "trigger") {
		p.i++
	}
	r := &Routine{Kind: routineKinds[p.key()], At: Place{s.script, s.line}, parameters: wordSet{}, database: s.database, path: s.path}
	if r.Kind == "" {
		return nil
	}
	p.i++
	_ = p.take("if", "not", "exists") || p.take("if", "exists")
	s.routineName(p, r)
	return r
}

func (s *Schema) routineName(p *parser, r *Routine) {
	r.Name, r.signature = s.qualify(nameOf(p.path())), nil
	if !p.take("(") {
		return
	}
	for r.signature = []string{}; !p.take(")"); p.take(",") {
		out := p.is("out") && s.dialect == Postgres
		p.takeAny("in", "out", "inout", "variadic")
		r.parameters[lower(p.value(p.peek(0)))] = true
		last := ""
		for ; !p.itemEnds() && !p.is("default") && !p.is("="); p.skip() {
			if p.peek(0).isName() {
				last = lower(p.value(p.peek(0)))
			}
		}
		if p.skipItem(); !out {
			r.signature = append(r.signature, last)
		}
		if p.done() {
			return
		}
	}
}

// Parameter is a parameter of a function or a procedure. It may have no name.
type Parameter struct {
	Name, Type string
	HasDefault bool
}

// typeStarts are the first words of the types that have several, and so are no parameter's name.
var typeStarts = map[string]wordSet{
	"double": words("precision"), "character": words("varying"), "bit": words("varying"), "timestamp": words("with without"), "time": words("with without"),
}

// parametersAt reads the parameters of the routine whose kind is at a token, and leaves the parser where it was.
func (s *Schema) parametersAt(p *parser, start int) (all []Parameter) {
	defer func(i int) { p.i = i }(p.i)
	p.i = start + 1
	p.take("if", "not", "exists")
	p.path()
	enclosed := p.take("(")
	ends := func() bool { return p.itemEnds() || !enclosed && (p.is("as") || p.is("with")) }
	for more := enclosed && !p.is(")") || p.peek(0).kind == tokVariable; more; more = p.take(",") { // SQL Server needs no parenthesis
		var param Parameter
		out := p.is("out") && s.dialect == Postgres
		p.takeAny("in", "out", "inout", "variadic")
		if next := p.peek(1); next.isName() && next.key != "default" && !typeStarts[p.key()][next.key] {
			param.Name = lower(p.value(p.peek(0)))
			p.i++
			p.take("as")
		}
		from := p.i
		for !ends() && !p.is("default") && !p.is("=") {
			p.skip()
		}
		param.Type, param.HasDefault = p.since(from), !ends()
		for !ends() {
			p.skip()
		}
		if !out {
			all = append(all, param)
		}
	}
	return all
}

// createRoutine follows the definition of a routine, if one comes next.
func (s *Schema) createRoutine(p *parser) {
	start := p.i
	r := s.routineHead(p)
	if r == nil {
		return
	}
	if r.Kind == Trigger {
		s.triggerHead(p, r)
	} else {
		r.Parameters = s.parametersAt(p, start)
	}
	for !p.done() {
		switch {
		case p.take("language"):
			r.language = lower(p.name())
		case p.take("returns", "table", "("):
			p.i--
			for _, name := range p.names() {
				r.parameters[lower(name)] = true
			}
		case p.take("set", "search_path"):
			outer := s.path
			p.takeAny("to", "=")
			var list []string
			for more := !p.is("from"); more; more = p.take(",") {
				list = append(list, p.name())
			}
			s.setPath(strings.Join(list, ","))
			r.path, s.path = append(s.path, outer...), outer
		case p.description(&r.Comment):
		case p.is("as") && p.peek(1).kind == tokString && p.peek(-1).key != "execute":
			p.i++
			r.BodyAt, r.Body = s.here(p), p.name()
		case p.take("execute", "function"), p.take("execute", "procedure"):
			r.executes = nameOf(p.path())
		case p.is("as") && p.peek(-1).key != "execute" && p.peek(-1).kind != tokVariable && r.On == nil, p.is("as") && s.dialect == SQLServer && r.On != nil,
			p.is("begin"), p.is("return"), p.is("do"), p.is("call"), p.is("if"), p.is("set") && s.dialect == MySQL && p.peek(-1).key != "character", r.Kind != Trigger && p.atAccess():
			p.takeAny("as", "do")
			r.BodyAt, r.Body, p.i = s.here(p), p.src[p.peek(0).pos:], len(p.tokens)-1
		default:
			p.skip()
		}
	}
	key := lower(r.Name.Table)
	s.routines[key] = append(slices.DeleteFunc(s.routines[key], func(old *Routine) bool {
		same := s.sameRoutine(old, r) && (slices.Equal(old.signature, r.signature) || !s.dialect.in(Postgres, Redshift, Snowflake))
		if same && r.Comment == "" {
			r.Comment = old.Comment
		}
		return same || old.On != nil && old.On.dropped
	}), r)
}

// triggerHead reads a trigger as far as its body.
func (s *Schema) triggerHead(p *parser, r *Routine) {
	rule := p.is("as", "on")
	for !p.done() && (rule && !p.take("to") || !rule && !p.take("on")) {
		for more := p.take("update", "of"); more; more = p.take(",") {
			r.watched = append(r.watched, p.name())
		}
		if !p.is("on") || rule {
			p.skip()
		}
	}
	if p.done() || p.is("database") || p.is("all", "server") || strings.HasPrefix(p.key(), "ddl_command") || p.is("sql_drop") {
		return
	}
	name, t := s.find(nameOf(p.path()))
	if r.On = t; t == nil {
		r.On = &Table{Name: name, Partial: true}
	}
	r.Name.Database, r.Name.Schema = name.Database, name.Schema
	for start := p.i; !p.done(); p.i++ {
		if p.is("execute") || p.is("begin") || p.is("do") || p.is("as") && s.dialect == SQLServer {
			return
		}
		if p.peek(-1).key == "row" && !p.is("when") && p.i > start { // MySQL's body may be one statement
			if p.takeAny("follows", "precedes") {
				p.skip()
			}
			if p.atAccess() {
				r.BodyAt, r.Body, p.i = s.here(p), p.src[p.peek(0).pos:], len(p.tokens)-1
			}
			return
		}
		if (p.is("new", ".") || p.is("old", ".")) && p.peek(2).isName() {
			r.watched = append(r.watched, p.value(p.peek(2)))
		}
	}
}

// sameRoutine reports whether a statement about a routine may mean one of the same name that exists.
func (s *Schema) sameRoutine(old, named *Routine) bool {
	if old.Kind == Trigger && named.On != nil && old.On != nil {
		return named.Kind == Trigger && s.keyOf(old.On.Name) == s.keyOf(named.On.Name)
	}
	return old.Kind == named.Kind && (old.Kind == Trigger || s.keyOf(old.Name) == s.keyOf(named.Name))
}

// routinesMeant takes the rest of a routine's name in DROP, ALTER or COMMENT, and returns those that it means.
func (s *Schema) routinesMeant(p *parser, named *Routine) (meant []*Routine) {
	if named.Kind == Trigger && p.take("on") {
		name, _ := s.find(nameOf(p.path()))
		named.On = &Table{Name: name}
	}
	for _, r := range s.routines[lower(named.Name.Table)] {
		if !s.sameRoutine(r, named) || named.signature != nil && len(named.signature) != len(r.signature) {
			continue
		}
		if named.signature != nil && slices.Equal(named.signature, r.signature) {
			return []*Routine{r}
		}
		meant = append(meant, r) // a type has several spellings
	}
	return meant
}

func (s *Schema) forget(r *Routine) {
	key := lower(r.Name.Table)
	s.routines[key] = slices.DeleteFunc(s.routines[key], func(other *Routine) bool { return other == r })
}

// dropRoutines follows the DROP of routines, and reports whether that comes next.
func (s *Schema) dropRoutines(p *parser, cascade bool) bool {
	named := s.routineHead(p)
	for more := named != nil; more; {
		for _, r := range s.routinesMeant(p, named) {
			if s.forget(r); cascade && r.Kind == Function {
				s.dropCallers(r.Name.Table)
			}
		}
		if more = p.take(","); more {
			s.routineName(p, named)
		}
	}
	return named != nil
}

// dropCallers drops the triggers and the views that call a function.
func (s *Schema) dropCallers(function string) {
	for key, list := range s.routines {
		s.routines[key] = slices.DeleteFunc(list, func(r *Routine) bool { return strings.EqualFold(r.executes.Table, function) })
	}
	for _, t := range s.tables {
		if !t.dropped && t.isView() && strings.Contains(Normalize(t.Query, s.dialect), " "+lower(function)+" (") {
			s.dropTable(t, true)
		}
	}
}

// alterRoutine follows an ALTER of a routine, and reports whether that comes next.
func (s *Schema) alterRoutine(p *parser) bool {
	if routineKinds[p.key()] != "" && s.dialect == SQLServer {
		s.createRoutine(p)
		return true
	}
	named := s.routineHead(p)
	if named == nil {
		return false
	}
	meant, to := s.routinesMeant(p, named), named.Name
	if p.take("rename", "to") {
		to.Table = nameOf(p.path()).Table
	} else if p.take("set", "schema") {
		to.Schema = p.name()
	}
	for _, r := range meant {
		s.forget(r)
		r.Name, s.routines[lower(to.Table)] = to, append(s.routines[lower(to.Table)], r)
	}
	if named.Kind == Function && to.Table != named.Name.Table {
		for _, list := range s.routines {
			for _, r := range list {
				if r.executes.Table == named.Name.Table {
					r.executes = to
				}
			}
		}
	}
	return true
}

func (s *Schema) commentOnRoutine(p *parser) {
	if named := s.routineHead(p); named != nil {
		meant := s.routinesMeant(p, named)
		if p.take("is") && !p.is("null") {
			text := p.text()
			for _, r := range meant {
				r.Comment = text
			}
		}
	}
}
