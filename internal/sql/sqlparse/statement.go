package sqlparse

import (
	"strings"
)

// passedOver begin the statements that shape no table.
var passedOver = words(`insert update delete merge replace upsert select with values ( copy load unload put get import export
	grant revoke deny reassign security begin start commit rollback end savepoint release abort lock unlock
	analyze analyse vacuum reindex cluster refresh truncate optimize repair check checkpoint flush msck cache uncache
	do call declare prepare deallocate if else while print raiserror throw return dbcc reconfigure waitfor enable disable
	pragma attach detach install reset discard show describe desc explain listen notify source backup restore bulk undrop`)

var readers = map[string]func(*Schema, *parser){
	"create": (*Schema).create, "alter": (*Schema).alter, "drop": (*Schema).drop, "rename": (*Schema).renameTables,
	"comment": (*Schema).comment, "use": (*Schema).use, "set": (*Schema).set,
	"exec": (*Schema).execute, "execute": (*Schema).execute,
}

func (s *Schema) apply(st Statement) *Error {
	l := newLexer(st.Text, s.dialect)
	first := l.next().key
	if first == `\` {
		s.connect(strings.Fields(st.Text))
		return nil
	}
	if passedOver[first] && !st.Unclosed {
		s.noteQuery(first, l)
		return nil // without holding the tokens of a million rows
	}
	return parse(st.Text, s.dialect, func(p *parser) {
		read := readers[first]
		if read == nil {
			p.want("a statement such as CREATE TABLE")
		}
		p.i++
		read(s, p)
	})
}

// connect follows psql's \c and \connect.
func (s *Schema) connect(fields []string) {
	if fields[0] != `\c` && fields[0] != `\connect` {
		return
	}
	for _, field := range fields[1:] {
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
	case what == "schema", what != "catalog" && s.dialect.in(MySQL, Databricks, Generic):
		s.path = parts
	default:
		s.database, s.path = parts[0], []string{s.dialect.defaultSchema()}
	}
}

func (s *Schema) set(p *parser) {
	p.takeAny("session", "local")
	if !p.takeAny("search_path", "schema") {
		return
	}
	p.takeAny("to", "=")
	var path []string
	for ; !p.done() && !p.is("default"); p.take(",") {
		for name := range strings.SplitSeq(p.name(), ",") {
			if name = strings.Trim(name, ` "`); name != "" && name != "$user" && name != "pg_catalog" {
				path = append(path, name)
			}
		}
	}
	if s.path = path; len(path) == 0 {
		s.path = []string{s.dialect.defaultSchema()}
	}
}

func (s *Schema) comment(p *parser) {
	p.take("if", "exists")
	p.expect("on")
	column := p.take("column")
	kind := BaseTable
	if !column {
		if kind = p.relationKind(); kind == "" {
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

// execute follows the procedures by which SQL Server comments and renames.
func (s *Schema) execute(p *parser) {
	if !p.peek(0).isName() {
		return
	}
	switch strings.ToLower(nameOf(p.path()).Table) {
	case "sp_addextendedproperty", "sp_updateextendedproperty":
		a := p.procedureArguments("name", "value", "level0type", "level0name", "level1type", "level1name", "level2type", "level2name")
		_, t := s.find(Name{Schema: a["level0name"], Table: a["level1name"]})
		switch {
		case t == nil || !strings.EqualFold(a["name"], "MS_Description"):
		case a["level2type"] == "":
			t.Comment = a["value"]
		case strings.EqualFold(a["level2type"], "column"):
			t.columnToChange(p, a["level2name"]).Comment = a["value"]
		}
	case "sp_rename":
		a := p.procedureArguments("objname", "newname", "objtype")
		parts := strings.Split(strings.NewReplacer("[", "", "]", "").Replace(a["objname"]), ".")
		last := len(parts) - 1
		if _, t := s.find(nameOf(parts[:last])); t != nil && t.column(parts[last]) >= 0 {
			s.renameColumn(p, t, parts[last], a["newname"])
		} else if _, t := s.find(nameOf(parts)); t != nil {
			s.rename(t, Name{Table: a["newname"]})
		}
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

func (s *Schema) drop(p *parser) {
	if p.takeAny("schema", "database") {
		whole := p.peek(-1).key == "database" && !s.dialect.in(MySQL, Databricks, Generic)
		p.take("if", "exists")
		name := nameOf(p.path()).Table
		for _, t := range s.byName {
			if whole && strings.EqualFold(t.Name.Database, name) || !whole && strings.EqualFold(t.Name.Schema, name) && t.Name.Database == s.database {
				s.dropTable(t, false)
			}
		}
		return
	}
	if p.relationKind() == "" {
		if key, _, ok := s.routine(p); ok {
			delete(s.routines, key)
		}
		return
	}
	p.take("if", "exists")
	cascade := p.token(len(p.tokens)-2).key == "cascade" && s.dialect != MySQL
	for more := true; more; more = p.take(",") {
		if _, t := s.find(nameOf(p.path())); t != nil {
			s.dropTable(t, cascade)
		}
	}
}
