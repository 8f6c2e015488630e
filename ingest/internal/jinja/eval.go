package jinja

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

func (r *Renderer) eval(e expression, s *scope) Value {
	r.Spend(1)
	switch e := e.(type) {
	case constant:
		return e.value
	case variable:
		return r.lookup(string(e), s)
	case *member:
		return r.attribute(r.eval(e.of, s), e.name)
	case *index:
		return r.item(r.eval(e.of, s), r.eval(e.key, s))
	case *slice:
		return r.slice(e, s)
	case *listOf:
		l := &List{tuple: e.tuple}
		for _, item := range e.items {
			l.Items = append(l.Items, r.eval(item, s))
		}
		return l
	case dictOf:
		d := &Dict{}
		for pair := range slices.Chunk(e, 2) {
			d.Set(r.eval(pair[0], s), r.eval(pair[1], s))
		}
		return d
	case *not:
		v := r.eval(e.of, s)
		if isUnknown(v) {
			return v
		}
		return !Truth(v)
	case *binary:
		if e.operator == "and" || e.operator == "or" {
			return r.logic(e, s)
		}
		return r.operate(e.operator, r.eval(e.left, s), r.eval(e.right, s))
	case *choice:
		switch condition := r.eval(e.condition, s); {
		case isUnknown(condition): // either side may name a table
			r.eval(e.then, s)
			r.eval(e.otherwise, s)
			return condition
		case Truth(condition):
			return r.eval(e.then, s)
		}
		return r.eval(e.otherwise, s)
	case *call:
		function, a := r.eval(e.function, s), r.arguments(e.arguments, s)
		r.at(e.line)
		return r.call(function, a)
	case *applied:
		if e.isTest {
			return r.test(e.name, r.eval(e.to, s), r.arguments(e.arguments, s))
		}
		return r.filter(e.name, r.eval(e.to, s), r.arguments(e.arguments, s))
	case *captured:
		return r.capture(e.body, &scope{outer: s})
	case *Macro:
		return &closure{e, s, r.macro}
	}
	return nil // a bound that a slice leaves out
}

func isUnknown(v Value) bool {
	_, unknown := v.(Unknown)
	return unknown
}

func (r *Renderer) lookup(name string, s *scope) Value {
	for ; s != nil; s = s.outer {
		r.Spend(len(s.names) / 16)
		if i := slices.Index(s.names, name); i >= 0 {
			return s.values[i]
		}
	}
	if r.Global != nil {
		if v, ok := r.Global(name, r.macro); ok {
			return v
		}
	}
	return r.function(name)
}

func (r *Renderer) arguments(given []argument, s *scope) (a Args) {
	for _, arg := range given {
		v := r.eval(arg.value, s)
		switch d, isDict := v.(*Dict); {
		case arg.name == "*":
			a.List = append(a.List, r.items(v)...)
		case arg.name == "**" && isDict:
			for _, key := range r.items(d) {
				a.add(Text(key), d.Get(key))
			}
		default:
			a.add(arg.name, v)
		}
	}
	return a
}

// logic works out and and or, of which one known side can settle the result.
func (r *Renderer) logic(e *binary, s *scope) Value {
	settles := func(v Value) bool { return !isUnknown(v) && Truth(v) == (e.operator == "or") }
	left := r.eval(e.left, s)
	if settles(left) {
		return left
	}
	right := r.eval(e.right, s)
	if _, isBool := right.(bool); isUnknown(left) && (!settles(right) || !isBool && e.operator == "or") {
		return left
	}
	return right
}

func (r *Renderer) attribute(of Value, name string) Value {
	switch of := of.(type) {
	case Unknown:
		return of
	case Undefined:
		return Undefined{of.Name + "." + name}
	case Object:
		if v, ok := of.Attr(name); ok {
			return v
		}
	case string:
		return r.stringMethod(of, name)
	case *List:
		return r.listMethod(of, name)
	case *Dict:
		if method := r.dictMethod(of, name); method != nil {
			return method
		} else if v, ok := of.Lookup(name); ok {
			return v
		}
	}
	return Undefined{name}
}

func (r *Renderer) item(of, key Value) Value {
	if isUnknown(key) {
		return key
	}
	n, isNumber := key.(int)
	var items []Value
	switch of := of.(type) {
	case *Dict:
		if v, ok := of.Lookup(key); ok {
			return v
		}
		return Undefined{Text(key)}
	case *List:
		items = of.Items
	case string:
		items = r.items(of)
	}
	switch {
	case !isNumber || isUnknown(of):
		return r.attribute(of, Text(key))
	case n >= 0 && n < len(items):
		return items[n]
	case n < 0 && n >= -len(items):
		return items[len(items)+n]
	}
	return Undefined{}
}

func (r *Renderer) slice(e *slice, s *scope) Value {
	of, bounds := r.eval(e.of, s), Args{List: []Value{r.eval(e.bounds[0], s), r.eval(e.bounds[1], s), r.eval(e.bounds[2], s)}}
	if u, ok := (Args{List: append(bounds.List, of)}).unknown(); ok {
		return u
	}
	items, step := r.items(of), cmp.Or(bounds.number(2, "", 1), 1)
	step = max(-len(items)-1, min(step, len(items)+1))
	ends, lowest := [2]int{0, len(items)}, 0
	if step < 0 {
		ends, lowest = [2]int{len(items) - 1, -1}, -1
	}
	for i := range ends {
		if n, ok := bounds.List[i].(int); ok {
			if n < 0 {
				n += len(items)
			}
			ends[i] = max(lowest, min(n, len(items)+lowest))
		}
	}
	part := &List{}
	for i := ends[0]; step > 0 && i < ends[1] || step < 0 && i > ends[1]; i += step {
		part.Items = append(part.Items, items[i])
	}
	if _, isText := of.(string); isText {
		return r.join(part.Items, "")
	}
	return part
}

