package ingest

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/datahub"
	"github.com/sextant/sextant/ingest/internal/formats/openlineage"
	"github.com/sextant/sextant/ingest/internal/link"
)

// Expand returns what to write to g, in order and with no other write in
// between, to store the batch of an import or one that empties an origin. That
// is mostly the batch itself, but the events of all origins make one set of facts.
func Expand(g *graph.Graph, b graph.Batch) []graph.Batch {
	if !b.Partial && b.Origin != "" {
		earlier := link.Forget(g, b)
		keys := []string{inputsKey, watchedKey, unreadKey, layoutsKey, outsideKey, graph.Rank(0).State().Key}
		if b.Len() > 0 && len(b.States) == 0 { // a revert, after which the file is still the origin's
			earlier, keys = nil, nil
		}
		for _, key := range keys {
			if g.OriginState(b.Origin, key) != "" {
				earlier = append(earlier, graph.StateFor("", key, ""))
			}
		}
		b.States = slices.Concat(earlier, datahub.Forget(g, b), b.States) // of two values, the later stands
	}
	return openlineage.Fold(g, b)
}

// Relink returns the writes that bring up to date the facts which were made by
// looking at a graph, now that it has gone from before to g: what documents are
// about, what names mean, who owns what, and who uses each tool. So it does not
// matter what was imported first. It reads no file.
func Relink(before, g *graph.Graph) []graph.Batch { return link.Update(formats, before, g) }

// Origins lists, in order, the origins that have a say in g. They are more than assert facts:
// also those of events, of files that could not be read, and of rules that match nothing as yet.
func Origins(g *graph.Graph) []string {
	origins := slices.Concat(g.Origins(), openlineage.Origins(g), link.Idle(g), g.OriginsWith(inputsKey))
	slices.Sort(origins)
	return slices.Compact(origins)
}

// gave reports whether a file has been imported before.
func (r *run) gave(origin string) bool {
	return r.stored().Asserts(origin) || openlineage.HasLog(r.stored(), origin)
}

// EventsOrigin asserts the facts that the OpenLineage events of all origins come to.
const EventsOrigin = openlineage.Source
