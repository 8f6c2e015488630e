package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/groups"
)

// reach is a pool as one identity sees it. Every list and every search of the
// gateway starts from its names, so for that identity no other backend exists.
type reach struct {
	*backend.Pool
	who *access.Identity
}

func (r reach) Names() []string {
	return slices.DeleteFunc(r.Pool.Names(), func(name string) bool { return !r.who.Calls(name) })
}

func (r reach) Statuses(ctx context.Context) ([]backend.Status, error) {
	statuses, err := r.Pool.Statuses(ctx)
	return slices.DeleteFunc(statuses, func(s backend.Status) bool { return !r.who.Calls(s.Name) }), err
}

// Call checks once more, in case a name has come from somewhere else.
func (r reach) Call(ctx context.Context, name, tool string, args json.RawMessage, hooks backend.Hooks) (json.RawMessage, error) {
	if !r.who.Calls(name) {
		return nil, fmt.Errorf("the token %s may not call the backend %s", r.who.Name, name)
	}
	return r.Pool.Call(ctx, name, tool, args, hooks)
}

// hasAll reports whether no backend is hidden.
func (r reach) hasAll() bool { return len(r.Names()) == len(r.Pool.Names()) }

// hot returns the most used tools that are within reach.
func (g *Gateway) hot() []string {
	return slices.DeleteFunc(slices.Clone(g.events.hot()), func(tool string) bool {
		server, _, _ := strings.Cut(tool, ":")
		return !g.pool.who.Calls(server)
	})
}

// memory remembers the activated groups of the one user of a data folder. Named tokens' are not kept.
func (g *Gateway) memory() groups.Memory {
	if g.pool.who.Named() {
		return ""
	}
	return groups.Memory(g.pool.Config().StatePath())
}

// audited records a call, with its arguments' names but not their values.
func (g *Gateway) audited(c activity.Call) {
	detail := fmt.Sprintf("%d ms", c.Duration.Milliseconds())
	if len(c.Arguments) > 0 {
		detail += "; arguments: " + strings.Join(c.Arguments[:min(len(c.Arguments), 20)], ", ")
	}
	target := strings.TrimPrefix(c.Server+":"+c.Tool, ":") // an unknown tool may have no server
	g.audit.Record(g.catalog.Namespace(), g.pool.who.Did(c.Time, access.Called, target, string(c.Outcome), md.Clip(detail, 1000)))
}

// Scopes returns the scope that each of a gateway's own tools needs, by name.
func Scopes() map[string]access.Scope {
	scopes := map[string]access.Scope{}
	for _, t := range ownTools() {
		scopes[t.name] = t.scope()
	}
	return scopes
}

func (t ownTool) scope() access.Scope {
	if t.needs == needsSkills {
		return access.Read
	}
	return access.Call
}
