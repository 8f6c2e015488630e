package sqlparse

// sources reads what follows FROM.
func (p *parser) sources() []*source {
	p.enter()
	defer p.leave()
	return p.joins([]*source{p.source()})
}

// joins reads the items of FROM that follow the first.
func (p *parser) joins(list []*source) []*source {
	for {
		last := list[len(list)-1]
		switch {
		// In a JOIN b JOIN c ON … ON …, either condition sees all three.
		case p.is("on") && p.atClause():
			return list
		case p.take("on"), p.take("match_condition"):
			last.on = append(last.on, p.expr())
		case p.is("using", "("):
			p.i++
			last.using = append(last.using, p.names()...)
		case p.dialect == ClickHouse && p.take("using"):
			for more := true; more; more = p.take(",") {
				last.using = append(last.using, p.name())
			}
		case p.atArrayJoin():
			list = append(list, p.arrayJoin())
		case p.take("lateral", "view"):
			list = append(list, p.lateralView())
		case p.take(","):
			if !p.atClause() {
				list = append(list, p.source())
			}
		case p.joinEnd() > p.i:
			list = append(list, p.join())
		default:
			return list
		}
	}
}

var joinWords = words("natural inner left right full outer cross semi anti asof positional hash merge loop remote directed")

var strictnessWords = words("global any all paste")

func (p *parser) atArrayJoin() bool {
	return p.dialect.in(ClickHouse, Generic) && (p.is("array", "join") || p.is("left", "array", "join") || p.is("inner", "array", "join"))
}

func (p *parser) arrayJoin() *source {
	s := &source{pos: p.peek(0).pos}
	p.takeAny("left", "inner")
	p.i += 2
	for more := true; more; more = p.take(",") {
		it := item{expr: p.expr()}
		if it.name = it.expr.text; p.take("as") || p.atTableAlias() {
			it.name = p.name()
		} else if it.expr.plain {
			it.name = nameOf(it.expr.refs[0].parts).Table
		}
		s.arrays = append(s.arrays, it)
	}
	return s
}

// joinEnd returns the index after the words that introduce a join, or the
// current index if there are none.
func (p *parser) joinEnd() int {
	i := p.i
	for (joinWords[p.token(i).key] || p.dialect == ClickHouse && strictnessWords[p.token(i).key]) && i < p.i+4 {
		i++
	}
	if key := p.token(i).key; key == "join" || key == "straight_join" || key == "apply" && i > p.i {
		return i + 1
	}
	return p.i
}

func (p *parser) join() *source {
	kind := wordSet{}
	for end := p.joinEnd(); p.i < end; p.i++ {
		kind[p.key()] = true
	}
	s := p.source()
	s.natural, s.hidden, s.lateral = kind["natural"], kind["semi"] || kind["anti"], s.lateral || kind["apply"]
	return s
}

func (p *parser) source() *source {
	s := &source{pos: p.peek(0).pos, lateral: p.take("lateral")}
	if p.peek(1).isName() && p.dialect.in(Postgres, Generic) {
		p.take("only")
	}
	switch {
	case p.is("(") && p.queryInParens(p.i):
		s.query = p.subquery()
	case p.take("("):
		s.group = p.sources()
		p.expect(")")
	case p.is("values") && !p.peek(1).isName() && p.peek(1).kind != tokEnd && p.peek(1).key != ")":
		p.i++
		s.query = &query{branches: []branch{{rows: p.rows()}}}
	case p.dialect == Redshift && p.is("unpivot") && p.peek(1).isName():
		p.i++
		s.function, s.args = "unpivot", []*expr{p.expr()}
		p.expect("as")
		s.columns = []string{p.name()}
	case (p.is("identifier", "(") || p.is("table", "(")) && p.peek(2).kind == tokString && p.peek(3).key == ")":
		s.path = p.quotedPath(p.peek(2))
		p.i += 4
	case p.is("identifier", "(") || p.is("table", "(") && (p.peek(2).kind == tokString || p.peek(2).kind == tokVariable):
		p.want("a table's own name, since one given as a value cannot be followed")
	case p.take("table", "("):
		p.tableFunction(s, p.path())
		if p.take("over") {
			s.args = append(s.args, &expr{})
			p.window(s.args[len(s.args)-1])
		}
		p.expect(")")
	case p.peek(0).kind == tokVariable && p.dialect == SQLServer:
		s.path = []string{p.value(p.peek(0))}
		p.i++
	case p.atClause() && p.peek(1).key != ".":
		p.want("a table")
	default:
		if s.path = p.path(); p.is("(") && (p.dialect != SQLServer || p.peek(1).key != "nolock") {
			p.tableFunction(s, s.path)
		}
	}
	p.sourceEnding(s)
	return s
}

func (p *parser) tableFunction(s *source, path []string) {
	s.path, s.function = nil, lower(path[len(path)-1])
	start := p.i - 1
	p.expect("(")
	if p.dialect == SQLServer && s.function == "nodes" && len(path) > 1 {
		s.args = []*expr{{refs: []ref{{pos: s.pos, parts: path[:len(path)-1]}}}}
	}
	s.quoted = p.quotedArgument(s.function)
	for more := !p.is(")"); more; more = p.take(",") {
		arg := &expr{}
		arg.take(p.argument(arg, s.function))
		s.args = append(s.args, arg)
	}
	p.expect(")")
	for _, arg := range s.args {
		arg.text = p.since(start)
	}
}

