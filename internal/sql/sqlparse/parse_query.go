package sqlparse

import "strings"

func (p *parser) wholeQuery() *query {
	if !p.startsQuery(p.i) {
		p.expect("select")
	}
	q := p.query()
	for p.take(";") {
		continue
	}
	if !p.done() {
		p.want("the end of the query")
	}
	return q
}

func (p *parser) query() *query {
	p.enter()
	defer p.leave()
	q := &query{}
	if p.take("with") {
		q.recursive = p.take("recursive")
		for more := true; more; more = p.take(",") && (!p.startsQuery(p.i) || p.peek(1).key == "as" || p.dialect == ClickHouse && p.is("(")) {
			if p.dialect == ClickHouse && (p.peek(1).key != "as" || p.peek(2).key != "(") {
				q.constants = append(q.constants, item{expr: p.expr(), name: p.alias()})
			} else {
				q.ctes = append(q.ctes, p.cte())
			}
		}
	}
	for b, more := (branch{}), true; more; b, more = p.setOperator() {
		switch {
		case p.is("("):
			b.nested = p.subquery()
		case p.is("with"):
			b.nested = p.query()
		case p.take("values"):
			if b.rows = p.rows(); p.take("as") { // Databricks names the columns here
				from := &source{query: &query{branches: []branch{{rows: b.rows}}}}
				p.sourceEnding(from)
				b.selection, b.alias = everything(from), from.alias
			}
		case p.take("table"):
			b.selection = everything(p.source())
		case p.is("pivot"), p.is("unpivot"):
			b.selection = everything(p.pivotStatement())
		case len(q.branches) == 0 && accessStarts[p.key()] && !p.is("select"):
			b.change = p.change()
		default:
			b.selection = p.selection()
		}
		if b.selection != nil {
			b.selection.defined = append(b.selection.defined, q.constants...)
		}
		q.branches = append(q.branches, b)
	}
	p.queryEnding(q)
	return q
}

func everything(from *source) *selection {
	return &selection{items: []item{{star: &star{pos: from.pos}}}, from: []*source{from}}
}

func (p *parser) subquery() *query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

func (p *parser) cte() *cte {
	c := &cte{name: p.name()}
	if p.is("(") && !p.queryInParens(p.i) {
		c.columns = p.names()
	}
	if p.take("using", "key") {
		p.skipParens()
	}
	p.take("as")
	p.take("not")
	p.take("materialized")
	c.query = p.subquery()
	// SEARCH and CYCLE add columns that the database computes from those named.
	for p.is("search") || p.is("cycle") {
		start, e := p.i, &expr{}
		p.i++
		_ = p.take("depth", "first", "by") || p.take("breadth", "first", "by")
		for more := true; more; more = p.take(",") {
			p.operand(e)
		}
		for p.takeAny("set", "using") {
			c.added = append(c.added, item{name: p.name(), expr: e})
			for p.takeAny("to", "default") {
				p.term()
			}
		}
		e.text = p.since(start)
	}
	return c
}

func (p *parser) atSetOperator() bool {
	i := p.i
	for k := p.token(i).key; i < p.i+2 && (k == "full" || k == "left" || k == "inner" || k == "outer"); k = p.token(i).key {
		i++ // BigQuery's FULL OUTER UNION ALL BY NAME
	}
	switch next := p.token(i + 1).key; p.token(i).key {
	case "union", "intersect", "except", "minus":
		return next == "all" || next == "distinct" || next == "by" || next == "with" || next == "corresponding" || next == "strict" || p.startsQuery(i+1)
	}
	return false
}

func (p *parser) setOperator() (b branch, found bool) {
	if !p.atSetOperator() {
		return b, false
	}
	inner, left, full := p.take("inner"), p.take("left"), p.take("full")
	full = p.take("outer") && !left || full
	b.except = p.is("except") || p.is("minus")
	p.i++
	b.distinct = !p.take("all")
	p.take("distinct")
	strict := p.take("strict")
	if p.take("corresponding") {
		b.byName, inner = true, !left && !full && !strict
	} else {
		b.byName = p.take("by", "name")
	}
	if b.byName && p.peek(1).key == "(" && p.takeAny("on", "by") {
		b.only = p.names()
	}
	b.dropsLeft, b.dropsRight = inner, inner || left
	return b, true
}

