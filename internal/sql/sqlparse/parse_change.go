package sqlparse

// statement reads a query, or a statement that changes rows.
func (p *parser) statement() *query {
	nested := p.i > 0
	var q *query
	switch {
	case p.is("perform"): // PL/pgSQL's SELECT with no result
		p.tokens[p.i].key = "select"
		q = p.query()
	case p.is("unload", "(") && p.peek(2).kind == tokString:
		p.failAt(p.peek(2).pos, "UNLOAD takes its query as a string, which is not read")
	case p.is("unload", "("), p.is("copy", "("):
		p.i++
		q = p.subquery()
		p.skipRest()
	default:
		q = p.query()
	}
	// Inside a block, the words of the block may follow: FOR r IN SELECT … LOOP.
	if !p.done() && !p.is(";") && (!nested || !p.is(")") && !p.atBlockWord()) && (p.dialect != SQLServer || !p.atBlockWord()) {
		p.want("the end of the statement")
	}
	return q
}

func (p *parser) skipRest() {
	for !p.done() && !p.is(";") && !p.is(")") {
		p.skip()
	}
}

var (
	blockWords = words("loop do then end")
	// batchWords are reserved in SQL Server, where they begin the next statement with no semicolon before them.
	batchWords = words(`begin end if else while return declare set print exec execute insert update delete merge select create alter drop
		truncate commit rollback open close fetch deallocate raiserror throw goto break continue`)
)

func (p *parser) atBlockWord() bool {
	if p.dialect == SQLServer {
		return batchWords[p.key()] && (!p.is("merge") || p.peek(1).key != "join")
	}
	return blockWords[p.key()]
}

// createsFromQuery reports whether CREATE TABLE … AS or CREATE VIEW comes next.
func (p *parser) createsFromQuery() (found bool) {
	start := p.i
	defer func() { p.i = start }()
	_ = p.try(func() { found = p.changeHead() != nil && p.toQuery() }) // what is no such statement is not found
	return found
}

// toQuery moves past the options of a new table to its query, if it has one.
func (p *parser) toQuery() bool {
	for ; !p.done() && !p.is(";") && !p.is(")"); p.skip() {
		if p.is("as") && p.startsQuery(p.i+1) || p.is("select") && p.dialect != SQLServer || p.is("(") && p.queryInParens(p.i) {
			p.take("as")
			return true
		}
		if p.dialect == SQLServer && p.atBlockWord() {
			break
		}
	}
	return false
}

// changeHead reads a statement as far as the table that it changes. It returns nil if no such statement comes next.
func (p *parser) changeHead() *change {
	c := &change{}
	switch {
	case p.takeAny("insert", "replace", "upsert"):
		c.verb = Insert
	case p.takeAny("update", "delete", "merge", "truncate"):
		c.verb = Verb(p.peek(-1).key)
	case p.take("copy"):
		c.verb = Load
	case p.take("load", "data"):
		for c.verb = Load; !p.done() && !p.is("into") && !p.is("overwrite"); {
			p.skip()
		}
	case p.take("create"):
		for c.verb, c.kind = Create, p.relationKind(); c.kind == ""; c.kind = p.relationKind() {
			if p.done() || p.is(";") || otherObjects[p.key()] && p.peek(-1).key != "=" {
				return nil
			}
			c.temporary = c.temporary || temporaryWords[p.key()]
			p.skip()
		}
		p.take("if", "not", "exists")
	default:
		return nil
	}
	if c.verb != Create {
		p.changeOptions()
	}
	c.target = &source{pos: p.peek(0).pos}
	if p.peek(0).kind == tokVariable && p.dialect == SQLServer {
		c.target.path = []string{p.value(p.peek(0))}
		p.i++
	} else {
		c.target.path = p.path()
	}
	return c
}

var temporaryWords = words("temp temporary volatile")

