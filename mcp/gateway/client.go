package gateway

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"weak"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/loop"
	"github.com/sextant/sextant/mcp/gateway/internal/relay"
)

// clientKey is a session or, for HTTP requests that have none, the client's name.
type clientKey struct {
	session weak.Pointer[sdk.ServerSession]
	name    string
}

// client is what is remembered of one client between its calls.
type client struct {
	activity.Client
	guard       loop.Guard
	discoveries atomic.Int64 // since its last call of a backend's tool
	roots       atomic.Pointer[relay.Roots]
	instructed  sync.Map // the backends whose instructions it has heard of
}

func (g *Gateway) clientOf(req *sdk.CallToolRequest) *client {
	key := clientKey{name: clientName(req.ClientInfo())}
	if req.Extra == nil || req.Extra.Header == nil || !relay.Stateless(req) {
		key.session = weak.Make(req.Session)
	}
	return g.client(key)
}

func clientName(info *sdk.Implementation) string {
	if info == nil {
		return ""
	}
	return md.Brief(info.Name, 80)
}

func (g *Gateway) client(key clientKey) *client {
	if c, ok := g.clients.Get(key); ok {
		return c
	}
	c := &client{Client: activity.Client{ID: rand.Text()[:12], Name: key.name}}
	if earlier, ok, _ := g.clients.PeekOrAdd(key, c); ok {
		return earlier
	}
	return c
}

// hooks lets a backend reach the client during a call.
func (c *client) hooks(ctx context.Context, back *relay.Call) backend.Hooks {
	h := backend.Hooks{Client: c.ID}
	if back.WantsProgress() {
		h.Progress = back.Progress
	}
	if back.CanElicit() {
		h.Elicit = back.Elicit
	}
	if back.HasRoots() {
		h.Roots = func(ctx context.Context) (relay.Roots, error) {
			roots, err := back.Roots(ctx)
			if err == nil {
				c.roots.Store(&roots)
			} else if last := c.roots.Load(); last != nil {
				return *last, nil
			}
			return roots, err
		}
		// Servers ask between calls, when a client without a session cannot be reached.
		if back.Resumable() && c.roots.Load() == nil {
			if _, err := h.Roots(ctx); err != nil && ctx.Err() == nil {
				c.roots.Store(&relay.Roots{})
			}
		}
	}
	return h
}
