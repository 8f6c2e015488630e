package contract_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v4"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/change/contract"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scenarios[T any](t *testing.T, file string) (all []T) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	must(t, err)
	var value any
	must(t, yaml.Unmarshal(text, &value))
	text, err = json.Marshal(value)
	must(t, err)
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.DisallowUnknownFields()
	must(t, decoder.Decode(&all))
	return all
}

// expect compares changes with findings as the scenario files write them.
func expect(t *testing.T, what string, changes []contract.Change, subjects bool, want []string) {
	t.Helper()
	var got, texts []string
	for _, c := range changes {
		if !subjects {
			c.Subject = ""
		}
		line := strings.ReplaceAll(fmt.Sprintln(c.Subject, c.Verdict, c.Kind, c.Path, c.NewName), "operation:t/", "")
		got, texts = append(got, strings.Join(strings.Fields(line), " ")), append(texts, c.Text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q\n%s", what, got, want, strings.Join(texts, "\n"))
	}
}

// imported returns the entities of a description, which may leave out its version and title and refer to part.json.
func imported(t testing.TB, description, part json.RawMessage) (entities []graph.Entity) {
	t.Helper()
	head := `{"info":{"title":"t"},`
	if text := string(description); !strings.Contains(text, `"swagger"`) && !strings.Contains(text, `"openapi"`) {
		head += `"openapi":"3.1.0",`
	}
	files := fstest.MapFS{"api.json": {Data: append([]byte(head), description[1:]...)}, "part.json": {Data: part}}
	result, err := ingest.FS(t.Context(), files, "api.json", ingest.Options{})
	must(t, err)
	for _, i := range result.Imports {
		entities = append(entities, i.Batch.Entities...)
	}
	if len(entities) < 2 {
		t.Fatalf("got %+v", result)
	}
	return entities
}

type schemaScenario struct {
	Name                     string
	Whole, Narrows, Unjudged bool
	Was, Now                 json.RawMessage
	WasDefs                  json.RawMessage `json:"was_defs"`
	NowDefs                  json.RawMessage `json:"now_defs"`
	Sent, Returned           []string
}

func (s schemaScenario) run(t *testing.T) {
	object := func(schema json.RawMessage) string {
		if s.Whole {
			return string(schema)
		}
		return `{"properties":{"x":` + string(schema) + `}}`
	}
	tool := func(schema, defs json.RawMessage, output bool) contract.Tool {
		text := json.RawMessage(`{"$defs":` + cmp.Or(string(defs), "{}") + "," + object(schema)[1:])
		if output {
			return contract.Tool{OutputSchema: text}
		}
		return contract.Tool{InputSchema: text}
	}
	api := func(schema, defs json.RawMessage, operation string) []graph.Entity {
		text := `{"paths":{"/a":{"post":` + fmt.Sprintf(operation, `{"content":{"application/json":{"schema":`+object(schema)+`}}}`) +
			`}},"components":{"schemas":` + cmp.Or(string(defs), "{}") + `}}`
		return imported(t, json.RawMessage(strings.ReplaceAll(text, "#/$defs/", "#/components/schemas/")), nil)
	}
	const request, response = `{"requestBody":%s}`, `{"responses":{"200":%s}}`
	expect(t, "a tool's input", contract.OneTool(tool(s.Was, s.WasDefs, false), tool(s.Now, s.NowDefs, false)), false, s.Sent)
	expect(t, "a tool's output", contract.OneTool(tool(s.Was, s.WasDefs, true), tool(s.Now, s.NowDefs, true)), false, s.Returned)
	expect(t, "a request", contract.API(api(s.Was, s.WasDefs, request), api(s.Now, s.NowDefs, request)), false, s.Sent)
	expect(t, "a response", contract.API(api(s.Was, s.WasDefs, response), api(s.Now, s.NowDefs, response)), false, s.Returned)
}

func TestSchemaScenarios(t *testing.T) {
	for _, s := range scenarios[schemaScenario](t, "schemas.yaml") {
		back := s
		back.Was, back.WasDefs, back.Now, back.NowDefs = s.Now, s.NowDefs, s.Was, s.WasDefs
		switch {
		case s.Narrows:
			s.Sent, s.Returned = []string{"breaks parameter-narrowed x"}, []string{"safe field-narrowed x"}
			back.Sent, back.Returned = []string{"safe parameter-widened x"}, []string{"breaks field-widened x"}
			t.Run(s.Name+", backwards", back.run)
		case s.Unjudged:
			s.Sent, s.Returned = []string{"unjudged parameter-changed x"}, []string{"unjudged field-changed x"}
		case s.Sent == nil:
			t.Run(s.Name+", backwards", back.run)
		}
		t.Run(s.Name, s.run)
	}
}

func TestToolScenarios(t *testing.T) {
	for _, s := range scenarios[struct {
		Name     string
		Was, Now []contract.Tool
		Want     []string
	}](t, "tools.yaml") {
		expect(t, s.Name, contract.Tools(s.Was, s.Now), true, s.Want)
	}
}

func TestOpenAPIScenarios(t *testing.T) {
	for _, s := range scenarios[struct {
		Name     string
		Was, Now json.RawMessage
		WasPart  json.RawMessage `json:"was_part"`
		NowPart  json.RawMessage `json:"now_part"`
		Want     []string
	}](t, "openapi.yaml") {
		expect(t, s.Name, contract.API(imported(t, s.Was, s.WasPart), imported(t, s.Now, s.NowPart)), true, s.Want)
	}
}
