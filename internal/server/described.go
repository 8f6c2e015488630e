package server

import (
	"encoding/json"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/server/picture"
	"github.com/sextant/sextant/internal/server/record"
	"github.com/sextant/sextant/internal/workspace/sources"
)

// operation describes a route of the REST API.
type operation struct {
	id, summary string
	parameters  []parameter
	// body and reply are a value of the JSON's type, or else the media types of text.
	body, reply any
	example     any // of the body
}

type mediaTypes []string

type parameter struct {
	Name        string             `json:"name"`
	In          string             `json:"in"`
	Description string             `json:"description"`
	Required    bool               `json:"required,omitempty"`
	Schema      *jsonschema.Schema `json:"schema"`
}

func optional(name, description string) parameter {
	return parameter{Name: name, In: "query", Description: description, Schema: &jsonschema.Schema{Type: "string"}}
}

func required(name, description string) parameter {
	p := optional(name, description)
	p.Required, p.Schema.MinLength = true, new(1)
	return p
}

func integer(name, description string, least, otherwise, most int) parameter {
	return parameter{Name: name, In: "query", Description: description, Schema: &jsonschema.Schema{
		Type: "integer", Minimum: new(float64(least)), Maximum: new(float64(most)), Default: json.RawMessage(strconv.Itoa(otherwise))}}
}

// choice takes one of some words, and the first unless told.
func choice(name, description string, words ...any) parameter {
	return parameter{Name: name, In: "query", Description: description, Schema: &jsonschema.Schema{
		Type: "string", Enum: words, Default: json.RawMessage(strconv.Quote(words[0].(string)))}}
}

func paged(filters ...parameter) []parameter {
	return append(filters, integer("limit", "Most records in the page", 1, 100, 10_000), optional("cursor", "The next of the page before"))
}

func asOrigin(key ...parameter) []parameter {
	return append(key, parameter{Name: "origin", In: "query", Description: "Whose say this is; " + graph.Direct + " unless given",
		Schema: &jsonschema.Schema{Type: "string", MaxLength: new(maxName)}})
}

const lastRevision = 1<<31 - 1

var (
	entityKey   = []parameter{required("urn", "The entity's URN or alias")}
	edgeKey     = []parameter{required("source_urn", "Where the edge starts"), required("target_urn", "Where it ends"), required("type", "Its type, such as feeds")}
	documentKey = []parameter{required("entity_urn", "The URN or alias of the document's entity"), optional("title", "Its title, unless source_id is given"),
		optional("source_id", "Its id at its source"), optional("source", "Its source, if that is needed to tell it from another")}
	originName = required("name", "The origin, as /v1/origins lists it")
	anEvent    = map[string]any{"eventType": "COMPLETE", "eventTime": "2026-01-05T06:00:00Z", "producer": "https://example.com/scheduler",
		"run": map[string]any{"runId": "0194352a-6b00-7000-8000-000000000001"}, "job": map[string]any{"namespace": "airflow", "name": "load_orders"}}
)

