package ingesttest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit"
)

// JSON Lines with one record, and with one of each kind.
const (
	OneEntity = `{"kind":"entity","urn":"table:a"}` + "\n"
	EachKind  = `{"kind":"entity","urn":"table:café","type":"table","name":"Caf\u00e9","description":"x\ny","source":"s","aliases":["c"],"properties":{"z":9007199254740993, "a":null}}
{"kind":"edge","source_urn":"a","target_urn":"b","type":"feeds","properties":{}}
{"kind":"document","entity_urn":"a","title":"T","body":"B","source":"wiki","source_id":17}
{"kind":"entity","urn":"old","remove":true}
`
)

// Warehouse is JSON Lines with a few tables and a tool.
const Warehouse = `{"kind":"entity","urn":"table:postgres/shop.public.orders","type":"table","name":"orders","source":"dbt","aliases":["model.shop.orders"]}
{"kind":"entity","urn":"table:postgres/shop.public.fct_sales","type":"table","name":"fct_sales","source":"dbt"}
{"kind":"entity","urn":"table:postgres/shop.public.app_users","type":"table","name":"app_users","source":"dbt"}
{"kind":"entity","urn":"table:postgres/shop.raw.app_users","type":"table","name":"app_users","source":"dbt"}
{"kind":"entity","urn":"tool:github:create_issue","type":"tool","name":"create_issue","source":"mcp"}
`

