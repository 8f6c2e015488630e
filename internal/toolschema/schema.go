// Package toolschema reads a tool's input schema for its shape: which arguments
// there are, in which order, and of which types. It renders that shape as a
// signature, a list of parameters, an example, or a schema that every client
// accepts. It takes whatever servers send, and reads what it cannot understand
// as "anything".
package toolschema

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxNodes bounds the work on a schema whose references multiply.
const maxNodes = 20_000

// Schema is the shape of a value. References are followed, so it may hold cycles.
// Fields that hold values hold their JSON text.
type Schema struct {
	Types       []string // none: any type
	Enum        []string
	Description string
	Default     string
	Limits      []Limit
	// Unread are the keywords that narrow the value in ways that no other field tells.
	Unread []Limit

	Properties []Property
	Required   []string
	Closed     bool    // no other property is allowed
	Others     *Schema // of the other properties; may be nil
	Items      *Schema // may be nil
	Prefix     []*Schema

	// Choices are the branches of anyOf or oneOf.
	Choices []*Schema

	example string
}

// Property is a named member of an object.
type Property struct {
	Name string
	*Schema
}

// Limit is a keyword that narrows a type, such as maximum, with its value.
type Limit struct{ Keyword, Value string }

var limitKeywords = []string{
	"format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
}

var unreadKeywords = []string{
	"not", "if", "then", "else", "dependencies", "dependentRequired", "dependentSchemas", "propertyNames",
	"contains", "minContains", "maxContains", "additionalItems", "unevaluatedItems", "$dynamicRef",
}

var typeNames = []string{"string", "integer", "number", "boolean", "array", "object", "null"}

// Parse reads a JSON Schema. It never returns nil.
func Parse(text string) *Schema {
	p := parser{root: gjson.Parse(text), parsed: map[int]*Schema{}}
	return p.schema(p.root)
}

