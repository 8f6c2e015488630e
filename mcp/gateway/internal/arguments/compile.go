package arguments

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// The keywords that hold schemas: by name, and alone or in a list.
var (
	namedSchemas = []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
	// sameValue are applied to the value that their parent is applied to.
	sameValue  = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
	subschemas = append([]string{
		"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
		"additionalProperties", "unevaluatedProperties", "propertyNames",
	}, sameValue...)
)

// compile returns nil for a schema that cannot be validated against.
func compile(text string) *jsonschema.Resolved {
	var document map[string]any
	if json.Unmarshal([]byte(text), &document) != nil || document == nil || endless(gjson.Parse(text)) {
		return nil
	}
	// The validator knows two drafts, and refuses to run for any other name.
	version, _ := document["$schema"].(string)
	if adapt(document); strings.Contains(version, "draft-0") {
		document["$schema"] = "http://json-schema.org/draft-07/schema#"
	}
	var schema jsonschema.Schema
	if json.Unmarshal(Encode(document), &schema) != nil || schema.Type != "" && schema.Type != "object" {
		return nil
	}
	resolved, _ := schema.Resolve(nil) // nil if it is broken
	return resolved
}

// adapt rewrites what the validator would choke on or judge wrongly, always so
// that more is accepted: the backend has the last word.
func adapt(node any) {
	if list, ok := node.([]any); ok {
		for _, item := range list {
			adapt(item)
		}
	}
	s, ok := node.(map[string]any)
	if !ok {
		return
	}
	delete(s, "$schema")
	delete(s, "$id")
	if pattern, ok := s["pattern"].(string); ok {
		if _, err := regexp.Compile(pattern); err != nil { // such as a look-ahead
			delete(s, "pattern")
		}
	}
	if step, ok := s["multipleOf"].(float64); ok && step != math.Trunc(step) { // in binary, 0.07 is no multiple of 0.01
		delete(s, "multipleOf")
	}
	for _, keyword := range []string{"exclusiveMinimum", "exclusiveMaximum", "required"} {
		if _, old := s[keyword].(bool); old { // as drafts 3 and 4 wrote them
			delete(s, keyword)
		}
	}
	if name, ok := s["type"].(string); ok && !slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object", "null"}, name) {
		delete(s, "type")
	} else if ok && s["nullable"] == true {
		s["type"] = []any{name, "null"}
	}
	for _, keyword := range subschemas {
		adapt(s[keyword])
	}
	for _, keyword := range namedSchemas {
		members, _ := s[keyword].(map[string]any)
		for _, member := range members {
			adapt(member)
		}
	}
}

// endless reports whether references could lead the validator round in a
// circle, which would overflow the stack and end the process.
func endless(root gjson.Result) bool {
	const visiting, done = 1, 2
	state := map[int]int{} // by position in the text
	var circles, anywhere func(gjson.Result) bool
	circles = func(node gjson.Result) bool {
		if node.Type != gjson.JSON || state[node.Index] != 0 {
			return node.Type == gjson.JSON && state[node.Index] == visiting
		}
		state[node.Index] = visiting
		for key, value := range node.ForEach {
			switch {
			case key.Str == "$dynamicRef":
				return true
			case key.Str == "$ref" && value.Type == gjson.String:
				if target := toolschema.Follow(root, value.Str); !target.Exists() || circles(target) {
					return true
				}
			case key.Str == "dependentSchemas" || key.Str == "dependencies":
				for _, member := range value.ForEach {
					if circles(member) {
						return true
					}
				}
			case node.IsArray() || slices.Contains(sameValue, key.Str):
				if circles(value) {
					return true
				}
			}
		}
		state[node.Index] = done
		return false
	}
	anywhere = func(node gjson.Result) bool {
		for _, value := range node.ForEach {
			if value.Type == gjson.JSON && anywhere(value) {
				return true
			}
		}
		return circles(node)
	}
	return anywhere(root)
}

var validating = regexp.MustCompile(`^validating (root|/.*?): `)

// explain turns the validator's error, which is a trail of places in the schema
// and then a keyword, into a path in the arguments and the rule that it broke.
func (c *Checker) explain(err error) (f fault) {
	text, place := err.Error(), ""
	for m := validating.FindStringSubmatch(text); m != nil; m = validating.FindStringSubmatch(text) {
		text, place = text[len(m[0]):], strings.TrimPrefix(m[1], "root")
		switch steps := strings.Split(place, "/"); {
		case len(steps) > 2 && steps[len(steps)-2] == "properties":
			f.path = append(f.path, "."+steps[len(steps)-1])
		case steps[len(steps)-1] == "items":
			f.path = append(f.path, "[]")
		}
	}
	keyword, _, _ := strings.Cut(text, ":")
	f.text = "must fit the schema: " + md.Brief(text, 300)
	if rule := toolschema.Follow(gjson.Parse(c.text), "#"+place+"/"+keyword); rule.Exists() {
		f.text = "must satisfy " + keyword + " " + md.Brief(rule.Get("@ugly").Raw, 300)
	}
	return f
}
