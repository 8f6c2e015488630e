package jinja

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Renderer renders templates within one set of limits. It is for one goroutine.
type Renderer struct {
	// Global gives the value of a name that the template does not set. It is told which macro asks, or nil.
	Global func(name string, in *Macro) (Value, bool)
	// Unknowns are the unknown values that were made, once for each name.
	Unknowns []Doubt
	// Guesses are those of them that decided a condition, which was taken to
	// hold, or that a loop went over, which was taken to turn once.
	Guesses []Doubt
	// Refusals are the calls that Jinja would stop at. Here the arguments that do not fit are left out.
	Refusals []Refusal

	branches     map[*Branch]visit
	out          *strings.Builder
	macro        *Macro // the innermost that is running, other than those of the template itself
	line         int
	steps, depth int
}

// Doubt is an unknown value, and the line of the outermost template that led to it.
type Doubt struct {
	Unknown
	Line int
}

// scope holds the names that a template, a macro or a turn of a loop has set.
type scope struct {
	names  []string
	values []Value
	outer  *scope
}

func (s *scope) set(name string, v Value) {
	if i := slices.Index(s.names, name); i >= 0 {
		s.values[i] = v
	} else {
		s.names, s.values = append(s.names, name), append(s.values, v)
	}
}

// closure is a macro that a template defines for itself, or the body of a call block.
type closure struct {
	*Macro
	scope *scope
	in    *Macro
}

// returned is the panic by which return() leaves a macro.
type returned struct{ value Value }

// Line returns the line of the outermost template that is being rendered.
func (r *Renderer) Line() int { return r.line }

// Unknown returns an unknown value, and notes it.
func (r *Renderer) Unknown(name string) Unknown {
	r.note(&r.Unknowns, Unknown{name})
	return Unknown{name}
}

// Guess notes that the text depends on something that is not known.
func (r *Renderer) Guess(u Unknown) { r.note(&r.Guesses, u) }

func (r *Renderer) note(list *[]Doubt, u Unknown) {
	if r.Spend(len(*list)); !slices.ContainsFunc(*list, func(d Doubt) bool { return d.Unknown == u }) {
		*list = append(*list, Doubt{u, r.line})
	}
}

// invalid stands for what Python would refuse, or what is not implemented here.
func (r *Renderer) invalid(what string) Unknown {
	if r.macro != nil {
		what += " in " + r.macro.Name
	}
	return r.Unknown(what)
}

// Render returns the text of a template. With an error, which is an [*Error], it returns none.
func (r *Renderer) Render(t *Template) (string, error) {
	v, err := r.guard(func() Value { return r.capture(t.body, &scope{}) })
	return Text(v), err
}

// RenderBlock is [Renderer.Render] for a snapshot.
func (r *Renderer) RenderBlock(m *Macro) (string, error) { return r.Render(&Template{body: m.body}) }

// Evaluate is [Renderer.Render], except that a template of one expression gives that value and not its text.
func (r *Renderer) Evaluate(t *Template) (Value, error) {
	if len(t.body) == 1 {
		if s, ok := t.body[0].(*output); ok && !s.silent {
			return r.guard(func() Value { return r.eval(s.value, &scope{}) })
		}
	}
	return r.Render(t)
}

// Call calls a macro or a function.
func (r *Renderer) Call(function Value, a Args) (Value, error) {
	return r.guard(func() Value { return r.call(function, a) })
}

func (r *Renderer) guard(do func() Value) (v Value, err error) {
	v = Undefined{}
	defer catch(&err)
	return r.frame(r.macro, do), nil
}

// frame runs a macro or a template, and gives what it returns.
func (r *Renderer) frame(in *Macro, do func() Value) (v Value) {
	defer func(out *strings.Builder, macro *Macro, depth int) {
		if r.out, r.macro, r.depth = out, macro, depth; v != nil {
			return
		}
		switch cause := recover().(type) {
		case nil:
		case returned:
			v = cause.value
		default:
			panic(cause)
		}
	}(r.out, r.macro, r.depth)
	if r.macro, r.depth = in, r.depth+1; r.depth > MaxDepth {
		r.stop("macros call each other more than %d deep, which is the limit", MaxDepth)
	}
	return do()
}

func (r *Renderer) stop(format string, args ...any) {
	panic(&Error{max(1, r.line), fmt.Sprintf(format, args...)})
}

// Spend counts steps against the limit. Only a function that a template has called may use it.
func (r *Renderer) Spend(steps int) {
	if r.steps += steps; r.steps > MaxSteps || steps > MaxSteps {
		r.stop("rendering takes more than %d steps, which is the limit", MaxSteps)
	}
}

// reserve is called before a text is made.
func (r *Renderer) reserve(size int) {
	const bytesPerStep = 32
	if size > MaxOutput {
		r.stop("rendering gives more than %d MB of text, which is the limit", MaxOutput>>20)
	}
	r.Spend(size / bytesPerStep)
}

func (r *Renderer) text(v Value) string {
	s := Text(v)
	r.reserve(len(s))
	return s
}

func (r *Renderer) print(v Value) {
	if r.out.WriteString(r.text(v)); r.out.Len() > MaxOutput {
		r.reserve(r.out.Len())
	}
}

