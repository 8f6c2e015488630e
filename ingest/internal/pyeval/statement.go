package pyeval

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// exit is the way in which a block is surely left.
type exit uint8

const (
	atEnd exit = iota
	byContinue
	byBreak
	byReturn
)

func (p *Interpreter) block(body []lex.Statement, s *scope) exit {
	p.depth++
	defer func() { p.depth-- }()
	settled, doubted := false, false // of the last if: a branch was surely taken, or may have been
	for i := range body {
		st := &body[i]
		if !p.spend(1, st.Line()) {
			return byReturn
		}
		if st.Is(0, "async") {
			st.Span = st.From(1)
		}
		left := atEnd
		switch word := st.Text(0); word {
		case "if", "elif", "else":
			if word == "if" {
				settled, doubted = false, false
			}
			taken, known := !settled, true
			if word != "else" && !settled {
				taken, known = p.eval(st.From(1), s).truth()
			}
			if doubted = doubted || !known; taken && !doubted {
				left = p.block(st.Body, s)
			} else if taken || !known {
				p.perhaps(func() { p.block(st.Body, s) })
			}
			settled = settled || taken && known
		default:
			settled, doubted = false, true // for the else of a loop or a try
			left = p.statement(st, s)
		}
		if left != atEnd {
			return left
		}
	}
	return atEnd
}

// perhaps follows code that may not run.
func (p *Interpreter) perhaps(follow func()) {
	p.unsure++
	follow()
	p.unsure--
}

func (p *Interpreter) statement(st *lex.Statement, s *scope) exit {
	switch st.Text(0) {
	case "import", "from":
		p.imports(st.Span, s)
	case "def":
		s.names[st.Text(1)] = p.define(st, s)
	case "class":
		p.block(st.Body, &scope{names: map[string]*Value{}, outer: s, file: s.file})
		s.names[st.Text(1)] = &Value{Kind: Ref, Text: st.Text(1)}
	case "with":
		items := st.From(1)
		if inside, ok := items.Enclosed("("); ok {
			items = inside
		}
		return p.with(items.Split(","), st.Body, s)
	case "for":
		left := atEnd
		targets, over, _ := st.From(1).Cut("in")
		p.loop(targets, p.eval(over, s), s, func() bool {
			left = p.block(st.Body, s)
			return left < byBreak
		})
		if left == byReturn && p.unsure == 0 {
			return left
		}
	case "try", "finally":
		return p.block(st.Body, s)
	case "except": // what a module declares, it declares when nothing fails
	case "return":
		s.result = either(s.result, p.eval(st.From(1), s))
		return byReturn
	case "raise":
		return byReturn
	case "continue":
		return byContinue
	case "break":
		return byBreak
	case "pass", "global", "nonlocal", "del", "assert":
	default:
		if len(st.Body) > 0 { // while, match and case
			p.perhaps(func() { p.block(st.Body, s) })
		} else {
			p.assignment(st.Span, s)
		}
	}
	return atEnd
}

// either returns what is known of a value that is one of two. Of two objects the later stands.
func either(a, b *Value) *Value {
	switch {
	case a.IsNone() || a.Is(Ref) && a.scope != nil:
		return b
	case b.IsNone():
		return a
	case a.Kind == Unknown || b.Kind == Unknown || a.shown() != b.shown():
		return &Value{}
	}
	return b
}

func (p *Interpreter) define(st *lex.Statement, s *scope) *Value {
	v := &Value{Kind: Function, Text: st.Text(1), File: s.file, Line: st.Line(), def: st, scope: s}
	if s.file == p.in.Name {
		p.functions = append(p.functions, v)
	}
	for _, d := range slices.Backward(st.Decorators) {
		v = p.tell(&Value{Kind: Object, Of: p.eval(d, s), Items: []*Value{v}, File: s.file, Line: d.Line()})
	}
	return v
}

func (p *Interpreter) with(items []lex.Span, body []lex.Statement, s *scope) (left exit) {
	if len(items) == 0 {
		return p.block(body, s)
	}
	manager, target, _ := items[0].Cut("as")
	v := p.eval(manager, s)
	p.bind(target, v, s)
	rest := func() { left = p.with(items[1:], body, s) }
	if p.With == nil {
		rest()
	} else {
		p.With(v, rest)
	}
	return left
}

