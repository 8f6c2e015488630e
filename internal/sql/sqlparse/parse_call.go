package sqlparse

import "strings"

// call reads a function's arguments, and the clauses that may follow them.
// It returns the form of the result, if that is known.
func (p *parser) call(e *expr, function string) *form {
	if function == "columns" && p.dialect.in(DuckDB, ClickHouse) || function == "identifier" && p.dialect.in(Snowflake, Databricks) {
		p.failAt(p.peek(-1).pos, "%s(…) chooses columns by a value, which cannot be followed", strings.ToUpper(function))
	}
	result := p.arguments(e, function)
	if p.dialect == ClickHouse && p.is("(") { // quantile(0.5)(x)
		p.arguments(e, function)
	}
	aggregate := aggregates[function] || strings.HasSuffix(function, "agg") || strings.HasPrefix(function, "approx_")
	for {
		switch {
		case p.is("against", "("):
			p.i++
			p.skip()
		case p.is("within", "group", "("), p.is("filter", "("):
			p.take("within")
			p.i++
			p.call(e, "")
		case p.take("ignore", "nulls"), p.take("respect", "nulls"):
		case p.is("from") && (p.peek(1).key == "first" || p.peek(1).key == "last") && function == "nth_value":
			p.i += 2
		case p.is("over") && (p.peek(1).key == "(" || p.peek(1).isName() && !afterName[p.peek(1).key]):
			p.i++
			p.window(e)
		default:
			e.aggregate = e.aggregate || aggregate
			return result
		}
	}
}

// keepsFields are the functions whose result is their first argument, or an array or an element of it.
var keepsFields = words(`array_agg array_concat_agg any_value arbitrary first_value last_value nth_value max_by min_by arg_max arg_min argmax argmin
	first last list collect_list array array_reverse array_first array_last element_at`)

// arguments reads the parenthesis of a call.
func (p *parser) arguments(e *expr, function string) (result *form) {
	open := p.i
	if function == "struct" {
		result = &form{kind: structForm}
	}
	p.expect("(")
	for n := 0; !p.is(")"); n++ {
		if from := p.mark(e); !p.keywordArgument(function, n, open) {
			sh := p.argument(e, function)
			switch {
			case n == 0 && keepsFields[function]:
				result = sh.form
			case function != "struct" || result == nil:
			case sh.name == "":
				result = nil
			default:
				result.members = append(result.members, member{sh, span{from.refs, len(e.refs), from.queries, len(e.queries)}, p.since(from.token)})
				result.end.refs, result.end.queries = len(e.refs), len(e.queries)
			}
		}
		if !p.take(",") {
			break
		}
	}
	p.expect(")")
	return result
}

var aggregates = words(`count sum avg min max median mode any_value count_if countif bool_or bool_and logical_or logical_and max_by min_by
	arg_max arg_min first last list collect_list collect_set group_concat stddev stddev_pop stddev_samp variance var_pop var_samp corr
	percentile percentile_cont percentile_disc quantile_cont quantile_disc`)

// argument reads one argument, with the keywords that some functions take.
func (p *parser) argument(e *expr, function string) (sh shape) {
	if p.peek(0).isName() && (p.peek(1).key == "=>" || p.peek(1).key == ":=") {
		p.i += 2
	}
	defer p.lambda(function)()
	switch {
	case p.is("select"), p.is("with"), p.is("from") && function == "array":
		return p.subqueryShape(e, p.query())
	case p.is("table") && p.peek(1).isName():
		p.i++
		e.queries = append(e.queries, subquery{query: &query{branches: []branch{{selection: everything(p.source())}}}})
		return sh
	case function == "count" && p.take("*"):
		return sh
	case p.is("model") && p.peek(1).isName() && p.dialect == BigQuery && !afterName[p.peek(1).key] && p.peek(2).key == ".",
		p.is("model") && p.peek(1).kind == tokQuoted, p.is("name") && function == "xmlelement":
		p.skipItem()
	case function == "trim":
		p.takeAny("both", "leading", "trailing")
	}
	from := p.mark(e)
	for operand, first := true, true; !p.itemEnds(); {
		switch {
		case operand && p.takeAny("distinct", "all"):
		case p.take("order", "by"), p.take("partition", "by"), p.take("having", "max"), p.take("having", "min"), p.takeAny("from", "where"),
			!operand && p.takeAny("for", "placing", "separator", "limit", "value", "passing", "similar", ":"):
			operand = true
		case operand:
			if found := p.starOrExpression(e); first {
				sh = found
			}
			p.sortOrder()
			operand, first = false, false
		case p.is("as") && (p.peek(2).key == "," || p.peek(2).key == ")") && !strings.HasSuffix(function, "cast"):
			p.i++
			sh.name = p.name()
			p.define(sh.name, e, from)
		case p.take("ignore", "nulls"), p.take("respect", "nulls"):
		case p.takeAny("as", "using", "on", "returning", "null", "absent", "default", "columns", "format", "with", "without"),
			strings.HasPrefix(function, "json_") && p.takeAny("omit", "keep", "error", "empty", "true", "false", "unknown"):
			// A type, an alias or an option follows, but no column.
			for !p.itemEnds() {
				if p.is("<") {
					p.skipAngles()
				} else {
					p.skip()
				}
			}
		default:
			p.want(`"," or ")"`)
		}
	}
	return sh
}

