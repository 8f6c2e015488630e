package pyeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// The levels of the operators, the loosest first.
const (
	levelTuple = iota
	levelLambda
	levelIf
	levelOr
	levelAnd
	levelNot
	levelCompare
	levelBitOr
	levelBitAnd
	levelShift
	levelSum
	levelProduct
	levelPrimary
)

func levelOf(e lex.Span, i int) int {
	kind := e.At(i - 1).Kind
	infix := kind != lex.None && kind != lex.Punct
	switch e.Text(i) {
	case ",":
		return levelTuple
	case "lambda":
		return levelLambda
	case "if":
		return levelIf
	case "or":
		return levelOr
	case "and":
		return levelAnd
	case "not":
		if i == 0 {
			return levelNot
		}
	case "==", "!=", "<", ">", "<=", ">=", "in", "is":
		return levelCompare
	case "|", "^":
		return levelBitOr
	case "&":
		return levelBitAnd
	case "<<", ">>":
		return levelShift
	case "+", "-":
		if infix {
			return levelSum
		}
	case "*", "/", "//", "%", "**":
		if infix {
			return levelProduct
		}
	}
	return levelPrimary
}

// eval never returns nil.
func (p *Interpreter) eval(e lex.Span, s *scope) *Value {
	p.depth++
	defer func() { p.depth-- }()
	level, operators, steps := levelPrimary, []int(nil), 1
	for i := range e.Outer() {
		if l := levelOf(e, i); l < level {
			level, operators = l, []int{i}
		} else if l == level && l != levelPrimary {
			operators = append(operators, i)
		}
		steps++
	}
	if !p.spend(steps, e.Line()) || e.Is(0, "lambda") {
		return &Value{}
	}
	switch level {
	case levelPrimary:
		return p.primary(e, s)
	case levelTuple:
		return p.list(e, s)
	case levelIf:
		condition, otherwise, _ := e.From(operators[0] + 1).Cut("else")
		if isTrue, known := p.eval(condition, s).truth(); !known {
			return either(p.eval(otherwise, s), p.eval(e.Slice(0, operators[0]), s))
		} else if !isTrue {
			return p.eval(otherwise, s)
		}
		return p.eval(e.Slice(0, operators[0]), s)
	case levelNot:
		isTrue, known := p.eval(e.From(1), s).truth()
		return boolean(!isTrue, known)
	case levelCompare:
		return p.compare(e, operators, s)
	}
	v := p.eval(e.Slice(0, operators[0]), s)
	for n, i := range operators {
		end := e.Len()
		if n+1 < len(operators) {
			end = operators[n+1]
		}
		v = p.operate(e.Text(i), v, p.eval(e.Slice(i+1, end), s), int(e.At(i).Line))
	}
	return v
}

func boolean(isTrue, known bool) *Value {
	switch {
	case !known:
		return &Value{}
	case isTrue:
		return &Value{Kind: Constant, Text: "True"}
	}
	return &Value{Kind: Constant, Text: "False"}
}

func (p *Interpreter) compare(e lex.Span, operators []int, s *scope) *Value {
	i := operators[0]
	left, right, negated := e.Slice(0, i), e.From(i+1), e.Is(i, "!=")
	if e.Is(i-1, "not") {
		left, negated = e.Slice(0, i-1), true
	} else if e.Is(i+1, "not") {
		right, negated = e.From(i+2), true
	}
	a, b := p.eval(left, s), p.eval(right, s)
	same := func(b *Value) bool { return a.Kind == b.Kind && a.Text == b.Text }
	switch op := e.Text(i); {
	case len(operators) > 1:
	case op == "is" && b.IsNone() && (a.Tag != nil || a.Kind >= Constant && a.Kind <= Dict), (op == "==" || op == "!=") && a.isExact() && b.isExact():
		return boolean(same(b) != negated, true)
	case op == "in" && a.isExact() && b.isExact():
		return boolean(strings.Contains(b.Text, a.Text) != negated, true)
	case op == "in" && a.isExact():
		items, all := itemsOf(b)
		p.spend(len(items), e.Line())
		return boolean(slices.ContainsFunc(items, same) != negated, all && !slices.ContainsFunc(items, func(v *Value) bool { return !v.isExact() }))
	case op[0] == '<' || op[0] == '>':
		x, errX := strconv.Atoi(a.shown())
		y, errY := strconv.Atoi(b.shown())
		return boolean(x == y && len(op) == 2 || x != y && x < y == (op[0] == '<'), errX == nil && errY == nil)
	}
	return &Value{}
}

