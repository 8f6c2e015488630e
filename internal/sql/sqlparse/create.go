package sqlparse

// otherObjects are what CREATE makes besides relations.
var otherObjects = words(`index schema database catalog sequence type domain function procedure proc trigger event rule aggregate
	operator cast collation conversion extension language role user group login policy publication subscription server wrapper
	statistics tablespace search transform method synonym assembly macro secret stage stream task pipe warehouse integration
	format tag share model volume connection default partition key certificate monitor alert reservation library
	privileges mapping configuration dictionary parser template quota profile`)

// relationKind takes the words for a kind of relation, if they come next.
func (p *parser) relationKind() Kind {
	switch {
	case p.is("table", "function") && p.peek(2).isName() && p.dialect == BigQuery:
	case p.take("table"), p.take("iceberg", "table"), p.take("virtual", "table"):
		return BaseTable
	case p.take("view"):
		return View
	case p.take("materialized", "view"), p.take("dynamic", "table"):
		return MaterializedView
	case p.take("foreign", "table"), p.take("external", "table"), p.dialect == ClickHouse && p.take("dictionary"):
		return ForeignTable
	}
	return ""
}

func (s *Schema) create(p *parser) {
	start, temporary := p.i, false
	kind := p.relationKind()
	// Any number of words may come first: OR REPLACE, UNLOGGED, DEFINER = ….
	for ; kind == ""; kind = p.relationKind() {
		if otherObjects[p.key()] && p.peek(-1).key != "=" && !p.is("event", "table") {
			s.createOther(p)
			return
		}
		if p.done() || p.is("(") && p.peek(1).key != ")" {
			p.i = start
			p.want("TABLE, VIEW or another kind of object")
		}
		temporary = temporary || temporaryWords[p.key()]
		p.skip()
	}
	keep := p.take("if", "not", "exists") || s.block.reach() > runs && p.token(start).key != "or"
	t := &Table{Name: s.qualify(nameOf(p.path())), Kind: kind, At: Place{s.script, s.line}}
	old := s.byName[s.keyOf(t.Name)]
	if temporary || isTemporary(t.Name) {
		s.temporary[lower(t.Name.Table)] = true
		return
	}
	if keep && old != nil && (!old.Partial || old.Query != "") {
		return
	}
	p.onCluster()
	s.define(p, t)
	if old != nil && t.Comment == "" && kind == View {
		t.Comment = old.Comment // CREATE OR REPLACE keeps it
	}
	s.add(t)
}

// createOther follows the creation of what is no relation.
func (s *Schema) createOther(p *parser) {
	switch unique := p.peek(-1).key == "unique"; {
	case p.takeAny("type", "domain"):
		s.createType(p)
	case unique && p.take("index"):
		s.createIndex(p)
	case p.takeAny("schema", "database"):
		s.createSchema(p)
	default:
		s.createRoutine(p)
	}
}

// createSchema follows CREATE SCHEMA, which may hold the definitions of its tables and views.
func (s *Schema) createSchema(p *parser) {
	p.take("if", "not", "exists")
	p.take("authorization")
	name := nameOf(p.path()).Table
	if delete(s.goneSchemas, name); p.is("clone") {
		p.failAt(0, "the tables of a cloned schema or database are not read")
	}
	defer func(path []string, line int) { s.path, s.line = path, line }(s.path, s.line)
	s.path = append([]string{name}, s.path...)
	var elements []Statement
	for !p.done() {
		start, line := p.i, s.here(p).Line
		for p.skip(); !p.done() && (!p.is("create") || p.peek(-1).key == "grant" || p.peek(-1).key == ","); {
			p.skip()
		}
		if p.tokens[start].key == "create" {
			elements = append(elements, Statement{Text: p.since(start), Line: line})
		}
	}
	if s.nesting >= maxNesting {
		p.failAt(0, "schemas nest more than %d levels deep", maxNesting)
	}
	s.nesting++
	for _, st := range elements {
		s.line, s.counted, s.below = st.Line, 0, 0
		s.reached(st)
	}
	s.nesting--
}

// define reads what follows the name of a new relation.
func (s *Schema) define(p *parser, t *Table) {
	defined := false
	if p.take("partition", "of") {
		t.PartitionOf = s.refer(t, nameOf(p.path()))
		s.inherit(t, []Name{t.PartitionOf})
		return
	}
	if t.Kind == MaterializedView && p.take("to") {
		t.Fills, _ = s.find(nameOf(p.path()))
	}
	if p.is("(") && !p.queryInParens(p.i) {
		s.elements(p, t)
		defined = true
	}
	for !p.done() {
		switch {
		case p.is("as") && p.startsQuery(p.i+1), p.is("select"), p.is("with") && s.dialect == ClickHouse, !defined && p.is("(") && p.queryInParens(p.i):
			p.take("as")
			s.defineQuery(p, t)
			return
		case p.is("like") && p.peek(1).isName(), p.is("clone"), p.is("of") && !defined, p.is("copy") && !defined && s.dialect == BigQuery,
			p.is("as") && p.peek(1).isName() && p.peek(2).key != "(" && s.dialect == ClickHouse:
			p.i++
			s.like(p, t)
			defined = true
		case p.take("inherits", "("):
			var parents []Name
			for ; !p.take(")"); p.take(",") {
				parents = append(parents, nameOf(p.path()))
			}
			s.inherit(t, parents)
			t.setPrimaryKey(t.PrimaryKey)
		case p.take("partitioned", "by", "("):
			// Hive declares partition columns here, with their types.
			for ; !p.take(")"); p.take(",") {
				if p.peek(1).kind == tokWord {
					s.columnDefinition(p, t, "")
				}
				p.skipItem()
			}
		case p.description(&t.Comment):
		default:
			defined = defined || p.is("using") || p.is("location")
			p.skip()
		}
	}
	if t.Kind == View || !defined {
		p.want("a list of columns, or AS and a query")
	}
}

// description takes COMMENT 'text' or BigQuery's OPTIONS(description = 'text').
func (p *parser) description(into *string) bool {
	switch {
	case p.is("comment") && (p.peek(1).kind == tokString || p.peek(1).key == "="):
		p.i++
		p.take("=")
		*into = p.text()
	case p.take("options", "("):
		for ; !p.take(")") && !p.done(); p.take(",") {
			if p.take("description", "=") && !p.is("null") {
				*into = p.text()
			}
			p.skipItem()
		}
	default:
		return false
	}
	return true
}