func (p *parser) starOrExpression(e *expr) shape {
	if st := p.star(); st != nil {
		e.refs = append(e.refs, ref{pos: st.pos, star: st})
		return shape{}
	}
	sh := p.expression(e)
	if p.take(".", "*") { // in STRUCT(f(x).*)
		p.starOptions(&star{})
		return shape{}
	}
	return sh
}

// lambda takes the head of x -> … or (x, y) -> …, if one comes next. Its
// variables are no columns until the caller runs the function returned.
func (p *parser) lambda(function string) (unbind func()) {
	start, arrow := p.i, max(p.i, p.closer[p.i])+1
	if p.dialect == DuckDB && p.is("lambda") && p.peek(1).isName() && (p.peek(2).key == ":" || p.peek(2).key == ",") {
		for p.i++; !p.take(":"); p.take(",") {
			p.name()
		}
		return p.bind(p.tokens[start+1 : p.i]...)
	}
	if p.dialect == Snowflake && p.peek(0).isName() && p.peek(1).kind == tokWord {
		arrow++ // x INT -> …
	}
	if p.token(arrow).key != "->" || p.dialect.in(Postgres, Redshift, MySQL, SQLite) {
		return func() {}
	}
	// In DuckDB the same arrow also reads JSON.
	takesLambda := strings.HasPrefix(function, "list_") || strings.HasPrefix(function, "array_") || higherOrder[function]
	if p.dialect.in(DuckDB, Generic) && (!takesLambda || p.token(arrow+1).kind == tokString && p.token(arrow+2).key != "||") {
		return func() {}
	}
	p.i = arrow + 1
	return p.bind(p.tokens[start:arrow]...)
}

var higherOrder = words("apply filter reduce transform any_match all_match none_match map_filter zip_with transform_keys transform_values")

func (p *parser) bind(variables ...token) (unbind func()) {
	if p.bound == nil {
		p.bound = map[string]int{}
	}
	count := func(n int) {
		for _, t := range variables {
			if t.isName() {
				p.bound[lower(p.value(t))] += n
			}
		}
	}
	count(1)
	return func() { count(-1) }
}

var frameUnits = words("rows range groups")

// window reads what follows OVER: a name, or a definition in parentheses.
func (p *parser) window(e *expr) {
	if !p.is("(") {
		e.windows = append(e.windows, lower(p.name()))
		return
	}
	end := p.closer[p.i]
	p.i++
	if p.peek(0).isName() && p.peek(1).key != "by" && !frameUnits[p.key()] {
		e.windows = append(e.windows, lower(p.name()))
	}
	for p.peek(1).key == "by" && p.i < end {
		p.i += 2
		for more := true; more; more = p.take(",") && p.peek(1).key != "by" && !p.is(")") {
			p.expression(e)
			p.sortOrder()
		}
	}
	if p.i < end && !frameUnits[p.key()] {
		p.want(`PARTITION BY, ORDER BY, a frame or ")"`)
	}
	p.i = end + 1 // a frame's bounds are constants
}
