package toolsource_test

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// This file is both compiled and read as the source of a server.

const shipTool = "ship_parcel"

type paging struct {
	Limit int `json:"limit,omitempty" jsonschema:"how many"`
}

type trackInput struct {
	paging
	Code    string `json:"code" jsonschema:"what the label says"`
	Ignored string `json:"-"`
}

func track(context.Context, *mcp.CallToolRequest, trackInput) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{}, nil, nil
}

func parcelServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "parcels-mcp"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "track", Description: "Finds a parcel.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, track)
	tool := &mcp.Tool{
		Name:        shipTool,
		Description: "Ships " + "a parcel.",
	}
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, _ struct {
		Weight  float64
		Express bool `json:"express,omitzero"`
	},
	) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	return server
}
