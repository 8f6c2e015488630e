package mcp

import (
	"context"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/telemetry"
)

// gatewayTools are those of the gateway's tools whose names no config or client chooses.
var gatewayTools = []string{
	"search_capabilities", "list_capabilities", "describe_tool", "call_tool", "retrieve_spill",
	"list_groups_with_costs", "activate_group", "list_skills", "read_skill",
}

// observing counts and logs tool calls, by name alone.
func (s *Server) observing(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		call, ok := req.(*sdk.CallToolRequest)
		if !ok || call.Params == nil {
			return next(ctx, method, req)
		}
		tool, outcome, start := call.Params.Name, "ok", time.Now()
		if !slices.Contains(gatewayTools, tool) && !slices.ContainsFunc(query.Questions, func(q query.Question) bool { return q.Tool == tool }) {
			tool = "other"
		}
		result, err := next(ctx, method, req)
		if answer, _ := result.(*sdk.CallToolResult); err != nil || answer != nil && answer.IsError {
			outcome = "error"
		}
		took := time.Since(start)
		telemetry.ToolCall(tool, outcome, took)
		s.options.Log.DebugContext(ctx, "tool call", "tool", tool, "outcome", outcome, "ms", float64(took.Microseconds())/1000)
		return result, err
	}
}
