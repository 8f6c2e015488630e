// Package apishape is what the graph keeps of a protobuf or GraphQL definition, so
// that readers can follow its fields and a check can compare two versions of it.
package apishape

import (
	"encoding/json"
	"strings"

	"github.com/sextant/sextant/graph"
)

// The sources of the entities that readers of services and their APIs make.
const (
	Protobuf   = "protobuf"
	GraphQL    = "graphql"
	Routes     = "routes"
	Compose    = "compose"
	Kubernetes = "kubernetes"
	Helm       = "helm"
	Topics     = "topics" // that code names
)

// The values of [graph.KeyRole] on an edge from a source file.
const (
	Implements = "implements"
	Produces   = "produces"
)

// Kind is what a definition is.
type Kind string

// The kinds of definition.
const (
	Object Kind = "object" // a message, or a type that is returned
	Input  Kind = "input"
	Enum   Kind = "enum" // or a union, whose fields are its members
	RPC    Kind = "rpc"  // its fields are "request" and "response"
)

// Shape is a definition.
type Shape struct {
	Kind   Kind    `json:"kind"`
	Fields []Field `json:"fields,omitempty"`
	// Reserved are the ranges of numbers that no field may take.
	Reserved [][2]int `json:"reserved,omitempty"`
	// Routes are those at which an RPC also answers over HTTP.
	Routes []Route `json:"routes,omitempty"`
}

// Route is a rule of an RPC's google.api.http option.
type Route struct {
	Method string `json:"method"`
	// Path is as a request has it, so "/v1/{name=books/*}" is "/v1/books/{name}".
	Path string `json:"path"`
	// Body and ResponseBody name the fields that are sent and answered, as the option does.
	Body         string `json:"body,omitempty"`
	ResponseBody string `json:"response_body,omitempty"`
}

// Field is a field, an argument or a value of an enum.
type Field struct {
	Name string `json:"name"`
	// Type is written as in its language: "repeated shop.Item" or "[Item!]!".
	Type   string `json:"type,omitempty"`
	Number int    `json:"number,omitempty"`
	// Required is set if whoever sends it cannot leave it out.
	Required  bool    `json:"required,omitempty"`
	Arguments []Field `json:"arguments,omitempty"`
}

// Of returns the shape of an entity, which is empty if it has none.
func Of(e *graph.Entity) (s Shape) {
	_ = json.Unmarshal([]byte(e.Properties.Get(graph.KeyShape)), &s)
	return s
}

// Named returns the name of the type that a GraphQL field holds one or many of.
func (f Field) Named() string { return strings.Trim(f.Type, "[]!") }

// Names lists the names of the fields.
func (s Shape) Names() (names []string) {
	for _, f := range s.Fields {
		names = append(names, f.Name)
	}
	return names
}

// TypeURN names a GraphQL type. A repository has one schema, however many files hold parts or copies of it.
func TypeURN(name string) string { return graph.KindSchema + ":" + GraphQL + "/" + name }

// FieldURN names the operation that is a field of Query, Mutation or Subscription.
func FieldURN(root, field string) string {
	return graph.KindOperation + ":" + GraphQL + "/" + root + "." + field
}

// IsRoot reports whether the fields of a GraphQL type are operations.
func IsRoot(name string) bool { return name == "Query" || name == "Mutation" || name == "Subscription" }
