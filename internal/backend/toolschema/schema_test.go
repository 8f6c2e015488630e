package toolschema

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/testkit"
)

var shapes = []struct{ name, schema, signature, example string }{
	{"nothing", ``, `()`, `{}`},
	{"true", `true`, `()`, `{}`},
	{"required first", `{"properties":{"z":{"type":"integer","minimum":5},"a":{"type":"string"}},"required":["a"]}`,
		`(a:string, z?:integer)`, `{"a":"<a>"}`},
	{"six values", `{"properties":{"m":{"enum":["a","b","c","d","e","f","g"]}},"required":["m"]}`,
		`(m:"a"|"b"|"c"|"d"|"e"|"f"|…)`, `{"m":"a"}`},
	{"pydantic", `{"$defs":{"E":{"type":"object","properties":{"old":{"type":"string"},"n":{"type":"integer","default":9007199254740993}},"required":["old","n"]}},
		"properties":{"edits":{"type":"array","items":{"$ref":"#/$defs/E"}},"at":{"anyOf":[{"type":"null"},{"type":"string"}],"default":null}},"required":["edits"]}`,
		`(edits:{old:string, n:integer}[], at?:string)`, `{"edits":[{"old":"<old>","n":9007199254740993}]}`},
	{"type array and true", `{"properties":{"id":{"type":["null","integer","string"]},"x":true,"l":{"type":"array"}},"required":["id"]}`,
		`(id:integer|string, x?:any, l?:array)`, `{"id":1}`},
	{"top-level oneOf", `{"oneOf":[{"properties":{"k":{"const":"id"},"id":{"type":"integer"}},"required":["k","id"]},
		{"properties":{"k":{"const":"name"},"name":{"type":"string"}},"required":["k","name"]}]}`,
		`(k:"id"|"name", id?:integer, name?:string)`, `{"k":"id","id":1}`},
	{"allOf", `{"allOf":[{"properties":{"a":{"type":"boolean"}},"required":["a"]},{"properties":{"b":{"type":"number"}}}]}`,
		`(a:boolean, b?:number)`, `{"a":true}`},
	{"a tree", `{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#"}}}}`, `(kids?:{kids?:object[]}[])`, `{}`},
	{"a circle", `{"properties":{"a":{"$ref":"#/properties/a"},"b":{"anyOf":[{"$ref":"#/properties/b"}]}},"required":["a"]}`,
		`(a:any, b?:any)`, `{"a":"<a>"}`},
}

func TestShapes(t *testing.T) {
	for _, c := range shapes {
		t.Run(c.name, func(t *testing.T) {
			s := Parse(c.schema)
			if got := s.Signature(); got != c.signature {
				t.Errorf("signature %s, want %s", got, c.signature)
			}
			if got := s.Example(); got != c.example {
				t.Errorf("example %s, want %s", got, c.example)
			}
			checkPortable(t, s.Portable())
		})
	}
}

func TestParameters(t *testing.T) {
	got := Parse(`{"properties":{"n":{"type":"integer","maximum":9,"default":3,"description":"How\n# many"},
		"rows":{"type":"array","items":{"properties":{"id":{"type":"string"}},"required":["id"]}}},"required":["rows"]}`).Parameters()
	want := []string{"- `n` integer, default 3, maximum 9: How # many", "- `rows` object[], required", "- `rows[].id` string, required"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPortableSaysWhatItNarrowed(t *testing.T) {
	got := Parse(`{"properties":{"id":{"type":["integer","string"],"description":"Id"},"n":{"enum":[1,2]}},"required":["id","ghost"]}`).Portable()
	want := `{"type":"object","properties":{"id":{"type":"integer","description":"Id (integer|string)"},"n":{"type":"number","description":"(1|2)"}},"required":["id"]}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func checkPortable(t *testing.T, text string) {
	t.Helper()
	var s jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &s); err != nil || s.Type != "object" {
		t.Fatalf("%s is no object's schema: %v", text, err)
	}
	var check func(*jsonschema.Schema)
	check = func(s *jsonschema.Schema) {
		if s.Type == "" || s.Ref != "" || s.AnyOf != nil || s.OneOf != nil || s.AllOf != nil || (s.Type == "array") != (s.Items != nil) {
			t.Errorf("%s is not portable", text)
		}
		for _, p := range s.Properties {
			check(p)
		}
		if s.Items != nil {
			check(s.Items)
		}
	}
	check(&s)
}

func TestRealSchemas(t *testing.T) {
	catalogue, err := os.ReadFile(testkit.Shared(t, "data", "retrieval", "livemcp", "tools.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(catalogue)) {
		s := Parse(gjson.Get(line, "inputSchema").Raw)
		checkPortable(t, s.Portable())
		for _, name := range s.Required {
			if s.Property(name) != nil && (!strings.Contains(s.Signature(), name+":") || !gjson.Get(s.Example(), gjson.Escape(name)).Exists()) {
				t.Errorf("%s is not in both %s and %s", name, s.Signature(), s.Example())
			}
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, c := range shapes {
		f.Add(c.schema)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !json.Valid([]byte(text)) {
			return
		}
		s := Parse(text)
		_, _ = s.Signature(), s.Parameters()
		if !json.Valid([]byte(s.Example())) || !json.Valid([]byte(s.Portable())) {
			t.Errorf("not JSON: %s or %s", s.Example(), s.Portable())
		}
	})
}
