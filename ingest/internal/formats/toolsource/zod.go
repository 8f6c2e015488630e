package toolsource

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

var (
	zodTypes = map[string]string{
		"string": "string", "email": "string", "url": "string", "uuid": "string", "number": "number", "int": "integer", "boolean": "boolean", "record": "object", "null": "null",
	}
	// zodBounds end the keywords that min and max stand for, by type.
	zodBounds = map[any]string{"string": "Length", "array": "Items", "number": "imum", "integer": "imum"}
)

// shape adds the properties of a Zod object or of its shape, and reports whether they are all known.
func (f *file) shape(o *object, m *program.Module, value lex.Span, depth int) bool {
	if value.Is(value.Len()-2, ".", "shape") {
		value = value.Slice(0, value.Len()-2)
	}
	if m, value = m.Resolve(value); f.exhausted(depth) {
		return false
	} else if !value.Is(0, "{") {
		s, _ := f.zod(m, value, depth+1)
		return o.merge(s)
	}
	for _, member := range value.Members() {
		if !member.Value.Is(0, "...") {
			property, optional := f.zod(m, member.Value, depth+1)
			o.add(cmp.Or(member.Name, member.Value.Text(0)), property, !optional)
		} else if !f.shape(o, m, member.Value.From(1), depth+1) {
			return false
		}
	}
	return true
}

// merge adds the properties of a schema, and reports whether it is an object's.
func (o *object) merge(s schema) bool {
	properties, isObject := s["properties"].(schema)
	required, _ := s["required"].([]string)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property, _ := properties[name].(schema)
		o.add(name, property, slices.Contains(required, name))
	}
	return isObject
}

// zod returns the JSON Schema of a Zod schema, and whether its property may be left out. That of one which is not known allows anything.
func (f *file) zod(m *program.Module, value lex.Span, depth int) (s schema, optional bool) {
	m, value = m.Resolve(value)
	chain := program.Chain(value)
	if s = (schema{}); len(chain) == 0 || f.exhausted(depth) {
		return s, false
	}
	// It starts with a type, or with a method of a schema that has a name.
	if base := m.Lookup(strings.TrimSuffix(chain[0].Name, "."+chain[0].Last()), chain[0].Line); base.Value.Len() > 0 && base.Value.Index("=>") < 0 && !base.Value.Is(0, "require") {
		s, optional = f.zod(base.Module, base.Value, depth+1)
	} else {
		s, optional = f.zodType(m, chain[0], depth)
		chain = chain[1:]
	}
	for _, call := range chain {
		switch name := call.Last(); name {
		case "optional", "nullish", "default", "catch":
			optional = true
		}
		s = f.refine(s, m, call, depth)
	}
	return s, optional
}

func (f *file) zodType(m *program.Module, call lex.Call, depth int) (s schema, optional bool) {
	first := call.Args.Get("", 0)
	switch name := call.Last(); name {
	case "object", "strictObject", "looseObject":
		var o object
		if f.shape(&o, m, first, depth) {
			return o.schema(), false
		}
	case "array":
		items, _ := f.zod(m, first, depth+1)
		return schema{"type": "array", "items": items}, false
	case "enum":
		m, list := m.Resolve(first)
		if list.Is(0, "[") {
			return f.enum(m, list.Inside(0).Split(",")), false
		}
	case "literal":
		return f.enum(m, []lex.Span{first}), false
	case "union":
		var choices []schema
		for _, item := range first.Inside(0).Split(",") {
			choice, _ := f.zod(m, item, depth+1)
			choices = append(choices, choice)
		}
		if len(choices) > 0 {
			return schema{"anyOf": choices}, false
		}
	case "optional":
		s, _ = f.zod(m, first, depth+1)
		return s, true
	case "preprocess":
		return f.zod(m, call.Args.Get("", 1), depth+1)
	default:
		if zodTypes[name] != "" {
			return schema{"type": zodTypes[name]}, false
		}
	}
	return schema{}, false
}

// refine applies a method such as describe or min.
func (f *file) refine(s schema, m *program.Module, call lex.Call, depth int) schema {
	first := call.Args.Get("", 0)
	set := func(key string) {
		if v, ok := f.constant(m, first, 0); ok {
			s[key] = v
		}
	}
	var o object
	switch name := call.Last(); name {
	case "describe":
		set("description")
	case "default":
		set("default")
	case "min", "max":
		if ending := zodBounds[s["type"]]; ending != "" {
			set(name + ending)
		}
	case "int":
		s["type"] = "integer"
	case "array":
		return schema{"type": "array", "items": s}
	case "nullable", "nullish":
		return schema{"anyOf": []schema{s, {"type": "null"}}}
	case "extend", "merge":
		if !o.merge(s) || !f.shape(&o, m, first, depth+1) {
			return schema{}
		}
		return o.schema()
	case "partial":
		delete(s, "required")
	case "pick", "omit":
		if !o.merge(s) {
			return s
		}
		dropped := func(key string) bool { return (member(first, key).Len() > 0) == (name == "omit") }
		maps.DeleteFunc(o.properties, func(key string, _ any) bool { return dropped(key) })
		o.required = slices.DeleteFunc(o.required, dropped)
		return o.schema()
	}
	return s
}
