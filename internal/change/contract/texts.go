package contract

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// structural are the keywords whose values [OneTool] understands in any spelling.
var structural = []string{"type", "$ref", "$schema", "required", "enum", "const", "format", "pattern"}

// NewTexts lists the prose in a tool's schemas and annotations that an earlier
// version lacks. A model reads it all, also where [OneTool] sees no contract.
func NewTexts(was, now Tool) []string {
	earlier := map[string]bool{}
	for _, text := range was.texts() {
		earlier[text] = true
	}
	fresh := slices.DeleteFunc(now.texts(), func(text string) bool { return earlier[text] || text == now.title() })
	slices.Sort(fresh)
	return slices.Compact(fresh)
}

func (t Tool) texts() (texts []string) {
	var visit func(key string, value gjson.Result)
	visit = func(key string, value gjson.Result) {
		if words := strings.Fields(key); len(words) > 1 {
			texts = append(texts, strings.Join(words, " "))
		}
		if words := strings.Fields(value.Str); len(words) > 1 || len(words) == 1 && !slices.Contains(structural, key) {
			texts = append(texts, strings.Join(words, " "))
		}
		if value.Type != gjson.JSON {
			return
		}
		for name, member := range value.ForEach {
			if value.IsArray() {
				name.Str = key
			}
			visit(name.Str, member)
		}
	}
	for _, part := range [][]byte{t.InputSchema, t.OutputSchema, t.Annotations} {
		visit("", gjson.ParseBytes(part))
	}
	return texts
}
