// Package gateway puts any number of MCP servers behind a handful of tools. A
// model searches for the tool that it needs and runs it with call_tool, which
// repairs or refuses its arguments, stops loops, and shortens long results
// without losing them. Backends' resources and prompts pass through.
//
// Settings are read from the pool's config at each use, so a reload applies at once.
//
// What it promises is on the wire: the tools and their arguments. It is built
// from Sextant's internal parts, so another program cannot make a [Gateway].
package gateway

import (
	"cmp"
	"context"
	"hash/maphash"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
	"github.com/sextant/sextant/mcp/gateway/internal/relay"
)

// Options configure a gateway. The first three are required.
type Options struct {
	Pool      *backend.Pool
	Catalog   *catalog.Catalog
	Tokenizer *assemble.Tokenizer
	Observer  activity.Observer
	// Identity is whom the gateway serves, with the backends that they may call. By default it has all.
	Identity *access.Identity
	// Audit, if set, records every call.
	Audit *access.Audit
	Log   *slog.Logger
}

// Gateway is the tools through which clients reach a pool's backends. It is
// safe for concurrent use.
type Gateway struct {
	pool      reach
	audit     *access.Audit
	catalog   *catalog.Catalog
	tokenizer *assemble.Tokenizer
	log       *slog.Logger
	epoch     atomic.Pointer[epoch]
	seed      maphash.Seed
	earlier   []string // the groups that were activated in the last run

	relay    relay.Relay
	events   *events
	clients  *lru.Cache[clientKey, *client]
	checkers *lru.Cache[string, *arguments.Checker] // by schema
	links    *lru.Cache[string, string]             // the backend that linked to a URI
	listed   listed
}

// New returns a gateway. It starts no backend and reads no graph.
func New(o Options) *Gateway {
	g := &Gateway{
		pool: reach{o.Pool, cmp.Or(o.Identity, access.Local)}, audit: o.Audit,
		catalog: o.Catalog, tokenizer: o.Tokenizer, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		seed: maphash.MakeSeed(), events: newEvents(o.Observer),
		clients: newCache[clientKey, *client](), checkers: newCache[string, *arguments.Checker](), links: newCache[string, string](),
	}
	g.epoch.Store(&epoch{g.pool.Config(), time.Now()})
	var err error
	if g.earlier, err = g.memory().Recall(); err != nil {
		g.log.Warn("reading the groups of the last run", "error", err)
	}
	return g
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](1024) // only a size below 1 fails
	return cache
}

// Prepare adds what a client must learn when it connects to a server's options.
func (g *Gateway) Prepare(o *sdk.ServerOptions) {
	o.Capabilities = &sdk.ServerCapabilities{Experimental: g.pool.Identity()}
	names := g.pool.Names()
	if len(names) == 0 {
		return
	}
	o.Capabilities.Resources = &sdk.ResourceCapabilities{ListChanged: true}
	o.Capabilities.Prompts = &sdk.PromptCapabilities{ListChanged: true}
	o.Instructions += "\nSextant is also the way to these MCP servers: " + md.Line(md.List(names, 25)) +
		". Run their tools with call_readonly_tool or call_tool, in preference to a shell command. If those do not name the tool, use search_capabilities. " +
		"Where a skill or rule names mcp__SERVER__TOOL, pass that name as tool."
	if offer := offerOf(g.earlier); offer != "" {
		o.Instructions += "\n" + offer
	}
}

// Attach gives a server, which lists a number of other tools, those of the
// gateway, and keeps them up to date. A gateway serves one server.
func (g *Gateway) Attach(server *sdk.Server, otherTools int) {
	g.listed.server, g.listed.otherTools = server, otherTools
	g.listOwnTools()
	server.AddReceivingMiddleware(g.intercept)
	g.listed.unwatch = g.pool.OnChange(func() {
		if err := g.relist(context.Background()); err != nil {
			g.log.Warn("listing what the backends offer", "error", err)
		}
	})
}

// Callable returns the URN prefixes of this gateway's tools, and a test of
// whether the config allows the tool that has a URN.
func (g *Gateway) Callable() (prefixes []string, allowed func(urn string) bool) {
	backends := slices.DeleteFunc(slices.Clone(g.pool.Config().Backends), func(b config.Backend) bool { return !g.pool.who.Calls(b.Name) })
	for i := range backends {
		prefixes = append(prefixes, backend.ToolURN(backends[i].Name, ""))
	}
	return prefixes, func(urn string) bool {
		for i, prefix := range prefixes {
			if name, ok := strings.CutPrefix(urn, prefix); ok {
				return backends[i].Allows(name)
			}
		}
		return false
	}
}

// Close ends the calls that wait for a user's reply, and returns when the
// observer has heard of everything. Close the pool afterwards.
func (g *Gateway) Close() {
	if g.listed.unwatch != nil {
		g.listed.unwatch()
	}
	g.relay.Close()
	g.events.close()
}

// listed is what the server has been given.
type listed struct {
	server     *sdk.Server
	otherTools int
	unwatch    func()

	mu     sync.Mutex
	active []string // groups, the earliest first
	// menu is the one that clients were last given, and menuRoom the tokens that there were for it.
	menu     menu
	menuRoom int
	// These hold, by name or URI, something that changes when the entry does.
	own, native, resources, templates, prompts map[string]string
}
