package sqlparse

import (
	"slices"
	"strings"
)

var (
	// notOperands can never be a column without quotes or a table before them.
	notOperands = words("select from where having union then else when and or on as join")
	constants   = words(`null true false current_date current_time current_timestamp localtime localtimestamp`)
	// builtIns are columns if a table is known to have them, and else built in.
	builtIns = words(`current_user session_user system_user current_role current_schema current_catalog current_database
		current_datetime current_path curdate sysdate systimestamp utc_date utc_time utc_timestamp default ctid tableoid
		nfc nfd nfkc nfkd`)
	// commonBuiltIns are so too, but are also likely names for columns.
	commonBuiltIns = words("user level rownum rowid oid xmin xmax")
	literalTypes   = words(`date time datetime timestamp timestamptz timestamp_ntz timestamp_ltz timestamp_tz timetz json jsonb numeric
		bignumeric decimal uuid text varchar char bool boolean int integer bigint real float inet bytea`)
)

func (p *parser) primary(e *expr) shape {
	switch t := p.peek(0); {
	case t.kind == tokString:
		for p.i++; p.peek(0).kind == tokString && p.dialect != SQLServer; {
			p.i++
		}
	case p.atPosition():
		p.i++
		e.refs = append(e.refs, ref{pos: t.pos, parts: []string{p.value(t)}})
		return shape{plain: true}
	case t.key == "?" && p.peek(1).kind == tokNumber && p.peek(1).pos == t.end:
		p.i += 2
	case t.kind == tokNumber, t.kind == tokVariable, t.key == "?", strings.HasPrefix(t.key, "${") && p.peek(1).key != ".":
		p.i++
	case t.key == ":" && (p.peek(1).isName() || p.peek(1).kind == tokNumber):
		p.i += 2
	case t.key == "(":
		return p.parenthesis(e)
	case t.key == "{" && p.peek(1).key == "{", t.key == "{" && p.peek(1).key == "%":
		p.failAt(t.pos, "found a Jinja template, wanted compiled SQL")
	case t.key == "[", t.key == "{":
		literal := p.peek(1).kind == tokString || p.peek(1).kind == tokNumber
		p.collection(e)
		return shape{scalar: literal && t.key == "["}
	case t.key == "with" && p.peek(1).key == "(" && p.dialect == BigQuery:
		p.withExpression(e)
	case t.kind == tokWord && p.keyword(e):
	case t.isName() && (!notOperands[t.key] || p.peek(1).key == "."):
		return p.reference(e)
	default:
		p.want("an expression")
	}
	return shape{}
}

// atPosition reports whether Snowflake's $1, the first column, comes next.
func (p *parser) atPosition() bool {
	t := p.peek(0)
	return p.dialect == Snowflake && t.kind == tokVariable && t.end > t.pos+1 && isDigit(p.src[t.pos+1])
}

func (p *parser) parenthesis(e *expr) (sh shape) {
	if p.queryInParens(p.i) {
		return p.subqueryShape(e, p.subquery())
	}
	p.i++
	for n := 0; !p.is(")"); n++ {
		from := p.mark(e)
		if sh = p.expression(e); n > 0 {
			sh = shape{}
		}
		if p.take("as") { // a field of a tuple
			p.define(p.name(), e, from)
		}
		if !p.take(",") {
			break
		}
	}
	p.expect(")")
	return sh
}

// subqueryShape adds a subquery to an expression.
func (p *parser) subqueryShape(e *expr, q *query) (sh shape) {
	e.queries = append(e.queries, subquery{query: q})
	if s := q.branches[0].selection; s != nil && s.asStruct {
		sh.form = &form{kind: queryForm, index: len(e.queries) - 1}
	} else if s != nil && len(s.items) > 0 && p.dialect.in(Postgres, Redshift) {
		sh.name = s.items[0].name
	}
	return sh
}

// A mark is where a part of an expression begins.
type mark struct{ token, refs, queries int }

func (p *parser) mark(e *expr) mark { return mark{p.i, len(e.refs), len(e.queries)} }

// define notes an alias inside an expression, which in ClickHouse the whole SELECT may use.
func (p *parser) define(name string, e *expr, from mark) {
	if p.dialect == ClickHouse {
		text := p.src[p.tokens[from.token].pos:p.peek(-3).end]
		p.defined = append(p.defined, item{name: name, expr: &expr{text: text, refs: slices.Clip(e.refs[from.refs:])}})
	}
}

// withExpression reads BigQuery's WITH(a AS …, result), whose variables are no columns.
func (p *parser) withExpression(e *expr) {
	for p.i += 2; p.peek(0).isName() && p.peek(1).key == "as"; p.expect(",") {
		variable := p.peek(0)
		p.i += 2
		p.expression(e)
		defer p.bind(variable)() // to the end of the whole expression
	}
	p.expression(e)
	p.expect(")")
}