// quotedPath reads the name of a table in a string.
func (p *parser) quotedPath(t token) (path []string) {
	if parse(p.value(t), p.dialect, func(inner *parser) { path = inner.path() }) != nil {
		p.failAt(t.pos, "found a string that is no table's name")
	}
	return path
}

// quotedArgument returns the query or the table that a function takes as its first argument,
// if that comes next as a string that can be read. One that runs on another server is not read.
func (p *parser) quotedArgument(function string) (q *query) {
	first := 0
	if p.peek(1).key == "=>" {
		first = 2
	}
	t, after := p.peek(first), p.peek(first+1).key
	switch {
	case t.kind != tokString || after != "," && after != ")":
	case function == "table_changes", function == "query_table":
		q = &query{branches: []branch{{selection: everything(&source{path: p.quotedPath(t)})}}}
	case function == "crosstab", function == "to_query", function == "query" && p.dialect == DuckDB:
		_ = parse(p.value(t), p.dialect, func(inner *parser) { // without it, the function's tables are not known
			inner.depth = p.depth
			q = inner.wholeQuery()
		})
	}
	return q
}

// lateralView reads Databricks' LATERAL VIEW explode(a) t AS x, y.
func (p *parser) lateralView() *source {
	s := &source{pos: p.peek(0).pos}
	p.take("outer")
	p.tableFunction(s, p.path())
	if !p.is("as") {
		s.alias = p.name()
	}
	for more := p.take("as") || p.atTableAlias(); more; more = p.take(",") {
		s.columns = append(s.columns, p.name())
	}
	return s
}

// sourceEnding reads aliases, pivots and hints, whose order varies by dialect.
func (p *parser) sourceEnding(s *source) {
	alias, columns := &s.alias, &s.columns
	for {
		switch {
		case p.take("with", "ordinality"):
			s.ordinal = "ordinality"
		case p.take("with", "offset"):
			if s.ordinal = "offset"; p.take("as") || p.atTableAlias() {
				s.ordinal = p.name()
			}
		case p.dialect == Redshift && p.is("at") && p.peek(1).isName():
			p.i++
			s.ordinal = p.name()
		case p.is("with", "(") && s.function != "":
			p.i++
			s.columns = p.names() // OPENJSON
		case p.is("pivot", "("), p.is("unpivot") && (p.peek(1).key == "(" || p.peek(2).key == "nulls"):
			pv := p.pivot()
			s.pivots, alias, columns = append(s.pivots, pv), &pv.alias, &pv.columns
		case p.is("match_recognize", "("):
			p.failAt(p.peek(0).pos, "MATCH_RECOGNIZE is not supported")
		case p.hint():
		case *alias == "" && (p.take("as") || p.atTableAlias()):
			if !p.is("(") {
				*alias = p.name()
			}
			if p.is("(") && p.peek(1).key != "nolock" {
				*columns = p.names()
			}
		default:
			return
		}
	}
}

var notTableAliases = words("on using with lateral match_condition as set")

func (p *parser) atTableAlias() bool {
	return p.peek(0).isName() && !notTableAliases[p.key()] && !p.atClause() && p.joinEnd() == p.i && !p.atArrayJoin()
}

// hint passes over what chooses a table's version, sample, index or lock.
func (p *parser) hint() bool {
	switch next := p.peek(1).key; {
	case p.is("(", "nolock"):
		p.skip()
	case next == "(" && p.takeAny("with", "at", "before", "changes", "end", "partition"):
		p.skip()
	case (next == "index" || next == "key") && p.takeAny("use", "force", "ignore"):
		for !p.is("(") && !p.done() {
			p.skip()
		}
		p.skip()
	case p.dialect == ClickHouse && p.take("final"):
	case p.dialect == ClickHouse && p.peek(1).kind == tokNumber && p.take("sample"):
		for p.expr(); p.take("offset"); {
			p.expr()
		}
	case p.take("tablesample"), (next == "(" || p.peek(2).key == "(" && p.dialect == Snowflake && next != "join") && p.take("sample"):
		p.sample()
	case p.take("for", "system_time", "as", "of"), p.take("version", "as", "of"), p.take("timestamp", "as", "of"),
		p.take("for", "version", "as", "of"), p.take("for", "timestamp", "as", "of"):
		p.expr()
	case p.take("for", "system_time", "between"):
		p.expr()
	case p.take("for", "system_time", "from"):
		p.expr()
		p.expect("to")
		p.expr()
	default:
		return p.take("*") || p.take("for", "system_time", "all")
	}
	return true
}

var sampleWords = words("bernoulli system reservoir row rows block percent % repeatable seed (")

func (p *parser) sample() {
	for sampleWords[p.key()] || p.peek(0).kind == tokNumber {
		p.skip()
	}
}
