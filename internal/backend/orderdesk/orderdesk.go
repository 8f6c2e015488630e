// Package orderdesk is the demo's MCP server: the tools with which Fernwood's
// support team looks into the shop. It answers from a few rows in memory, and
// Sextant's own binary serves it, so the demo needs nothing installed.
package orderdesk

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/workspace/config"
)

// Command is the subcommand that should call [Serve].
const Command = backend.DemoCommand

const (
	name    = "order-desk"
	version = "1.4.0"
)

// tool answers from the rows that its one required argument picks.
type tool struct {
	name, description, key, schema string
	rows                           string
}

var tools = []tool{
	{
		"count_rows", "Counts the rows of any table of the shop's database.", "table",
		`{"table":{"type":"string","enum":["users","products","orders","order_items"]}}`,
		`{"users":{"rows":2},"products":{"rows":3},"orders":{"rows":3},"order_items":{"rows":4}}`,
	},
	{
		"find_customer", "Finds a customer's account by email address.", "email",
		`{"email":{"type":"string","description":"Such as shopper@example.com"}}`,
		`{"shopper@example.com":{"customer_id":1,"country":"GB"},` +
			`"office@example.com":{"customer_id":2,"country":"NL"}}`,
	},
	{
		"get_order", "Gives the status and the items of one order.", "order_id",
		`{"order_id":{"type":"integer","description":"Such as 1001"}}`,
		`{"1001":{"status":"delivered","items":["Boston fern","Clay pot"]},"1002":{"status":"shipped","items":["Monstera"]},` +
			`"1003":{"status":"returned","items":["Boston fern"]}}`,
	},
	{
		"suggest_plants", "Suggests plants that would suit a customer, the best first.", "customer_id",
		`{"customer_id":{"type":"integer"}}`,
		`{"1":{"plants":["Monstera"]},"2":{"plants":["Boston fern"]}}`,
	},
}

func (t tool) inputSchema() json.RawMessage {
	return fmt.Appendf(nil, `{"type":"object","properties":%s,"required":[%q]}`, t.schema, t.key)
}

func (t tool) call(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	key := gjson.GetBytes(req.Params.Arguments, t.key).String()
	row, found := gjson.Parse(t.rows).Map()[key]
	text := row.Raw
	if !found {
		text = fmt.Sprintf("No %s is %q. The demo has %s.", t.key, key, gjson.Get(t.rows, "@keys").Raw)
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: !found}, nil
}

var readOnly = &sdk.ToolAnnotations{ReadOnlyHint: true}

// Serve answers one client until it leaves or ctx ends.
func Serve(ctx context.Context, t sdk.Transport) error {
	server := sdk.NewServer(&sdk.Implementation{Name: name, Version: version}, nil)
	for _, t := range tools {
		server.AddTool(&sdk.Tool{Name: t.name, Description: t.description, InputSchema: t.inputSchema(), Annotations: readOnly}, t.call)
	}
	return server.Run(ctx, t)
}

// Entry returns the config's entry that starts the server, given Sextant's own binary.
func Entry(program string) config.Backend {
	return config.Backend{
		Name: name, Type: config.Stdio, Description: "Looks up the shop's customers and orders, for the support team.",
		Command: program, Args: []string{Command}, CallTimeout: 15 * time.Second, StartTimeout: time.Minute,
	}
}

// Listing returns what the server lists, without starting it.
func Listing() backend.Listing {
	l := backend.Listing{Version: version}
	annotations, _ := json.Marshal(readOnly) // booleans always marshal
	for _, t := range tools {
		l.Tools = append(l.Tools, backend.Tool{Name: t.name, Description: t.description, InputSchema: t.inputSchema(), Annotations: annotations})
	}
	return l
}
