package ingest

import (
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/agents"
	"github.com/sextant/sextant/ingest/internal/formats/toolreach"
)

// relinkTools returns the writes that bring up to date who uses each tool and
// what lies behind it. These follow from schemas and edges too, not only from names.
func relinkTools(before, g *graph.Graph) (batches []graph.Batch) {
	usesMay, behindMay := mayHaveChanged(before, g)
	if usesMay {
		batches = agents.Relink(g)
		g = g.With(time.Time{}, batches...)
	}
	if usesMay || behindMay {
		batch := toolreach.Infer(g)
		batch.States = append(batch.States, agents.Remember(g)...)
		if change, states := g.Plan(batch, time.Time{}); !change.Empty() || len(states) > 0 {
			batches = append(batches, batch)
		}
	}
	return batches
}

// mayHaveChanged spares most writes a pass over the graph.
func mayHaveChanged(before, g *graph.Graph) (uses, behindTools bool) {
	hadBackends := toolreach.HadBackends(g)
	for id := range g.Changed(before) {
		for _, version := range [...]*graph.Graph{before, g} {
			if version.Entity(id) == nil { // here it is at most another name of an entity, which has changed too
				continue
			}
			switch typ := version.Type(id); typ {
			case "skill", "rule", "agent", "tool", "backend":
				// A client that calls a tool is an agent too, but has no file.
				uses = uses || version.Entity(id).Source != "usage" && !slices.Equal(before.Assertions(id), g.Assertions(id))
				behindTools = behindTools || typ == "backend" || typ == "tool"
			case "table":
				if hadBackends && renamed(before, g, id) {
					isTool := func(id graph.ID) bool { return g.Type(id) == graph.KindTool }
					uses, behindTools = uses || slices.ContainsFunc(g.Named(version.Entity(id).Name), isTool), behindTools || toolreach.Concerns(version, g, id)
				}
			case "database", "schema", "resource", "service", "api":
				behindTools = behindTools || hadBackends && toolreach.Concerns(version, g, id)
			}
		}
	}
	return uses, behindTools
}

// renamed reports whether an entity has come, gone or taken another URN.
func renamed(before, g *graph.Graph, id graph.ID) bool {
	was, is := before.Entity(id), g.Entity(id)
	return was == nil || is == nil || was.URN != is.URN || before.Placeholder(id) != g.Placeholder(id)
}
