package sqlparse

import (
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// SQL in strings, and the calls by which a script runs code that it has defined.

const (
	maxNesting = 8      // of strings and calls inside each other
	maxCalls   = 20_000 // in all the scripts of a schema
	// unknownPart stands in a string for a value that is only known when the script runs.
	unknownPart = "${_}"
)

// A stringValue is what an expression may give: one of some texts, which may have unknown parts.
type stringValue struct {
	texts []string
	exact bool // no part of them is unknown
}

var formatSpecifier = lazyregexp.New(`%(\d+\$)?[IsL]`)

// stringValue takes the rest of an item, and returns what is known of the string that it gives.
func (s *Schema) stringValue(p *parser) stringValue {
	start := p.i
	for !p.itemEnds() && !p.is("using") && !p.is("into") && (p.i == start || !p.is("from") && !p.is("where")) {
		p.skip()
	}
	from, to := start, p.i
	if p.tokens[from].key == "select" {
		from++
	}
	for p.token(from).key == "(" && p.closer[from] == to-1 {
		if from, to = from+1, to-1; p.tokens[from].key == "select" {
			from++
		}
	}
	switch first := p.token(from); {
	case from >= to:
		return stringValue{}
	case first.key == "format" && p.token(from+2).kind == tokString:
		text := p.value(p.token(from + 2))
		filled := formatSpecifier.ReplaceAllLiteralString(text, unknownPart)
		return stringValue{[]string{filled}, filled == text && p.token(from+3).key != "||"}
	case first.key == "if" && p.closer[from+1] == to-1: // MySQL's way to guard a statement
		if yes, no := p.token(to-4), p.token(to-2); yes.kind == tokString && no.kind == tokString && p.token(to-5).key == "," {
			return stringValue{[]string{p.value(yes), p.value(no)}, true}
		}
		return stringValue{}
	case first.key == "concat" && p.closer[from+1] == to-1:
		from, to = from+2, to-1
	case to == from+1 && first.kind != tokString:
		return s.variables[lower(p.value(first))]
	}
	var text strings.Builder
	exact, inUnknown := true, false
	for i := from; i < to; i = max(i, p.closer[i]) + 1 {
		switch t := p.tokens[i]; {
		case t.kind == tokString:
			text.WriteString(p.value(t))
			inUnknown = false
		case t.key != "||" && t.key != "+" && t.key != "," && !inUnknown:
			text.WriteString(unknownPart)
			exact, inUnknown = false, true
		}
	}
	return stringValue{[]string{text.String()}, exact}
}

// assign follows NAME = value or NAME := value, and reports whether that comes next.
func (s *Schema) assign(p *parser) bool {
	start := p.i
	for p.peek(1).key == "." {
		p.i += 2
	}
	name := p.peek(0)
	if !name.isName() && name.kind != tokVariable || p.peek(1).key != "=" && p.peek(1).key != ":=" && p.peek(1).key != "+" {
		p.i = start
		return false
	}
	p.i += 2
	s.setVariable(lower(p.value(name)), s.stringValue(p))
	return true
}

func (s *Schema) setVariable(name string, v stringValue) {
	if s.block.reach() > guarded { // it may keep its earlier value
		v.exact = false
	}
	s.variables[name] = v
}

// declare follows the declarations of variables, which may give them a string.
func (s *Schema) declare(p *parser) {
	for more := true; more && !p.done(); more = p.take(",") {
		name := lower(p.value(p.peek(0)))
		delete(s.variables, name)
		for !p.itemEnds() {
			if p.takeAny("=", ":=", "default") {
				s.setVariable(name, s.stringValue(p))
			} else {
				p.skip()
			}
		}
	}
}

// prepare follows MySQL's PREPARE name FROM text. What PostgreSQL prepares changes no schema.
func (s *Schema) prepare(p *parser) {
	name := lower(p.name())
	if s.variables[name] = (stringValue{[]string{""}, true}); p.take("from") {
		s.variables[name] = s.stringValue(p)
	}
}

// do follows an anonymous block.
func (s *Schema) do(p *parser) {
	var body token
	for language := "plpgsql"; !p.done(); p.i++ {
		if p.peek(-1).key == "language" {
			language = lower(p.value(p.peek(0)))
		} else if p.peek(0).kind == tokString {
			body = p.peek(0)
		}
		if language != "plpgsql" {
			p.failAt(0, "a block in %s is not read", abridge(language, 40))
		}
	}
	if body.kind != tokString {
		return // MySQL's DO only evaluates an expression
	}
	p.i = 1
	for p.peek(0).pos < body.pos {
		p.i++
	}
	s.runBody(p, p.value(body), s.here(p).Line, s.pinned)
}

// runBody applies procedural code. If it is pinned, all of it counts as being on the line given.
func (s *Schema) runBody(p *parser, body string, line int, pinned bool) {
	if s.calls++; s.nesting >= maxNesting || s.calls > maxCalls {
		p.failAt(0, "code that runs other code is followed only %d levels deep, and %d times in all", maxNesting, maxCalls)
	}
	outer, wasPinned, at := s.block, s.pinned, s.line
	// Such code mostly catches the error of work that is done already.
	s.block, s.pinned, s.nesting = blocks{inRoutine: true, floor: guarded}, pinned, s.nesting+1
	s.run(body, line)
	s.block, s.pinned, s.line, s.nesting = outer, wasPinned, at, s.nesting-1
}

// runValue applies the SQL in a string, if it is known. Otherwise it must be plain that it changes no schema.
func (s *Schema) runValue(p *parser, v stringValue) {
	if len(v.texts) == 0 || s.nesting >= maxNesting {
		p.failAt(0, "it runs SQL that is only known when the script runs")
	}
	for _, text := range v.texts {
		if v.exact {
			s.runBody(p, text, s.line, true)
		} else if s.wouldChange(text) {
			p.failAt(0, "it runs SQL that is put together when the script runs")
		}
	}
}

// execute follows EXECUTE, EXEC and CALL, of a string or of a procedure.
func (s *Schema) execute(p *parser) {
	call := p.peek(-1).key == "call"
	if p.peek(0).kind == tokVariable && p.peek(1).key == "=" { // the result's variable
		p.i += 2
	}
	if p.takeAny("as", "task") {
		return
	}
	if !call && (s.dialect != SQLServer || !p.peek(0).isName()) {
		p.take("immediate")
		s.runValue(p, s.stringValue(p))
		return
	}
	switch name := lower(nameOf(p.path()).Table); name {
	case "sp_executesql":
		if p.peek(1).key == "=" {
			p.i += 2
		}
		s.runValue(p, s.stringValue(p))
	case "sp_addextendedproperty", "sp_updateextendedproperty":
		s.describe(p)
	case "sp_rename":
		s.renameObject(p)
	default:
		if !s.call(p, name) && !isHarmless(name) {
			p.failAt(0, "what the procedure %s does to the schema is not known", name)
		}
	}
}

// call applies the routines of a name, and reports whether the scripts define any.
func (s *Schema) call(p *parser, name string) (defined bool) {
	root := s
	for root.outer != nil {
		root = root.outer
	}
	for _, r := range root.routines[name] {
		switch {
		case r.Kind != Function && r.Kind != Procedure:
			continue
		case !r.isSQL():
			p.failAt(0, "what %s does to the schema is not known, since it is written in %s", name, r.language)
		case r.mayDefine():
			s.runBody(p, r.Body, s.line, true)
		}
		defined = true
	}
	return defined
}

var (
	// harmlessRoutines are those of databases and their common extensions that scripts call, and that change no table's columns.
	harmlessRoutines = words(`setval nextval set_config now version count format concat coalesce if cast database current_database current_setting sleep
		create_hypertable set_chunk_time_interval set_integer_now_func add_dimension refresh_continuous_aggregate
		create_distributed_table create_reference_table schedule unschedule get_lock release_lock
		sp_addrolemember sp_droprolemember sp_addsrvrolemember sp_dropextendedproperty sp_refreshview sp_refreshsqlmodule sp_recompile sp_updatestats
		sp_fulltext_database sp_db_vardecimal_storage_format sp_dboption sp_configure sp_changedbowner sp_settriggerorder sp_tableoption sp_getapplock sp_releaseapplock`)
	// shapingFunctions are those that do, wherever they are called.
	shapingFunctions = words("addgeometrycolumn dropgeometrycolumn dropgeometrytable dblink_exec create_parent")
)

func isHarmless(name string) bool {
	return harmlessRoutines[name] || strings.HasPrefix(name, "pg_") || strings.HasSuffix(name, "_policy")
}

// describe follows the procedures by which SQL Server keeps comments.
func (s *Schema) describe(p *parser) {
	a := p.procedureArguments("name", "value", "level0type", "level0name", "level1type", "level1name", "level2type", "level2name")
	_, t := s.find(Name{Schema: a["level0name"], Table: a["level1name"]})
	switch {
	case t == nil || !strings.EqualFold(a["name"], "MS_Description"):
	case a["level2type"] == "":
		t.Comment = a["value"]
	case strings.EqualFold(a["level2type"], "column"):
		t.columnToChange(p, a["level2name"]).Comment = a["value"]
	}
}

// renameObject follows SQL Server's sp_rename.
func (s *Schema) renameObject(p *parser) {
	a := p.procedureArguments("objname", "newname", "objtype")
	parts := strings.Split(strings.NewReplacer("[", "", "]", "").Replace(a["objname"]), ".")
	last, kind := len(parts)-1, lower(a["objtype"])
	_, holder := s.find(nameOf(parts[:last]))
	_, t := s.find(nameOf(parts))
	switch {
	case holder != nil && (kind == "column" || kind == "" && holder.column(parts[last]) >= 0):
		s.renameColumn(p, holder, parts[last], a["newname"])
	case t != nil:
		s.rename(t, Name{Table: a["newname"]})
	case s.renameConstraint(parts[last], a["newname"]), kind == "index", kind == "statistics":
	default:
		s.changes++
		p.absent("it renames %s, which the scripts do not create", abridge(a["objname"], 80))
	}
}

// procedureArguments reads arguments given by position or as @name = value.
func (p *parser) procedureArguments(names ...string) map[string]string {
	values := map[string]string{}
	for _, name := range names {
		if t := p.peek(0); t.kind == tokVariable && p.peek(1).key == "=" {
			name = strings.ToLower(p.src[t.pos+1 : t.end])
			p.i += 2
		}
		if !p.done() && !p.is("null") {
			values[name] = p.value(p.peek(0))
		}
		p.skipItem()
		p.take(",")
	}
	return values
}