// changeOptions passes over the words between a verb and its table.
func (p *parser) changeOptions() {
	for {
		switch {
		case p.take("or"), p.is("top", "(") && p.take("top"):
			p.skip()
		case (p.is("all") || p.is("first")) && (p.peek(1).key == "into" || p.peek(1).key == "when"):
			p.failAt(p.peek(0).pos, "an INSERT into several tables is not supported")
		case p.takeAny("low_priority", "high_priority", "delayed", "ignore", "overwrite", "into", "from"):
		case p.peek(1).isName() && p.peek(1).key != "set" && p.takeAny("table", "only"):
		default:
			return
		}
	}
}

// change reads a statement that changes rows.
func (p *parser) change() *change {
	start := p.i
	c := p.changeHead()
	if c == nil {
		p.i = start
		p.want("a query")
	}
	switch c.verb {
	case Create:
		p.createBody(c)
	case Insert:
		p.insertBody(c)
	case Update, Delete:
		p.updateBody(c)
	case Merge:
		p.mergeBody(c)
	case Load:
		p.loadBody(c)
	case Truncate:
		for p.take("*"); p.take(","); p.take("*") {
			p.take("only")
			c.others = append(c.others, &source{pos: p.peek(0).pos, path: p.path()})
		}
		for !p.done() && !p.is(";") && !p.atBlockWord() {
			p.skip()
		}
	}
	p.returning(c)
	return c
}

func (p *parser) createBody(c *change) {
	if p.is("(") && !p.queryInParens(p.i) {
		c.columns = p.targets()
	}
	if !p.toQuery() {
		p.want("AS and a query")
	}
	c.query = p.query()
	p.takeQueryEnding()
}

// targets reads the columns to fill, in parentheses, and ignores what follows each.
func (p *parser) targets() (list []assignment) {
	p.expect("(")
	for !p.take(")") {
		if !p.is("primary", "key") && !p.is("constraint") && !p.is("foreign", "key") {
			list = append(list, assignment{pos: p.peek(0).pos, path: p.path()})
		}
		p.skipItem()
		p.take(",")
	}
	return list
}

func (p *parser) insertBody(c *change) {
	for {
		switch {
		case p.is("as") && !p.startsQuery(p.i+1):
			p.i++
			c.target.alias = p.name()
		case p.is("(") && !p.queryInParens(p.i):
			c.columns = p.targets()
		case p.is("partition", "("), p.is("with", "("):
			p.i++
			p.skip()
		case p.take("by", "name"):
			c.byName = true
		case p.is("output"):
			p.returning(c)
		case p.take("overriding"):
			p.i = min(p.i+2, len(p.tokens)-1)
		case p.take("by", "position"), p.take("if", "not", "exists"):
		default:
			p.insertRows(c)
			return
		}
	}
}

func (p *parser) insertRows(c *change) {
	switch {
	case p.take("default", "values"):
	case p.take("set"):
		c.sets = p.assignments()
	case p.take("format"): // ClickHouse: the rows come apart
		p.skipRest()
	case p.done(), p.is("values") && p.peek(1).kind == tokEnd: // a driver adds the rows
		p.take("values")
	default:
		if p.is("value") {
			p.tokens[p.i].key = "values"
		}
		c.query = p.query()
	}
	for {
		switch {
		case p.take("on", "duplicate", "key", "update"):
			c.sets = append(c.sets, p.assignments()...)
		case p.take("on", "conflict"):
			p.conflict(c)
		default:
			return
		}
	}
}

// conflict reads what follows ON CONFLICT.
func (p *parser) conflict(c *change) {
	if p.take("on", "constraint") {
		p.name()
	} else if p.is("(") {
		c.where = append(c.where, p.tuple()...)
	}
	if p.take("where") {
		c.where = append(c.where, p.expr())
	}
	if p.expect("do"); p.take("update", "set") {
		if c.sets = append(c.sets, p.assignments()...); p.take("where") {
			c.where = append(c.where, p.expr())
		}
	} else {
		p.expect("nothing")
	}
}

