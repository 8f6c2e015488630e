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

const tooLarge = "a part beyond the limit of size"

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
	root := gjson.Parse(text)
	p := parser{follow: func(ref string) gjson.Result { return Follow(root, ref) }, parsed: map[int]*Schema{}, room: maxNodes}
	return p.schema(root)
}

type parser struct {
	follow func(ref string) gjson.Result
	parsed map[int]*Schema // by position in the text
	room   int             // for more nodes
}

func (p *parser) schema(node gjson.Result) *Schema {
	if node.Type == gjson.False {
		return &Schema{Unread: []Limit{{"not", "{}"}}}
	} else if !node.IsObject() {
		return &Schema{}
	}
	// A bare reference is the very schema that it names, so a circle is seen to be one.
	if key, ref, ok := onlyMember(node); ok && key == "$ref" {
		if target := p.follow(ref.Str); target.IsObject() {
			node = target
		}
	}
	s := p.parsed[node.Index]
	if s == nil {
		s = &Schema{}
		p.parsed[node.Index] = s
		p.fill(s, node, nil)
	}
	return s
}

func onlyMember(node gjson.Result) (name string, value gjson.Result, ok bool) {
	for key, member := range node.ForEach {
		if ok {
			return "", gjson.Result{}, false
		}
		name, value, ok = key.Str, member, true
	}
	return name, value, ok
}

// fill adds what a node says to s, where s says nothing yet. within lists the
// nodes that led here by $ref or allOf.
func (p *parser) fill(s *Schema, node gjson.Result, within []int) {
	if p.room--; p.room < 0 {
		s.Unread = append(s.Unread, Limit{tooLarge, node.Raw})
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
		case "readOnly":
			s.ReadOnly = s.ReadOnly || value.Bool()
		case "writeOnly":
			s.WriteOnly = s.WriteOnly || value.Bool()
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
				if p.room < 0 {
					s.Unread = append(s.Unread, Limit{tooLarge, value.Raw})
					break
				} else if value.IsObject() && s.Property(name.Str) == nil {
					s.Properties = append(s.Properties, Property{name.Str, p.schema(member)})
				} else {
					s.Unread = append(s.Unread, Limit{"allOf", member.Raw})
				}
			}
		case "required":
			for _, name := range value.Array() {
				if len(s.Required) == maxNodes {
					s.Unread = append(s.Unread, Limit{tooLarge, value.Raw})
					break
				} else if name.Type == gjson.String && !s.Requires(name.Str) {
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
		case "discriminator":
			if s.Discriminator == nil && value.Get("values").IsArray() { // as the OpenAPI importer writes it
				s.Discriminator = &Property{value.Get("propertyName").Str, &Schema{}}
				for _, item := range value.Get("values").Array() {
					s.Discriminator.Enum = append(s.Discriminator.Enum, item.Raw)
				}
				for name, subtype := range value.Get("subtypes").ForEach {
					s.Discriminator.Properties = append(s.Discriminator.Properties, Property{name.Str, p.schema(subtype)})
				}
			}
		case "allOf":
			for _, part := range value.ForEach {
				merged = append(merged, part)
			}
		case "$ref":
			if target := p.follow(value.Str); target.Exists() {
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
	own := s.Discriminator
	for _, part := range merged {
		p.fill(s, part, append(within, node.Index))
	}
	if len(merged) > 1 || node.Get("properties").Exists() { // a variant is not a choice among its siblings
		s.Discriminator = own
	}
	if nullable && len(s.Types) > 0 {
		s.Types = append(s.Types, "null")
	}
	if nullable && len(s.Choices) > 0 {
		s.Choices = append(s.Choices, &Schema{Types: []string{"null"}})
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
