package jinja

import (
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Value is nil for None, a bool, int, float64 or string, or one of the types
// below. One of any other type is printed by its String method.
type Value = any

// Undefined is the value of a name that nothing has.
type Undefined struct{ Name string }

// Unknown is a value that cannot be worked out, as the result of a query cannot.
// What is computed from it is unknown too. Name is what gave it, such as a macro.
type Unknown struct{ Name string }

// Mark begins the word that an [Unknown] is printed as.
const Mark = "jinja_unknown_"

// String returns one word, so that the text around it keeps its shape.
func (u Unknown) String() string {
	word := []byte(u.Name)
	for i, c := range word {
		if !inName(c) || c >= 0x80 {
			word[i] = '_'
		}
	}
	return Mark + string(word)
}

// Object is a value with attributes. Attr reports whether it has one.
type Object interface {
	Attr(name string) (Value, bool)
}

// Callable is a value that a template can call.
type Callable interface{ Call(Args) Value }

// Func makes a function [Callable].
type Func func(Args) Value

// Call calls f.
func (f Func) Call(a Args) Value { return f(a) }

// Args are the arguments of a call.
type Args struct {
	List  []Value
	Named *Dict
}

func (a *Args) add(name string, v Value) {
	if name == "" {
		a.List = append(a.List, v)
		return
	}
	if a.Named == nil {
		a.Named = &Dict{}
	}
	a.Named.Set(name, v)
}

// Get returns the argument that has a position or a name, or else a fallback.
func (a Args) Get(position int, name string, fallback Value) Value {
	if position < len(a.List) {
		return a.List[position]
	} else if v, ok := a.Named.Lookup(name); ok {
		return v
	}
	return fallback
}

// Text is [Args.Get] for text, with "" for None.
func (a Args) Text(position int, name string) string {
	if v := a.Get(position, name, nil); v != nil {
		return Text(v)
	}
	return ""
}

func (a Args) number(position int, name string, fallback int) int {
	if n, ok := a.Get(position, name, nil).(int); ok {
		return n
	}
	return fallback
}

// unknown returns the first argument that is unknown.
func (a Args) unknown() (Unknown, bool) {
	for _, v := range a.List {
		if u, ok := v.(Unknown); ok {
			return u, true
		}
	}
	return Unknown{}, false
}

// List is a list or a tuple.
type List struct {
	Items []Value
	tuple bool
}

// NewList returns a list of some values.
func NewList[T any](items ...T) *List {
	l := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		l.Items[i] = item
	}
	return l
}

// Dict is a mapping that keeps its order. A nil one can be read.
type Dict struct {
	keys   []Value
	values map[Value]Value
}

// NewDict returns a mapping of keys and values that are given in turn.
func NewDict(pairs ...Value) *Dict {
	d := &Dict{}
	for pair := range slices.Chunk(pairs, 2) {
		d.Set(pair[0], pair[1])
	}
	return d
}

func hashable(key Value) Value {
	switch key.(type) {
	case nil, bool, int, string:
		return key
	}
	return Text(key)
}

// Lookup returns the value of a key, if there is one.
func (d *Dict) Lookup(key Value) (Value, bool) {
	if d == nil {
		return nil, false
	}
	v, ok := d.values[hashable(key)]
	return v, ok
}

// Get returns the value of a key, or nil.
func (d *Dict) Get(key Value) Value {
	v, _ := d.Lookup(key)
	return v
}

// Set adds or replaces a value.
func (d *Dict) Set(key, v Value) {
	if d.values == nil {
		d.values = map[Value]Value{}
	}
	before := len(d.values)
	if d.values[hashable(key)] = v; len(d.values) > before {
		d.keys = append(d.keys, key)
	}
}

// Delete removes a key, and returns its value or nil.
func (d *Dict) Delete(key Value) Value {
	v, ok := d.Lookup(key)
	if key = hashable(key); ok {
		delete(d.values, key)
		d.keys = slices.DeleteFunc(slices.Clone(d.keys), func(k Value) bool { return hashable(k) == key })
	}
	return v
}

// Len returns the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.keys)
}

// All yields the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < d.Len(); i++ {
			if !yield(d.keys[i], d.Get(d.keys[i])) {
				return
			}
		}
	}
}

// With returns a new mapping that has the members of d, and then those of another.
func (d *Dict) With(other *Dict) *Dict {
	joined := &Dict{}
	for _, part := range []*Dict{d, other} {
		for key, v := range part.All() {
			joined.Set(key, v)
		}
	}
	return joined
}

// Truth reports whether a value counts as true. An unknown one does.
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil, Undefined:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case *List:
		return len(v.Items) > 0
	case *Dict:
		return v.Len() > 0
	}
	return true
}

// Text returns a value as a template prints it.
func Text(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case Undefined:
		return ""
	case fmt.Stringer:
		return v.String()
	}
	return Repr(v)
}

// Repr returns a value as Python writes it.
func Repr(v Value) string {
	var w writer
	w.value(v, 0)
	return w.String()
}

// JSON returns a value as JSON, with null for what JSON cannot hold.
func JSON(v Value) string {
	w := writer{json: true}
	w.value(v, 0)
	return w.String()
}

// writer writes values. It leaves out what lies past the limits, since a list can hold itself.
type writer struct {
	strings.Builder
	json bool
}

func (w *writer) either(python, asJSON string) {
	if w.json {
		python = asJSON
	}
	w.WriteString(python)
}

func (w *writer) value(v Value, depth int) {
	if depth > MaxDepth || w.Len() > MaxOutput {
		v = nil
	}
	switch v := v.(type) {
	case bool:
		if v {
			w.either("True", "true")
		} else {
			w.either("False", "false")
		}
	case int:
		w.WriteString(strconv.Itoa(v))
	case float64:
		if text := strconv.FormatFloat(v, 'f', -1, 64); math.IsInf(v, 0) || math.IsNaN(v) {
			w.either(text, "null")
		} else if w.WriteString(text); !strings.Contains(text, ".") {
			w.WriteString(".0")
		}
	case string:
		w.quote(v)
	case *List:
		w.list(v, depth)
	case *Dict:
		w.WriteByte('{')
		for i := range v.Len() {
			key := v.keys[i]
			if i > 0 {
				w.WriteString(", ")
			}
			if w.json {
				key = Text(key)
			}
			w.value(key, depth+1)
			w.WriteString(": ")
			w.value(v.Get(v.keys[i]), depth+1)
		}
		w.WriteByte('}')
	case fmt.Stringer:
		w.quote(v.String())
	default:
		w.either("None", "null")
	}
}

func (w *writer) list(l *List, depth int) {
	brackets := "[]"
	if l.tuple && !w.json {
		brackets = "()"
	}
	w.WriteByte(brackets[0])
	for i, item := range l.Items {
		if i > 0 {
			w.WriteString(", ")
		}
		w.value(item, depth+1)
	}
	if brackets == "()" && len(l.Items) == 1 {
		w.WriteByte(',')
	}
	w.WriteByte(brackets[1])
}

var escapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, "\r", `\r`)

func (w *writer) quote(s string) {
	switch {
	case w.json:
		text, _ := json.Marshal(s) // a string always marshals
		w.Write(text)
	case strings.Contains(s, "'") && !strings.Contains(s, `"`):
		w.WriteString(`"` + escapes.Replace(s) + `"`)
	default:
		w.WriteString("'" + strings.ReplaceAll(escapes.Replace(s), "'", `\'`) + "'")
	}
}
