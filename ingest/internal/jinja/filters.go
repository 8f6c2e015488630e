package jinja

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// function returns one of the functions that every template has.
func (r *Renderer) function(name string) Value {
	switch name {
	case "return":
		return Func(func(a Args) Value { panic(returned{a.Get(0, "data", nil)}) })
	case "dict", "namespace":
		return Func(func(a Args) Value { return r.update(&Dict{}, a) })
	case "range":
		return Func(r.numbers)
	case "set", "set_strict":
		return Func(func(a Args) Value { return &List{Items: r.unique(r.items(a.Get(0, "value", nil)), itself)} })
	case "zip", "zip_strict":
		return Func(r.zip)
	case "tojson":
		return Func(func(a Args) Value { return r.filter(name, a.Get(0, "value", nil), Args{}) })
	}
	return Undefined{name}
}

func (r *Renderer) numbers(a Args) Value {
	if u, ok := a.unknown(); ok {
		return u
	}
	from, to, step := a.number(0, "", 0), a.number(1, "", 0), a.number(2, "", 1)
	if len(a.List) == 1 {
		from, to = 0, from
	}
	l := &List{}
	for i := from; step > 0 && i < to || step < 0 && i > to; i += step {
		r.Spend(4)
		l.Items = append(l.Items, i)
	}
	return l
}

func (r *Renderer) zip(a Args) Value {
	rows := &List{}
	for i, list := range a.List {
		items := r.items(list)
		if i > 0 {
			rows.Items = rows.Items[:min(len(rows.Items), len(items))]
		}
		for j, item := range items {
			if i == 0 {
				rows.Items = append(rows.Items, &List{[]Value{item}, true})
			} else if j < len(rows.Items) {
				row := rows.Items[j].(*List)
				row.Items = append(row.Items, item)
			}
		}
	}
	return rows
}

func itself(v Value) Value { return v }

func (r *Renderer) unique(items []Value, key func(Value) Value) (kept []Value) {
	r.Spend(len(items))
	seen := map[Value]bool{}
	for _, item := range items {
		if k := r.text(Repr(key(item))); !seen[k] {
			seen[k], kept = true, append(kept, item)
		}
	}
	return kept
}

func (r *Renderer) filter(name string, v Value, a Args) Value {
	if isUnknown(v) {
		return v
	}
	switch name {
	case "default", "d":
		if _, undefined := v.(Undefined); undefined || Truth(a.Get(1, "boolean", false)) && !Truth(v) {
			return a.Get(0, "default_value", "")
		}
		return v
	case "as_native", "safe":
		return v
	case "string", "as_text":
		return r.text(v)
	case "as_bool":
		if s, ok := v.(string); ok {
			return slices.Contains([]string{"true", "1"}, strings.ToLower(strings.TrimSpace(s)))
		}
		return v
	case "lower", "upper", "title", "capitalize", "replace":
		return r.stringMethod(Text(v), name)(a)
	case "trim":
		return r.stringMethod(Text(v), "strip")(a)
	case "format":
		return r.fill(percentField, Text(v), a)
	case "indent":
		margin := r.pad("", " ", a.number(0, "width", 4))
		text := r.stringMethod(Text(v), "replace")(Args{List: []Value{"\n", "\n" + margin}})
		if Truth(a.Get(1, "first", false)) {
			return margin + Text(text)
		}
		return text
	case "tojson":
		return r.text(JSON(v))
	case "length", "count":
		switch v := v.(type) {
		case string:
			return utf8.RuneCountInString(r.text(v))
		case *List:
			return len(v.Items)
		}
		return len(r.items(v))
	case "attr":
		return r.attribute(v, a.Text(0, "name"))
	case "items":
		return r.call(r.attribute(v, name), Args{})
	case "dictsort":
		return r.filter("sort", r.filter("items", v, Args{}), Args{})
	case "int", "float", "as_number", "abs", "round":
		return numberFilter(name, v, a)
	}
	return r.listFilter(name, v, a)
}

func numberFilter(name string, v Value, a Args) Value {
	f, ok := number(v)
	if s, isText := v.(string); isText {
		var err error
		f, err = strconv.ParseFloat(strings.TrimSpace(s), 64)
		ok = err == nil
	}
	switch {
	case !ok:
		return a.Get(0, "default", 0)
	case name == "float":
		return f
	case name == "round":
		scale, round := math.Pow10(a.number(0, "precision", 0)), math.RoundToEven
		if method := a.Text(1, "method"); method == "ceil" {
			round = math.Ceil
		} else if method == "floor" {
			round = math.Floor
		}
		return round(f*scale) / scale
	case name == "abs":
		f = math.Abs(f)
	}
	if name == "int" || f == math.Trunc(f) {
		return int(f)
	}
	return f
}