// operations describes, by "METHOD path", each route of the API that is not a
// question's. A test holds it to the table of routes.
var operations = map[string]operation{
	"GET /healthz":         {id: "health", summary: "Whether the process is alive", reply: probeReply{}},
	"GET /readyz":          {id: "readiness", summary: "Whether to send requests here; 503 while starting or draining", reply: probeReply{}},
	"GET /metrics":         {id: "metrics", summary: "Metrics for Prometheus", reply: mediaTypes{"text/plain"}},
	"GET /v1/openapi.json": {id: "describe", summary: "This description", reply: map[string]any{}},
	"GET /v1/status":       {id: "status", summary: "Count what the graph holds, and what was not read", reply: query.Status{}},
	"GET /v1/audit": {id: "audit", summary: "Who wrote or called what, newest first", reply: access.Page{}, parameters: paged(
		optional("identity", "Only this token's"), optional("action", "Only this action"), optional("since", "A time, or a duration such as 2h"),
		optional("all", "true for every namespace's"))},

	"GET /v1/entities": {id: "list_entities", summary: "List entities by URN", reply: entityPage{},
		parameters: paged(optional("type", "Only this type"), optional("prefix", "Only URNs that start so"))},
	"GET /v1/entity": {id: "get_entity", summary: "Get an entity, and who asserts it", parameters: entityKey, reply: foundReply{}},
	"PUT /v1/entity": {id: "put_entity", summary: "Add an entity, or replace what one origin says of it", parameters: asOrigin(),
		body: graph.Entity{}, reply: record.Written{}, example: graph.Entity{URN: "table:postgres/shop.public.orders", Type: "table", Name: "orders"}},
	"DELETE /v1/entity": {id: "delete_entity", summary: "Withdraw what one origin says of an entity", parameters: asOrigin(entityKey...), reply: record.Written{}},

	"GET /v1/edges": {id: "list_edges", summary: "List edges by source, target and type", reply: edgePage{},
		parameters: paged(optional("source_urn", "Only from this entity"), optional("target_urn", "Only to this entity"), optional("type", "Only this type"))},
	"GET /v1/edge": {id: "get_edge", summary: "Get an edge, and who asserts it", parameters: edgeKey, reply: foundReply{}},
	"PUT /v1/edge": {id: "put_edge", summary: "Add an edge, or replace what one origin says of it", parameters: asOrigin(),
		body: graph.Edge{}, reply: record.Written{}, example: graph.Edge{Source: "table:orders", Target: "dashboard:sales", Type: "feeds"}},
	"DELETE /v1/edge": {id: "delete_edge", summary: "Withdraw what one origin says of an edge", parameters: asOrigin(edgeKey...), reply: record.Written{}},

	"GET /v1/documents/all": {id: "list_documents", summary: "List documents by entity and title", reply: documentPage{},
		parameters: paged(optional("entity_urn", "Only this entity's"), optional("source", "Only from this source"))},
	"GET /v1/document": {id: "get_document", summary: "Get a document, and who asserts it", parameters: documentKey, reply: foundReply{}},
	"PUT /v1/document": {id: "put_document", summary: "Add a document, or replace one origin's with the same source and source_id or title", parameters: asOrigin(),
		body: graph.Document{}, reply: record.Written{}, example: graph.Document{Entity: "table:orders", Title: "Runbook", Body: "Run it again."}},
	"DELETE /v1/document": {id: "delete_document", summary: "Withdraw one origin's copy of a document", parameters: asOrigin(documentKey...), reply: record.Written{}},

	"POST /v1/batch": {id: "batch", summary: "Store JSON Lines of records, all or none. With an origin, they replace all that it said", parameters: asOrigin(),
		body: mediaTypes{"text/plain"}, reply: batchReply{}, example: `{"kind":"entity","urn":"table:orders"}`},
	"POST /api/v1/lineage":       {id: "lineage", summary: "Store an OpenLineage event", body: map[string]any{}, reply: lineageReply{}, example: anEvent},
	"POST /api/v1/lineage/batch": {id: "lineage_batch", summary: "Store the good ones of some OpenLineage events", body: []map[string]any{}, reply: lineageReply{}, example: []any{anEvent}},
	"POST /v1/alerts": {id: "alerts", summary: "Take a webhook of Alertmanager or Grafana", body: map[string]any{}, reply: alertsReply{}, example: map[string]any{"alerts": []any{
		map[string]any{"status": "firing", "startsAt": "2026-01-05T06:00:00Z", "labels": map[string]any{"alertname": "HighErrorRate", "service": "checkout"}}}}},
	"POST /v1/documents": {id: "compass_document", summary: "Add or replace a document, as Raystack Compass takes it", body: graph.Document{}, reply: compassReply{},
		example: graph.Document{Entity: "table:orders", Title: "Runbook", Body: "Run it again."}},
	"GET /v1/export": {id: "export", summary: "The whole merged graph, sorted", reply: mediaTypes{catalog.JSONLines, "application/n-quads"},
		parameters: []parameter{choice("format", "JSON Lines, which a batch takes back, or N-Quads", "jsonl", "nquads")}},
	"GET /v1/picture": {id: "picture", summary: "Draw the lineage of an entity or a column, as the web page does", reply: picture.Drawn{},
		parameters: []parameter{required("urn", "Entity URN, alias or name; table#column for a column"), choice("format", "What to draw it as", "svg", "mermaid"),
			choice("direction", "Which way to walk", "both", "downstream", "upstream"), integer("depth", "Steps to walk", 1, 2, 100),
			optional("as_of", "Draw it as of a revision or a time")}},

	"GET /v1/origins":   {id: "list_origins", summary: "List who asserts what is in the graph", reply: sources.Listing{}},
	"DELETE /v1/origin": {id: "remove_origin", summary: "Remove all that an origin asserts", parameters: []parameter{originName}, reply: catalog.Outcome{}},
	"POST /v1/origin/revert": {id: "revert_origin", summary: "Make an origin say again what it said before", reply: catalog.Outcome{},
		parameters: []parameter{originName, integer("to", "The revision to go back to; -1 undoes the latest import", -1, -1, lastRevision)}},

	"GET /v1/facts": {id: "facts", summary: "For `sextant ingest --server`: each origin's own facts, from a position on", reply: mediaTypes{catalog.JSONLines},
		parameters: []parameter{integer("revision", "The revision that the client has", 0, 0, 1<<53), integer("state", "The state that it has", 0, 0, 1<<53)}},
	"POST /v1/check":   {id: "check", summary: "For `sextant check --server`: judge a proposed state, and store nothing", body: check.Proposal{}, reply: check.Report{}},
	"POST /v1/imports": {id: "imports", summary: "For `sextant ingest --server`: store what was read from files, all or none", body: catalog.Imports{}, reply: catalog.Imported{}},
}

type probeReply struct {
	Status string `json:"status"`
}

type named struct {
	URN  string `json:"urn"`
	Type string `json:"type"`
}

// answers has, by route, the fields that a question's answer is promised to have.
var answers = map[string]any{
	"/v1/check/changes": check.Report{},
	"/v1/assemble": struct {
		Text      string  `json:"text"`
		Tokens    int     `json:"tokens"`
		Truncated bool    `json:"truncated"`
		Entities  []named `json:"entities"`
	}{},
	"/v1/search": struct {
		Total int `json:"total"`
		Hits  []struct {
			named
			Name  string  `json:"name"`
			Score float64 `json:"score"`
		} `json:"hits"`
	}{},
	"/v1/context": struct {
		Entity  graph.Entity `json:"entity"`
		Edges   []graph.Edge `json:"edges"`
		Related []named      `json:"related"`
	}{},
	"/v1/impact": struct {
		URN      string `json:"urn"`
		Total    int    `json:"total"`
		Affected []struct {
			named
			Distance int `json:"distance"`
		} `json:"affected"`
	}{},
	"/v1/documents": struct {
		URN       string           `json:"urn"`
		Total     int              `json:"total"`
		Documents []graph.Document `json:"documents"`
	}{},
	"/v1/changes": struct {
		Total   int `json:"total"`
		Changes []struct {
			graph.Stamp
			URN    string `json:"urn"`
			Change string `json:"change"`
		} `json:"changes"`
	}{},
	"/v1/query": struct {
		Total    int     `json:"total"`
		Entities []named `json:"entities"`
	}{},
	"/v1/remember": struct {
		URN      string `json:"urn"`
		Action   string `json:"action"`
		Revision int64  `json:"revision"`
	}{},
}