// CatalogEntity returns a Backstage document whose spec has these members.
func CatalogEntity(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: backstage.io/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

// Listing is what a backend asserts. Each tool is its name and its arguments, separated by spaces.
func Listing(server string, tools ...string) graph.Batch {
	urn := "backend:" + server
	b := graph.Batch{Origin: urn, Records: graph.Records{Entities: []graph.Entity{{URN: urn, Type: "backend", Name: server, Source: "mcp"}}}}
	for _, tool := range tools {
		words, arguments := strings.Fields(tool), map[string]any{}
		for _, name := range words[1:] {
			arguments[name] = map[string]string{"type": "string"}
		}
		e := graph.Entity{URN: "tool:" + server + ":" + words[0], Type: "tool", Name: words[0], Source: "mcp"}
		e.Properties = graph.NewProperties(map[string]any{"server": server, "input_schema": map[string]any{"properties": arguments}})
		b.Entities, b.Edges = append(b.Entities, e), append(b.Edges, graph.Edge{Source: urn, Target: e.URN, Type: "contains"})
	}
	return b
}

// Served is a database and an API, and three servers in front of them.
var Served = Files{
	".mcp.json": `{"mcpServers": {
		"db": {"command": "npx", "args": ["-y", "server-postgres", "postgresql://app:hunter2@db:5432/shop?sslpassword=hunter2"]},
		"rest": {"command": "rest", "args": ["--key", "hunter2"], "env": {"BASE_URL": "https://pay.example.com/hunter2", "KEY": "hunter2"}},
		"people": {"url": "https://me:hunter2@mcp.example.com/hunter2", "headers": {"Authorization": "hunter2"}},
		"off": {"command": "x", "disabled": true},
		"graph": {"command": "/bin/sextant", "args": ["stdio"]}}}`,
	"shop.sql":     "\\connect shop\nCREATE TABLE users (id serial);\nCREATE TABLE carts (id serial);",
	"hr.sql":       "\\connect hr\nCREATE TABLE staff (id serial);",
	"openapi.yaml": "openapi: 3.1.0\ninfo: {title: pay}\nservers: [{url: 'https://pay.example.com/v1'}]\npaths: {/a: {get: {operationId: charge}}}",
	"catalog-info.yaml": `apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: directory}
spec: {type: service, owner: it, providesApis: [people-mcp], dependsOn: ["resource:hr-db"]}
---
apiVersion: backstage.io/v1alpha1
kind: API
metadata: {name: people-mcp}
spec: {type: mcp-server, owner: it}
---
apiVersion: backstage.io/v1alpha1
kind: Resource
metadata: {name: hr-db}
spec: {type: database}`,
}

// OrdersAPI is the OpenAPI description of [OrdersRepository].
const OrdersAPI = `openapi: 3.2.0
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

// OrdersRepository has an API that is described in several files.
func OrdersRepository() Files {
	return Files{
		"openapi.yaml":      OrdersAPI,
		"parts/health.yaml": "get: {responses: {200: {content: {text/plain: {schema: {$ref: 'https://example.com/s.json'}}}}}}",
		"parts/money.json":  `{"properties": {"cents": {"type": "integer"}, "again": {"$ref": "../openapi.yaml#/components/schemas/Money"}}}`,
		"catalog-info.yaml": CatalogEntity("API", "orders", "type: openapi, definition: {$text: ./openapi.yaml}") +
			CatalogEntity("Component", "web", "consumesApis: [orders]") + CatalogEntity("Component", "shop", "providesApis: [orders]"),
	}
}

// Project returns an application that several readers are tested on.
func Project(t testing.TB, name string) Files {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(testkit.Root(), "ingest", "internal", "ingesttest", "testdata", name+".txtar"))
	Must(t, err)
	all := Files{}
	for _, f := range archive.Files {
		all[f.Name] = string(f.Data)
	}
	return all
}

// RailsApp has a schema.rb and its models.
var RailsApp = Files{
	"db/schema.rb": `ActiveRecord::Schema[8.0].define(version: 2026_01_01) do
  create_table "people", force: :cascade do |t|
    t.string "name", limit: 40, null: false
    t.string "type"
    t.index ["name"], unique: true
  end
  create_table "stories", id: :uuid, default: -> { "gen_random_uuid()" } do |t|
    t.string "title"
    t.decimal "score", precision: 8, scale: 2
    t.bigint "writer_id"
    t.references "category"
  end
  create_table "old_categories", id: false do |t|
    t.text "name", array: true
    t.timestamps
  end
  create_virtual_table "words", "fts5", ["body", "content=''"]
  add_foreign_key "stories", "people", column: "writer_id"
end
`,
	"app/models/person.rb":   "class Person < ApplicationRecord\n  has_many :stories, -> { order(:id) }\n  validates :name, presence: true\nend\nclass Editor < Person\nend\n",
	"app/models/category.rb": "module Old\n  class Category < ApplicationRecord\n    self.table_name = \"old_categories\"\n  end\nend\n",
	"app/models/story.rb": `class Story < ApplicationRecord
  belongs_to :writer, class_name: "Person"
  scope :good, -> { where("score > ?", 1).order(title: :desc) }
  def label(score)
    "#{title} by #{writer.name}: #{score}"
  end
end
`,
}

// DrizzleApp has a Drizzle schema in two files.
var DrizzleApp = Files{
	"drizzle.config.ts": `export default { casing: "snake_case" }`,
	"src/db/schema.ts": `import { pgSchema, pgTable, pgTableCreator, foreignKey, primaryKey, serial, text, timestamp } from "drizzle-orm/pg-core";
import { users } from "./users";
const stamps = { createdAt: timestamp().defaultNow().notNull() };
const prefixed = pgTableCreator((name) => ` + "`blog_${name}`" + `);
export const posts = prefixed("posts", (t) => ({
  id: t.serial().primaryKey(),
  title: t.varchar("heading", { length: 80 }).$type<Title>().notNull(),
  authorId: t.integer().references(() => users.id),
  parentId: t.integer(),
  ...stamps,
}), (t) => [foreignKey({ columns: [t.parentId], foreignColumns: [t.id] })]);
const audit = pgSchema("audit");
export const log = audit.table("log", { post: text(), seen: text() }, (t) => [primaryKey({ columns: [t.post] })]);
export const dynamic = pgTable(nameOf(1), { a: text() });
`,
	"src/db/users.ts": "import * as pg from 'drizzle-orm/pg-core'\nexport const users = pg.pgTable('users', {\n  id: pg.serial('user_id').primaryKey(),\n  title: pg.text(),\n})\n",
}
