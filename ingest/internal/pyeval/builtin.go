package pyeval

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// call returns the result of a call whose arguments are worked out.
func (p *Interpreter) call(c *Value) (v *Value) {
	switch receiver := c.Receiver(); {
	case c.Of.Kind == Function:
		return p.Invoke(c.Of, c)
	case receiver.Is(String):
		return cmp.Or(p.stringMethod(receiver, c), &Value{})
	case receiver.Is(List) || receiver.Is(Dict):
		return cmp.Or(p.collectionMethod(receiver, c), &Value{})
	case receiver == nil:
		v = p.builtin(c)
	}
	if v != nil {
		return v
	}
	return p.tell(c)
}

func (p *Interpreter) tell(object *Value) *Value {
	if p.Call == nil {
		return object
	}
	return cmp.Or(p.Call(object), object)
}

func (p *Interpreter) builtin(c *Value) *Value {
	first, list := cmp.Or(c.Arg(0), &Value{Kind: List}), &Value{Kind: List, File: c.File, Line: c.Line}
	switch c.Path() {
	case "dict":
		dict := &Value{Kind: Dict, File: c.File, Line: c.Line, Partial: c.Partial}
		if len(c.Items) > 0 {
			p.update(dict, first)
		}
		p.update(dict, &Value{Kind: Dict, Keys: c.Keys, Values: c.Values})
		return dict
	case "list", "tuple", "set", "sorted":
		if p.extend(list, first); c.Path() == "sorted" {
			slices.SortStableFunc(list.Items, func(a, b *Value) int { return cmp.Compare(a.shown(), b.shown()) })
		}
		return list
	case "len":
		if items, all := itemsOf(first); all {
			return number(len(items))
		}
	case "str", "textwrap.dedent", "inspect.cleandoc":
		if first.Kind == Constant || first.Kind == String {
			return p.text(first, lex.Dedent(first.Text))
		}
	case "range":
		from, errFrom := strconv.Atoi(first.shown())
		to, errTo := strconv.Atoi(c.Arg(1).shown())
		if len(c.Items) == 1 {
			from, to, errTo = 0, from, nil
		}
		const most = 1000 // more is a count of retries or of pages, and declares nothing
		if errFrom == nil && errTo == nil && len(c.Items) < 3 && from >= 0 && to <= most && p.spend(max(0, to-from), c.Line) {
			for n := from; n < to; n++ {
				list.Items = append(list.Items, number(n))
			}
			return list
		}
	case "enumerate":
		items, all := itemsOf(first)
		start, _ := strconv.Atoi(c.Arg(1, "start").shown())
		for n, item := range items {
			list.Items = append(list.Items, pair(number(start+n), item))
		}
		list.Partial = !p.spend(len(items), c.Line) || !all
		return list
	case "zip":
		if second := c.Arg(1); len(c.Items) == 2 && first.Kind == List && second.Kind == List && p.spend(len(first.Items), c.Line) {
			for n := range min(len(first.Items), len(second.Items)) {
				list.Items = append(list.Items, pair(first.Items[n], second.Items[n]))
			}
			list.Partial = first.Partial || second.Partial
			return list
		}
	}
	return nil
}

func number(n int) *Value     { return &Value{Kind: Constant, Text: strconv.Itoa(n)} }
func pair(a, b *Value) *Value { return &Value{Kind: List, Items: []*Value{a, b}} }

func (p *Interpreter) collectionMethod(v, c *Value) *Value {
	first := cmp.Or(c.Arg(0), &Value{Kind: Dict})
	switch name := c.Name(); {
	case name == "append" || name == "add":
		v.Items = append(v.Items, first)
	case name == "extend":
		p.extend(v, first)
	case name == "copy":
		p.spend(len(v.Items)+len(v.Keys), c.Line)
		return &Value{Kind: v.Kind, Items: slices.Clone(v.Items), Keys: slices.Clone(v.Keys), Values: slices.Clone(v.Values), Partial: v.Partial}
	case v.Kind == List:
		v.Partial = true // it may have changed
	case name == "update":
		p.update(v, first)
		p.update(v, &Value{Kind: Dict, Keys: c.Keys, Values: c.Values})
	case (name == "get" || name == "pop") && first.isExact() && (!v.Partial || v.Get(first.Text) != nil):
		return cmp.Or(v.Get(first.Text), c.Arg(1), &Value{Kind: Constant, Text: "None"})
	case (name == "keys" || name == "values" || name == "items") && p.spend(len(v.Keys), c.Line):
		last := map[string]*Value{}
		for i, key := range v.Keys {
			last[key] = v.Values[i]
		}
		items, all := itemsOf(v)
		for i, key := range items {
			switch name {
			case "values":
				items[i] = last[key.Text]
			case "items":
				items[i] = pair(key, last[key.Text])
			}
		}
		return &Value{Kind: List, Items: items, Partial: !all}
	}
	return nil
}

var (
	braces   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}`) })
	percents = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%%|%(\(\w+\))?[sd]`) })
)

func (p *Interpreter) stringMethod(v, c *Value) *Value {
	first := c.Arg(0)
	switch c.Name() {
	case "format":
		next := 0
		return p.substitute(v, braces(), func(field string) string {
			if field == "{{" || field == "}}" {
				return field[:1]
			}
			n, err := strconv.Atoi(field[1 : len(field)-1])
			if field == "{}" {
				n, err, next = next, nil, next+1
			}
			if err != nil || n < 0 {
				return c.Get(field[1 : len(field)-1]).shown()
			}
			return c.Arg(n).shown()
		})
	case "join":
		items, all := itemsOf(first)
		var b strings.Builder
		for i := 0; i < len(items) && b.Len() <= maxString; i++ {
			if i > 0 {
				b.WriteString(v.Text)
			}
			b.WriteString(items[i].shown())
		}
		if all {
			return p.text(v, b.String())
		}
	case "lower":
		return p.text(v, strings.ToLower(v.Text))
	case "upper":
		return p.text(v, strings.ToUpper(v.Text))
	case "strip":
		if first == nil && strings.Contains(v.Text, "\n") { // its lines keep their numbers
			return v
		} else if first == nil {
			return p.text(v, strings.TrimSpace(v.Text))
		}
	case "replace":
		if old, with := first.Known(), c.Arg(1).shown(); old != "" && strings.Count(v.Text, old)*len(with) < maxString {
			return p.text(v, strings.ReplaceAll(v.Text, old, with))
		}
	case "split":
		if list := (&Value{Kind: List}); v.isExact() && len(c.Items) == 1 && first.Known() != "" && p.spend(len(v.Text), c.Line) {
			for piece := range strings.SplitSeq(v.Text, first.Text) {
				list.Items = append(list.Items, p.text(v, piece))
			}
			return list
		}
	}
	return nil
}

func (p *Interpreter) percent(v, arguments *Value) *Value {
	rest := arguments.Elements()
	return p.substitute(v, percents(), func(field string) (text string) {
		switch {
		case field == "%%":
			return "%"
		case field[1] == '(':
			return arguments.Get(field[2 : len(field)-2]).shown()
		case len(rest) == 0:
			return Hole
		}
		text, rest = rest[0].shown(), rest[1:]
		return text
	})
}

func (p *Interpreter) substitute(v *Value, fields *regexp.Regexp, value func(field string) string) *Value {
	size := 0
	return p.text(v, fields.ReplaceAllStringFunc(v.Text, func(field string) string {
		text := value(field)
		if size += len(text); size > maxString {
			return Hole
		}
		return text
	}))
}
