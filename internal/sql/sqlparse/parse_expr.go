package sqlparse

// A shape is what an expression looks like from outside: whether it is a bare
// column, and the name that its column gets without an alias.
type shape struct {
	name     string
	plain    bool
	form     *form
	function string // that it is a call of
	scalar   bool   // it is an array, and not of structs
}

func (e *expr) take(sh shape) {
	e.plain, e.form, e.function, e.scalar = sh.plain, sh.form, sh.function, sh.scalar
}

func (p *parser) expr() *expr {
	start, e := p.i, &expr{}
	e.take(p.expression(e))
	e.text = p.since(start)
	return e
}

// term reads an expression that has no binary operator outside parentheses.
func (p *parser) term() *expr {
	start, e := p.i, &expr{}
	e.take(p.operand(e))
	e.text = p.since(start)
	return e
}

// expression adds to e what an expression refers to. Precedence makes no
// difference to that, so it reads operands and operators in a row.
func (p *parser) expression(e *expr) shape {
	sh := p.operand(e)
	for {
		switch {
		case p.test():
		case p.dialect == ClickHouse && p.take("?"):
			p.enter()
			p.expression(e)
			p.leave()
			p.expect(":")
			p.operand(e)
		case p.operator():
			table := p.dialect == ClickHouse && p.peek(-1).key == "in" && p.peek(0).isName()
			if p.operand(e).plain && table { // x IN name, where that is an array, a table or a CTE
				e.refs[len(e.refs)-1].optional = true
			}
		default:
			return sh
		}
		sh = shape{}
	}
}

// test takes what may follow an operand and needs no other, as IS NULL does.
func (p *parser) test() bool {
	if !p.is("is") {
		return p.takeAny("isnull", "notnull") || p.take("not", "null")
	}
	start := p.i
	p.i++
	p.take("not")
	if p.take("json") {
		p.takeAny("value", "scalar", "array", "object")
		return true
	}
	if p.takeAny("null", "true", "false", "unknown", "normalized", "document") {
		return true
	}
	p.i = start
	return false
}

var (
	notOperators = words(", ( ) [ ] { } ; . : => := |>")
	// wordOperators are reserved nearly everywhere. Each of nameOperators may
	// also be an alias, and is an operator only before an operand.
	wordOperators = words("and or in between like ilike")
	nameOperators = words("xor div mod rlike regexp glob match escape overlaps")
)

func (p *parser) operator() bool {
	switch t := p.peek(0); {
	case t.kind == tokSymbol:
		if notOperators[t.key] || t.key == "%" && p.peek(1).kind == tokEnd {
			return false
		}
		p.i++
		return true
	case t.kind != tokWord:
		return false
	case p.take("is"):
		p.take("not")
		p.take("distinct", "from")
		return true
	case p.take("operator", "("):
		p.i--
		p.skip()
		return true
	}
	start := p.i
	if p.dialect == ClickHouse {
		p.take("global")
	}
	p.take("not")
	switch key := p.key(); {
	case wordOperators[key]:
		p.i++
		p.take("symmetric")
		return true
	case nameOperators[key]:
		if p.i++; !p.itemEnds() && !p.atClause() {
			return true
		}
	case p.take("similar", "to"), p.take("at", "time", "zone"), p.take("member", "of"), p.take("sounds", "like"):
		return true
	}
	p.i = start
	return false
}

var prefixes = words("not - + ~ ! @ |/ ||/ variadic")

func (p *parser) operand(e *expr) shape {
	p.enter()
	defer p.leave()
	start := p.i
	for prefixes[p.key()] || (p.is("prior") || p.is("connect_by_root") || p.is("binary")) && p.peek(1).isName() && !afterName[p.peek(1).key] && p.dialect.in(Snowflake, Redshift, MySQL) {
		p.i++
	}
	prefixed := p.i > start
	sh := p.suffixes(e, p.primary(e))
	if prefixed {
		return shape{}
	}
	return sh
}

// suffixes reads the casts, subscripts, fields and paths after an operand.
func (p *parser) suffixes(e *expr, sh shape) shape {
	for {
		switch next := p.peek(1); {
		case p.take("::"), p.take("?", "::"):
			p.castType()
			sh.form = nil
		case p.is("["):
			p.collection(e)
		case p.is(".") && next.kind == tokNumber: // a tuple's element
			p.i += 2
			sh = shape{}
		case p.is(".") && next.key != "*":
			p.i++
			if sh.name = p.name(); p.is("(") { // DuckDB's x.lower()
				p.call(e, lower(sh.name))
				sh.form = nil
			} else if sh.form != nil && sh.form.kind == refForm {
				e.refs[sh.form.index].fields = append(e.refs[sh.form.index].fields, sh.name)
			} else {
				sh.form = nil
			}
		case p.is(":") && p.dialect.in(Snowflake, Databricks) && p.peek(-1).kind != tokString && (next.isName() || next.key == "["):
			sh.form = nil
			if p.i++; next.isName() {
				sh.name = p.name()
			}
		case p.take("collate"):
			p.path()
		case p.take("(", "+", ")"), p.take("at", "local"):
		default:
			return sh
		}
		sh.plain, sh.function = false, ""
	}
}

var typeWords = words("precision varying unsigned signed")

// castType passes over a type where nothing marks its end, as after ::.
func (p *parser) castType() {
	for p.name(); p.take("."); {
		p.name()
	}
	switch last := p.peek(-1).key; {
	case p.is("<") && (last == "array" || last == "struct" || last == "map"):
		p.skipAngles()
	case last == "interval":
		p.intervalUnit()
	}
	for {
		switch {
		case p.is("("), p.is("[") && (p.peek(1).key == "]" || p.peek(1).kind == tokNumber):
			p.skip()
		case typeWords[p.key()]:
			p.i++
		case !p.timeZone():
			return
		}
	}
}

func (p *parser) timeZone() bool {
	return p.take("with", "time", "zone") || p.take("without", "time", "zone") || p.take("with", "local", "time", "zone")
}
