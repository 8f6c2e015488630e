package ingest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

const ordersAPI = `openapi: 3.2.0
info: {title: Orders API, version: 1.4.0}
paths:
  /orders:
    get:
      operationId: listOrders
      responses: {"200": {$ref: "#/components/responses/Orders"}}
    additionalOperations:
      PURGE: {}
  /health: {$ref: ./parts/health.yaml}
webhooks:
  shipped:
    post:
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Line/properties/sku"}}}}
components:
  responses:
    Orders: {content: {application/json: {schema: {items: {$ref: "#/components/schemas/Order"}}}}}
  schemas:
    Order:
      properties:
        example: {$ref: "#/components/schemas/Money"}
        parent: {$ref: "#/components/schemas/Order"}
      example: {$ref: "#/components/schemas/Line"}
    Line: {properties: {sku: {type: string}}}
    Money: {$ref: ./parts/money.json}
`

func ordersRepository() files {
	return files{
		"openapi.yaml":      ordersAPI,
		"parts/health.yaml": "get: {responses: {200: {content: {text/plain: {schema: {$ref: 'https://example.com/s.json'}}}}}}",
		"parts/money.json":  `{"properties": {"cents": {"type": "integer"}, "again": {"$ref": "../openapi.yaml#/components/schemas/Money"}}}`,
		"catalog-info.yaml": catalogEntity("API", "orders", "type: openapi, definition: {$text: ./openapi.yaml}") +
			catalogEntity("Component", "web", "consumesApis: [orders]") + catalogEntity("Component", "shop", "providesApis: [orders]"),
	}
}

func TestChangeTravelsThroughAnAPI(t *testing.T) {
	const op = "operation:orders-api/"
	eitherOrder(t, ordersRepository(), "openapi.yaml", "catalog-info.yaml", func(w *world) {
		w.same("api:orders", "api:orders-api", "api:default/orders")
		wantList(t, "a schema", w.downstream("schema:orders-api/Money"), "api:orders", op+"listOrders", "schema:orders-api/Order", "service:web")
		wantList(t, "a webhook's schema", w.downstream("schema:orders-api/Line"), "api:orders", op+"POST/shipped", "service:web")
		all := []string{op + "GET/health", op + "POST/shipped", op + "PURGE/orders", op + "listOrders", "service:web"}
		wantList(t, "the API", w.downstream("api:orders"), all...)
		wantList(t, "its provider", w.downstream("service:shop"), append([]string{"api:orders"}, all...)...)
		w.has("schema:orders-api/Money", "fields", `["cents: integer","again: Money"]`)
		w.same(op+"listOrders", "GET /orders")
	})
}

func TestADeletedDefinitionTakesItsOperations(t *testing.T) {
	w, dir := newWorld(t), ordersRepository().dir(t)
	wantWarnings(t, w.importPath(dir), "parts/health.yaml:1: $ref https://example.com/s.json is a URL")
	w.unchangedBy(func() { w.importPath(dir) })
	must(t, os.Remove(filepath.Join(dir, "openapi.yaml")))
	wantWarnings(t, w.importPath(dir), "./openapi.yaml: file does not exist")
	wantList(t, "the API", w.downstream("api:orders"), "service:web")
}

func TestAPIsWithOneTitle(t *testing.T) {
	spec := func(title, version, route string) string {
		return `{"swagger": "2.0", "info": {"title": "` + title + `", "version": "` + version + `"}, "paths": {"/` + route + `": {"get": {}}}}`
	}
	w, dir := newWorld(t), files{
		"b/api.json": spec("Shop", "1", "b"), "b/api.yaml": spec("Shop", "1", "b"), "c/api.json": spec("Shop", "1", "c"),
		"v2.json": spec("Shop", "2.1", "b"), "billing/docs/openapi.json": spec("FastAPI", "0.1", "d"),
	}.dir(t)
	w.importPath(dir)
	w.unchangedBy(func() { w.importPath(dir) })
	must(t, os.WriteFile(filepath.Join(dir, "a.json"), []byte(spec("Shop", "1", "a")), 0o600))
	w.importPath(dir)
	for api, route := range map[string]string{"shop": "b", "shop@a": "a", "shop@c/api": "c", "shop-v2": "b", "billing": "d"} {
		wantList(t, api, w.downstream("api:"+api), "operation:"+api+"/GET/"+route)
	}
}

func TestBadDescriptions(t *testing.T) {
	const start = "openapi: 3.0.0\ninfo: {title: A}\n"
	wantError(t, faultOf(t, "o.yaml", start+"components:\n  schemas:\n    A: {$ref: '#/components/schemas/B'}\n    B: {$ref: '#/components/schemas/A'}\n"), "o.yaml:5:", "circle")
	wantError(t, faultOf(t, "o.yaml", start+"paths: [a]\n"), "o.yaml:3:", "want a map")
	wantError(t, faultOf(t, "o.json", "{\"openapi\": \"3.0.0\",\n\"paths\": {\"/a\": "), "o.json:2:", "invalid JSON")
	w := newWorld(t)
	r := w.importFiles(files{
		"o.yaml":       start + "paths: {/a: {$ref: '../../etc/a.yaml'}, /b: {$ref: '#/nowhere'}}",
		"package.json": `{"dependencies": {"swagger": "2.0.1"}}`,
		"part.yaml":    "components:\n  schemas:\n" + strings.Repeat("# padding\n", 1000),
	})
	wantWarnings(t, r, "line 3: $ref ../../etc/a.yaml is outside", "#/nowhere names nothing")
	if len(r.Skipped) != 2 || w.Lookup("api:a") == graph.None {
		t.Errorf("skipped %v", r.Skipped)
	}
}

func TestChangeTravelsFromSubtypesAndDefinitions(t *testing.T) {
	w := newWorld(t)
	w.importPath(files{"openapi.yaml": `openapi: 3.1.0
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
`, "fish.yaml": "properties: {fins: {type: integer}}"}.dir(t))
	wantList(t, "through $defs", w.downstream("schema:shop/Deep"), "api:shop", "operation:shop/wrap", "schema:shop/Wrap")
	wantList(t, "an heir, and not its sibling", w.downstream("schema:shop/Cat"), "api:shop", "operation:shop/pet")
	wantList(t, "one that only the mapping names", w.downstream("schema:shop/fish"), "api:shop", "operation:shop/pet")
}

func TestDescriptionsOfFieldsAreKeptApartFromTheContract(t *testing.T) {
	w := newWorld(t)
	w.importFiles(files{"api.yaml": `swagger: "2.0"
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
	w.has("schema:shop/Line", graph.KeyContract, `{"allOf":[{"properties":{"description":{"type":"string"}}}],`+
		`"x-descriptions":{"allOf":{"0":{"properties":{"description":{"description":"What it is."}}}}}}`)
	contract, texts, _ := strings.Cut(w.Entity(w.id("operation:shop/add")).Properties.Get(graph.KeyContract), `"x-descriptions"`)
	if strings.Contains(contract, "description") || !strings.Contains(texts, "Only try.") || strings.Count(texts, "A note.") != 2 {
		t.Errorf("the contract is %s and its descriptions are %s", contract, texts)
	}
}
