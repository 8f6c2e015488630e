package sqlparse

import (
	"slices"
	"strings"
)

var (
	// inertActions begin the actions of ALTER TABLE that change no column, key or name.
	inertActions = words(`owner enable disable reset unset cluster replica validate no force not check nocheck
		engine auto_increment default character charset collate convert algorithm lock order row_format partition remove coalesce
		reorganize exchange truncate rebuild switch suspend resume refresh recluster options discard import optimize analyze depends
		materialize clear freeze unfreeze move fetch execute key_block_size stats_persistent`)
	actions = words("add drop rename alter modify change attach detach comment set inherit swap update delete")
	// notColumns are what ADD, DROP and the like may name instead of a column.
	notColumns = words("constraint index key partition check default period row search clustering projection statistics system")
	// inertOnColumns begin what ALTER COLUMN does besides changing a type, a default or NOT NULL.
	inertOnColumns = words("set reset unset drop add restart options encode first after remove codec ttl")
)

func (s *Schema) alter(p *parser) {
	for p.is("algorithm") || p.is("definer") || p.is("sql", "security") { // of a view in MySQL
		for !p.done() && !p.is("view") && !p.is("event") {
			p.skip()
		}
	}
	p.takeAny("online", "ignore")
	switch kind := p.relationKind(); {
	case kind != "":
		s.alterRelation(p, kind)
	case p.takeAny("schema", "database"):
		s.alterSchema(p)
	case p.takeAny("type", "domain"):
		s.alterType(p)
	case p.take("index"):
		s.alterIndex(p)
	case s.alterRoutine(p), p.takeAny("session", "system", "authorization", "account", "large", "routine"):
	case !otherObjects[p.key()] && !otherObjects[p.peek(1).key] && !otherObjects[p.peek(2).key]:
		p.want("TABLE, VIEW or another kind of object")
	}
}

func (s *Schema) alterRelation(p *parser, kind Kind) {
	optional := p.take("if", "exists") || s.block.reach() > runs
	only := p.take("only")
	written := nameOf(p.path())
	if s.isTemporary(written) {
		return
	}
	name, t := s.find(written)
	p.take("*")
	p.onCluster()
	if kind == View && (p.is("as") || p.is("(") || p.is("with")) || p.take("modify", "query") {
		view := &Table{Name: name, Kind: kind, At: Place{s.script, s.line}}
		if t != nil {
			view.Kind, view.Fills = t.Kind, t.Fills
		}
		s.define(p, view)
		s.add(view)
		return
	}
	if t == nil && optional && s.outer == nil && !p.is("add") || t == nil && p.is("rename", "to") && s.renameOther(p, name.Table) {
		return
	}
	if t == nil {
		// pg_dump alters sequences as tables, so keep only what gains a shape.
		t = s.altered(name, kind)
		defer func() {
			if len(t.Columns)+len(t.ForeignKeys)+len(t.PrimaryKey)+len(t.Comment) == 0 {
				s.remove(t)
			}
		}()
	}
	defer s.nameKeys(t)
	if start := p.i; s.dialect.in(Postgres, MySQL) { // these two drop first, wherever the statement says so
		key := t.PrimaryKey
		s.actions(p, t, only, func(verb string) bool { return verb == "drop" })
		if s.dialect == MySQL && !slices.Equal(key, t.PrimaryKey) {
			defer s.afterKeyChange(p, t, key, slices.ContainsFunc(key, func(name string) bool { return t.column(name) < 0 }))
		}
		p.i = start
		s.actions(p, t, only, func(verb string) bool { return verb != "drop" })
	} else {
		s.actions(p, t, only, func(string) bool { return true })
	}
}

// actions reads the list of actions in ALTER TABLE, and applies those chosen.
func (s *Schema) actions(p *parser, t *Table, only bool, chosen func(verb string) bool) {
	for verb, more := "", true; more; more = p.take(",") {
		if p.take("with") {
			p.skip() // CHECK or NOCHECK
		}
		// SQL Server and Snowflake write ADD a int, b int.
		if verb == "" || inertActions[p.key()] || actions[p.key()] {
			if verb = p.key(); !inertActions[verb] && !actions[verb] {
				p.want("an action such as ADD, DROP or RENAME")
			}
			p.i++
		}
		if chosen(verb) {
			s.action(p, t, verb, only)
		}
		p.skipItem()
	}
}

