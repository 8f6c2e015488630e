package gateway

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
	"github.com/sextant/sextant/mcp/gateway/internal/skills"
)

// entry is something for the server to list.
type entry struct {
	version string // changes when the entry does
	add     func()
}

// reconcile makes the server list what is wanted, and returns what it has then.
// It leaves alone what has not changed, so that clients are told only of real changes.
func reconcile(has map[string]string, wanted map[string]entry, remove func(...string)) map[string]string {
	for key := range has {
		if _, ok := wanted[key]; !ok {
			remove(key)
		}
	}
	next := make(map[string]string, len(wanted))
	for key, e := range wanted {
		if version, ok := has[key]; !ok || version != e.version {
			e.add()
		}
		next[key] = e.version
	}
	return next
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// relist brings all of the server's lists up to date with the pool.
func (g *Gateway) relist(ctx context.Context) error {
	g.refreshMenu(ctx)
	g.listOwnTools()
	l := &g.listed
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.active) > 0 {
		members, err := g.groups(ctx)
		if err != nil {
			return err
		}
		g.listNative(members)
	}
	return g.listOffers(ctx)
}

// listOwnTools lists those of the gateway's tools that can be used.
func (g *Gateway) listOwnTools() {
	l := &g.listed
	l.mu.Lock()
	defer l.mu.Unlock()
	c := g.pool.Config()
	found, err := skills.Find(c.SkillDirs)
	if err != nil && l.own == nil {
		g.log.Warn("reading skills", "error", err)
	}
	reachable := len(g.pool.Names()) > 0
	met := map[need]bool{needsBackends: reachable, needsLadder: reachable && c.Ladder, needsSkills: len(found) > 0, needsNothing: true}
	wanted := map[string]entry{}
	for _, t := range ownTools() {
		if met[t.needs] && g.pool.who.Can(t.scope()) {
			wanted[t.name] = entry{add: func() {
				l.server.AddTool(&sdk.Tool{Name: t.name, Description: t.description, InputSchema: json.RawMessage(t.schema("")), Annotations: t.annotations}, g.handler(t))
			}}
		}
	}
	l.own = reconcile(l.own, wanted, l.server.RemoveTools)
}

// listNative lists the tools of the active groups. The caller holds the lock.
func (g *Gateway) listNative(members map[string][]tool) {
	l, wanted := &g.listed, map[string]entry{}
	for name, t := range nativeTools(members, l.active) {
		wanted[name] = entry{string(arguments.Encode(t.Tool)), func() {
			l.server.AddTool(t.native(), func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return g.serve(ctx, req, Request{Server: t.server, Tool: t.Name, Args: req.Params.Arguments, native: true})
			})
		}}
	}
	l.native = reconcile(l.native, wanted, l.server.RemoveTools)
}

// intercept does what the server's own lists cannot.
func (g *Gateway) intercept(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		switch method {
		case "notifications/roots/list_changed":
			g.pool.RootsChanged()
		case "resources/list", "resources/templates/list", "resources/read", "prompts/list", "prompts/get":
			// Clients ask for these as they connect, and many never ask again.
			if _, err := g.statuses(ctx); err != nil {
				return nil, err
			}
			if err := g.relist(ctx); err != nil {
				return nil, err
			}
			if read, ok := req.(*sdk.ReadResourceRequest); ok && read.Params != nil {
				if server, linked := g.links.Get(read.Params.URI); linked {
					return keepEmpty(g.readResource(ctx, read, server, read.Params.URI))
				}
			}
		}
		result, err := next(ctx, method, req)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			g.keepWithin(list, g.toolLimit(clientName(req.(*sdk.ListToolsRequest).ClientInfo())))
			g.addMenu(ctx, list)
		}
		if read, ok := result.(*sdk.ReadResourceResult); ok {
			return keepEmpty(read, err)
		}
		return result, err
	}
}

// keepWithin cuts native tools from a list that another client's activation, or
// a backend's growth, has made too long. A client would cut any.
func (g *Gateway) keepWithin(list *sdk.ListToolsResult, limit int) {
	if len(list.Tools) <= limit {
		return
	}
	g.listed.mu.Lock()
	defer g.listed.mu.Unlock()
	for i := len(list.Tools) - 1; i >= 0 && len(list.Tools) > limit; i-- {
		if _, native := g.listed.native[list.Tools[i].Name]; native {
			list.Tools = slices.Delete(list.Tools, i, i+1)
		}
	}
}
