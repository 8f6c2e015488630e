package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
)

// History calls read with the store's account of the past.
func (c *Catalog) History(ctx context.Context, read func(*store.Tx) error) error {
	return c.store.View(ctx, c.Namespace(), read)
}

// Rewind returns the graph as it was at an earlier revision. It costs as much
// as the changes between that revision and the nearest that is at hand: s, or
// one rewound to lately. Plain state has no history, and is as s has it.
func (c *Catalog) Rewind(ctx context.Context, s *Snapshot, revision int64) (*Snapshot, error) {
	if revision >= s.Revision() {
		return s, nil
	}
	g := s.Graph
	for _, past := range c.past.Values() {
		if past.era == s.era && abs(past.Revision()-revision) < abs(g.Revision()-revision) {
			g = past.Graph
		}
	}
	err := c.History(ctx, func(tx *store.Tx) error {
		if g.Revision() < tx.Oldest() {
			g = s.Graph
		}
		changes, err := tx.Changes(min(g.Revision(), revision)+1, max(g.Revision(), revision))
		if err != nil || len(changes) == 0 {
			return err
		}
		if revision < g.Revision() {
			slices.Reverse(changes)
			for i, change := range changes {
				changes[i] = graph.Change{Removed: change.Added, Added: change.Removed}
			}
		}
		e := g.Edit()
		for _, change := range changes {
			e.Apply(change)
		}
		g = e.Done(revision)
		return nil
	})
	if err != nil {
		return nil, err
	}
	past := &Snapshot{Graph: g, position: store.Position{Revision: revision}, era: s.era, files: s.files}
	c.past.Add(revision, past)
	return past, nil
}

func abs(n int64) int64 { return max(n, -n) }

// OriginNamed returns the first of some names that an origin or a repository has
// now, or else that an origin once had, or else just the first.
func (c *Catalog) OriginNamed(ctx context.Context, names ...string) (origin string, err error) {
	s, err := c.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	present := s.Origins()
	for _, r := range s.Repositories() {
		present = append(present, r.Origin)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(present, name) }); i >= 0 {
		return names[i], nil
	}
	origin = names[0]
	err = c.History(ctx, func(tx *store.Tx) error {
		for _, name := range names {
			if latest, err := tx.LatestOf(name); err != nil || latest > 0 {
				origin = name
				return err
			}
		}
		return nil
	})
	return origin, err
}

// Unknown is the error for an origin or a revision that the catalog does not have.
type Unknown string

func (u Unknown) Error() string { return string(u) }

// Revert makes an origin say again what it said at a revision, or before its
// latest import if revision is negative. That is itself a revision, so
// reverting twice changes nothing in the end.
func (c *Catalog) Revert(ctx context.Context, origin string, revision int64) (Outcome, error) {
	outcomes, err := c.Update(ctx, func(s *Snapshot) ([]ingest.Import, error) {
		var latest, oldest int64
		err := c.History(ctx, func(tx *store.Tx) (err error) {
			oldest = tx.Oldest()
			latest, err = s.imported(tx, origin)
			return err
		})
		switch {
		case err != nil:
			return nil, err
		case s.HasEvents(origin):
			return nil, Unknown(origin + " holds events, of which no earlier version is kept; import the earlier file, or remove the origin")
		case latest == 0:
			return nil, Unknown(fmt.Sprintf("history has no import of the origin %q; `sextant origins list` shows their names", origin))
		case revision > s.Revision():
			return nil, Unknown(fmt.Sprintf("there is no revision %d yet; the latest is %d", revision, s.Revision()))
		case revision < 0:
			revision = latest - 1
		}
		if revision < oldest {
			return nil, Unknown(fmt.Sprintf("history before revision %d is no longer kept", oldest))
		}
		past, err := c.Rewind(ctx, s, revision)
		if err != nil {
			return nil, err
		}
		b := graph.Batch{Origin: origin}
		for _, f := range past.Asserted(origin) {
			b.Entities, b.Edges, b.Documents = append(b.Entities, f.Entities...), append(b.Edges, f.Edges...), append(b.Documents, f.Documents...)
		}
		return []ingest.Import{{Batch: b}}, nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcomes[0], nil
}

// tidy keeps the store's size, and the time to open it, in bounds.
func (c *Catalog) tidy(tx *store.Tx, s *Snapshot) error {
	if c.options.Retention > 0 {
		if err := tx.Forget(time.Now().Add(-c.options.Retention), s.Graph); err != nil {
			return err
		}
	}
	return tx.Checkpoint(s.Graph)
}