func (r *Renderer) capture(body []statement, s *scope) string {
	outer, text := r.out, &strings.Builder{}
	r.out = text
	r.run(body, s)
	r.out = outer
	return text.String()
}

func (r *Renderer) at(line int) {
	if r.macro == nil && r.depth == 1 {
		r.line = line
	}
}

func (r *Renderer) run(body []statement, s *scope) jump {
	for _, st := range body {
		next := goOn
		switch st := st.(type) {
		case textStatement:
			r.print(string(st))
		case *output:
			r.at(st.line)
			if v := r.eval(st.value, s); !st.silent {
				r.print(v)
			}
		case *setStatement:
			r.at(st.line)
			r.assign(st.targets, r.eval(st.value, s), s)
		case *ifStatement:
			if r.at(st.line); r.choose(&st.written, r.decide(r.eval(st.condition, s))) {
				next = r.run(st.then, s)
			} else {
				next = r.run(st.otherwise, s)
			}
		case *forStatement:
			r.at(st.line)
			r.loop(st, s)
		case withStatement:
			next = r.run(st, &scope{outer: s})
		case jump:
			next = st
		}
		if next != goOn {
			return next
		}
	}
	return goOn
}

func (r *Renderer) decide(condition Value) bool {
	if u, ok := condition.(Unknown); ok {
		r.Guess(u)
	}
	return Truth(condition)
}

func (r *Renderer) assign(targets []expression, v Value, s *scope) {
	for i, target := range targets {
		part := v
		if len(targets) > 1 {
			part = r.item(v, i)
		}
		switch target := target.(type) {
		case variable:
			s.set(string(target), part)
		case *member:
			if d, ok := r.eval(target.of, s).(*Dict); ok {
				d.Set(target.name, part)
			}
		}
	}
}

func (r *Renderer) loop(st *forStatement, s *scope) {
	items := slices.Clone(r.items(r.eval(st.items, s)))
	if st.filter != nil {
		items = slices.DeleteFunc(items, func(item Value) bool {
			turn := &scope{outer: s}
			r.assign(st.targets, item, turn)
			return !r.decide(r.eval(st.filter, turn))
		})
	}
	if !r.choose(&st.written, len(items) > 0) {
		r.run(st.otherwise, s)
	}
	for i, item := range items {
		turn := &scope{outer: s}
		turn.set("loop", &position{items, i})
		if r.assign(st.targets, item, turn); r.run(st.body, turn) == breakLoop {
			break
		}
	}
}

// items returns what a loop over a value would go through. The caller must not change it.
func (r *Renderer) items(v Value) (items []Value) {
	switch v := v.(type) {
	case Undefined, nil:
	case *List:
		items = v.Items
	case *Dict:
		items = v.keys
	case string:
		items = NewList(strings.Split(v, "")...).Items
	case Unknown:
		r.Guess(v)
		items = []Value{v}
	default:
		return r.items(r.invalid("a loop"))
	}
	r.Spend(len(items))
	return items
}

// position is the variable loop.
type position struct {
	items []Value
	at    int
}

func (p *position) Attr(name string) (Value, bool) {
	left := len(p.items) - p.at
	switch {
	case name == "last":
		return left == 1, true
	case name == "first":
		return p.at == 0, true
	case name == "previtem" && p.at > 0:
		return p.items[p.at-1], true
	case name == "nextitem" && left > 1:
		return p.items[p.at+1], true
	case name == "cycle":
		return Func(func(a Args) Value { return a.Get(p.at%max(1, len(a.List)), "", nil) }), true
	}
	n, ok := map[string]int{"index": p.at + 1, "index0": p.at, "revindex": left, "revindex0": left - 1, "length": len(p.items)}[name]
	return n, ok
}

func (r *Renderer) call(function Value, a Args) Value {
	switch f := function.(type) {
	case *Macro:
		if refusal := (Refusal{f, r.macro, f.Refuses(a)}); refusal.Reason != "" && !slices.Contains(r.Refusals, refusal) {
			r.Spend(len(r.Refusals))
			r.Refusals = append(r.Refusals, refusal)
		}
		return r.frame(f, func() Value { return r.expand(f, a, nil) })
	case *closure:
		return r.frame(f.in, func() Value { return r.expand(f.Macro, a, f.scope) })
	case Callable:
		return f.Call(a)
	case Unknown:
		return f
	case Undefined:
		return r.Unknown(cmp.Or(f.Name, "a call"))
	}
	return r.invalid("a call")
}

func (r *Renderer) expand(m *Macro, a Args, outer *scope) Value {
	s, rest := &scope{outer: outer}, a.Named.With(nil)
	if caller := rest.Delete("caller"); caller != nil {
		s.set("caller", caller)
	}
	for i, p := range m.parameters {
		v, given := rest.Lookup(p.name)
		switch rest.Delete(p.name); {
		case i < len(a.List):
			v = a.List[i]
		case given:
		case p.fallback != nil:
			v = r.eval(p.fallback, s)
		default:
			v = Undefined{p.name}
		}
		s.set(p.name, v)
	}
	if !slices.Contains(s.names, "kwargs") {
		s.set("kwargs", rest)
	}
	s.set("varargs", &List{Items: slices.Clip(a.List[min(len(a.List), len(m.parameters)):])})
	return r.capture(m.body, s)
}
