// Package graphql reads GraphQL schemas, in files of their own or in a program's
// strings. Each type is a schema, and each field of Query, Mutation and
// Subscription an operation. It also parses queries, for package apiuse.
package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/apishape"
)

// Format is a schema, or a part of one.
var Format = reader.Format{
	Name: apishape.GraphQL, Title: "GraphQL schemas", Version: 1, Rank: graph.RankInterface, Contract: true, Local: true, Shares: true,
	Recognize: func(name string, head []byte) bool {
		if IsFile(name) { // a schema is often generated from code
			return !Document{Text: string(head)}.IsQuery() && (sourcefile.IsOwn(name) || strings.Contains(name, "generated"))
		}
		return sourcefile.IsApplication(name) && MayHold(head) && !sourcefile.SaysGenerated(head)
	},
	Read: read,
}

const api = graph.KindAPI + ":" + apishape.GraphQL

type schema struct {
	reader.Extract
	roots  map[string]string // the usual names of the types that a schema block makes roots
	shapes map[string]*apishape.Shape
	at     map[string]int // the index of each type's entity
}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, lex.MaxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	documents := []Document{{Text: string(text)}}
	if language := lex.For(in.Name); language != nil {
		tokens, _ := lex.Scan(language, string(text)) // a fault elsewhere in the program leaves its strings as they are
		documents = slices.DeleteFunc(Embedded(tokens), func(d Document) bool { return !d.IsSchema() })
	}
	s := &schema{roots: map[string]string{}, shapes: map[string]*apishape.Shape{}, at: map[string]int{}}
	for _, d := range documents {
		if parsed, err := parse(d, parser.ParseSchema); err == nil {
			s.add(parsed, d.Offset)
		} else if IsFile(in.Name) {
			return reader.Extract{}, err
		} else {
			s.Gap(graph.Gap{Code: graph.GapStatement, Message: "a GraphQL schema in a string was not understood", Contract: true}, "", d.Offset+1)
		}
	}
	if len(s.Entities)+len(s.Gaps) == 0 {
		return sourcefile.Nothing(in)
	}
	for name, shape := range s.shapes {
		s.Entities[s.at[name]].Properties = graph.NewProperties(map[string]any{graph.KeyShape: shape, graph.KeyFields: shape.Names()})
	}
	return s.Extract, nil
}

func (s *schema) add(doc *ast.SchemaDocument, offset int) {
	for _, block := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		for _, root := range block.OperationTypes {
			s.roots[root.Type] = rootName(root.Operation)
		}
	}
	for _, d := range slices.Concat(doc.Definitions, doc.Extensions) {
		if d.Kind != ast.Scalar {
			s.define(d, offset)
		}
	}
}

func (s *schema) define(d *ast.Definition, offset int) {
	name := cmp.Or(s.roots[d.Name], d.Name)
	urn, shape := apishape.TypeURN(name), s.shapes[name]
	if shape == nil {
		kinds := map[ast.DefinitionKind]apishape.Kind{ast.InputObject: apishape.Input, ast.Enum: apishape.Enum, ast.Union: apishape.Enum}
		shape = &apishape.Shape{Kind: cmp.Or(kinds[d.Kind], apishape.Object)}
		s.shapes[name], s.at[name] = shape, len(s.Entities)
		s.Entities = append(s.Entities, graph.Entity{URN: urn, Type: graph.KindSchema, Name: name, Description: d.Description, Source: apishape.GraphQL})
		if apishape.IsRoot(name) {
			s.Entities = append(s.Entities, graph.Entity{URN: api, Type: graph.KindAPI, Name: "GraphQL API", Source: apishape.GraphQL})
			s.Define(api, "", offset+d.Position.Line)
		}
	}
	s.Define(urn, "", offset+d.Position.Line)
	for _, value := range d.EnumValues {
		shape.Fields = append(shape.Fields, apishape.Field{Name: value.Name})
	}
	for _, member := range d.Types {
		shape.Fields = append(shape.Fields, apishape.Field{Name: member})
	}
	for _, f := range d.Fields {
		field := apishape.Field{Name: f.Name, Type: f.Type.String(), Required: shape.Kind == apishape.Input && f.Type.NonNull && f.DefaultValue == nil}
		for _, a := range f.Arguments {
			field.Arguments = append(field.Arguments, apishape.Field{Name: a.Name, Type: a.Type.String(), Required: a.Type.NonNull && a.DefaultValue == nil})
		}
		if shape.Fields = append(shape.Fields, field); apishape.IsRoot(name) {
			s.operation(name, field, f.Description, offset+f.Position.Line)
		} else if s.use(urn, field.Arguments...); shape.Kind == apishape.Input { // a returned type has edges from the queries that select it
			s.use(urn, field)
		}
	}
}

func (s *schema) operation(root string, f apishape.Field, description string, line int) {
	urn := apishape.FieldURN(root, f.Name)
	s.Entities = append(s.Entities, graph.Entity{
		URN: urn, Type: graph.KindOperation, Name: root + "/" + f.Name, Description: description, Source: apishape.GraphQL, Aliases: []string{root + "." + f.Name},
		Properties: graph.NewProperties(map[string]any{graph.KeyProtocol: apishape.GraphQL, "returns": f.Type, graph.KeyParameters: apishape.Shape{Fields: f.Arguments}.Names()}),
	})
	s.Define(urn, "", line)
	s.Edges = append(s.Edges, graph.Edge{Source: api, Target: urn, Type: graph.EdgeContains})
	s.use(urn, append([]apishape.Field{f}, f.Arguments...)...)
}

// use links to the types of some fields. A name that no file defines as a type is a scalar's.
func (s *schema) use(user string, fields ...apishape.Field) {
	for _, f := range fields {
		if target := apishape.TypeURN(f.Named()); target != user && !slices.Contains([]string{"ID", "String", "Int", "Float", "Boolean"}, f.Named()) {
			s.Edges = append(s.Edges, graph.Edge{Source: user, Target: s.Refer(reader.Reference{Text: target, Role: reader.Optional}), Type: graph.EdgeUses})
		}
	}
}
