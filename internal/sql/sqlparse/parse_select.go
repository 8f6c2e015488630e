package sqlparse

import "strings"

func (p *parser) selection() *selection {
	s, outer := &selection{}, p.defined
	p.defined = nil
	defer func() { s.defined, p.defined = p.defined, outer }()
	asValue := false
	if p.take("from") { // DuckDB may put it first, and leave SELECT out
		s.from = p.sources()
	}
	if s.from != nil && !p.is("select") {
		s.items = []item{{star: &star{pos: s.from[0].pos}}}
	} else {
		p.expect("select")
		if asValue = p.selectOptions(s); p.is("into") && p.inRoutine { // PL/pgSQL allows it here
			p.into()
		}
		for more := !p.is("from"); more; more = p.take(",") && !p.atClause() {
			s.items = append(s.items, p.items()...)
		}
	}
	if asValue && len(s.items) == 1 && s.items[0].expr != nil && p.depth == 1 { // the fields of its one value are the columns
		s.items = []item{{star: &star{of: s.items[0].expr}}}
	}
	for p.clause(s) {
		continue
	}
	return s
}

func (p *parser) selectOptions(s *selection) (asValue bool) {
	for {
		switch {
		case p.take("distinct", "on"):
			s.having, s.limited = append(s.having, p.tuple()...), true
		case p.takeAny("distinct", "distinctrow"):
			s.distinct = true
		case p.is("top") && (p.peek(1).kind == tokNumber || p.peek(1).kind == tokVariable || p.peek(1).key == "("):
			p.i++
			p.skip()
			p.take("percent")
			p.take("with", "ties")
			s.limited = true
		case p.takeAny("all", "high_priority", "straight_join", "sql_calc_found_rows", "sql_no_cache"):
		case p.take("as", "struct"):
			s.asStruct = true
		case p.take("as", "value"):
			asValue = true
		default:
			return asValue
		}
	}
}

func (p *parser) clause(s *selection) bool {
	switch {
	case s.from == nil && p.take("from"):
		s.from = p.sources()
	case p.is("into"):
		s.into = p.into()
	case p.takeAny("where", "prewhere"), p.take("start", "with"):
		s.where = append(s.where, p.expr())
	case p.take("connect", "by"):
		p.take("nocycle")
		s.where = append(s.where, p.expr())
	case p.take("group", "by"):
		s.groupAll = p.take("all")
		p.take("distinct")
		if !s.groupAll {
			s.groups = p.sortKeys()
		}
		_ = p.take("with", "rollup") || p.take("with", "cube")
		p.take("with", "totals")
	case p.is("grouping", "sets"):
		s.groups = append(s.groups, p.expr())
	case p.takeAny("having", "qualify"):
		s.having = append(s.having, p.expr())
	case p.take("window"):
		s.windows = map[string]*expr{}
		for more := true; more; more = p.take(",") {
			name, e := p.name(), &expr{}
			p.expect("as")
			p.window(e)
			s.windows[lower(name)] = e
		}
	case p.take("using", "sample"):
		p.sample()
	default:
		return false
	}
	return true
}

// atClause reports whether a clause or the end of a query comes next. Many of
// the words that begin clauses are also used as names.
func (p *parser) atClause() bool {
	next := p.peek(1)
	if p.dialect == SQLServer && (p.atBlockWord() || p.is("output") && p.peek(2).key == ".") {
		return true
	}
	switch p.key() {
	case "from", "where", "having", "select", "into", ")", ";", "prewhere", "returning", "when", "then":
		return true
	case "loop", "do":
		return p.inRoutine || p.peek(-1).key != "," && next.kind == tokWord && !afterName[next.key] && next.key != "join"
	case "on":
		return next.key == "conflict" || next.key == "duplicate" && p.peek(2).key == "key"
	case "with":
		return p.atQueryEnding()
	case "settings":
		return p.dialect == ClickHouse && p.peek(2).key == "="
	case "format":
		return p.dialect == ClickHouse && next.kind == tokWord && p.peek(2).kind == tokEnd
	case "lock":
		return next.key == "in" && p.peek(2).key == "share"
	case "group", "order", "sort", "cluster", "distribute", "connect":
		return next.key == "by"
	case "start":
		return next.key == "with"
	case "window":
		return next.isName() && p.peek(2).key == "as" && (p.peek(3).key == "(" || p.peek(-1).key != ",")
	case "fetch":
		return next.key == "first" || next.key == "next"
	case "option":
		return next.key == "("
	case "for":
		return next.kind == tokWord
	case "limit", "offset", "qualify":
		return next.kind != tokEnd && (next.kind != tokSymbol || next.key == "(") && !afterName[next.key]
	}
	return p.done() || p.atSetOperator()
}

var afterName = words("as from where is in on and or between join order group union asc desc")

// alias takes the name given to an expression, if there is one.
func (p *parser) alias() string {
	t := p.peek(0)
	if p.take("as") || t.isName() && !p.atClause() || t.kind == tokString {
		return p.name()
	}
	return ""
}

// items reads one entry of a select list, which may give several columns.
func (p *parser) items() []item {
	if st := p.star(); st != nil {
		return []item{{star: st}}
	}
	name := ""
	if t := p.peek(0); (t.isName() || t.kind == tokString) &&
		(p.dialect == SQLServer && p.peek(1).key == "=" || p.dialect == DuckDB && p.peek(1).key == ":") {
		name = p.name()
		p.i++
	}
	start, e := p.i, &expr{}
	sh := p.expression(e)
	e.take(sh)
	e.text = p.since(start)
	if p.take(".", "*") {
		st := &star{pos: p.tokens[start].pos, of: e}
		p.starOptions(st)
		return []item{{star: st}}
	}
	if p.is("as", "(") { // Databricks: explode(m) AS (k, v)
		p.i++
		var list []item
		for _, name := range p.names() {
			list = append(list, item{name: name, expr: e})
		}
		return list
	}
	if name == "" {
		name = p.alias()
	}
	if name == "" {
		name, e.unnamed = sh.name, !sh.plain
	}
	if name == "" {
		name = abridge(e.text, 60)
	}
	return []item{{name: name, expr: e}}
}

// star takes * or t.*, if that comes next.
func (p *parser) star() *star {
	n := 0
	for p.peek(n).isName() && p.peek(n+1).key == "." {
		n += 2
	}
	if p.peek(n).key != "*" {
		return nil
	}
	st := &star{pos: p.peek(0).pos}
	for ; !p.take("*"); p.i++ {
		st.qualifier = append(st.qualifier, p.name())
	}
	p.starOptions(st)
	return st
}

func (p *parser) starOptions(st *star) {
	each := func(read func()) {
		if !p.take("(") {
			read()
			return
		}
		for more := true; more && !p.is(")"); more = p.take(",") {
			read()
		}
		p.expect(")")
	}
	st.exclude, st.replace, st.rename = wordSet{}, map[string]*expr{}, map[string]string{}
	for {
		switch {
		case !p.atSetOperator() && p.takeAny("except", "exclude"):
			each(func() { st.exclude[lower(strings.Join(p.path(), "."))] = true })
		case p.take("replace"):
			each(func() { e := p.expr(); st.replace[lower(p.alias())] = e })
		case p.take("rename"):
			each(func() { old := nameOf(p.path()).Table; st.rename[lower(old)] = p.alias() })
		case p.dialect == ClickHouse && p.is("apply"), p.dialect == Trino && p.is("as", "("):
			p.failAt(p.peek(0).pos, "a star that renames all its columns is not supported")
		case p.takeAny("ilike", "like"):
			st.like = p.text()
		default:
			return
		}
	}
}