func (r *Renderer) listFilter(name string, v Value, a Args) Value {
	items := slices.Clone(r.items(v))
	field := func(item, path Value) Value {
		if text, ok := path.(string); ok {
			for part := range strings.SplitSeq(text, ".") {
				item = r.item(item, part)
			}
		} else if path != nil {
			item = r.item(item, path)
		}
		return item
	}
	key := func(item Value) Value {
		item = field(item, a.Named.Get("attribute"))
		if s, ok := item.(string); ok && !Truth(a.Named.Get("case_sensitive")) {
			return strings.ToLower(s)
		}
		return item
	}
	order := func(x, y Value) int { r.Spend(1); return r.compare(key(x), key(y)) }
	switch name {
	case "list":
	case "first":
		return r.item(&List{Items: items}, 0)
	case "last":
		return r.item(&List{Items: items}, -1)
	case "join":
		for i := range items {
			items[i] = field(items[i], a.Get(1, "attribute", nil))
		}
		return r.join(items, a.Text(0, "d"))
	case "sum":
		total := a.Get(1, "start", 0)
		for _, item := range items {
			total = r.operate("+", total, field(item, a.Get(0, "attribute", nil)))
		}
		return total
	case "min", "max":
		slices.SortStableFunc(items, order)
		return r.listFilter(map[string]string{"min": "first", "max": "last"}[name], &List{Items: items}, a)
	case "sort":
		if slices.SortStableFunc(items, order); Truth(a.Get(0, "reverse", false)) {
			slices.Reverse(items)
		}
	case "reverse":
		slices.Reverse(items)
		if _, isText := v.(string); isText {
			return r.join(items, "")
		}
	case "unique":
		items = r.unique(items, key)
	case "batch":
		batches := &List{}
		for batch := range slices.Chunk(items, max(1, a.number(0, "linecount", 1))) {
			batches.Items = append(batches.Items, &List{Items: batch})
		}
		return batches
	case "map":
		for i, item := range items {
			if len(a.List) > 0 {
				items[i] = r.filter(Text(a.List[0]), item, Args{a.List[1:], a.Named})
			} else if items[i] = field(item, a.Named.Get("attribute")); a.Named.Get("default") != nil {
				items[i] = r.filter("default", items[i], Args{List: []Value{a.Named.Get("default")}})
			}
		}
	case "select", "reject", "selectattr", "rejectattr":
		items = slices.DeleteFunc(items, func(item Value) bool {
			rest := a.List
			if strings.HasSuffix(name, "attr") && len(rest) > 0 {
				item, rest = field(item, rest[0]), rest[1:]
			}
			if len(rest) > 0 {
				item = r.test(Text(rest[0]), item, Args{List: rest[1:]})
			}
			return r.decide(item) != strings.HasPrefix(name, "select")
		})
	default:
		return r.invalid("the filter " + name)
	}
	return &List{Items: items}
}

// operatorTests are the tests that are other names of operators.
var operatorTests = map[string]string{
	"eq": "==", "equalto": "==", "sameas": "==", "==": "==", "ne": "!=", "!=": "!=", "in": "in",
	"lt": "<", "lessthan": "<", "<": "<", "le": "<=", "<=": "<=", "gt": ">", "greaterthan": ">", ">": ">", "ge": ">=", ">=": ">=",
}

func (r *Renderer) test(name string, v Value, a Args) Value {
	if name == "defined" || name == "undefined" {
		_, undefined := v.(Undefined)
		return undefined == (name == "undefined")
	} else if isUnknown(v) {
		return v
	} else if operator := operatorTests[name]; operator != "" {
		return r.operate(operator, v, a.Get(0, "", nil))
	}
	var kinds []string
	switch v.(type) {
	case nil:
		kinds = []string{"none"}
	case bool:
		kinds = []string{"boolean", "number", JSON(v)}
	case int:
		kinds = []string{"integer", "number"}
	case float64:
		kinds = []string{"float", "number"}
	case string:
		kinds = []string{"string", "iterable", "sequence"}
	case *List:
		kinds = []string{"iterable", "sequence"}
	case *Dict:
		kinds = []string{"mapping", "iterable", "sequence"}
	case *Macro, *closure, Callable:
		kinds = []string{"callable"}
	}
	switch name = strings.ToLower(name); name {
	case "none", "boolean", "true", "false", "number", "integer", "float", "string", "iterable", "sequence", "mapping", "callable":
		return slices.Contains(kinds, name)
	case "even", "divisibleby":
		return r.operate("==", r.operate("%", v, a.Get(0, "num", 2)), 0)
	case "odd":
		return r.operate("==", r.operate("%", v, 2), 1)
	case "lower", "upper":
		return r.stringMethod(Text(v), "is"+name)(Args{})
	}
	return r.invalid("the test " + name)
}