// keyword reads an expression that begins with a keyword, if one comes next.
func (p *parser) keyword(e *expr) bool {
	switch key, next := p.key(), p.peek(1); {
	case next.key == ".":
		return false
	case key == "case":
		p.caseExpression(e)
	case key == "exists" && next.key == "(" && p.queryInParens(p.i+1):
		p.i++
		e.queries = append(e.queries, subquery{query: p.subquery(), exists: true})
	case key == "interval" && p.atInterval():
		p.i++
		if p.peek(0).kind == tokString && p.peek(1).key != "||" {
			p.i++
		} else {
			p.expression(e)
		}
		// Databricks: INTERVAL 1 HOUR 30 MINUTES.
		for p.intervalUnit(); (p.peek(0).kind == tokNumber || p.peek(0).kind == tokString) && isDatePart(p.peek(1).key); {
			p.i += 2
		}
	case key == "approximate" && p.peek(2).key == "(", key == "fn" && p.peek(-1).key == "{" && next.kind == tokWord:
		p.i++
		p.primary(e)
	case key == "u" && next.key == "&" && p.peek(2).kind == tokString && next.pos == p.peek(0).end:
		p.i += 3
	case constants[key] && next.key != "(":
		p.i++
	case (literalTypes[key] || p.dialect.in(Postgres, DuckDB) && !notOperands[key]) && (next.kind == tokString || (next.key == "with" || next.key == "without") && p.peek(2).key == "time"):
		p.i++
		p.timeZone()
		p.skip()
	case (key == "array" || key == "struct" || key == "range") && next.key == "<" && p.dialect.in(BigQuery, Generic):
		p.i++
		p.skipAngles()
		if p.is("(") {
			p.call(e, key)
		} else {
			p.primary(e)
		}
	case key == "array" && next.key == "[", key == "map" && next.key == "{", p.is("grouping", "sets"):
		p.i++
		p.take("sets")
		p.primary(e)
	case p.take("next", "value", "for"):
		p.path()
	default:
		return false
	}
	return true
}

// atInterval tells the keyword INTERVAL from a column of that name.
func (p *parser) atInterval() bool {
	switch next := p.peek(1); next.kind {
	case tokString, tokNumber, tokVariable:
		return true
	case tokSymbol:
		return next.key == "(" || (next.key == "-" || next.key == "+") && (p.dialect.in(BigQuery, MySQL) || isDatePart(p.peek(3).key))
	case tokWord, tokQuoted:
		return !afterName[next.key] && !notOperands[next.key] && (p.dialect.in(BigQuery, MySQL) || isDatePart(p.peek(2).key))
	}
	return false
}

func (p *parser) intervalUnit() {
	for more := true; more && isDatePart(p.key()) && len(p.key()) > 2; more = p.take("to") {
		p.i++
		p.skipParens()
	}
}

func (p *parser) caseExpression(e *expr) {
	if p.i++; !p.is("when") {
		p.expression(e)
	}
	for p.takeAny("when", "then", "else") {
		for p.expression(e); p.take(","); {
			p.expression(e)
		}
	}
	p.expect("end")
}

// reference reads a column or a call.
func (p *parser) reference(e *expr) shape {
	first := p.peek(0)
	parts := []string{p.name()}
	for p.is(".") && (p.peek(1).isName() || p.peek(1).kind == tokVariable) {
		parts = append(parts, p.value(p.peek(1)))
		p.i += 2
	}
	last := parts[len(parts)-1]
	r := ref{pos: first.pos, parts: parts, optional: len(parts) == 1 && (builtIns[first.key] || commonBuiltIns[first.key]) || len(parts) > 1 && p.peek(-1).key == "nextval"}
	r.optional = r.optional || p.dialect == SQLServer && p.is("::") // geography::Point(…)
	if !p.is("(") || p.is("(", "+", ")") {
		if p.bound[lower(parts[0])] > 0 {
			return shape{}
		}
		e.refs = append(e.refs, r)
		return shape{name: last, plain: true, form: &form{index: len(e.refs) - 1}}
	}
	if len(parts) > 1 && p.bound[lower(parts[0])] == 0 { // x.lower(), or schema.function()
		switch p.dialect {
		case DuckDB:
			e.refs = append(e.refs, ref{pos: first.pos, parts: parts[:len(parts)-1], optional: true})
		case SQLServer:
			e.refs = append(e.refs, ref{pos: first.pos, parts: parts[:len(parts)-1], method: !isMethod(last)})
		}
	}
	function, before := lower(last), len(e.refs)
	sh := shape{function: function, form: p.call(e, function), scalar: scalarArrays[function]}
	if function == "cast" && len(e.refs) == before+1 && e.refs[before].star == nil {
		parts = e.refs[before].parts
		sh.name = parts[len(parts)-1]
	} else if p.dialect.in(Postgres, Redshift) {
		sh.name = last
	}
	return sh
}

var scalarArrays = words(`split generate_array generate_date_array generate_timestamp_array regexp_extract_all sequence to_code_points
	json_extract_array json_query_array json_value_array json_extract_string_array json_keys split_to_array`)

// collection reads what is in brackets or braces: a subscript, a slice, a
// list, a comprehension, or a struct.
func (p *parser) collection(e *expr) {
	braces, end := p.is("{"), p.closer[p.i]
	p.i++
	for i := p.i; i < end; i = max(i, p.closer[i]) + 1 {
		if p.tokens[i].key == "for" {
			defer p.bind(p.token(i + 1))()
		}
	}
	for p.i < end {
		switch {
		case p.takeAny(",", ":", "::", "for", "if"):
		case braces && p.peek(0).isName() && p.peek(1).key == ":":
			p.i++
		case p.is("*") && !braces:
			p.i++
		default:
			p.starOrExpression(e)
		}
	}
	p.i = end + 1
}
