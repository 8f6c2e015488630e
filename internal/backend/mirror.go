package backend

import (
	"context"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/server/access"
)

// mirrorState, on a copy of a backend's entity, says which listing was copied.
const mirrorState = "mcp_mirror"

// Mirror copies the backends' stored tools to another namespace, so that they
// can be searched for and linked to there. Usually there is nothing to do, and that costs little.
func (p *Pool) Mirror(ctx context.Context, to *catalog.Catalog) error {
	if to == p.options.Catalog {
		return nil
	}
	from, err := p.options.Catalog.Graph(ctx)
	if err != nil {
		return err
	}
	return upkeep(ctx, to, func(g *catalog.Snapshot) (imports []ingest.Import) {
		copied := func(urn string) string {
			if id := g.Lookup(urn); id != graph.None {
				return g.State(id, mirrorState)
			}
			return ""
		}
		for _, b := range p.Config().Backends {
			n, urn := noteOf(from, b.Name), URN(b.Name)
			if version := encode([]string{n.Digest, n.ListedAs}); n.Digest != "" && version != copied(urn) {
				batch := Batch(&b, Stored(from, b.Name).allowed(&b))
				batch.States = append(batch.States, graph.State{URN: urn, Key: mirrorState, Value: version})
				imports = append(imports, ingest.Import{Batch: batch})
			}
		}
		for _, urn := range g.Origins() {
			if strings.HasPrefix(urn, URN("")) && copied(urn) != "" && !slices.Contains(from.Origins(), urn) {
				states := []graph.State{{URN: urn, Key: mirrorState}, {URN: urn, Key: offersState}}
				imports = append(imports, ingest.Import{Batch: graph.Batch{Origin: urn, States: states}})
			}
		}
		return imports
	})
}

// upkeep commits a plan as Sextant's own doing, whoever's request came upon the need for it.
func upkeep(ctx context.Context, c *catalog.Catalog, plan func(*catalog.Snapshot) []ingest.Import) error {
	g, err := c.Snapshot(ctx)
	if err != nil || len(plan(g)) == 0 { // as usual, and a write would wait for other processes'
		return err
	}
	_, err = c.Update(access.With(ctx, access.Local), func(g *catalog.Snapshot) ([]ingest.Import, error) { return plan(g), nil })
	return err
}
