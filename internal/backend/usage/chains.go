package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/config"
)

const (
	chainOrigin = "usage"
	maxChains   = 100
)

// Chain is a run of calls that recurs.
type Chain struct {
	URN      string    `json:"urn"`
	Tools    []string  `json:"tools"` // each server:tool, in order
	Times    int64     `json:"times"`
	LastUsed time.Time `json:"last_used"`
}

// chains returns the runs of existing tools that were seen often enough, the most frequent first.
func (r *Recorder) chains(ctx context.Context, c *config.Config, since time.Time) ([]Chain, error) {
	if !c.ChainIndexing {
		return nil, nil
	}
	counters, err := r.catalog.Counters(ctx, kindRun, since)
	if err != nil || len(counters) == 0 {
		return nil, err
	}
	g, err := r.catalog.Graph(ctx)
	if err != nil {
		return nil, err
	}
	gone := func(tool string) bool {
		id := g.Lookup(toolURN(tool))
		return id == graph.None || g.Placeholder(id)
	}
	var runs []Chain
	for _, n := range counters {
		if tools := strings.Split(n.Subject, "\n"); n.Times >= int64(c.ChainMinOccurrences) && !slices.ContainsFunc(tools, gone) {
			runs = append(runs, Chain{"chain:" + strings.ReplaceAll(strings.Join(tools, "+"), ",", "%2C"), tools, n.Times, n.Latest})
		}
	}
	return distinct(runs, int64(c.ChainMinOccurrences)), nil
}

// distinct drops the runs that tell nothing new: those that are seldom seen
// outside a longer one, and those that a repeated chain makes by overlapping itself.
func distinct(runs []Chain, often int64) (kept []Chain) {
	// A repeated chain reaches each count before its rotations do.
	byUse := func(a, b Chain) int {
		return cmp.Or(cmp.Compare(b.Times, a.Times), a.LastUsed.Compare(b.LastUsed), cmp.Compare(a.URN, b.URN))
	}
	slices.SortFunc(runs, byUse)
	runs = runs[:min(len(runs), 10*maxChains)]
	slices.SortStableFunc(runs, func(a, b Chain) int { return len(b.Tools) - len(a.Tools) })
	for _, run := range runs {
		// One more than the longer run may only be that run, under way.
		covers := func(longer Chain) bool {
			return run.Times-longer.Times < max(often, 2) &&
				!slices.ContainsFunc(run.Tools, func(tool string) bool { return !slices.Contains(longer.Tools, tool) })
		}
		if !slices.ContainsFunc(kept, covers) {
			kept = append(kept, run)
		}
	}
	slices.SortFunc(kept, byUse)
	return kept[:min(len(kept), maxChains)]
}

// chainBatch makes the graph's chains these. Their counts are plain state, so
// only a chain that comes or goes makes a revision.
func chainBatch(chains []Chain) graph.Batch {
	batch := graph.Batch{Origin: chainOrigin}
	for _, c := range chains {
		batch.Entities = append(batch.Entities, graph.Entity{
			URN: c.URN, Type: "chain", Name: strings.Join(c.Tools, " → "), Source: chainOrigin,
			Description: fmt.Sprintf("%d tools that are often called in this order.", len(c.Tools)),
			Properties:  graph.NewProperties(map[string]any{"tools": c.Tools}),
		})
		counts := map[string]tooluse.Count{}
		for i, tool := range c.Tools {
			counts[toolURN(tool)] = tooluse.Count{Calls: c.Times, LastUsed: c.LastUsed.UTC().Truncate(time.Second)}
			batch.Edges = append(batch.Edges, graph.Edge{
				Source: c.URN, Target: toolURN(tool), Type: tooluse.EdgeType, Properties: tooluse.Use{Evidence: tooluse.Observed, Step: i + 1}.Properties(),
			})
		}
		batch.States = append(batch.States, tooluse.Counts(c.URN, counts))
	}
	return batch
}

// publish brings the graph's chains and agents up to date.
func (r *Recorder) publish(ctx context.Context, chains []Chain, since time.Time) error {
	plan := func(s *catalog.Snapshot) (imports []ingest.Import, _ error) {
		agents, err := r.agents(ctx, s.Graph, since)
		for _, batch := range []graph.Batch{chainBatch(chains), agents} {
			var forgotten []graph.State // a later state of the same user outranks this
			for _, facts := range s.Asserted(batch.Origin) {
				for _, e := range facts.Entities {
					forgotten = append(forgotten, tooluse.Counts(e.URN, nil))
				}
			}
			batch.States = append(forgotten, batch.States...)
			if change, states := s.Plan(batch, time.Now()); !change.Empty() || len(states) > 0 {
				imports = append(imports, ingest.Import{Batch: batch})
			}
		}
		return imports, err
	}
	s, err := r.catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	imports, err := plan(s)
	if err == nil && len(imports) > 0 { // a write would wait for other processes'
		_, err = r.catalog.Update(ctx, plan)
	}
	return err
}
