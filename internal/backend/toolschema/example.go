package toolschema

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

var formatExamples = map[string]string{
	"date": `"2026-01-31"`, "date-time": `"2026-01-31T12:00:00Z"`, "email": `"team@example.com"`, "uri": `"https://example.com"`,
}

// Example returns, as JSON, arguments that hold the required members and those
// named. Placeholders stand where the schema suggests no value.
func (s *Schema) Example(also ...string) string { return s.Branches()[0].object(maxDepth+2, also) }

func (s *Schema) object(depth int, also []string) string {
	var members []string
	required := s.Required
	if len(s.Choices) > 0 {
		required = slices.Concat(required, s.Choices[0].Required)
	}
	for _, p := range s.Arguments().Properties {
		if depth > 0 && (slices.Contains(required, p.Name) || slices.Contains(also, p.Name)) {
			members = append(members, quote(p.Name)+":"+p.value(p.Name, depth-1))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (s *Schema) value(name string, depth int) string {
	branches := s.Branches()
	b := branches[max(0, slices.IndexFunc(branches, func(b *Schema) bool { return b.Kinds()[0] != "null" }))]
	if given := cmp.Or(s.example, b.example, s.Default, b.Default); given != "" && len(given) < 200 {
		return gjson.Get(given, "@ugly").Raw
	}
	if len(b.Enum) > 0 {
		return b.Enum[0]
	}
	kinds := b.Kinds()
	switch kinds[max(0, slices.IndexFunc(kinds, func(t string) bool { return t != "null" }))] {
	case "integer", "number":
		if above, err := strconv.ParseFloat(b.limit("exclusiveMinimum"), 64); err == nil {
			return cmp.Or(b.limit("maximum"), strconv.FormatFloat(above+1, 'f', -1, 64))
		}
		return cmp.Or(b.limit("minimum"), "1")
	case "boolean":
		return "true"
	case "null":
		return "null"
	case "object":
		return b.object(depth, nil)
	case "array":
		var items []string
		for i := 0; depth > 0 && i < max(1, len(b.Prefix)) && b.Item(i) != nil; i++ {
			items = append(items, b.Item(i).value(name, depth-1))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return cmp.Or(formatExamples[gjson.Parse(b.limit("format")).Str], quote("<"+name+">"))
}

func (s *Schema) limit(keyword string) string {
	for _, l := range s.Limits {
		if l.Keyword == keyword {
			return l.Value
		}
	}
	return ""
}

func quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}
