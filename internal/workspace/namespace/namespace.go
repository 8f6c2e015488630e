// Package namespace holds together what a server has open for one team's graph,
// and hands it to the handlers of a request.
package namespace

import (
	"context"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/mcp"
	"github.com/sextant/sextant/mcp/gateway"
)

// Space is an open namespace. That of a request is as its identity sees it: the
// engine, the gateway and the MCP server offer only the tools that it may use.
type Space struct {
	Name    string
	Catalog *catalog.Catalog
	Engine  *query.Engine
	Usage   *usage.Recorder
	// Backends are those of the config. Show an identity only the ones that it calls.
	Backends *backend.Pool
	Gateway  *gateway.Gateway
	MCP      *mcp.Server
}

type spaceKey struct{}

// With returns a context that is in a namespace.
func With(ctx context.Context, s *Space) context.Context {
	return context.WithValue(ctx, spaceKey{}, s)
}

// From returns a request's namespace. A public route has none.
func From(ctx context.Context) *Space {
	s, _ := ctx.Value(spaceKey{}).(*Space)
	return s
}
