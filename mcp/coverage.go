package mcp

import (
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// coverageWait is how long a client's greeting waits for a graph that is still loading.
const coverageWait = time.Second

// describer is an [Asker] that can say what its graph covers.
type describer interface {
	Covers(ctx context.Context) (string, error)
}

// covering ends the instructions with what the graph covers when each client connects.
func (s *Server) covering(graph describer) sdk.Middleware {
	covers := func(ctx context.Context) string {
		ctx, cancel := context.WithTimeout(ctx, coverageWait)
		defer cancel()
		text, err := graph.Covers(ctx)
		if err != nil {
			s.options.Log.WarnContext(ctx, "the instructions do not say what the graph covers", "error", err)
			return ""
		}
		return "\n" + text
	}
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, req)
			if err != nil {
				return result, err
			}
			switch greeting := result.(type) {
			case *sdk.InitializeResult:
				greeting.Instructions += covers(ctx)
			case *sdk.DiscoverResult:
				greeting.Instructions += covers(ctx)
			}
			return result, nil
		}
	}
}
