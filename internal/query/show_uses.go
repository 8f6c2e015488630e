package query

import (
	"context"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
)

// ToolUser is an entity that uses a tool, with the evidence.
type ToolUser struct {
	Card
	tooluse.Use
}

// Uses lists who uses each of some tools, by the tool's URN.
func (e *Engine) Uses(ctx context.Context, tools ...string) (map[string][]ToolUser, error) {
	return show(ctx, e, nil, nil, func(c *call) (map[string][]ToolUser, error) {
		all := map[string][]ToolUser{}
		for _, urn := range tools {
			if id := c.Lookup(urn); id != graph.None {
				for _, u := range tooluse.Of(c.Graph, id) {
					all[urn] = append(all[urn], ToolUser{c.card(u.User), u})
				}
			}
		}
		return all, nil
	})
}
