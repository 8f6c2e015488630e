package jinja

import (
	"fmt"
	"slices"
	"strings"
)

// statement is one of the types below.
type statement any

type (
	textStatement string
	// output prints its value, unless it is a do.
	output struct {
		line   int
		value  expression
		silent bool
	}
	ifStatement struct {
		line            int
		condition       expression
		then, otherwise []statement
		written         [2]Branch // then and otherwise, of which the second is empty before an elif
	}
	forStatement struct {
		line            int
		targets         []expression
		items, filter   expression
		body, otherwise []statement
		written         [2]Branch
	}
	setStatement struct {
		line    int
		targets []expression
		value   expression
	}
	withStatement []statement
	jump          uint8
)

const (
	goOn jump = iota
	breakLoop
	continueLoop
)

type parameter struct {
	name     string
	fallback expression
}

// parser turns tokens into statements. It panics with an [*Error].
type parser struct {
	src       string
	tokens    []token
	at, depth int
	template  *Template
	calls     *[]Call // of the macro that is being read
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) next() token {
	t := p.peek()
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

func (p *parser) is(text string) bool {
	t := &p.tokens[p.at]
	return t.text == text && (t.kind == tokenName || t.kind == tokenOperator)
}

func (p *parser) accept(text string) bool {
	found := p.is(text)
	if found {
		p.at++
	}
	return found
}

func (p *parser) want(what string) {
	found := fmt.Sprintf("%.30q", p.peek().text)
	if p.peek().kind == tokenString { // which may be a secret
		found = "a string"
	}
	panic(&Error{p.peek().line, "found " + found + ", want " + what})
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.want(text)
	}
}

func (p *parser) name() string {
	if p.peek().kind != tokenName {
		p.want("a name")
	}
	return p.next().text
}

func (p *parser) closeTag() token {
	if p.accept(":"); p.peek().kind != tokenClose {
		p.want("the end of the tag")
	}
	return p.next()
}

// deepen counts a level of nesting. The caller sets depth back.
func (p *parser) deepen() {
	if p.depth++; p.depth > 4*MaxDepth { // a bracket takes several levels
		panic(&Error{p.peek().line, "it is nested too deeply"})
	}
}

// statements reads up to one of some tags, and returns which. With none it reads to the end.
func (p *parser) statements(ends ...string) (body []statement, end string) {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.deepen()
	for {
		switch t := p.next(); t.kind {
		case tokenText:
			body = append(body, textStatement(t.text))
		case tokenOutput:
			body = append(body, &output{line: t.line, value: p.tuple(p.expression)})
			p.closeTag()
		case tokenTag:
			word := p.name()
			if slices.Contains(ends, word) {
				return body, word
			}
			body = append(body, p.statement(t, word))
		default:
			if len(ends) > 0 {
				p.want(ends[len(ends)-1])
			}
			return body, ""
		}
	}
}

// block reads the rest of a tag, a body and the tag that ends it.
func (p *parser) block(end string) []statement {
	p.closeTag()
	body, _ := p.statements(end)
	p.closeTag()
	return body
}

func (p *parser) statement(open token, word string) statement {
	switch word {
	case "if":
		return p.ifStatement(open.line)
	case "for":
		return p.forStatement(open.line)
	case "set":
		s := &setStatement{line: open.line, targets: p.targets()}
		if p.accept("=") {
			s.value = p.tuple(p.expression)
			p.closeTag()
			return s
		}
		text := &captured{}
		s.value = p.filters(text)
		text.body = p.block("endset")
		return s
	case "do", "print":
		s := &output{open.line, p.tuple(p.expression), word == "do"}
		p.closeTag()
		return s
	case "filter":
		text := &captured{}
		s := &output{line: open.line, value: p.filters(p.filter(text))}
		text.body = p.block("endfilter")
		return s
	case "call":
		caller := &Macro{Name: "caller", parameters: p.parameters()}
		c, ok := p.expression().(*call)
		if !ok {
			p.want("a call")
		}
		caller.body = p.block("endcall")
		c.arguments = append(c.arguments, argument{"caller", caller})
		return &output{line: open.line, value: c}
	case "with":
		var body withStatement
		for ; p.peek().kind == tokenName; p.accept(",") {
			targets := p.targets()
			p.expect("=")
			body = append(body, &setStatement{open.line, targets, p.expression()})
		}
		return append(body, p.block("endwith")...)
	case "break":
		p.closeTag()
		return breakLoop
	case "continue":
		p.closeTag()
		return continueLoop
	case "macro", "test", "materialization", "snapshot":
		m := p.macro(open, word)
		return &setStatement{open.line, []expression{variable(m.Name)}, m}
	}
	panic(&Error{open.line, fmt.Sprintf("the tag %.30q is not known, or has nothing to close", word)})
}

func (p *parser) ifStatement(line int) statement {
	first := &ifStatement{line: line}
	for s := first; ; {
		s.condition = p.tuple(p.expression)
		var end string
		switch s.then, end = p.branch(&s.written[0], "elif", "else", "endif"); end {
		case "elif":
			next := &ifStatement{line: p.peek().line}
			s.otherwise, s = []statement{next}, next
			continue
		case "else":
			s.otherwise, _ = p.branch(&s.written[1], "endif")
		}
		p.closeTag()
		return first
	}
}

func (p *parser) forStatement(line int) statement {
	s := &forStatement{line: line, targets: p.targets()}
	p.expect("in")
	if s.items = p.tuple(p.or); p.accept("if") {
		s.filter = p.expression()
	}
	var end string
	if s.body, end = p.branch(&s.written[0], "else", "endfor"); end == "else" {
		s.otherwise, _ = p.branch(&s.written[1], "endfor")
	}
	p.closeTag()
	return s
}

// targets reads what is assigned to: names, or a member of a namespace.
func (p *parser) targets() (all []expression) {
	bracket := p.accept("(")
	for more := true; more; more = p.accept(",") {
		var target expression = variable(p.name())
		if p.accept(".") {
			target = &member{target, p.name()}
		}
		all = append(all, target)
	}
	if bracket {
		p.expect(")")
	}
	return all
}

func (p *parser) parameters() (all []parameter) {
	if p.accept("(") {
		p.commas(")", func() {
			next := parameter{name: p.name()}
			if p.accept("=") {
				next.fallback = p.expression()
			}
			all = append(all, next)
		})
	}
	return all
}

func (p *parser) macro(open token, word string) *Macro {
	m, outer := &Macro{Name: p.name(), Line: open.line}, p.calls
	p.calls = &m.Calls
	switch m.parameters = p.parameters(); word {
	case "test":
		m.Name = "test_" + m.Name
	case "materialization":
		adapter := "default"
		for p.accept(",") {
			if key := p.name(); p.accept("=") {
				if c, ok := p.expression().(constant); ok && key == "adapter" {
					adapter = Text(c.value)
				}
			}
		}
		m.Name = strings.Join([]string{word, m.Name, adapter}, "_")
	}
	from, first := p.closeTag().end, p.at
	m.body, _ = p.statements("end" + word)
	for _, t := range p.tokens[first:p.at] {
		if t.kind == tokenName {
			m.varargs, m.kwargs = m.varargs || t.text == "varargs", m.kwargs || t.text == "kwargs"
		}
	}
	m.Inner = p.src[from:p.tokens[p.at-2].start]
	m.Text, p.calls = p.src[open.start:p.closeTag().end], outer
	if word == "snapshot" {
		p.template.Snapshots = append(p.template.Snapshots, m)
	} else if outer == &p.template.Calls {
		p.template.Macros = append(p.template.Macros, m)
	}
	return m
}