// loop runs a body for each item that is known, and once for all that are not. It reports whether all were known.
func (p *Interpreter) loop(targets lex.Span, over *Value, s *scope, body func() (more bool)) bool {
	items, all := itemsOf(over)
	round := func(item *Value) bool {
		unsure := p.unsure
		p.unsure = 0 // a loop's variable takes each value, even in a doubtful branch
		p.bind(targets, item, s)
		p.unsure = unsure
		return p.spend(1, targets.Line()) && body()
	}
	for _, item := range items {
		if !round(item) {
			return all
		}
	}
	if !all {
		p.perhaps(func() { round(&Value{}) })
	}
	return all
}

// itemsOf returns what a loop over a value is known to meet, and whether that is all.
func itemsOf(v *Value) (items []*Value, all bool) {
	if !v.Is(Dict) {
		if v.Is(List) {
			return v.Items, !v.Partial
		}
		return nil, false
	}
	seen := map[string]bool{}
	for _, key := range v.Keys {
		if !seen[key] {
			items, seen[key] = append(items, &Value{Kind: String, Text: key, File: v.File, Line: v.Line}), true
		}
	}
	return items, !v.Partial
}

func (p *Interpreter) assignment(st lex.Span, s *scope) {
	if i := st.Index("+=", "|=", "-=", "*="); i >= 0 {
		target := st.Slice(0, i)
		p.bind(target, p.operate(st.Text(i)[:1], p.eval(target, s), p.eval(st.From(i+1), s), st.Line()), s)
		return
	}
	if i := st.Index("lambda"); i >= 0 {
		st = st.Slice(0, i+1)
	}
	sides := st.Split("=")
	if len(sides) == 0 || len(sides) == 1 && st.Is(1, ":") {
		return
	}
	v := p.eval(sides[len(sides)-1], s)
	for _, target := range sides[:len(sides)-1] {
		target, _, _ = target.Cut(":")
		p.bind(target, v, s)
	}
}

func (p *Interpreter) bind(target lex.Span, v *Value, s *scope) {
	inside, enclosed := target.Enclosed("([")
	switch last := lastOuter(target); {
	case target.Len() == 1 && p.unsure > 0:
		s.names[target.Text(0)] = either(s.names[target.Text(0)], v)
	case target.Len() == 1:
		s.names[target.Text(0)] = v
	case enclosed:
		p.bind(inside, v, s)
	case target.Index(",") >= 0:
		for i, part := range target.Split(",") {
			item := &Value{}
			if v.Kind == List && i < len(v.Items) {
				item = v.Items[i]
			} else if v.Tag != nil { // one of a task's results
				item = v
			}
			p.bind(part, item, s)
		}
	case target.Is(last, "["):
		if dict := p.eval(target.Slice(0, last), s); dict.Kind == Dict {
			put(dict, p.eval(target.Inside(last), s), v)
		}
	case target.Is(last-1, "."):
		if object := p.eval(target.Slice(0, last-1), s); object.Kind == Object {
			object.Set(target.Text(last), v)
		}
	}
}

func lastOuter(s lex.Span) (last int) {
	for i := range s.Outer() {
		last = i
	}
	return last
}

func put(dict, key, v *Value) {
	if key.isExact() {
		dict.Set(key.Text, v)
	} else {
		dict.Partial = true
	}
}

// Invoke follows a function's body with the arguments of a call, and returns its result.
func (p *Interpreter) Invoke(f, call *Value) *Value {
	if !f.Is(Function) || slices.Contains(p.running, f.def) {
		return &Value{}
	}
	s := &scope{names: map[string]*Value{}, outer: f.scope, file: f.scope.file}
	positional, named := call.Items, map[string]bool{}
	for _, parameter := range f.parameters() {
		v := call.Get(parameter.Name)
		switch {
		case parameter.stars == "*":
			v, positional = &Value{Kind: List, Items: positional, Partial: call.Partial}, nil
		case parameter.stars == "**":
			v = &Value{Kind: Dict, Partial: call.Partial}
			for i, key := range call.Keys {
				if !named[key] {
					v.Set(key, call.Values[i])
				}
			}
		case v != nil:
		case len(positional) > 0:
			v, positional = positional[0], positional[1:]
		case parameter.fallback.Len() > 0 && !call.Partial:
			v = p.eval(parameter.fallback, f.scope)
		}
		s.names[parameter.Name], named[parameter.Name] = cmp.Or(v, &Value{}), true
	}
	unsure := p.unsure
	f.ran, p.running, p.unsure = true, append(p.running, f.def), 0
	p.block(f.def.Body, s)
	p.running, p.unsure = p.running[:len(p.running)-1], unsure
	return cmp.Or(s.result, &Value{})
}
