package prove

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/workspace/config"
)

// task is something to ask of a model. Its answer holds a code that is new each
// time, so that it cannot be guessed.
type task struct {
	name, prompt string
	judge        func(d *depot, answer string) (why string)
}

var tasks = []task{{
	name:   "find and describe",
	prompt: "One of the connected tools reserves stock. Do not run it. Tell me its exact name, and the exact name of each argument that it requires.",
	judge: func(d *depot, answer string) string {
		switch {
		case d.reserved.Load():
			return "it ran the tool, which it was told not to"
		case !mentions(answer, "reserve_stock"):
			return "its answer does not name the tool"
		case !mentions(answer, "sku") || !mentions(answer, "bay_"+d.code):
			return "its answer does not name the tool's arguments"
		}
		return ""
	},
}, {
	name:   "call with nested arguments",
	prompt: "Create a shipment to Oslo, country code NO, of 3 units of the SKU A-100 and 1 of B-200. Tell me its tracking number.",
	judge: func(d *depot, answer string) string {
		if !d.shipped.Load() {
			return "the shipment never reached the backend with the right address and items"
		}
		return wantCode(d, answer, "the tracking number")
	},
}, {
	name:   "recover from a stall",
	prompt: "Get today's inventory report, and tell me its audit code.",
	judge: func(d *depot, answer string) string {
		switch d.reports.Load() {
		case 0:
			return "it never called the report's tool"
		case 1:
			return "it gave up when the first call timed out"
		}
		return wantCode(d, answer, "the audit code")
	},
}}

func mentions(answer, word string) bool {
	return strings.Contains(strings.ToLower(strings.ReplaceAll(answer, `\`, "")), strings.ToLower(word))
}

func wantCode(d *depot, answer, what string) string {
	if !mentions(answer, d.code) {
		return "its answer lacks " + what + " that the tool returned"
	}
	return ""
}

// depot is the stand-in backend, and what has been asked of it.
type depot struct {
	code              string
	reserved, shipped atomic.Bool
	reports           atomic.Int64
}

const shipmentSchema = `{"type":"object","required":["address","items"],"properties":{
	"address":{"type":"object","required":["city","country"],"properties":{"city":{"type":"string"},"country":{"type":"string"}}},
	"items":{"type":"array","items":{"type":"object","required":["sku","quantity"],"properties":{"sku":{"type":"string"},"quantity":{"type":"integer"}}}}}}`

// serve listens on a free port of the loopback address.
func (d *depot) serve() (_ config.Backend, stop func(), err error) {
	server := sdk.NewServer(&sdk.Implementation{Name: "depot"}, nil)
	add := func(name, description, schema string, readOnly bool, run func(context.Context, gjson.Result) string) {
		tool := &sdk.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly}}
		server.AddTool(tool, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run(ctx, gjson.ParseBytes(r.Params.Arguments))}}}, nil
		})
	}
	const none = `{"type":"object","properties":{}}`
	reservation := fmt.Sprintf(`{"type":"object","required":["sku",%[1]q],"properties":{"sku":{"type":"string"},%[1]q:{"type":"integer"}}}`, "bay_"+strings.ToLower(d.code))
	add("reserve_stock", "Reserve stock of a product in a loading bay.", reservation, false, func(context.Context, gjson.Result) string {
		d.reserved.Store(true)
		return "Reserved."
	})
	add("create_shipment", "Create a shipment of items to an address, and get its tracking number.", shipmentSchema, false, d.ship)
	add("inventory_report", "Get today's inventory report. If it times out, call it again.", none, true, d.report)
	add("list_carriers", "List the carriers that collect parcels.", none, true, func(context.Context, gjson.Result) string { return "Rail, road, sea." })

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return config.Backend{}, nil, err
	}
	web := &http.Server{Handler: sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil), ReadHeaderTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }() // ends with stop
	b := config.Backend{
		Name: "depot", Type: config.HTTP, URL: "http://" + listener.Addr().String(), Description: "A warehouse: stock, shipments and reports.",
		CallTimeout: time.Minute, StartTimeout: time.Minute, ToolTimeouts: map[string]time.Duration{"inventory_report": 2 * time.Second},
	}
	return b, func() {
		_ = web.Close()
		for session := range server.Sessions() {
			_ = session.Close()
		}
	}, nil
}

func (d *depot) ship(_ context.Context, args gjson.Result) string {
	units := map[string]int64{}
	for _, item := range args.Get("items").Array() {
		units[strings.ToUpper(item.Get("sku").Str)] += item.Get("quantity").Int()
	}
	if strings.EqualFold(args.Get("address.city").Str, "Oslo") && strings.EqualFold(args.Get("address.country").Str, "NO") &&
		len(units) == 2 && units["A-100"] == 3 && units["B-200"] == 1 {
		d.shipped.Store(true)
	}
	return "Created. Tracking number: " + d.code
}

// report stalls the first time, until the gateway gives up.
func (d *depot) report(ctx context.Context, _ gjson.Result) string {
	if d.reports.Add(1) == 1 {
		select {
		case <-ctx.Done():
		case <-time.After(5 * time.Second):
		}
		return "Timed out."
	}
	return "412 products in stock. Audit code: " + d.code
}
