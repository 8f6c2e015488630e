package pyeval

import (
	"iter"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// Hole stands in a string for a part that is not known.
const Hole = "\x00"

// Kind is what a value is.
type Kind uint8

// The kinds of value.
const (
	Unknown  Kind = iota
	Constant      // None, a boolean or a number, as it was written
	String
	List // or a tuple or a set
	Dict
	Ref      // a name that is defined out of sight, or an attribute
	Object   // the result of a call that was not followed, or of an operator
	Function // one whose body is in sight
)

// Value is what is known of a Python value. Its methods accept nil, which stands for one that is absent.
type Value struct {
	Kind Kind
	// Text is a constant, a string, a function's name, or a Ref's dotted name from its module on.
	Text string
	// Of is what an Object called, or what a Ref is an attribute of.
	Of *Value
	// Items are a list's items, or an Object's positional arguments.
	Items []*Value
	// Keys and Values are a dictionary's members, or an Object's keyword arguments.
	Keys   []string
	Values []*Value
	// Partial is set if there may be more items or keys.
	Partial bool
	File    string
	Line    int
	// Tag is the caller's own.
	Tag any

	def   *lex.Statement
	scope *scope // that a function was defined in
	ran   bool
}

// Is reports whether a value is present and of a kind.
func (v *Value) Is(k Kind) bool { return v != nil && v.Kind == k }

// Name returns the last part of a Ref's name, or of the name that an Object called.
func (v *Value) Name() string {
	if v.Is(Object) {
		v = v.Of
	}
	if !v.Is(Ref) && !v.Is(Function) {
		return ""
	}
	return v.Text[strings.LastIndexByte(v.Text, '.')+1:]
}

// Path returns the whole dotted name of a Ref, or of what an Object called.
func (v *Value) Path() string {
	if v.Is(Object) {
		v = v.Of
	}
	if !v.Is(Ref) {
		return ""
	}
	return v.Text
}

// Receiver returns the value whose method an Object called, or nil.
func (v *Value) Receiver() *Value {
	if !v.Is(Object) || !v.Of.Is(Ref) {
		return nil
	}
	return v.Of.Of
}

// Get returns the first of some keys that a dictionary or a call has.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		if v == nil {
			break
		}
		for i, k := range slices.Backward(v.Keys) {
			if k == key {
				return v.Values[i]
			}
		}
	}
	return nil
}

// Arg returns a call's argument by its keyword, or else by its position.
func (v *Value) Arg(position int, keys ...string) *Value {
	if arg := v.Get(keys...); arg != nil || !v.Is(Object) || position >= len(v.Items) {
		return arg
	}
	return v.Items[position]
}

// Set gives a dictionary a member, or a call a keyword argument. A later one hides an earlier.
func (v *Value) Set(key string, value *Value) {
	v.Keys, v.Values = append(v.Keys, key), append(v.Values, value)
}

// Known returns a string all of which is known, and else "".
func (v *Value) Known() string {
	if !v.Is(String) || strings.Contains(v.Text, Hole) {
		return ""
	}
	return v.Text
}

// IsNone reports whether a value is absent or None.
func (v *Value) IsNone() bool { return v == nil || v.Is(Constant) && v.Text == "None" }

// Elements returns the items of a list. Any other value but None is a list of one.
func (v *Value) Elements() []*Value {
	switch {
	case v.IsNone():
		return nil
	case v.Kind == List:
		return v.Items
	}
	return []*Value{v}
}

// Texts returns the [Value.Elements] that are known strings.
func (v *Value) Texts() (texts []string) {
	for _, item := range v.Elements() {
		if text := item.Known(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Walk yields a value and those that it was made of, in the order of the source. It does not look into one that has a Tag.
func (v *Value) Walk() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		const most = 20_000
		seen := map[*Value]bool{}
		for stack := []*Value{v}; len(stack) > 0 && len(seen) < most; {
			next := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; next == nil || seen[next] {
				continue
			}
			if seen[next] = true; !yield(next) {
				return
			}
			if next.Tag == nil {
				parts := slices.Concat([]*Value{next.Of}, next.Items, next.Values)
				slices.Reverse(parts)
				stack = append(stack, parts...)
			}
		}
	}
}

// Decorated takes apart the result of a decorator. The decorator is a Ref or, if it was given arguments, an Object.
func (v *Value) Decorated() (decorator, function *Value) {
	if !v.Is(Object) || len(v.Items) != 1 {
		return nil, nil
	}
	if function = v.Items[0]; !function.Is(Function) {
		if _, function = function.Decorated(); function == nil {
			return nil, nil
		}
	}
	if len(v.Keys) > 0 { // as in task(f, task_id="a")
		return v, function
	}
	return v.Of, function
}

// Parameter is one that a function declares.
type Parameter struct {
	Name string
	// Type is its annotation, as it was written.
	Type string
	Line int

	stars    string
	fallback lex.Span
}

// Parameters lists a function's parameters, without *args and **kwargs.
func (v *Value) Parameters() []Parameter {
	return slices.DeleteFunc(v.parameters(), func(p Parameter) bool { return p.stars != "" })
}

func (v *Value) parameters() (all []Parameter) {
	for _, item := range v.def.Inside(v.def.Index("(")).Split(",") {
		p := Parameter{Line: item.Line()}
		if item.Is(0, "*") || item.Is(0, "**") {
			p.stars, item = item.Text(0), item.From(1)
		}
		item, p.fallback, _ = item.Cut("=")
		if p.Name, p.Type = item.Text(0), item.From(2).Source(); item.At(0).Kind == lex.Name {
			all = append(all, p)
		}
	}
	return all
}

// Doc returns a function's docstring.
func (v *Value) Doc() string {
	if !v.Is(Function) {
		return ""
	}
	return docstring(v.def.Body)
}

func docstring(body []lex.Statement) string {
	if len(body) == 0 {
		return ""
	}
	text, _ := body[0].Literal()
	first, rest, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(first + "\n" + lex.Dedent(rest))
}

// Mentions reports whether a function's body, at any depth, has a name or a decorator that the test accepts.
func (v *Value) Mentions(test func(name string) bool) bool { return mentions(v.def.Body, test) }

func mentions(body []lex.Statement, test func(string) bool) bool {
	return slices.ContainsFunc(body, func(st lex.Statement) bool {
		for _, s := range append(slices.Clip(st.Decorators), st.Span) {
			for i := range s.Len() {
				if s.At(i).Kind == lex.Name && test(s.Text(i)) {
					return true
				}
			}
		}
		return mentions(st.Body, test)
	})
}

// truth reports whether a value is true, if that is known.
func (v *Value) truth() (isTrue, known bool) {
	switch v.Kind {
	case Constant:
		return !slices.Contains([]string{"None", "False", "0"}, v.Text), true
	case String:
		return v.Text != "", strings.Trim(v.Text, Hole) != "" || v.Text == ""
	case List, Dict:
		return len(v.Items)+len(v.Keys) > 0, !v.Partial || len(v.Items)+len(v.Keys) > 0
	default:
		return true, v.Tag != nil
	}
}

// shown returns a value as str() would.
func (v *Value) shown() string {
	if v.Is(String) || v.Is(Constant) {
		return v.Text
	}
	return Hole
}

func (v *Value) isExact() bool { return v.shown() != Hole && !strings.Contains(v.Text, Hole) }
