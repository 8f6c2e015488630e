package graphql

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// IsFile reports whether a file's name says that all of it is GraphQL.
func IsFile(name string) bool {
	return slices.Contains([]string{".graphql", ".graphqls", ".gql"}, strings.ToLower(path.Ext(name)))
}

// MayHold reports whether the start of a program suggests that it has GraphQL in its strings.
func MayHold(head []byte) bool {
	return slices.ContainsFunc([]string{"gql", "graphql", "GraphQL", "apollo", "urql", "ariadne", "typeDefs"}, func(word string) bool { return bytes.Contains(head, []byte(word)) })
}

// Document is a file of GraphQL, or a string of it in a program.
type Document struct {
	Text string
	// Offset is the number of lines before it.
	Offset int
}

var openings = sync.OnceValue(func() (p struct{ schema, query *regexp.Regexp }) {
	const space = `^(?s:\s|#[^\n]*\n|""".*?"""|"[^"\n]*")*`
	p.schema = regexp.MustCompile(space + `((extend\s+)?((type|input|enum|interface)\s+\w+[^{}]*\{|schema\s*[{@])|scalar\s+\w|union\s+\w+\s*[=@]|directive\s+@)`)
	p.query = regexp.MustCompile(space + `((query|mutation|subscription)\s*\w*\s*[({@]|fragment\s+\w+\s+on\s|\{\s*\w+\s*[({])`)
	return p
})

// IsSchema reports whether a document defines types.
func (d Document) IsSchema() bool { return openings().schema.MatchString(d.Text) }

// IsQuery reports whether a document has operations or fragments.
func (d Document) IsQuery() bool { return openings().query.MatchString(d.Text) }

// Embedded lists the strings of a program that may be GraphQL. What is interpolated is mostly a fragment, and is left out.
func Embedded(tokens lex.Span) (documents []Document) {
	for i := range tokens.Len() {
		if tokens.At(i).Kind != lex.String || !strings.Contains(tokens.Text(i), "{") {
			continue
		}
		var text strings.Builder
		for _, part := range tokens.Parts(i) {
			if !part.Hole {
				text.WriteString(part.Text)
			}
		}
		documents = append(documents, Document{text.String(), int(tokens.At(i).Line) - 1})
	}
	return documents
}

// source refuses what is nested too deeply, since the parser would recurse without bound.
func (d Document) source() (*ast.Source, error) {
	depth := 0
	for _, c := range []byte(d.Text) {
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(0, depth-1)
		}
		if depth > lex.MaxDepth {
			return nil, reader.Errorf(d.Offset+1, "brackets are nested more than %d deep, which is the limit", lex.MaxDepth)
		}
	}
	return &ast.Source{Input: strings.ReplaceAll(d.Text, "\r\n", "\n")}, nil
}

func parse[T any](d Document, with func(*ast.Source) (*T, error)) (*T, error) {
	source, err := d.source()
	if err != nil {
		return nil, err
	}
	parsed, err := with(source)
	if at, ok := errors.AsType[*gqlerror.Error](err); ok && len(at.Locations) > 0 {
		return nil, reader.Errorf(d.Offset+at.Locations[0].Line, "invalid GraphQL: %.200s", at.Message)
	}
	return parsed, err
}

// Selection is a field that a query asks for or, if it has a Type, the fields that it asks of that type.
type Selection struct {
	Type      string      `json:"type,omitempty"`
	Field     string      `json:"field,omitempty"`
	Line      int         `json:"line,omitempty"`
	Arguments []string    `json:"arguments,omitempty"`
	Inner     []Selection `json:"inner,omitempty"`
}

// Selections returns what each operation and fragment of a document asks for.
func (d Document) Selections() (all []Selection, err error) {
	query, err := parse(d, parser.ParseQuery)
	if err != nil {
		return nil, err
	}
	for _, op := range query.Operations {
		all = append(all, Selection{Type: rootName(op.Operation), Inner: d.selections(op.SelectionSet)})
	}
	for _, fragment := range query.Fragments {
		all = append(all, Selection{Type: fragment.TypeCondition, Inner: d.selections(fragment.SelectionSet)})
	}
	return all, nil
}

func (d Document) selections(set ast.SelectionSet) (all []Selection) {
	for _, item := range set {
		switch s := item.(type) {
		case *ast.Field:
			field := Selection{Field: s.Name, Line: d.Offset + s.Position.Line, Inner: d.selections(s.SelectionSet)}
			for _, argument := range s.Arguments {
				field.Arguments = append(field.Arguments, argument.Name)
			}
			all = append(all, field)
		case *ast.InlineFragment:
			all = append(all, Selection{Type: s.TypeCondition, Inner: d.selections(s.SelectionSet)})
		}
	}
	return all
}

func rootName(op ast.Operation) string {
	return map[ast.Operation]string{ast.Query: "Query", ast.Mutation: "Mutation", ast.Subscription: "Subscription"}[op]
}
