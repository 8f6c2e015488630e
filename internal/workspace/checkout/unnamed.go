package checkout

import (
	"fmt"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

// checkSameProject refuses to send a folder that has only its path for a name, if a
// server may hold another project from that path: many builds run in /workspace or /app.
// It is the same project if it comes from the same machine and keeps most of its entities.
func checkSameProject(s *catalog.Snapshot, r catalog.Repository, sender string, imports []ingest.Import) error {
	after, _ := s.Try(imports...)
	had, kept := 0, 0
	for _, origin := range s.Origins() {
		if !r.Holds(origin) {
			continue
		}
		// A subfolder that this machine sent by itself is taken over, and its documents get longer paths.
		if inner, ok := s.RepositoryOf(origin); ok && len(inner.Origin) > len(r.Origin) && inner.Reading.Sender == sender {
			continue
		}
		for _, facts := range s.Asserted(origin) {
			for _, e := range facts.Entities {
				if id := after.Lookup(e.URN); id != graph.None && !after.Placeholder(id) {
					kept++
				}
				had++
			}
		}
	}
	if was, ok := s.Repository(r.Name); ok && was.Reading.Sender != sender || 2*kept < had {
		return fmt.Errorf("%s has no git remote or commit to know it by, and the server holds what may be another project from that path; "+
			"name this one with --origin NAME, or first run `sextant origins remove %[1]s`", r.Root)
	}
	return nil
}