func (p *Interpreter) operate(op string, a, b *Value, line int) *Value {
	x, errX := strconv.Atoi(a.shown())
	y, errY := strconv.Atoi(b.shown())
	switch numbers := a.Kind == Constant && b.Kind == Constant && errX == nil && errY == nil; {
	case op == "or" || op == "and":
		if isTrue, known := a.truth(); !known {
			return &Value{}
		} else if isTrue == (op == "or") {
			return a
		}
		return b
	case op == ">>" || op == "<<":
		if p.Shift != nil && op == ">>" {
			p.Shift(a, b, line)
		} else if p.Shift != nil {
			p.Shift(b, a, line)
		}
		return b
	case numbers && op == "+":
		return &Value{Kind: Constant, Text: strconv.Itoa(x + y)}
	case numbers && op == "-":
		return &Value{Kind: Constant, Text: strconv.Itoa(x - y)}
	case op == "+" && (a.Kind == String || b.Kind == String):
		if a.Kind != String {
			return p.text(b, Hole+b.Text)
		}
		return p.text(a, a.Text+b.shown())
	case op == "%" && a.Kind == String:
		return p.percent(a, b)
	case op == "+" && (a.Kind == List || b.Kind == List):
		sum := &Value{Kind: List, Line: line}
		p.extend(sum, a)
		p.extend(sum, b)
		return sum
	case op == "|" && a.Kind == Dict:
		sum := &Value{Kind: Dict, Line: line}
		p.update(sum, a)
		p.update(sum, b)
		return sum
	}
	return &Value{Kind: Object, Of: &Value{Kind: Ref, Text: op}, Items: []*Value{a, b}, Line: line}
}

// text returns a string that is written where another value is.
func (p *Interpreter) text(at *Value, text string) *Value {
	if !p.spend(len(text)/16, at.Line) || len(text) > maxString {
		return &Value{}
	}
	return &Value{Kind: String, Text: text, File: at.File, Line: at.Line}
}

func (p *Interpreter) extend(list, more *Value) {
	items, all := itemsOf(more)
	if list.Partial = list.Partial || !all; p.spend(len(items), list.Line) {
		list.Items = append(list.Items, items...)
	}
}

func (p *Interpreter) update(dict, more *Value) {
	if dict.Partial = dict.Partial || !more.Is(Dict) || more.Partial; more.Is(Dict) && p.spend(len(more.Keys), dict.Line) {
		dict.Keys, dict.Values = append(dict.Keys, more.Keys...), append(dict.Values, more.Values...)
	}
}

// primary reads an atom with the attributes, calls and subscripts that follow it.
func (p *Interpreter) primary(e lex.Span, s *scope) *Value {
	if e.Is(0, "await") || e.Is(0, "yield") || e.Is(0, "~") {
		return p.eval(e.From(1), s)
	}
	v, i := p.atom(e, s)
	for i < e.Len() {
		switch line := int(e.At(i).Line); e.Text(i) {
		case ".":
			v, i = p.attribute(v, e.Text(i+1)), i+2
		case "(":
			call := &Value{Kind: Object, Of: v, File: s.file, Line: line}
			p.arguments(call, e.Inside(i), s)
			v, i = p.call(call), e.Next(i)
		case "[":
			v, i = p.subscript(v, e.Inside(i), s), e.Next(i)
		default:
			return &Value{}
		}
	}
	return v
}

func (p *Interpreter) atom(e lex.Span, s *scope) (v *Value, end int) {
	switch text := e.Text(0); {
	case e.At(0).Kind == lex.Number || text == "None" || text == "True" || text == "False":
		return &Value{Kind: Constant, Text: text}, 1
	case text == "-" && e.At(1).Kind == lex.Number:
		return &Value{Kind: Constant, Text: text + e.Text(1)}, 2
	case e.At(0).Kind == lex.Name:
		return p.lookup(text, s), 1
	case e.At(0).Kind == lex.String:
		return p.strings(e, s)
	case text == "(" && e.Inside(0).Index("for") < 0 && e.Inside(0).Len() > 0:
		return p.eval(e.Inside(0), s), e.Next(0)
	case text == "{" && (e.Inside(0).Len() == 0 || e.Inside(0).Index(":", "**") >= 0):
		return p.dict(e.Inside(0), s), e.Next(0)
	case e.At(0).Kind == lex.Open:
		return p.list(e.Inside(0), s), e.Next(0)
	}
	return &Value{}, e.Len()
}