func (p *parser) queryEnding(q *query) {
	for {
		switch {
		case p.take("order", "by"), p.take("sort", "by"), p.take("cluster", "by"), p.take("distribute", "by"):
			if p.take("all") {
				p.sortOrder()
			} else {
				q.order = append(q.order, p.sortKeys()...)
			}
		case p.is("fetch") && p.peek(2).key == "from": // from a cursor: the next statement
			return
		case p.takeAny("limit", "offset", "fetch"):
			q.limited = true
			p.takeAny("first", "next")
			if !p.takeAny("all", "row", "rows") {
				p.expr()
			}
			if p.peek(0).key == "," && (p.peek(1).kind == tokNumber || p.peek(1).kind == tokVariable || p.peek(1).key == "?") {
				p.i += 2
			}
			for p.takeAny("%", "percent", "row", "rows", "only") || p.take("with", "ties") {
				continue
			}
			if p.take("by") {
				q.order = append(q.order, p.sortKeys()...)
			}
		case p.dialect == ClickHouse && (p.is("settings") || p.is("format")):
			for !p.done() && !p.is(")") && !p.is(";") && !p.atSetOperator() {
				p.skip()
			}
		case p.is("for", "update"), p.is("for", "share"), p.is("for", "xml"), p.is("for", "json"), p.is("option", "("),
			p.is("for", "no", "key"), p.is("for", "key", "share"), p.is("for", "read", "only"), p.is("lock", "in"):
			for p.i++; p.is("update") || !p.done() && !p.is(")") && !p.is(";") && !p.atBlockWord(); {
				p.skip()
			}
		case p.is("into") && q.branches[0].selection != nil:
			q.branches[0].selection.into = p.into()
		default:
			return
		}
	}
}

func (p *parser) sortKeys() (keys []*expr) {
	for more := true; more; more = p.take(",") && !p.atClause() {
		keys = append(keys, p.expr())
		p.sortOrder()
	}
	return keys
}

func (p *parser) sortOrder() {
	if p.is("using") && p.peek(1).kind == tokSymbol {
		p.i += 2
	}
	p.takeAny("asc", "desc")
	if p.take("nulls") {
		p.skip()
	}
	if p.take("with", "fill") {
		for p.takeAny("from", "to", "step") {
			p.expr()
		}
	}
}

// rows reads what follows VALUES.
func (p *parser) rows() (rows [][]*expr) {
	for more := true; more; more = p.is(",") && (p.peek(1).key == "(" || p.peek(1).key == "row" || !p.peek(1).isName()) && p.take(",") && !p.is(")") {
		p.take("row")
		rows = append(rows, p.tuple())
	}
	return rows
}

// tuple reads expressions in parentheses, or a single one.
func (p *parser) tuple() (list []*expr) {
	if !p.take("(") {
		return []*expr{p.term()}
	}
	for more := true; more && !p.is(")"); more = p.take(",") {
		list = append(list, p.expr())
		p.alias()
	}
	p.expect(")")
	return list
}

func lower(s string) string { return strings.ToLower(s) }

var queryStarts = words("select with values from table pivot unpivot")

// startsQuery reports whether a query begins at token i.
func (p *parser) startsQuery(i int) bool {
	for p.token(i).key == "(" {
		i++
	}
	return queryStarts[p.token(i).key]
}

var afterQuery = words(") union intersect except minus order limit offset fetch")

// queryInParens reports whether the parenthesis at i holds a query, rather
// than an expression or a join that begins with one.
func (p *parser) queryInParens(i int) bool {
	for p.token(i+1).key == "(" {
		if i++; !afterQuery[p.token(p.closer[i]+1).key] {
			return false
		}
	}
	switch first, next := p.token(i+1).key, p.token(i+2); first {
	case "values":
		return next.key == "(" || next.key == "row" || next.kind == tokNumber || next.kind == tokString
	case "table":
		return next.isName()
	case "pivot", "unpivot":
		return p.dialect == DuckDB
	default:
		return queryStarts[first]
	}
}
