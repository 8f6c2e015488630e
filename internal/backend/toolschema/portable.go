package toolschema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxPortable bounds the schemas written out for one tool, since references are inlined.
const maxPortable = 1000

// Portable writes a schema for a tool's arguments that every client accepts: an
// object, with one type to a value and no reference, union or boolean schema.
// A union becomes its first branch, and its description names the others.
func (s *Schema) Portable() string {
	arguments := *s.Arguments()
	arguments.Types, arguments.Choices, arguments.Enum, arguments.Default, arguments.Limits = []string{"object"}, nil, nil, "", nil
	w := portable{}
	return w.write(&arguments, []*Schema{s})
}

type portable struct{ written int }

func (w *portable) write(s *Schema, within []*Schema) string {
	w.written++
	b, kind, remark := s.oneBranch()
	members := []string{`"type":` + quote(kind)}
	if text := strings.TrimSpace(cmp.Or(s.Description, b.Description) + remark); text != "" {
		members = append(members, `"description":`+quote(text))
	}
	// Some clients take only strings in an enum.
	if len(b.Enum) > 0 && kind == "string" {
		members = append(members, `"enum":[`+strings.Join(b.Enum, ",")+"]")
	}
	if value := cmp.Or(s.Default, b.Default); value != "" {
		members = append(members, `"default":`+gjson.Get(value, "@ugly").Raw)
	}
	for _, keyword := range []string{"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"} {
		if value := b.limit(keyword); gjson.Parse(value).Type == gjson.Number {
			members = append(members, quote(keyword)+":"+value)
		}
	}
	deeper := w.written < maxPortable && len(within) <= 2*maxDepth && !slices.Contains(within, b)
	switch within = append(within, b); {
	case kind == "array" && deeper:
		members = append(members, `"items":`+w.write(cmp.Or(b.Item(0), &Schema{}), within))
	case kind == "array":
		members = append(members, `"items":{"type":"object"}`)
	case kind == "object" && deeper:
		var properties, required []string
		for _, p := range b.Properties {
			properties = append(properties, quote(p.Name)+":"+w.write(p.Schema, within))
			if b.Requires(p.Name) {
				required = append(required, quote(p.Name))
			}
		}
		members = append(members, `"properties":{`+strings.Join(properties, ",")+"}")
		if len(required) > 0 {
			members = append(members, `"required":[`+strings.Join(required, ",")+"]")
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// oneBranch reduces a schema to one type, and says in words what that leaves out.
func (s *Schema) oneBranch() (b *Schema, kind, remark string) {
	var kinds, values []string
	var objects []*Schema
	open := false // some branch is no enum
	for _, branch := range s.Branches() {
		own := branch.Kinds()
		if len(branch.Types) == 0 && len(branch.Enum) > 0 {
			own = []string{KindOf(branch.Enum[0])}
		}
		for _, k := range own {
			if k == "null" {
				continue
			}
			b, open = cmp.Or(b, branch), open || len(branch.Enum) == 0
			if k == "object" {
				objects = append(objects, branch)
			}
			if !slices.Contains(kinds, k) {
				kinds = append(kinds, k)
			}
		}
		values = append(values, branch.Enum...)
	}
	if b == nil || kinds[0] == "any" {
		return cmp.Or(b, s), "string", " (any value; write all but text as JSON)"
	}
	kind = kinds[0]
	if len(kinds) > 1 || len(values) > 0 && (open || kind != "string") {
		remark = " (" + s.Type() + ")"
	}
	if kind == "string" && slices.ContainsFunc(kinds, isNested) {
		remark = " (" + s.Type() + "; write all but text as JSON)"
	}
	switch {
	case kind == "object" && len(objects) > 1:
		b = (&Schema{Choices: objects}).Arguments()
	case len(values) > 0:
		narrowed := *b
		narrowed.Enum = slices.DeleteFunc(values, func(v string) bool { return open || KindOf(v) != "string" })
		b = &narrowed
	}
	return b, kind, remark
}

func isNested(kind string) bool { return kind == "object" || kind == "array" }

// TakesAsJSON reports whether [Schema.Portable] lists a schema as a string, and has a value of some kind written as JSON in it.
func (s *Schema) TakesAsJSON(kind string) bool {
	if _, listed, _ := s.oneBranch(); listed != "string" || kind == "string" {
		return false
	}
	return slices.ContainsFunc(s.Branches(), func(b *Schema) bool {
		return len(b.Enum) == 0 && (slices.Contains(b.Kinds(), "any") || isNested(kind) && slices.Contains(b.Kinds(), kind))
	})
}

// KindOf returns the type of a JSON value.
func KindOf(value string) string {
	switch v := gjson.Parse(value); {
	case v.IsObject():
		return "object"
	case v.IsArray():
		return "array"
	case v.IsBool():
		return "boolean"
	default:
		return strings.ToLower(v.Type.String())
	}
}
