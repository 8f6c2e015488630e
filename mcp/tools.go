package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/query"
)

var schemaTypes = map[query.Kind]string{
	query.Text: "string", query.List: "string", query.Integer: "integer", query.Number: "number", query.Bool: "boolean",
}

// plainParams need no description, which every conversation would pay for.
var plainParams = []string{"token_budget", "offset", "size", "text", "title", "author", "direction"}

// tool describes a question. Its schema is flat, with one type to a parameter,
// because some clients drop every tool of a server for anything more.
func tool(q query.Question) *sdk.Tool {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range q.Params {
		property := &jsonschema.Schema{Type: schemaTypes[p.Kind], Description: p.Description}
		if slices.Contains(plainParams, p.Name) {
			property.Description = ""
		}
		for _, word := range p.Enum {
			property.Enum = append(property.Enum, word)
		}
		if p.Default != nil {
			property.Default, _ = json.Marshal(p.Default) // a string or a number
		}
		if p.Required {
			schema.Required = append(schema.Required, p.Name)
		}
		schema.Properties[p.Name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, p.Name)
	}
	return &sdk.Tool{
		Name: q.Tool, Description: q.Description, InputSchema: schema,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: !q.Writes, IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

// handler bypasses the SDK's validation, which refuses the "3" and the null
// that real clients send. Every failure is a result, so that the model sees it.
func (s *Server) handler(asker Asker, q query.Question) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		args, ok := decodeArguments(req.Params.Arguments)
		if !ok {
			return result(fmt.Sprintf("the arguments of %s must be a JSON object", q.Tool), true), nil
		}
		if client := req.Session.InitializeParams(); q.Writes && client != nil && client.ClientInfo != nil {
			ctx = query.WithCaller(ctx, client.ClientInfo.Name)
		}
		answer, err := asker.Ask(ctx, q, args)
		if err == nil {
			return result(answer.Markdown(), false), nil
		}
		if _, askers := errors.AsType[*query.Error](err); !askers && ctx.Err() == nil {
			s.options.Log.ErrorContext(ctx, "tool failed", "tool", q.Tool, "error", err)
		}
		return result(err.Error(), true), nil
	}
}

// decodeArguments also takes the object inside a string.
func decodeArguments(raw json.RawMessage) (args map[string]any, ok bool) {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		raw = []byte(text)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	ok = len(raw) == 0 || decoder.Decode(&args) == nil
	return args, ok
}

func result(text string, isError bool) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: isError}
}
