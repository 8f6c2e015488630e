package record

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/scrub"
)

// Written says what a write did, and what the graph has in the record's place afterwards.
type Written struct {
	catalog.Outcome
	Unchanged bool `json:"unchanged"`
	// Exists is whether the graph still has the record, which Found then is.
	Exists bool `json:"exists"`
	Found
	Notes []string `json:"notes,omitempty"`
}

// Put makes a record all that an origin says of it. Other origins keep their say.
func Put(ctx context.Context, c *catalog.Catalog, origin string, r Ref) (Written, error) {
	w, err := write(ctx, c, origin, func(g *graph.Graph) (graph.Batch, Ref, error) { return replacement(g, origin, r), r, nil })
	if others := named(w.AssertedBy, origin); others != "" {
		w.Notes = append(w.Notes, fmt.Sprintf("It is also asserted by %s, so what the graph shows may come from there.", others))
	}
	return w, err
}

func replacement(g *graph.Graph, origin string, r Ref) (b graph.Batch) {
	was, _ := Get(g, r) // if it is not found there is nothing to replace
	if r.Document != nil {
		was.facts = copiesOf(g, g.Lookup(r.Document.Entity), *r.Document)
	}
	b.Remove = own(was.facts, origin)
	switch {
	case r.Entity != nil:
		e := *r.Entity
		// It keeps the name under which the origin filed it, which its edges may use too.
		if earlier := b.Remove.Entities; len(earlier) > 0 && !slices.ContainsFunc(earlier, func(was graph.Entity) bool { return was.URN == e.URN }) {
			e.URN, e.Aliases = earlier[0].URN, append(slices.Clone(e.Aliases), e.URN)
		}
		b.Entities = []graph.Entity{e}
	case r.Edge != nil:
		b.Edges = []graph.Edge{*r.Edge}
	default:
		b.Documents = []graph.Document{*r.Document}
	}
	return b
}

// Delete withdraws what an origin says of a record. An entity that no other
// origin describes takes along the origin's columns, edges and documents of it.
// If the origin says nothing of it, the error names those that do.
func Delete(ctx context.Context, c *catalog.Catalog, origin string, r Ref) (Written, error) {
	w, err := write(ctx, c, origin, func(g *graph.Graph) (b graph.Batch, _ Ref, err error) {
		f, err := Get(g, r)
		if err != nil {
			return b, r, err
		}
		if r.Entity != nil && named(f.AssertedBy, origin) == "" {
			id := g.Lookup(r.Entity.URN)
			f.facts = g.About(id)
			for _, column := range g.Columns(id) {
				f.facts = append(f.facts, g.About(column)...)
			}
		}
		if b.Remove = own(f.facts, origin); b.Remove.Len() == 0 {
			return b, r, refusal(AssertedElsewhere, "nothing was deleted: it is asserted by %s, not by %q. Take it out of that source and import "+
				"that again; or name that origin in ?origin= to delete it until its next import", named(stamps(f.facts), origin), origin)
		}
		return b, f.Ref, nil
	})
	if w.Placeholder {
		w.Notes = append(w.Notes, "Edges or documents of other origins still name it, so it stays as a placeholder.")
	} else if w.Exists {
		w.Notes = append(w.Notes, fmt.Sprintf("It is still in the graph, because it is also asserted by %s.", named(w.AssertedBy, origin)))
	}
	return w, err
}

// write commits what plan makes of the latest graph, and looks up the record that it names in the result.
func write(ctx context.Context, c *catalog.Catalog, origin string, plan func(*graph.Graph) (graph.Batch, Ref, error)) (w Written, err error) {
	outcomes, err := c.Update(ctx, func(s *catalog.Snapshot) ([]ingest.Import, error) {
		b, r, err := plan(s.Graph)
		if err != nil {
			return nil, err
		}
		b.Origin, b.Partial = origin, true
		scrub.Batch(b)
		// Not from the next snapshot, which may hold later writes.
		if after, err := Get(s.With(time.Now().UTC().Truncate(time.Millisecond), b), r); err == nil {
			w.Found, w.Exists = after, true
		}
		if origin != graph.Direct {
			w.Notes = append(w.Notes, fmt.Sprintf("An import of %q will undo this, unless its source is changed too.", origin))
		}
		return []ingest.Import{{Batch: b}}, nil
	})
	if err != nil {
		return Written{}, err
	}
	w.Outcome, w.Unchanged, w.AssertedBy = outcomes[0], outcomes[0].Unchanged(), append([]graph.Stamp{}, w.AssertedBy...)
	return w, nil
}

// own returns one origin's share of facts.
func own(facts []graph.Facts, origin string) (r graph.Records) {
	for _, f := range facts {
		if f.Origin == origin {
			r.Entities, r.Edges, r.Documents = append(r.Entities, f.Entities...), append(r.Edges, f.Edges...), append(r.Documents, f.Documents...)
		}
	}
	return r
}

// named lists the origins of stamps but one, and is empty if there are none.
func named(stamps []graph.Stamp, but string) string {
	var names []string
	for _, s := range stamps {
		if s.Origin != but {
			names = append(names, strconv.Quote(s.Origin))
		}
	}
	return md.List(names, 5)
}
