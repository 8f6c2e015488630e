package toolschema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/md"
)

const (
	fewValues = 6 // of an enum, in a signature
	// fewOptional bounds a signature's optional arguments. Required ones are all shown.
	fewOptional = 8
	// maxDepth is how far into nested objects a list of parameters or an example goes.
	maxDepth = 4
	maxLines = 400
)

// Arguments returns the shape of a tool's arguments as one object. Where the
// schema offers several, each one's members are in it, and are required only
// if all require them.
func (s *Schema) Arguments() *Schema {
	if len(s.Choices) == 0 {
		return s
	}
	all := &Schema{Properties: slices.Clone(s.Properties), Required: slices.Clone(s.Required)}
	for _, choice := range s.Choices {
		for _, p := range choice.Properties {
			switch i := slices.IndexFunc(all.Properties, func(q Property) bool { return q.Name == p.Name }); {
			case i < 0:
				all.Properties = append(all.Properties, p)
			case s.Property(p.Name) == nil:
				all.Properties[i].Schema = &Schema{Choices: []*Schema{all.Properties[i].Schema, p.Schema}, Description: p.Description}
			}
			if !all.Requires(p.Name) && !slices.ContainsFunc(s.Choices, func(c *Schema) bool { return !c.Requires(p.Name) }) {
				all.Required = append(all.Required, p.Name)
			}
		}
	}
	return all
}

// Signature writes a tool's arguments on one line, the required ones first:
// (path:string, mode?:"r"|"w").
func (s *Schema) Signature() string { return "(" + s.Arguments().members(2) + ")" }

// Type writes the type of a value, without the members of objects.
func (s *Schema) Type() string { return s.typeText(0, 3, 100) }

func (s *Schema) members(depth int) string {
	var required, optional []string
	for _, p := range s.Properties {
		if name := md.Clip(p.Name, 60); s.Requires(p.Name) {
			required = append(required, name+":"+p.typeText(depth, 3, fewValues))
		} else if len(optional) < fewOptional {
			optional = append(optional, name+"?:"+p.typeText(min(depth-1, 1), 3, fewValues))
		}
	}
	all := append(required, optional...)
	if more := len(s.Properties) - len(all); more > 0 {
		all = append(all, "+"+md.Number(more)+" optional")
	}
	return strings.Join(all, ", ")
}

// typeText spells out objects to one depth and arrays to another.
func (s *Schema) typeText(objects, arrays, values int) string {
	var words []string
	add := func(word string) {
		if word != "null" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	for _, b := range s.Branches() {
		for _, value := range b.Enum {
			add(md.Clip(value, 80))
		}
		if b.Enum != nil {
			continue
		}
		for _, t := range b.Kinds() {
			switch {
			case t == "object" && objects > 0 && len(b.Properties) > 0:
				add("{" + b.members(objects-1) + "}")
			case t == "array" && arrays > 0 && b.Items != nil:
				item := b.Items.typeText(objects, arrays-1, values)
				if strings.Contains(item, "|") && !strings.HasPrefix(item, "{") {
					item = "(" + item + ")"
				}
				add(item + "[]")
			default:
				add(t)
			}
		}
	}
	if len(words) > values {
		words = append(words[:values], "…")
	}
	return cmp.Or(strings.Join(words, "|"), "null")
}

// Kinds returns the types that a schema states or implies.
func (s *Schema) Kinds() []string {
	switch {
	case len(s.Types) > 0:
		return s.Types
	case len(s.Properties) > 0:
		return []string{"object"}
	case s.Items != nil:
		return []string{"array"}
	}
	return []string{"any"}
}

// Parameters describes each argument, nested ones too, as an item of a Markdown list.
func (s *Schema) Parameters() []string { return s.Arguments().parameters(nil, "", nil) }

func (s *Schema) parameters(lines []string, prefix string, within []*Schema) []string {
	for _, p := range s.Properties {
		if len(lines) >= maxLines && prefix != "" {
			break
		}
		facts := []string{md.Line(p.Type())}
		if s.Requires(p.Name) {
			facts = append(facts, "required")
		}
		if p.Default != "" {
			facts = append(facts, "default "+md.Brief(p.Default, 80))
		}
		description := p.Description
		for _, b := range p.Branches() {
			description = cmp.Or(description, b.Description)
			for _, limit := range b.Limits {
				facts = append(facts, limit.Keyword+" "+md.Brief(gjson.Parse(limit.Value).String(), 120))
			}
		}
		line := "- " + md.Code(prefix+p.Name) + " " + strings.Join(facts, ", ")
		if description != "" {
			line += ": " + md.Line(description)
		}
		lines = append(lines, line)
		for _, b := range p.Branches() {
			path := prefix + p.Name
			if b.Items != nil {
				b, path = b.Items, path+"[]"
			}
			if len(within) < maxDepth && !slices.Contains(within, b) {
				lines = b.Arguments().parameters(lines, path+".", append(within, b))
			}
		}
	}
	return lines
}
