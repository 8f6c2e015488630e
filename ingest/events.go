package ingest

import (
	"io"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/format"
	"github.com/sextant/sextant/ingest/internal/openlineage"
)

// Events is what a request of OpenLineage events has to say.
type Events struct {
	// Import has a Replan, and no Batch until that is called.
	Import   Import
	Accepted int
	// Refused says what is wrong with each of the others, by its index.
	Refused map[int]string
}

// ReadEvents reads OpenLineage events: one, an array, or one after another. Of
// the options it uses only Namespaces. Errors call src name.
func ReadEvents(src io.Reader, name string, o Options) (Events, error) {
	events, problems, err := openlineage.Read(decoded(src), o.Namespaces, true)
	if err != nil {
		return Events{}, format.In(name, err)
	}
	plan := func(g *graph.Graph) graph.Batch { return openlineage.Fold(g, openlineage.Source, events) }
	read := Events{Import{Format: openlineage.Source, Path: name, Replan: plan}, len(events), map[int]string{}}
	for _, p := range problems {
		read.Refused[p.Index] = p.Reason
	}
	return read, nil
}

// settle is [format.Input.Settle].
func (r *run) settle(imp *Import, plan func(*graph.Graph) graph.Batch) graph.Batch {
	g := r.stored()
	if r.settled != nil {
		g = r.settled()
	}
	batch := plan(g)
	imp.Replan, r.settled = plan, proposed(func() *graph.Graph { return g }, []Import{{Batch: batch}})
	return batch
}
