package openapi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestChangeTravelsThroughAnAPI(t *testing.T) {
	const op = "operation:orders-api/"
	ingesttest.EitherOrder(t, ingesttest.OrdersRepository(), "openapi.yaml", "catalog-info.yaml", func(w *ingesttest.World) {
		w.Same("api:orders", "api:orders-api", "api:default/orders")
		ingesttest.WantList(t, "a schema", w.Downstream("schema:orders-api/Money"), "api:orders", op+"listOrders", "schema:orders-api/Order", "service:web")
		ingesttest.WantList(t, "a webhook's schema", w.Downstream("schema:orders-api/Line"), "api:orders", op+"POST/shipped", "service:web")
		all := []string{op + "GET/health", op + "POST/shipped", op + "PURGE/orders", op + "listOrders", "service:web"}
		ingesttest.WantList(t, "the API", w.Downstream("api:orders"), all...)
		ingesttest.WantList(t, "its provider", w.Downstream("service:shop"), append([]string{"api:orders"}, all...)...)
		w.Has("schema:orders-api/Money", "fields", `["cents: integer","again: Money"]`)
		w.Same(op+"listOrders", "GET /orders")
	})
}

func TestADeletedDefinitionTakesItsOperations(t *testing.T) {
	w, dir := ingesttest.NewWorld(t), ingesttest.OrdersRepository().Dir(t)
	ingesttest.WantWarnings(t, w.ImportPath(dir), "parts/health.yaml:1: $ref https://example.com/s.json is a URL")
	w.UnchangedBy(func() { w.ImportPath(dir) })
	ingesttest.Must(t, os.Remove(filepath.Join(dir, "openapi.yaml")))
	ingesttest.WantWarnings(t, w.ImportPath(dir), "./openapi.yaml: file does not exist")
	ingesttest.WantList(t, "the API", w.Downstream("api:orders"), "service:web")
}

func TestAPIsWithOneTitle(t *testing.T) {
	spec := func(title, version, route string) string {
		return `{"swagger": "2.0", "info": {"title": "` + title + `", "version": "` + version + `"}, "paths": {"/` + route + `": {"get": {}}}}`
	}
	w, dir := ingesttest.NewWorld(t), ingesttest.Files{
		"b/api.json": spec("Shop", "1", "b"), "b/api.yaml": spec("Shop", "1", "b"), "c/api.json": spec("Shop", "1", "c"),
		"v2.json": spec("Shop", "2.1", "b"), "billing/docs/openapi.json": spec("FastAPI", "0.1", "d"),
	}.Dir(t)
	w.ImportPath(dir)
	w.UnchangedBy(func() { w.ImportPath(dir) })
	ingesttest.Must(t, os.WriteFile(filepath.Join(dir, "a.json"), []byte(spec("Shop", "1", "a")), 0o600))
	w.ImportPath(dir)
	for api, route := range map[string]string{"shop": "b", "shop@a": "a", "shop@c/api": "c", "shop-v2": "b", "billing": "d"} {
		ingesttest.WantList(t, api, w.Downstream("api:"+api), "operation:"+api+"/GET/"+route)
	}
}

func TestBadDescriptions(t *testing.T) {
	const start = "openapi: 3.0.0\ninfo: {title: A}\n"
	ingesttest.WantError(t, ingesttest.FaultOf(t, "o.yaml", start+"components:\n  schemas:\n    A: {$ref: '#/components/schemas/B'}\n    B: {$ref: '#/components/schemas/A'}\n"), "o.yaml:5:", "circle")
	ingesttest.WantError(t, ingesttest.FaultOf(t, "o.yaml", start+"paths: [a]\n"), "o.yaml:3:", "want a map")
	ingesttest.WantError(t, ingesttest.FaultOf(t, "o.json", "{\"openapi\": \"3.0.0\",\n\"paths\": {\"/a\": "), "o.json:2:", "invalid JSON")
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(ingesttest.Files{
		"o.yaml":       start + "paths: {/a: {$ref: '../../etc/a.yaml'}, /b: {$ref: '#/nowhere'}}",
		"package.json": `{"dependencies": {"swagger": "2.0.1"}}`,
		"part.yaml":    "components:\n  schemas:\n" + strings.Repeat("# padding\n", 1000),
	})
	ingesttest.WantWarnings(t, r, "line 3: $ref ../../etc/a.yaml is outside", "#/nowhere names nothing")
	if len(r.Skipped) != 2 || w.Lookup("api:a") == graph.None {
		t.Errorf("skipped %v", r.Skipped)
	}
}

func TestChangeTravelsFromSubtypesAndDefinitions(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportPath(ingesttest.Files{"openapi.yaml": `openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /wrap: {get: {operationId: wrap, responses: {"200": {content: {application/json: {schema: {$ref: "#/components/schemas/Wrap"}}}}}}}
  /pet: {get: {operationId: pet, responses: {"200": {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}}}}
components:
  schemas:
    Wrap:
      properties: {inner: {$ref: "#/components/schemas/Wrap/$defs/Inner"}}
      $defs: {Inner: {properties: {deep: {$ref: "#/components/schemas/Deep"}}}}
    Deep: {type: string}
    Pet: {discriminator: {propertyName: kind, mapping: {fish: ./fish.yaml}}}
    Cat: {allOf: [{$ref: "#/components/schemas/Pet"}]}
    Dog: {allOf: [{$ref: "#/components/schemas/Pet"}]}
`, "fish.yaml": "properties: {fins: {type: integer}}"}.Dir(t))
	ingesttest.WantList(t, "through $defs", w.Downstream("schema:shop/Deep"), "api:shop", "operation:shop/wrap", "schema:shop/Wrap")
	ingesttest.WantList(t, "an heir, and not its sibling", w.Downstream("schema:shop/Cat"), "api:shop", "operation:shop/pet")
	ingesttest.WantList(t, "one that only the mapping names", w.Downstream("schema:shop/fish"), "api:shop", "operation:shop/pet")
}

func TestDescriptionsOfFieldsAreKeptApartFromTheContract(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"api.yaml": `swagger: "2.0"
info: {title: Shop, version: "1"}
paths:
  /a:
    post:
      operationId: add
      consumes: [a/a, b/b]
      parameters: [{name: dry, in: query, type: boolean, description: Only try.}, {name: note, in: formData, type: string, description: A note.}]
definitions:
  Line: {description: A line., allOf: [{properties: {description: {type: string, description: What it is.}}}]}
`})
	w.Has("schema:shop/Line", graph.KeyContract, `{"allOf":[{"properties":{"description":{"type":"string"}}}],`+
		`"x-descriptions":{"allOf":{"0":{"properties":{"description":{"description":"What it is."}}}}}}`)
	contract, texts, _ := strings.Cut(w.Entity(w.ID("operation:shop/add")).Properties.Get(graph.KeyContract), `"x-descriptions"`)
	if strings.Contains(contract, "description") || !strings.Contains(texts, "Only try.") || strings.Count(texts, "A note.") != 2 {
		t.Errorf("the contract is %s and its descriptions are %s", contract, texts)
	}
}
