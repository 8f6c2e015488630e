package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/backend/tooluse"
)

const (
	agentOrigin = "clients"
	// maxArguments bounds the revisions that a model can cause by making up names.
	maxArguments = 64
)

// observed is one client's use of one tool.
type observed struct {
	tooluse.Count
	sent      int64            // the calls whose arguments were counted
	arguments map[string]int64 // the calls that gave each
}

// agent is the clients that have one URN.
type agent struct {
	name  string
	tools map[string]*observed // by URN
}

// agents returns the batch that makes each client an entity, with an edge to each
// existing tool that it calls. Only a new client, tool or argument makes a revision.
func (r *Recorder) agents(ctx context.Context, g *graph.Graph, since time.Time) (graph.Batch, error) {
	agents, err := r.observe(ctx, g, since)
	batch := graph.Batch{Origin: agentOrigin}
	for _, urn := range slices.Sorted(maps.Keys(agents)) {
		a, counts := agents[urn], map[string]tooluse.Count{}
		batch.Entities = append(batch.Entities, graph.Entity{
			URN: urn, Type: "agent", Name: a.name, Source: chainOrigin, Description: "An MCP client that calls tools through Sextant.",
		})
		for _, tool := range slices.Sorted(maps.Keys(a.tools)) {
			o, use := a.tools[tool], tooluse.Use{Evidence: tooluse.Observed}
			if o.sent > 0 {
				before, _ := tooluse.Between(g, g.Lookup(urn), g.Lookup(tool))
				use.Arguments = o.names(before.Arguments)
				o.Always = slices.DeleteFunc(slices.Clone(use.Arguments), func(name string) bool { return o.arguments[name] < o.sent })
			}
			counts[tool] = o.Count
			batch.Edges = append(batch.Edges, graph.Edge{Source: urn, Target: tool, Type: tooluse.EdgeType, Properties: use.Properties()})
		}
		batch.States = append(batch.States, tooluse.Counts(urn, counts))
	}
	return batch, err
}

func (r *Recorder) observe(ctx context.Context, g *graph.Graph, since time.Time) (map[string]*agent, error) {
	calls, err := r.catalog.Counters(ctx, kindCall, since)
	if err != nil {
		return nil, err
	}
	agents := map[string]*agent{}
	for _, n := range calls {
		tool := g.Lookup(toolURN(n.Subject))
		if tool == graph.None || g.Placeholder(tool) || n.Detail == string(activity.Denied) {
			continue
		}
		urn, name := agentURN(n.Client), cmp.Or(n.Client, "unnamed")
		a := cmp.Or(agents[urn], &agent{name: name, tools: map[string]*observed{}})
		o := cmp.Or(a.tools[toolURN(n.Subject)], &observed{arguments: map[string]int64{}})
		agents[urn], a.name, a.tools[toolURN(n.Subject)] = a, min(a.name, name), o
		o.Calls, o.LastUsed = o.Calls+n.Times, latest(o.LastUsed, n.Latest.UTC().Truncate(time.Second))
		if sent(activity.Outcome(n.Detail)) {
			o.sent += n.Times
		}
	}
	arguments, err := r.catalog.Counters(ctx, kindArgument, since)
	for _, n := range arguments {
		if a := agents[agentURN(n.Client)]; a != nil && a.tools[toolURN(n.Subject)] != nil {
			a.tools[toolURN(n.Subject)].arguments[n.Detail] += n.Times
		}
	}
	return agents, err
}

// names lists the arguments that were passed. Of too many, those that the graph has already stay.
func (o *observed) names(published []string) []string {
	var kept, fresh []string
	for _, name := range slices.Sorted(maps.Keys(o.arguments)) {
		if slices.Contains(published, name) {
			kept = append(kept, name)
		} else {
			fresh = append(fresh, name)
		}
	}
	names := append(append([]string{}, kept...), fresh[:max(0, min(len(fresh), maxArguments-len(kept)))]...)
	slices.Sort(names)
	return names
}

// agentURN keeps a client's name, but for what a URN cannot hold.
func agentURN(client string) string {
	words := strings.FieldsFunc(client, func(r rune) bool { return r == ',' || r == '#' || unicode.IsSpace(r) })
	return "agent:" + cmp.Or(strings.Join(words, "-"), "unnamed")
}
