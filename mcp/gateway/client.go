package gateway

import (
	"context"
	"crypto/rand"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/loop"
	"github.com/sextant/sextant/mcp/gateway/internal/relay"
	"github.com/sextant/sextant/mcp/gateway/internal/result"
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
	rootsTime   atomic.Int64 // when they were given, in seconds since 1970
	instructed  sync.Map     // the backends whose instructions it has heard of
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

// rootsLife is how long the roots of a client without a session are taken to hold. It cannot tell of a change.
const rootsLife = 30 * time.Second

func (c *client) rootsAreOld() bool { return time.Since(time.Unix(c.rootsTime.Load(), 0)) > rootsLife }

// keepRoots reports whether they differ from the last.
func (c *client) keepRoots(roots relay.Roots) bool {
	c.rootsTime.Store(time.Now().Unix())
	last := c.roots.Swap(&roots)
	return last != nil && !reflect.DeepEqual(*last, roots)
}

// passing returns what a backend is told of any request of a client.
func passing(capabilities *sdk.ClientCapabilities, meta map[string]any) (h backend.Hooks) {
	h.Meta = maps.Clone(meta)
	maps.DeleteFunc(h.Meta, func(key string, _ any) bool { return result.OfConnection(key) })
	if capabilities == nil {
		return h
	}
	if e := capabilities.Elicitation; e != nil && (e.Form != nil || e.URL == nil) { // naming no mode means forms
		h.Abilities |= backend.Forms
	}
	if e := capabilities.Elicitation; e != nil && e.URL != nil {
		h.Abilities |= backend.Pages
	}
	if capabilities.RootsV2 != nil { //nolint:staticcheck // servers still ask
		h.Abilities |= backend.Roots
	}
	return h
}

// hooks lets a backend reach the client during a call.
func (c *client) hooks(back *relay.Call, meta map[string]any) backend.Hooks {
	h := passing(back.Capabilities(), meta)
	if h.Client = c.ID; back.WantsProgress() {
		h.Progress = back.Progress
	}
	if back.CanElicit() {
		h.Elicit = back.Elicit
	}
	if back.HasRoots() {
		h.Roots = func(ctx context.Context) (roots relay.Roots, err error) {
			if !back.Resumable() { // or else it gave them before the call
				if roots, err = back.Roots(ctx); err == nil {
					c.keepRoots(roots)
				}
			}
			if last := c.roots.Load(); last != nil {
				return *last, nil
			}
			return nil, err
		}
	}
	return h
}