// renameOther follows PostgreSQL's ALTER TABLE … RENAME TO of a key or a sequence, and reports whether it is one.
func (s *Schema) renameOther(p *parser, old string) bool {
	return s.renameConstraint(old, p.value(p.peek(2))) || strings.HasSuffix(old, "_seq") || strings.HasSuffix(old, "_idx") || strings.HasSuffix(old, "_key")
}

// onCluster passes over the servers on which ClickHouse runs a statement.
func (p *parser) onCluster() {
	if p.take("on", "cluster") {
		p.skip()
	}
}

func (s *Schema) action(p *parser, t *Table, verb string, only bool) {
	if actions[verb] && verb != "set" && verb != "comment" && verb != "update" && verb != "delete" {
		s.changes++
	}
	switch verb {
	case "add":
		s.addTo(p, t, only)
	case "drop":
		s.dropFrom(p, t, only)
	case "rename":
		s.renameIn(p, t)
	case "alter", "modify", "change":
		start := p.i
		s.changeColumn(p, t, verb)
		for _, heir := range t.descendants() {
			if p.i = start; !only {
				s.changeColumn(p, heir, verb)
			}
		}
	case "attach", "detach":
		s.attach(p, t, verb == "attach")
	case "inherit":
		if _, parent := s.find(nameOf(p.path())); parent != nil {
			t.adopt(parent)
		}
	case "no":
		if p.take("inherit") {
			if _, parent := s.find(nameOf(p.path())); parent != nil {
				t.leave(parent)
			}
		}
	case "swap":
		p.expect("with")
		s.swap(t, s.existing(p))
	case "comment":
		if p.take("column") {
			p.take("if", "exists")
			c := t.columnToChange(p, p.name())
			c.Comment = p.text()
			return
		}
		p.take("=")
		t.Comment = p.text()
	case "update", "delete": // ClickHouse changes rows so
		p.skipRest()
	case "set":
		if p.take("schema") {
			s.move(p, t, Name{Schema: p.name(), Table: t.Name.Table})
		} else {
			p.description(&t.Comment)
		}
	}
}

func (s *Schema) attach(p *parser, t *Table, attach bool) {
	if p.expect("partition"); s.dialect == ClickHouse {
		return
	}
	child := s.altered(nameOf(p.path()), BaseTable)
	if child.PartitionOf = (Name{}); !attach {
		child.leave(t)
		return
	}
	child.PartitionOf = s.refer(child, t.Name)
	child.adopt(t)
	for i := range child.Columns {
		child.Columns[i].inherited = true
	}
}

func (s *Schema) addTo(p *parser, t *Table, only bool) {
	column := p.takeAny("column", "columns")
	keep := p.take("if", "not", "exists") || s.block.reach() > runs
	switch {
	case p.is("("):
		s.elements(p, t)
	case !column && p.is("default"): // SQL Server: ADD DEFAULT 0 FOR a
		s.defaultFor(p, t, "")
	case !column && (s.constraint(p, t) || p.is("partition") || p.is("row", "access") || p.is("search", "optimization") || p.is("system", "versioning")):
	case keep && t.column(p.value(p.peek(0))) >= 0:
	default:
		t.passOn(s.columnDefinition(p, t, ""))
	}
	for _, heir := range t.descendants() {
		for _, name := range t.PrimaryKey {
			if i := heir.column(name); i >= 0 && !only {
				heir.Columns[i].NotNull = true
			}
		}
	}
}

func (s *Schema) dropFrom(p *parser, t *Table, only bool) {
	switch {
	case p.take("primary", "key"), p.is("index") && lower(p.value(p.peek(1))) == "primary":
		s.dropPrimaryKey(t, false)
	case p.take("foreign", "key"):
		s.dropConstraint(p, t, true)
	case p.take("constraint"):
		for i, c := range t.Columns {
			if c.defaultName != "" && strings.EqualFold(c.defaultName, p.value(p.peek(0))) {
				t.Columns[i].HasDefault = false
			}
		}
		s.dropConstraint(p, t, false)
	case notColumns[p.key()] && (t.column(p.key()) < 0 || p.peek(1).isName() && p.peek(1).key != "cascade" && p.peek(1).key != "restrict"):
		if p.takeAny("index", "key") {
			p.take("if", "exists")
			t.dropUniqueKey(p.value(p.peek(0)))
		}
	default:
		p.takeAny("column", "columns")
		optional := p.take("if", "exists")
		names := []string{}
		if p.is("(") {
			names = p.names()
		} else {
			names = append(names, strings.Join(p.path(), "."))
		}
		for _, name := range names {
			if t.column(name) < 0 && (t.Partial || !optional) {
				p.absent("it drops the column %s of %s, which the scripts do not create", name, t.Name)
			}
			cascade := p.is("cascade") && s.dialect != MySQL
			s.dropColumn(t, name, cascade)
			s.dropInherited(t, name, only, cascade)
		}
	}
}

