package contract_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/contract"
)

// tower is a schema with 2^60 paths to its leaf, through members or through choices.
func tower(level, leaf string) contract.Tool {
	var defs strings.Builder
	for i := range 60 {
		fmt.Fprintf(&defs, `"d%d":%s,`, i, strings.ReplaceAll(level, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)))
	}
	return contract.Tool{InputSchema: json.RawMessage(`{"properties":{"x":{"$ref":"#/$defs/d0"}},"$defs":{` + defs.String() + `"d60":{"type":"` + leaf + `"}}}`)}
}

func TestReferencesThatMultiplyAreNeverPassed(t *testing.T) {
	for level, want := range map[string]contract.Verdict{`{"properties":{"a":NEXT,"b":NEXT}}`: contract.Breaks, `{"anyOf":[NEXT,NEXT]}`: contract.Unjudged} {
		changes := contract.OneTool(tower(level, "string"), tower(level, "integer"))
		if len(changes) == 0 || len(changes) > 20 || changes[0].Verdict < want {
			t.Errorf("%s: got %d changes: %.300v", level, len(changes), changes)
		}
	}
}

func TestAnOperationThatWasStoredWithoutItsContractIsNotPassed(t *testing.T) {
	now := imported(t, json.RawMessage(`{"paths":{"/a":{"get":{"operationId":"a"}}}}`), nil)
	was := []graph.Entity{{URN: "operation:t/a", Type: "operation", Name: "a", Properties: `{"method":"GET","path":"/a"}`}}
	expect(t, "findings", contract.API(was, now), true, []string{"a unjudged operation-unknown"})
}

func TestAContractKeepsNoSecret(t *testing.T) {
	entities := imported(t, json.RawMessage(`{
		"servers": [{"url": "https://me:hunter2@example.com/{token}?key=hunter2", "variables": {"token": {"default": "hunter2"}}}],
		"paths": {"/a": {"post": {
			"parameters": [{"name": "api_key", "in": "query", "example": "hunter2", "schema": {"default": "hunter2", "enum": ["hunter2"]}}],
			"requestBody": {"content": {"application/json": {"examples": {"a": {"value": "hunter2"}}, "schema": {"properties": {
				"password": {"const": "hunter2"}, "pin": {"examples": ["hunter2"], "x-sample": "hunter2"},
				"remote": {"$ref": "https://me:hunter2@example.com/s.json?key=hunter2"}}}}}}}}}}`), nil)
	if text := fmt.Sprint(entities); strings.Contains(text, "hunter2") || !strings.Contains(text, `"pin"`) {
		t.Error(text)
	}
}

func FuzzOneTool(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"anyOf":[{"enum":[1,null]},{"$ref":"#/properties/b"}]}},"required":["c"]}`,
		`{"properties":{"a":{"type":"number","multipleOf":2,"minimum":1}},"oneOf":[{"properties":{"a":{"const":2}}},false]}`)
	f.Add(`{"properties":{"a":{"type":"boolean"}}}`, `{"properties":{"a":{"type":"boolean","minimum":1}}}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if !json.Valid([]byte(a)) || !json.Valid([]byte(b)) {
			return
		}
		tool := func(schema string) contract.Tool { return contract.Tool{InputSchema: json.RawMessage(schema)} }
		contract.OneTool(tool(a), tool(b))
		expect(t, "with itself", contract.OneTool(tool(a), tool(a+" ")), false, nil)
	})
}
