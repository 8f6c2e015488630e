package query

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// noteChangedFiles warns if a file behind one of the entities has been written to since its import.
func (c *call) noteChangedFiles(ids ...graph.ID) {
	origins := map[string]bool{}
	for _, id := range ids {
		for _, a := range c.Assertions(id) {
			origins[a.Stamp.Origin] = true
		}
		for _, d := range c.Documents(id) {
			origins[d.Stamp.Origin] = true
		}
	}
	var files []string
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		modified, _ := c.snapshot.ChangedFiles(name)
		for _, path := range modified {
			files = append(files, md.Code(path))
		}
	}
	if len(files) > 0 {
		c.note("%s changed since its import, so this may be out of date; run `sextant ingest` again.", md.List(files, 1))
	}
}

// provenance says who asserted something, and when.
func provenance(s *graph.Stamp) string {
	return fmt.Sprintf("%s, revision %d at %s", md.Code(s.Origin), s.Revision, md.Time(s.Time))
}
