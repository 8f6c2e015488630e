package jinja

import (
	"slices"
	"strconv"
	"strings"
)

// expression is one of the types below, or a [*Macro].
type expression any

type (
	constant struct{ value Value }
	variable string
	member   struct {
		of   expression
		name string
	}
	index struct{ of, key expression }
	slice struct {
		of     expression
		bounds [3]expression
	}
	listOf struct {
		items []expression
		tuple bool
	}
	dictOf []expression // keys and values in turn
	not    struct{ of expression }
	binary struct {
		operator    string
		left, right expression
	}
	choice struct{ condition, then, otherwise expression }
	call   struct {
		line      int
		function  expression
		arguments []argument
	}
	// applied is a filter or a test.
	applied struct {
		name      string
		isTest    bool
		to        expression
		arguments []argument
	}
	// captured is the text that some statements print.
	captured struct{ body []statement }
)

// argument has the name "", a keyword, "*" or "**".
type argument struct {
	name  string
	value expression
}

// commas reads items up to a closing bracket.
func (p *parser) commas(end string, item func()) {
	for !p.accept(end) {
		if item(); !p.is(end) && !p.accept(",") {
			p.want("a comma or " + end)
		}
	}
}

func (p *parser) tuple(item func() expression) expression {
	first := item()
	if !p.is(",") {
		return first
	}
	l := &listOf{[]expression{first}, true}
	for p.accept(",") && !p.is(")") && p.peek().kind != tokenClose {
		l.items = append(l.items, item())
	}
	return l
}

func (p *parser) expression() expression {
	depth := p.depth
	p.deepen()
	e := p.or()
	for p.accept("if") {
		p.deepen()
		c := &choice{p.or(), e, constant{Undefined{}}}
		if e = c; p.accept("else") {
			c.otherwise = p.expression()
		}
	}
	p.depth = depth
	return e
}

// The operators, from the loosest. Not lies between and and the comparisons.
var levels = [][]string{{"or"}, {"and"}, {"==", "!=", "<", "<=", ">", ">=", "in"}, {"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}}

const comparisons = 2

func (p *parser) or() expression { return p.level(0) }

func (p *parser) level(n int) expression {
	if n == len(levels) {
		return p.filters(p.signed())
	}
	depth := p.depth
	if n == comparisons && p.accept("not") {
		p.deepen()
		e := &not{p.level(n)}
		p.depth = depth
		return e
	}
	var last expression // the right side of the comparison before, as in a < b < c
	for e := p.level(n + 1); ; p.deepen() {
		negated := n == comparisons && p.is("not") && p.tokens[p.at+1].text == "in" && p.accept("not")
		if !slices.ContainsFunc(levels[n], p.is) {
			p.depth = depth
			return e
		}
		b := &binary{p.next().text, e, p.level(n + 1)}
		var step expression = b
		if negated {
			step = &not{b}
		}
		if last != nil {
			b.left, step = last, &binary{"and", e, step}
		}
		if e = step; n == comparisons {
			last = b.right
		}
	}
}

func (p *parser) signed() expression {
	if !p.is("-") && !p.is("+") {
		return p.postfix(p.primary())
	}
	p.deepen()
	return &binary{p.next().text, constant{0}, p.signed()}
}

var keywords = map[string]Value{"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil}

func (p *parser) primary() expression {
	switch t := p.peek(); {
	case t.kind == tokenName:
		if value, ok := keywords[p.next().text]; ok {
			return constant{value}
		}
		return variable(t.text)
	case t.kind == tokenString:
		var text strings.Builder
		for p.peek().kind == tokenString {
			text.WriteString(p.next().text)
		}
		return constant{text.String()}
	case t.kind == tokenNumber:
		digits := strings.ReplaceAll(p.next().text, "_", "")
		if n, err := strconv.Atoi(digits); err == nil {
			return constant{n}
		}
		f, _ := strconv.ParseFloat(digits, 64) // one that is too large is infinite
		return constant{f}
	case p.accept("("):
		if p.accept(")") {
			return &listOf{tuple: true}
		}
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case p.accept("["):
		l := &listOf{}
		p.commas("]", func() { l.items = append(l.items, p.expression()) })
		return l
	case p.accept("{"):
		var d dictOf
		p.commas("}", func() {
			key := p.expression()
			p.expect(":")
			d = append(d, key, p.expression())
		})
		return d
	}
	p.want("an expression")
	return nil
}

func (p *parser) postfix(e expression) expression {
	for depth := p.depth; ; p.deepen() {
		switch line := p.peek().line; {
		case p.accept("."):
			if p.peek().kind == tokenNumber {
				e = &index{e, p.primary()}
			} else {
				e = &member{e, p.name()}
			}
		case p.accept("["):
			e = p.subscript(e)
		case p.is("("):
			c := &call{line, e, p.arguments()}
			p.note(c)
			e = c
		default:
			p.depth = depth
			return e
		}
	}
}

func (p *parser) subscript(of expression) expression {
	s := &slice{of: of}
	for i := range s.bounds {
		if !p.is(":") && !p.is("]") {
			s.bounds[i] = p.expression()
		}
		if i == 0 && s.bounds[0] != nil && p.accept("]") {
			return &index{of, s.bounds[0]}
		} else if !p.accept(":") {
			break
		}
	}
	p.expect("]")
	return s
}

func (p *parser) arguments() (all []argument) {
	if p.accept("(") {
		p.commas(")", func() {
			var name string
			if p.is("*") || p.is("**") {
				name = p.next().text
			} else if p.peek().kind == tokenName && p.tokens[p.at+1].text == "=" && p.tokens[p.at+1].kind == tokenOperator {
				name = p.next().text
				p.next()
			}
			all = append(all, argument{name, p.expression()})
		})
	}
	return all
}

// note lists a call of a name.
func (p *parser) note(c *call) {
	noted := Call{Name: dotted(c.function), Line: c.line}
	if noted.Name == "" {
		return
	}
	for _, a := range c.arguments {
		var value Value = Unknown{noted.Name}
		if known, ok := a.value.(constant); ok {
			value = known.value
		}
		noted.Args.add(a.name, value)
	}
	*p.calls = append(*p.calls, noted)
}

// dotted returns an expression such as a.b as text, and "" for any other.
func dotted(e expression) string {
	switch e := e.(type) {
	case variable:
		return string(e)
	case *member:
		if of := dotted(e.of); of != "" {
			return of + "." + e.name
		}
	}
	return ""
}

func (p *parser) filter(to expression) expression {
	return &applied{name: p.name(), to: to, arguments: p.arguments()}
}

// filters reads the filters and tests that follow an expression.
func (p *parser) filters(e expression) expression {
	for depth := p.depth; ; p.deepen() {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		default:
			p.depth = depth
			return e
		}
	}
}

func (p *parser) test(of expression) expression {
	negated := p.accept("not")
	t := &applied{name: p.name(), isTest: true, to: of}
	switch kind := p.peek().kind; {
	case p.is("("):
		t.arguments = p.arguments()
	case kind == tokenString || kind == tokenNumber || p.is("[") || kind == tokenName && !slices.ContainsFunc([]string{"and", "or", "else", "if", "is"}, p.is):
		t.arguments = []argument{{value: p.postfix(p.primary())}}
	}
	if negated {
		return &not{t}
	}
	return t
}