func (r *Renderer) join(items []Value, separator string) string {
	parts, size := make([]string, len(items)), 0
	for i, item := range items {
		parts[i] = r.text(item)
		size += len(parts[i]) + len(separator)
	}
	r.reserve(size)
	return strings.Join(parts, separator)
}

func (r *Renderer) operate(operator string, left, right Value) Value {
	text, isText := left.(string)
	_, addsText := right.(string)
	switch {
	case operator == "~" || operator == "+" && (isText && (addsText || isUnknown(right)) || addsText && isUnknown(left)):
		return r.join([]Value{left, right}, "")
	case operator == "%" && isText:
		return r.percent(text, right)
	case isUnknown(left):
		return left
	case isUnknown(right):
		return right
	}
	switch operator {
	case "==", "!=":
		return r.equal(left, right, 0) == (operator == "==")
	case "<", "<=", ">", ">=":
		order := r.compare(left, right)
		return order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2
	case "in":
		return r.contains(right, left)
	}
	times, isInt := right.(int)
	list, isList := left.(*List)
	switch other, addsList := right.(*List); {
	case operator == "+" && isList && addsList:
		return &List{slices.Concat(r.items(list), r.items(other)), list.tuple}
	case operator == "*" && isInt && isText:
		times = max(0, min(times, MaxOutput+1))
		r.reserve(times * len(text))
		return strings.Repeat(text, times)
	case operator == "*" && isInt && isList:
		times = max(0, min(times, MaxSteps+1))
		r.Spend(times * len(list.Items))
		return &List{Items: slices.Repeat(list.Items, times)}
	}
	return r.arithmetic(operator, left, right)
}

func number(v Value) (float64, bool) {
	switch v := v.(type) {
	case int:
		return float64(v), true
	case float64:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func (r *Renderer) arithmetic(operator string, left, right Value) Value {
	a, okA := number(left)
	b, okB := number(right)
	if !okA || !okB || b == 0 && (operator[0] == '/' || operator == "%") {
		return r.invalid("the operator " + operator)
	}
	switch operator {
	case "+":
		a += b
	case "-":
		a -= b
	case "*":
		a *= b
	case "/":
		return a / b
	case "//":
		a = math.Floor(a / b)
	case "%":
		a -= b * math.Floor(a/b)
	case "**":
		a = math.Pow(a, b)
	}
	_, floatA := left.(float64)
	if _, floatB := right.(float64); floatA || floatB || a != math.Trunc(a) || math.Abs(a) > 1<<53 {
		return a
	}
	return int(a)
}

func (r *Renderer) contains(all, v Value) Value {
	switch all := all.(type) {
	case string:
		return strings.Contains(r.text(all), Text(v))
	case *Dict:
		_, found := all.Lookup(v)
		return found
	}
	var found Value = false
	for _, item := range r.items(all) {
		if r.equal(item, v, 0) {
			return true
		} else if isUnknown(item) {
			found = item
		}
	}
	return found
}

func (r *Renderer) equal(a, b Value, depth int) bool {
	if r.Spend(1); depth > MaxDepth {
		return false
	}
	switch a := a.(type) {
	case nil:
		return b == nil
	case string:
		text, ok := b.(string)
		return ok && r.text(a) == text
	case Undefined:
		_, ok := b.(Undefined)
		return ok
	case *List:
		l, ok := b.(*List)
		return ok && slices.EqualFunc(a.Items, l.Items, func(x, y Value) bool { return r.equal(x, y, depth+1) })
	case *Dict:
		d, ok := b.(*Dict)
		return ok && a.Len() == d.Len() && !slices.ContainsFunc(a.keys, func(key Value) bool { return !r.equal(a.Get(key), d.Get(key), depth+1) })
	case fmt.Stringer:
		other, ok := b.(fmt.Stringer)
		return ok && a.String() == other.String()
	}
	x, okA := number(a)
	y, okB := number(b)
	return okA && okB && x == y
}

// compare orders numbers, lists by their first items, and anything else as text.
func (r *Renderer) compare(a, b Value) int {
	if _, isList := a.(*List); isList {
		a, b = r.item(a, 0), r.item(b, 0)
	}
	x, okA := number(a)
	if y, okB := number(b); okA && okB {
		return cmp.Compare(x, y)
	}
	return strings.Compare(r.text(a), r.text(b))
}

// Copy returns a value whose lists and mappings can be changed without changing those of v.
func (r *Renderer) Copy(v Value) Value {
	return r.frame(r.macro, func() Value {
		switch v := v.(type) {
		case *List:
			l := &List{tuple: v.tuple}
			for _, item := range r.items(v) {
				l.Items = append(l.Items, r.Copy(item))
			}
			return l
		case *Dict:
			d := &Dict{}
			for _, key := range r.items(v) {
				d.Set(key, r.Copy(v.Get(key)))
			}
			return d
		}
		return v
	})
}
