package server

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
)

const markdown = "text/markdown"

var (
	parameterTypes = map[query.Kind]string{query.Text: "string", query.List: "string", query.Integer: "integer", query.Number: "number", query.Bool: "boolean"}
	// recordNeeds lists the fields without which a record is refused.
	recordNeeds = map[reflect.Type][]string{
		reflect.TypeFor[graph.Entity]():   {"urn"},
		reflect.TypeFor[graph.Edge]():     {"source_urn", "target_urn", "type"},
		reflect.TypeFor[graph.Document](): {"entity_urn"},
	}
)

// openAPI serves the description, which it makes when first asked.
func (s server) openAPI() gin.HandlerFunc {
	description := sync.OnceValue(func() gin.H { return describe(s.routes()) })
	return func(c *gin.Context) { s.respond(c, description(), nil) }
}

// describe returns the OpenAPI description of those routes that have an operation.
func describe(routes []Route) gin.H {
	paths := map[string]gin.H{}
	for _, r := range routes {
		if o, ok := operationOf(r); ok {
			if paths[r.Path] == nil {
				paths[r.Path] = gin.H{}
			}
			paths[r.Path][strings.ToLower(r.Method)] = o.describe(r)
		}
	}
	schemas := gin.H{"Error": schemaOf(struct {
		Error query.Error `json:"error"`
	}{})}
	for t := range recordNeeds {
		schemas[t.Name()] = recordSchema(t)
	}
	return gin.H{
		"openapi": "3.1.0",
		"info": gin.H{"title": "Sextant", "version": "1", "description": "The REST API of a Sextant server. Answers may gain fields. " +
			"The header " + access.NamespaceHeader + " chooses a namespace on any route, and " +
			minRevisionHeader + " asks for at least the revision that a write returned."},
		"paths": paths,
		"components": gin.H{
			"schemas":         schemas,
			"securitySchemes": gin.H{"token": gin.H{"type": "http", "scheme": "bearer"}},
			"responses": gin.H{"Error": gin.H{"description": "What went wrong, and what to do",
				"content": gin.H{gin.MIMEJSON: gin.H{"schema": reference("Error")}}}},
		},
	}
}

func operationOf(r Route) (operation, bool) {
	i := slices.IndexFunc(query.Questions, func(q query.Question) bool { return q.Route == r.Path })
	if i < 0 {
		o, ok := operations[r.Method+" "+r.Path]
		return o, ok
	}
	q := query.Questions[i]
	o := operation{id: q.Tool, summary: strings.TrimPrefix(q.Description, "Start here. "), reply: answers[q.Route]}
	body := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range q.Params {
		schema := &jsonschema.Schema{Type: parameterTypes[p.Kind]}
		for _, word := range p.Enum {
			schema.Enum = append(schema.Enum, word)
		}
		if p.Default != nil {
			schema.Default, _ = json.Marshal(p.Default) // a string or a number
		}
		if !q.Writes {
			o.parameters = append(o.parameters, parameter{p.Name, "query", p.Description, p.Required, schema})
			continue
		}
		if schema.Description, body.Properties[p.Name], o.body = p.Description, schema, body; p.Required {
			body.Required = append(body.Required, p.Name)
		}
	}
	return o, o.reply != nil
}

func (o operation) describe(r Route) gin.H {
	answer := content(o.reply, nil)
	if answers[r.Path] != nil {
		answer[markdown] = gin.H{"schema": gin.H{"type": "string"}}
	}
	described := gin.H{"operationId": o.id, "summary": o.summary, "responses": gin.H{
		"200":     gin.H{"description": "Done", "content": answer},
		"default": gin.H{"$ref": "#/components/responses/Error"},
	}}
	switch r.Scope {
	case access.Public:
	case access.Any:
		described["security"] = []gin.H{{"token": []string{}}}
	default:
		described["security"] = []gin.H{{"token": []access.Scope{r.Scope}}}
	}
	if len(o.parameters) > 0 {
		described["parameters"] = o.parameters
	}
	if o.body != nil {
		described["requestBody"] = gin.H{"required": true, "content": content(o.body, o.example)}
	}
	return described
}

func content(of, example any) gin.H {
	types, isText := of.(mediaTypes)
	medium := gin.H{"schema": gin.H{"type": "string"}}
	if !isText {
		types, medium = mediaTypes{gin.MIMEJSON}, gin.H{"schema": schemaOf(of)}
	}
	if example != nil {
		medium["example"] = example
	}
	all := gin.H{}
	for _, name := range types {
		all[name] = medium
	}
	return all
}

func reference(name string) *jsonschema.Schema {
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

// schemaOf describes the JSON of a value's type, with records by reference.
func schemaOf(value any) *jsonschema.Schema {
	if s, ok := value.(*jsonschema.Schema); ok {
		return s
	}
	known := map[reflect.Type]*jsonschema.Schema{}
	for t := range recordNeeds {
		known[t] = reference(t.Name())
	}
	return infer(reflect.TypeOf(value), known)
}

func recordSchema(t reflect.Type) *jsonschema.Schema {
	s := infer(t, map[reflect.Type]*jsonschema.Schema{})
	s.Required = recordNeeds[t]
	return s
}

func infer(t reflect.Type, known map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	known[reflect.TypeFor[graph.Properties]()] = &jsonschema.Schema{Type: "object"}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(fmt.Sprintf("%v cannot be described: %v", t, err))
	}
	loosen(s)
	return s
}

// loosen lets objects gain fields.
func loosen(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Ref != "" { // a pointer to a record, which is left out rather than null
		s.Types = nil
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, property := range s.Properties {
		loosen(property)
	}
	loosen(s.Items)
	loosen(s.AdditionalProperties)
}
