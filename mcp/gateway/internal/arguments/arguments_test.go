package arguments

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/testkit"
)

const order = `{"$schema":"http://json-schema.org/draft-04/schema#","type":"object","additionalProperties":false,"required":["id"],
	"definitions":{"line":{"type":"object","required":["sku"],"properties":{"sku":{"type":"string"},"n":{"type":"integer","minimum":1}}}},
	"properties":{
		"id":{"type":"integer"}, "note":{"type":"string"}, "rush":{"type":"boolean"}, "mode":{"enum":["air","sea"]},
		"price":{"type":"number","multipleOf":0.01}, "code":{"type":"string","pattern":"^(?!x)"}, "zip":{"type":"string","pattern":"^\\d{5}$"},
		"tags":{"type":"array","items":{"type":"string"}}, "lines":{"type":"array","items":{"$ref":"#/definitions/line"}},
		"gift":{"anyOf":[{"$ref":"#/definitions/line"},{"type":"null"}]}, "either":{"type":["string","integer"]},
		"level":{"enum":[1,2]}, "maybe":{"type":"string","nullable":true}}}`

func check(schema, sent string) (string, error) {
	object, err := Object([]byte(sent))
	if err == nil {
		object, err = New(schema).Check(object)
	}
	return string(object), err
}

func TestRepairs(t *testing.T) {
	for _, c := range [][2]string{
		{`{"note": "<a>",  "id": 9007199254740993, "price": 0.070}`, `{"note": "<a>",  "id": 9007199254740993, "price": 0.070}`},
		{`{"id":"9007199254740993","price":" 1.10"}`, `{"id":9007199254740993,"price":1.10}`},
		{`{"id":1,"rush":"True","note":12345678901234567890.50}`, `{"id":1,"note":"12345678901234567890.50","rush":true}`},
		{`{"id":1,"tags":"a"}`, `{"id":1,"tags":["a"]}`},
		{`{"id":1,"tags":7}`, `{"id":1,"tags":["7"]}`},
		{`{"id":1,"tags":"[\"a\", 2]"}`, `{"id":1,"tags":["a","2"]}`},
		{`{"id":1,"tags":"[draft"}`, `{"id":1,"tags":["[draft"]}`},
		{`{"id":1,"lines":"{\"sku\":1,\"n\":\"2\"}"}`, `{"id":1,"lines":[{"n":2,"sku":"1"}]}`},
		{`{"id":1,"gift":"{\"sku\":\"a\"}","level":"2"}`, `{"gift":{"sku":"a"},"id":1,"level":2}`},
		{`{"id":"1","either":"3","note":"[1]","code":"y"}`, `{"code":"y","either":"3","id":1,"note":"[1]"}`},
		{`{"id":1,"note":null,"gift":null,"maybe":null}`, `{"gift":null,"id":1,"maybe":null}`},
		{`"{\"id\":\"4\"}"`, `{"id":4}`},
	} {
		if got, err := check(order, c[0]); got != c[1] || err != nil {
			t.Errorf("%s became %s, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][2]string{
		{``, "- `id` is missing, and must be integer\nExample: {\"id\":1}"},
		{`{"id":null}`, "`id` is null, and must be integer"},
		{`{"id":"1.5"}`, "`id` is \"1.5\", and must be integer"},
		{`{"id":"007"}`, "must be integer"},
		{`{"id":1,"mode":"rail"}`, "`mode` is \"rail\", and must be \"air\"|\"sea\"\nExample: {\"id\":1,\"mode\":\"air\"}"},
		{`{"id":1,"note":{"a":1}}`, "`note` is {\"a\":1}, and must be string"},
		{`{"id":1,"colour":1}`, "`colour` is unknown; the keys are id, note"},
		{`{"id":1,"lines":[{"sku":"a"},{"n":1}]}`, "`lines[1].sku` is missing, and must be string\nExample: {\"id\":1,\"lines\":[{\"sku\":\"<sku>\"}]}"},
		{`{"id":1,"lines":[{"sku":"a","n":0}]}`, "`lines[].n` must satisfy minimum 1"},
		{`{"id":1,"zip":"1"}`, "`zip` must satisfy pattern"},
		{`[1]`, "must be a JSON object"},
		{`"{\"id\":"`, "must be a JSON object"},
	} {
		if _, err := check(order, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestUnions(t *testing.T) {
	const schema = `{"oneOf":[{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]},
		{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}]}`
	if got, err := check(schema, `{"id":"3"}`); got != `{"id":3}` {
		t.Errorf("got %s, %v", got, err)
	}
	for _, sent := range []string{`{}`, `{"id":1,"name":"a"}`} {
		if _, err := check(schema, sent); err == nil {
			t.Errorf("%s was accepted", sent)
		}
	}
}

var broken = []string{
	``, `7`, `{"type":"string"}`, `{"properties":7,"required":["b"]}`, `{"$ref":"#"}`, `{"allOf":[{"$ref":"#"}]}`,
	`{"properties":{"a":{"$ref":"#/$defs/gone"}}}`, `{"properties":{"a":{"$ref":"other.json"}}}`,
	`{"$defs":{"x":{"anyOf":[{"$ref":"#/$defs/y"}]},"y":{"not":{"$ref":"#/$defs/x"}}},"properties":{"a":{"$ref":"#/$defs/x"}}}`,
}

func TestABrokenSchemaLetsCallsThrough(t *testing.T) {
	for _, schema := range broken {
		if got, err := check(schema, `{"a": "1"}`); got != `{"a": "1"}` || err != nil {
			t.Errorf("with %s: %s, %v", schema, got, err)
		}
	}
}

func TestARecursiveSchemaIsChecked(t *testing.T) {
	const tree = `{"type":"object","properties":{"n":{"type":"integer"},"kids":{"type":"array","items":{"$ref":"#"}}}}`
	if got, err := check(tree, `{"kids":{"kids":[{"n":"2"}]}}`); got != `{"kids":[{"kids":[{"n":2}]}]}` {
		t.Errorf("got %s, %v", got, err)
	}
}

// Real schemas are checked, and the example in a refusal is itself accepted.
func TestRealSchemas(t *testing.T) {
	catalogue, err := os.ReadFile(testkit.Shared(t, "data", "retrieval", "livemcp", "tools.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	unchecked, refused := 0, 0
	for line := range strings.Lines(string(catalogue)) {
		c := New(gjson.Get(line, "inputSchema").Raw)
		if c.validator == nil {
			unchecked++
			t.Logf("unchecked: %s", gjson.Get(line, "name"))
		} else if _, err := c.Check([]byte(c.shape.Example())); err != nil {
			refused++
			t.Logf("%s: %v", gjson.Get(line, "name"), err)
		}
	}
	if unchecked > 0 || refused > 4 { // a placeholder has no pattern and no set length
		t.Errorf("%d schemas are unchecked, and %d examples refused", unchecked, refused)
	}
}

func FuzzCheck(f *testing.F) {
	for _, schema := range append(broken, order) {
		f.Add(schema, `{"id":"1","a":"[1]","tags":"a"}`)
	}
	f.Fuzz(func(t *testing.T, schema, sent string) {
		if got, err := check(schema, sent); err == nil && !json.Valid([]byte(got)) {
			t.Errorf("%s is not JSON", got)
		}
	})
}
