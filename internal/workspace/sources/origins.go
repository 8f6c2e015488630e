package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

// Origin says how much an origin asserts, and whether its files have changed since.
type Origin struct {
	Name      string    `json:"name"`
	Format    string    `json:"format,omitempty"`
	Entities  int       `json:"entities"`
	Edges     int       `json:"edges"`
	Documents int       `json:"documents"`
	Revision  int64     `json:"revision"` // of its newest fact
	Time      time.Time `json:"time,omitzero"`
	Events    bool      `json:"events,omitempty"` // its facts are counted under openlineage
	Modified  []string  `json:"modified_files,omitempty"`
	Missing   []string  `json:"missing_files,omitempty"`
}

// Listing is every origin, by name.
type Listing struct {
	Origins []Origin `json:"origins"`
}

// List describes the origins that assert anything.
func List(s *catalog.Snapshot) Listing {
	rows := []Origin{}
	for _, name := range s.Origins() {
		row := Origin{Name: name, Format: s.Origin(name).Format, Events: s.HasEvents(name)}
		row.Modified, row.Missing = s.ChangedFiles(name)
		for _, f := range s.Asserted(name) {
			row.Entities, row.Edges, row.Documents = row.Entities+len(f.Entities), row.Edges+len(f.Edges), row.Documents+len(f.Documents)
			if f.Revision > row.Revision {
				row.Revision, row.Time = f.Revision, f.Time
			}
		}
		rows = append(rows, row)
	}
	return Listing{rows}
}

// Remove takes away all that an origin asserts or, given a repository's origin, all that was read from it.
func Remove(ctx context.Context, c *catalog.Catalog, name string) (catalog.Outcome, error) {
	s, err := c.Snapshot(ctx)
	if err != nil {
		return catalog.Outcome{}, err
	}
	names := []string{name}
	var forgotten []catalog.RepositoryUpdate
	for _, r := range s.Repositories() {
		if r.Origin == name {
			names, forgotten = append(names, s.OriginsOf(r)...), append(forgotten, catalog.RepositoryUpdate{Repository: r, Forget: true})
		}
	}
	if len(forgotten) == 0 && !slices.Contains(s.Origins(), name) {
		return catalog.Outcome{}, catalog.Unknown(fmt.Sprintf("no origin is named %q; `sextant origins list` shows their names", name))
	}
	imports := make([]ingest.Import, len(names))
	for i, origin := range names {
		imports[i].Batch = graph.Batch{Origin: origin}
	}
	outcomes, err := c.CommitRepositories(ctx, forgotten, imports...)
	all := catalog.Outcome{Origin: name}
	for _, o := range outcomes {
		all.Revision, all.Entities, all.Edges, all.Documents = o.Revision, all.Entities.Plus(o.Entities), all.Edges.Plus(o.Edges), all.Documents.Plus(o.Documents)
	}
	return all, err
}

// Purge is [Remove], and then erases all that the origin ever said. It may have been removed before.
func Purge(ctx context.Context, c *catalog.Catalog, name string) (catalog.Outcome, error) {
	s, err := c.Snapshot(ctx)
	if err != nil {
		return catalog.Outcome{}, err
	}
	var names []string
	holder := catalog.Repository{Origin: name}
	for _, r := range s.Repositories() {
		if r.Origin == name {
			holder, names = r, append(s.OriginsOf(r), r.Reading.Projects...)
		}
	}
	err = c.History(ctx, func(tx *store.Tx) error { // a repository's deleted files are known only there
		revisions, err := tx.Revisions(0, tx.Head().Revision)
		for _, r := range revisions {
			if holder.Holds(r.Origin) && !slices.Contains(names, r.Origin) && (r.Origin == name || len(holder.Under) > 0 || !s.Asserts(r.Origin)) {
				names = append(names, r.Origin)
			}
		}
		return err
	})
	if err != nil {
		return catalog.Outcome{}, err
	}
	outcome, err := Remove(ctx, c, name)
	if _, unknown := errors.AsType[catalog.Unknown](err); unknown && len(names) > 0 {
		outcome, err = catalog.Outcome{Origin: name, Revision: s.Revision()}, nil
	}
	if err != nil {
		return outcome, err
	}
	return outcome, c.Purge(ctx, append(names, name)...)
}
