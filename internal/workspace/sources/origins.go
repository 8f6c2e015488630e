package sources

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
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
		row.Modified, row.Missing = s.Origin(name).Changed()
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

// Remove takes away all that an origin asserts.
func Remove(ctx context.Context, c *catalog.Catalog, name string) (catalog.Outcome, error) {
	outcomes, err := c.Update(ctx, func(s *catalog.Snapshot) ([]ingest.Import, error) {
		if !slices.Contains(s.Origins(), name) {
			return nil, catalog.Unknown(fmt.Sprintf("no origin is named %q; `sextant origins list` shows their names", name))
		}
		return []ingest.Import{{Batch: graph.Batch{Origin: name}}}, nil
	})
	if err != nil {
		return catalog.Outcome{}, err
	}
	return outcomes[0], nil
}