// Property returns the schema of a named member, or nil.
func (s *Schema) Property(name string) *Schema {
	for _, p := range s.Properties {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

// Requires reports whether a member must be given.
func (s *Schema) Requires(name string) bool { return slices.Contains(s.Required, name) }

// Item returns the schema of an array's item, or nil.
func (s *Schema) Item(i int) *Schema {
	if i < len(s.Prefix) {
		return s.Prefix[i]
	}
	return s.Items
}

// Branches lists the schemas of which a value must fit one: s itself, or its
// choices if it says nothing of its own.
func (s *Schema) Branches() (branches []*Schema) {
	seen := map[*Schema]bool{}
	var visit func(*Schema)
	visit = func(s *Schema) {
		switch {
		case seen[s]:
		case len(s.Choices) == 0 || len(s.Properties) > 0 || len(s.Types) > 0 && len(s.Choices[0].Types) == 0:
			seen[s], branches = true, append(branches, s)
		default:
			seen[s] = true
			for _, choice := range s.Choices {
				visit(choice)
			}
		}
	}
	if visit(s); len(branches) == 0 {
		return []*Schema{{}}
	}
	return branches
}

type parser struct {
	root   gjson.Result
	parsed map[int]*Schema // by position in the text
	nodes  int
}

func (p *parser) schema(node gjson.Result) *Schema {
	if node.Type == gjson.False {
		return &Schema{Unread: []Limit{{"not", "{}"}}}
	} else if !node.IsObject() {
		return &Schema{}
	}
	s := p.parsed[node.Index]
	if s == nil {
		s = &Schema{}
		p.parsed[node.Index] = s
		p.fill(s, node, nil)
	}
	return s
}

// fill adds what a node says to s, where s says nothing yet. within lists the
// nodes that led here by $ref or allOf.
func (p *parser) fill(s *Schema, node gjson.Result, within []int) {
	if p.nodes++; p.nodes > maxNodes {
		s.Unread = append(s.Unread, Limit{"a part beyond the limit of size", node.Raw})
		return
	}
	if !node.IsObject() || slices.Contains(within, node.Index) {
		return
	}
	var merged []gjson.Result
	nullable, patterned, typed := false, false, len(s.Types) > 0
	for key, value := range node.ForEach {
		switch key.Str {
		case "type":
			for _, t := range value.Array() {
				if !typed && slices.Contains(typeNames, t.Str) {
					s.Types = append(s.Types, t.Str)
				}
			}
		case "nullable":
			nullable = value.Bool()
		case "enum":
			if s.Enum == nil {
				for _, item := range value.Array() {
					s.Enum = append(s.Enum, item.Raw)
				}
			} else {
				s.Unread = append(s.Unread, Limit{key.Str, value.Raw})
			}
		case "const":
			s.Enum = []string{value.Raw}
		case "description":
			s.Description = cmp.Or(s.Description, value.Str)
		case "default":
			if value.Type != gjson.Null {
				s.Default = cmp.Or(s.Default, value.Raw)
			}
		case "examples":
			s.example = cmp.Or(s.example, value.Get("0").Raw)
		case "properties":
			for name, member := range value.ForEach {
				if value.IsObject() && s.Property(name.Str) == nil {
					s.Properties = append(s.Properties, Property{name.Str, p.schema(member)})
				} else {
					s.Unread = append(s.Unread, Limit{"allOf", member.Raw})
				}
			}
		case "required":
			for _, name := range value.Array() {
				if name.Type == gjson.String && !s.Requires(name.Str) {
					s.Required = append(s.Required, name.Str)
				}
			}
		case "patternProperties":
			patterned, s.Unread = true, append(s.Unread, Limit{key.Str, value.Raw})
		case "additionalProperties", "unevaluatedProperties":
			if s.Closed = s.Closed || value.Type == gjson.False; value.IsObject() {
				s.Others = p.schema(value)
			}
		case "items", "prefixItems":
			if value.IsArray() {
				s.Prefix = p.schemas(value)
			} else if value.IsObject() {
				s.Items = p.schema(value)
			} else if value.Type == gjson.False {
				s.Unread = append(s.Unread, Limit{key.Str, value.Raw})
			}
		case "anyOf", "oneOf":
			if s.Choices == nil {
				s.Choices = p.schemas(value)
			} else {
				s.Unread = append(s.Unread, Limit{key.Str, value.Raw})
			}
		case "allOf":
			for _, part := range value.ForEach {
				merged = append(merged, part)
			}
		case "$ref":
			if target := Follow(p.root, value.Str); target.Exists() {
				merged = append(merged, target)
			} else {
				s.Unread = append(s.Unread, Limit{key.Str, value.Raw})
			}
		default:
			if slices.Contains(limitKeywords, key.Str) && value.Type != gjson.False {
				s.Limits = append(s.Limits, Limit{key.Str, value.Raw})
			} else if slices.Contains(unreadKeywords, key.Str) {
				s.Unread = append(s.Unread, Limit{key.Str, value.Raw})
			}
		}
	}
	if patterned {
		s.Closed, s.Others = false, nil
	}
	for _, part := range merged {
		p.fill(s, part, append(within, node.Index))
	}
	if nullable && len(s.Types) > 0 {
		s.Types = append(s.Types, "null")
	}
}

func (p *parser) schemas(list gjson.Result) (all []*Schema) {
	for _, node := range list.ForEach {
		all = append(all, p.schema(node))
	}
	return all
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// Follow returns the part of a document that a reference such as "#/$defs/a"
// names. It does not exist if the reference is of another kind.
func Follow(root gjson.Result, ref string) gjson.Result {
	ref, err := url.PathUnescape(ref)
	steps := strings.Split(ref, "/")
	if err != nil || steps[0] != "#" {
		return gjson.Result{}
	}
	for _, step := range steps[1:] {
		var next gjson.Result
		for key, value := range root.ForEach {
			if root.IsObject() && key.Str == unescapePointer.Replace(step) || root.IsArray() && strconv.Itoa(int(key.Num)) == step {
				next = value
				break
			}
		}
		root = next
	}
	return root
}