func (s *Schema) renameIn(p *parser, t *Table) {
	switch {
	case p.takeAny("to", "as"), p.peek(1).kind == tokEnd, p.peek(1).key == ".", p.peek(1).key == ",":
		s.move(p, t, nameOf(p.path()))
	case p.take("constraint"):
		old := p.name()
		p.expect("to")
		s.renameKey(t, old, p.name())
	case notColumns[p.key()] && p.peek(1).key != "to":
	default:
		p.take("column")
		optional := p.take("if", "exists")
		old := p.name()
		if p.expect("to"); optional && t.column(old) < 0 && !t.Partial {
			return
		}
		to := p.name()
		for _, table := range append(t.descendants(), t) {
			s.renameColumn(p, table, old, to)
		}
	}
}

var notModifiedColumns = words("ttl order setting sample comment refresh definer sql")

func (s *Schema) changeColumn(p *parser, t *Table, verb string) {
	if !p.take("column") && (p.is("(") || s.dialect == ClickHouse && notModifiedColumns[p.key()] ||
		t.column(p.key()) < 0 && (notColumns[p.key()] || afterType[p.key()] || p.is("diststyle") || p.is("compound"))) {
		if p.is("(") {
			p.failAt(p.peek(0).pos, "changes to several columns in one parenthesis are not supported")
		}
		return
	}
	optional := p.take("if", "exists")
	at := s.here(p)
	name := p.name()
	if optional && t.column(name) < 0 && !t.Partial {
		return
	}
	c := t.columnToChange(p, name)
	if t.Query == "" {
		c.At = at
	}
	switch {
	case s.dialect.in(MySQL, Generic, Databricks) && verb == "change" && p.peek(1).isName() && !slices.Contains([]string{"type", "set", "drop", "comment", "after"}, p.key()),
		s.dialect == MySQL && verb == "change":
		renamed := p.value(p.peek(0))
		s.renameColumn(p, t, name, renamed)
		s.columnDefinition(p, t, renamed)
	case s.dialect.in(MySQL, Generic) && verb == "modify":
		p.i--
		s.columnDefinition(p, t, name)
	case p.take("type"), p.take("set", "data", "type"):
		s.setType(p, t, c)
	case p.take("set", "not", "null"):
		c.NotNull = true
	case p.take("drop", "not", "null"):
		c.NotNull = false
	case p.take("set", "default"), p.take("add", "generated"), p.take("default"):
		c.HasDefault = !p.is("null")
	case p.take("drop", "default"), p.take("drop", "identity"), p.take("drop", "expression"):
		c.HasDefault, c.madeFrom = false, nil
	case p.is("set") && p.peek(1).key == "options", p.is("comment"):
		p.take("set")
		p.description(&c.Comment)
	case inertOnColumns[p.key()]:
	case s.dialect.in(SQLServer, Snowflake, ClickHouse, Generic):
		s.setType(p, t, c)
		c.NotNull = p.take("not", "null") || s.dialect == Snowflake && c.NotNull
	default:
		p.want("a change such as TYPE, SET or DROP")
	}
}

// alterSchema follows the ALTER of a schema or a database, which may rename its tables.
func (s *Schema) alterSchema(p *parser) {
	whole := p.peek(-1).key == "database" && !s.dialect.databaseIsSchema()
	p.take("if", "exists")
	if !p.peek(0).isName() {
		return
	}
	switch path := p.path(); {
	case p.take("rename", "to"), p.take("modify", "name", "="):
		s.renameContainer(path, whole, nameOf(p.path()).Table)
	case p.take("transfer"):
		if p.peek(1).key == "::" && !p.take("object", "::") {
			return
		}
		if len(s.routines[lower(p.value(p.token(len(p.tokens)-2)))]) == 0 {
			t := s.existing(p)
			s.rename(t, Name{Schema: path[0], Table: t.Name.Table})
		}
	case p.take("swap", "with"):
		const aside = "\x00"
		other := p.path()
		s.renameContainer(path, whole, aside)
		s.renameContainer(other, whole, path[len(path)-1])
		s.renameContainer(append(path[:len(path)-1:len(path)-1], aside), whole, other[len(other)-1])
	}
}
