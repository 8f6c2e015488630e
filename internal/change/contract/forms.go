package contract

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend/toolschema"
)

// forms are the shapes that a value may take, by type. None has choices, and
// the values of an enum are canonical and sorted. So a list of types, an anyOf,
// a oneOf of constants and an enum all come to the same.
type forms map[string][]*toolschema.Schema

const anyType = "any"

func (c *comparer) formsOf(s *toolschema.Schema) forms {
	f := forms{}
	listed := map[string][]string{} // the values of all enums, by type
	for _, b := range c.alternatives(s, nil) {
		if slices.Contains(b.Unread, toolschema.Limit{Keyword: "not", Value: "{}"}) {
			continue // nothing fits it
		}
		for _, value := range b.Enum {
			value = canonical(value)
			t := typeOf(value)
			if len(b.Types) == 0 || covers(b.Types, t) {
				listed[t] = append(listed[t], value)
			}
		}
		for _, t := range b.Kinds() {
			if len(b.Enum) == 0 || t == "null" {
				open := *b
				open.Enum = nil
				f[t] = append(f[t], &open)
			}
		}
	}
	for t, values := range listed {
		slices.Sort(values)
		values = slices.Compact(values)
		switch {
		case slices.ContainsFunc(f[t], func(s *toolschema.Schema) bool { return len(s.Limits) == 0 }):
		case t == "null", t == "boolean" && len(values) == 2:
			f[t] = []*toolschema.Schema{anything}
		default:
			f[t] = append(f[t], &toolschema.Schema{Enum: values})
		}
	}
	if f["null"] != nil {
		f["null"] = []*toolschema.Schema{anything}
	}
	if f[anyType] != nil {
		return forms{anyType: f[anyType]}
	}
	return f
}

// alternatives spells out a schema's choices, each with what the schema says of them all.
func (c *comparer) alternatives(s *toolschema.Schema, within []*toolschema.Schema) (all []*toolschema.Schema) {
	if len(s.Choices) == 0 {
		return []*toolschema.Schema{s}
	}
	if slices.Contains(within, s) {
		return nil
	}
	for _, choice := range s.Choices {
		if c.steps++; c.steps > maxSteps {
			break
		}
		for _, b := range c.alternatives(choice, append(within, s)) {
			if c.steps++; c.steps <= maxSteps {
				all = append(all, both(s, b))
			}
		}
	}
	return all
}

// both joins a choice with the schema that offers it.
func both(outer, choice *toolschema.Schema) *toolschema.Schema {
	s := *choice
	if len(s.Types) == 0 {
		s.Types = outer.Types
	}
	if len(s.Enum) == 0 {
		s.Enum = outer.Enum
	}
	if len(s.Prefix) == 0 {
		s.Prefix = outer.Prefix
	}
	s.Limits, s.Unread = slices.Concat(outer.Limits, s.Limits), slices.Concat(outer.Unread, s.Unread)
	s.Required, s.Closed = slices.Concat(outer.Required, s.Required), outer.Closed || s.Closed
	s.Items, s.Others = cmp.Or(s.Items, outer.Items), cmp.Or(s.Others, outer.Others)
	s.Properties = slices.Clone(s.Properties)
	for _, p := range outer.Properties {
		if i := slices.IndexFunc(s.Properties, func(q toolschema.Property) bool { return q.Name == p.Name }); i < 0 {
			s.Properties = append(s.Properties, p)
		} else if len(p.Choices) == 0 {
			joined := *p.Schema
			joined.Choices = []*toolschema.Schema{s.Properties[i].Schema}
			s.Properties[i].Schema = &joined
		}
	}
	return &s
}

func (f forms) types() []string { return slices.Sorted(maps.Keys(f)) }

func (f forms) String() string {
	types := f.types()
	if i := slices.Index(types, "null"); i >= 0 {
		types = append(slices.Delete(types, i, i+1), "null")
	}
	return cmp.Or(strings.Join(types, " or "), "nothing")
}

// covers reports whether some types take in every value of another.
func covers(types []string, t string) bool {
	return slices.Contains(types, t) || slices.Contains(types, anyType) || t == "integer" && slices.Contains(types, "number")
}

func typeOf(value string) string {
	if t := toolschema.KindOf(value); t != "number" || strings.ContainsAny(value, ".e") {
		return t
	}
	return "integer"
}

// canonical writes JSON in one way: keys sorted, no space, 1.0 as 1.
func canonical(text string) string {
	if v := gjson.Parse(text); text == "" || v.Type == gjson.Number && !strings.ContainsAny(text, ".eE") {
		return text // a long integer keeps its digits
	}
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was JSON a moment ago
	return strings.TrimSpace(b.String())
}