func (p *Interpreter) strings(e lex.Span, s *scope) (v *Value, end int) {
	var b strings.Builder
	for ; e.At(end).Kind == lex.String; end++ {
		for _, part := range e.Parts(end) {
			if part.Hole {
				code, _, _ := part.Code().Cut("!")
				part.Text = p.eval(code, s).shown()
			}
			if b.Len() <= maxString {
				b.WriteString(part.Text)
			}
		}
	}
	return p.text(&Value{File: s.file, Line: e.Line()}, b.String()), end
}

func (p *Interpreter) list(e lex.Span, s *scope) *Value {
	v := &Value{Kind: List, File: s.file, Line: e.Line()}
	p.comprehend(v, e, s, func(items lex.Span, s *scope) {
		for _, item := range items.Split(",") {
			if item.Is(0, "*") {
				p.extend(v, p.eval(item.From(1), s))
			} else {
				v.Items = append(v.Items, p.eval(item, s))
			}
		}
	})
	return v
}

func (p *Interpreter) dict(e lex.Span, s *scope) *Value {
	v := &Value{Kind: Dict, File: s.file, Line: e.Line()}
	p.comprehend(v, e, s, func(items lex.Span, s *scope) {
		for _, item := range items.Split(",") {
			if key, value, _ := item.Cut(":"); item.Is(0, "**") {
				p.update(v, p.eval(item.From(1), s))
			} else {
				put(v, p.eval(key, s), p.eval(value, s))
			}
		}
	})
	return v
}

// comprehend has add read what brackets hold: once or, in a comprehension, once in each round.
func (p *Interpreter) comprehend(into *Value, e lex.Span, s *scope, add func(lex.Span, *scope)) {
	first := e.Index("for")
	if first < 0 {
		add(e, s)
		return
	}
	inner := &scope{names: map[string]*Value{}, outer: s, file: s.file}
	var clause func(rest lex.Span)
	clause = func(rest lex.Span) {
		if rest.Len() == 0 {
			add(e.Slice(0, first), inner)
			return
		}
		end := rest.From(1).Index("for", "if") + 1
		if end == 0 {
			end = rest.Len()
		}
		if targets, over, _ := rest.Slice(1, end).Cut("in"); rest.Is(0, "for") {
			all := p.loop(targets, p.eval(over, inner), inner, func() bool { clause(rest.From(end)); return true })
			into.Partial = into.Partial || !all
		} else if isTrue, known := p.eval(rest.Slice(1, end), inner).truth(); isTrue || !known {
			clause(rest.From(end))
		}
	}
	clause(e.From(first))
}

func (p *Interpreter) arguments(call *Value, e lex.Span, s *scope) {
	if e.Index("for") >= 0 {
		call.Items = []*Value{p.list(e, s)}
		return
	}
	for _, arg := range e.Args() {
		switch {
		case arg.Name != "":
			call.Set(arg.Name, p.eval(arg.Value, s))
		case arg.Value.Is(0, "**"):
			p.update(call, p.eval(arg.Value.From(1), s))
		case arg.Value.Is(0, "*"):
			p.extend(call, p.eval(arg.Value.From(1), s))
		default:
			call.Items = append(call.Items, p.eval(arg.Value, s))
		}
	}
}

func (p *Interpreter) attribute(v *Value, name string) *Value {
	if v.Kind == Ref && v.Of == nil {
		return p.resolve(&Value{Kind: Ref, Text: v.Text + "." + name, scope: v.scope})
	}
	if arg := v.Get(name); v.Kind == Object && arg != nil { // a class mostly keeps an argument under its name
		return arg
	}
	return &Value{Kind: Ref, Text: name, Of: v}
}

func (p *Interpreter) subscript(v *Value, index lex.Span, s *scope) *Value {
	position := func(e lex.Span, absent int) (int, bool) {
		if e.Len() == 0 {
			return absent, true
		}
		n, err := strconv.Atoi(p.eval(e, s).shown())
		if n < 0 {
			n += len(v.Items)
		}
		return n, err == nil && n >= 0 && n <= len(v.Items) && !v.Partial
	}
	switch from, to, isSlice := index.Cut(":"); v.Kind {
	case Dict:
		p.spend(len(v.Keys)/16, index.Line())
		return cmp.Or(v.Get(p.eval(index, s).shown()), &Value{})
	case List:
		i, ok := position(from, 0)
		if j, also := position(to, len(v.Items)); ok && also && isSlice && i <= j {
			return &Value{Kind: List, Items: slices.Clip(v.Items[i:j])}
		} else if ok && !isSlice && i < len(v.Items) {
			return v.Items[i]
		}
		return &Value{}
	}
	return &Value{Kind: Ref, Text: "[]", Of: v}
}