// assignments reads what follows SET.
func (p *parser) assignments() (list []assignment) {
	for more := true; more; more = p.take(",") {
		if !p.is("(") {
			a := assignment{pos: p.peek(0).pos}
			if p.peek(0).kind == tokVariable {
				p.i++
			} else {
				a.path = p.path()
			}
			for !p.takeAny("=", ":=") { // a subscript, or the + of +=
				if p.itemEnds() || p.peek(0).kind != tokSymbol {
					p.want(`"="`)
				}
				p.skip()
			}
			a.value = p.expr()
			list = append(list, a)
			continue
		}
		several := p.targets()
		p.expect("=")
		if p.take("row"); p.is("(") && p.queryInParens(p.i) {
			value := p.expr()
			for i := range several {
				several[i].value = value
			}
		} else {
			several = paired(several, p.tuple())
		}
		list = append(list, several...)
	}
	return list
}

// paired gives each column its value.
func paired(columns []assignment, values []*expr) []assignment {
	for i := range min(len(columns), len(values)) {
		columns[i].value = values[i]
	}
	return columns
}

// updateBody reads the rest of an UPDATE or a DELETE.
func (p *parser) updateBody(c *change) {
	p.sourceEnding(c.target)
	c.from = p.joins([]*source{c.target})[1:]
	if c.verb == Update {
		p.expect("set")
		c.sets = p.assignments()
	}
	p.returning(c)
	if p.takeAny("from", "using") {
		c.from = append(c.from, p.sources()...)
	}
	if p.take("where", "current", "of") {
		p.name()
	} else if p.take("where") {
		c.where = append(c.where, p.expr())
	}
}

func (p *parser) mergeBody(c *change) {
	p.sourceEnding(c.target)
	p.expect("using")
	c.from = p.sources()
	for p.take("when") {
		p.take("not")
		p.expect("matched")
		if p.take("by") {
			p.skip()
		}
		if p.take("and") {
			c.where = append(c.where, p.expr())
		}
		p.expect("then")
		switch {
		case p.take("update", "set", "*"), p.take("insert", "*"), p.take("insert", "row"), p.take("update", "all", "by", "name"), p.take("insert", "all", "by", "name"):
			c.byName = true
		case p.take("update", "set"):
			c.sets = append(c.sets, p.assignments()...)
		case p.take("insert", "default", "values"), p.take("delete"), p.take("do", "nothing"):
		default:
			p.expect("insert")
			var columns []assignment
			if p.is("(") {
				columns = p.targets()
			}
			p.expect("values")
			values := p.tuple()
			for i := len(columns); i < len(values); i++ {
				columns = append(columns, assignment{pos: p.peek(-1).pos, position: i + 1})
			}
			for _, a := range paired(columns, values) {
				a.inserted = true
				c.sets = append(c.sets, a)
			}
		}
	}
}

// loadBody reads the rest of COPY, which may also copy a table out.
func (p *parser) loadBody(c *change) {
	if p.is("(") {
		c.columns = p.targets()
	}
	c.unloads = p.is("to")
	p.skipRest()
}

// returning reads RETURNING, SQL Server's OUTPUT or BigQuery's THEN RETURN, if one comes next.
func (p *parser) returning(c *change) {
	if !p.take("returning") && !p.take("then", "return") && (p.dialect != SQLServer || !p.take("output")) {
		return
	}
	for more := true; more; more = p.take(",") {
		c.returning = append(c.returning, p.items()...)
	}
	if p.is("into") {
		p.into()
		p.skipParens()
	}
}

// into reads the INTO of a SELECT. It returns nil if that names variables or a file, and no table.
func (p *parser) into() *change {
	p.expect("into")
	c := &change{verb: Create, kind: BaseTable}
	for (temporaryWords[p.key()] || p.is("unlogged") || p.is("table") || p.is("strict") || p.is("outfile") || p.is("dumpfile")) && p.peek(1).kind != tokSymbol && p.peek(1).key != "from" {
		c.temporary = c.temporary || temporaryWords[p.key()]
		p.i++
	}
	for more := true; more; more = p.take(",") {
		if p.take(":"); p.peek(0).isName() && !p.inRoutine && p.peek(-1).key != ":" && p.dialect != MySQL {
			c.target = &source{pos: p.peek(0).pos, path: p.path()}
			continue
		}
		for p.skip(); p.take("."); {
			p.skip()
		}
	}
	if c.target == nil {
		return nil
	}
	return c
}
