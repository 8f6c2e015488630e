package query

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/assemble/gather"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/git"
)

const (
	// A change is recent if it is among so many revisions and within so long of the latest.
	recentRevisions = 1000
	recentTime      = 14 * day
	// bulkLoad is the size past which a revision that only adds is a first import, and no suspect.
	bulkLoad = 2000
)

func (s *sources) Recent(reach *graph.Reach, files []graph.Site) ([]gather.Event, error) {
	commits, inGit := s.recentCommits(reach, files)
	imported, err := s.recentImports(reach)
	// An import of a file that git tells of says the same again.
	imported = slices.DeleteFunc(imported, func(e gather.Event) bool {
		table, _, _ := strings.Cut(e.URN, "#")
		return inGit[table]
	})
	return append(commits, imported...), err
}

// recentCommits gives an event for each edit to the files of a walk, or to some others, and the URNs of what they edited.
func (s *sources) recentCommits(reach *graph.Reach, files []graph.Site) (events []gather.Event, edited map[string]bool) {
	if !slices.ContainsFunc(s.snapshot.Repositories(), func(r catalog.Repository) bool { return r.Commit != "" }) {
		return nil, nil
	}
	defines := map[graph.Site]graph.ID{}
	commits, _ := s.commitsTo(func(yield func(graph.ID, graph.Site) bool) { // what_changed tells of the gaps in history
		for _, file := range files {
			if !yield(graph.None, file) {
				return
			}
		}
		for id, site := range s.sitesReached(reach) {
			if file := (graph.Site{Repository: site.Repository, Path: site.Path}); defines[file] == graph.None {
				defines[file] = id
			}
			if !yield(id, site) {
				return
			}
		}
	}, time.Time{})
	edited, heads := map[string]bool{}, map[string]time.Time{}
	for _, c := range commits {
		if _, known := heads[c.Repository]; !known {
			r, _ := s.snapshot.Repository(c.Repository)
			heads[c.Repository], _ = git.HeadTime(s.ctx, r.Root) // or else every commit counts as new
		}
		for _, f := range c.Files {
			e := editEvent(c, f)
			e.Age = max(0, heads[c.Repository].Sub(c.Time))
			if id := defines[graph.Site{Repository: c.Repository, Path: f.Path}]; id != graph.None {
				e.URN, edited[s.Entity(id).URN] = s.Entity(id).URN, true
			}
			if !c.Root {
				events = append(events, e)
			}
		}
	}
	return events, edited
}

func editEvent(c history.Commit, f history.FileEdit) gather.Event {
	e := gather.Event{Commit: c.Hash, Uncommitted: c.Uncommitted, Line: "UNCOMMITTED: " + md.Code(f.Path) + " " + string(f.Action)}
	if !c.Uncommitted {
		e.Line = "COMMIT " + c.Hash + " at " + md.Time(c.Time) + " by " + md.Brief(c.Author, 60) + " " + string(f.Action) + " " + md.Code(f.Path) + ": " + md.Brief(c.Subject, 120)
	}
	for line := range strings.Lines(f.Diff) {
		if strings.HasPrefix(line, "- ") {
			e.Removed += line
		} else if strings.HasPrefix(line, "+ ") {
			e.Added += line
		}
	}
	if e.Breaking = e.Removed != "" || f.Action == history.Deleted; f.Diff != "" {
		e.Diff = "\n" + md.Quote(f.Diff)
	}
	return e
}

// recentImports gives an event for each difference between recent imports of what a walk reached.
func (s *sources) recentImports(reach *graph.Reach) (events []gather.Event, _ error) {
	var changes []change
	var latest time.Time
	const unread = "recent changes could not be read, so none is offered as a cause."
	if _, stale := s.catalog.Stale(); stale { // and the database may never answer
		s.note(unread)
		return nil, nil
	}
	err := s.history(func(tx *store.Tx) error {
		revisions, err := tx.Revisions(max(tx.Oldest(), s.Revision()-recentRevisions)+1, s.Revision())
		if err != nil || len(revisions) == 0 {
			return err
		}
		latest = revisions[len(revisions)-1].Time
		first := revisions[0] // the files of one import share a time
		revisions = slices.DeleteFunc(revisions, func(r store.Revision) bool {
			return latest.Sub(r.Time) > recentTime || r.Removed == 0 && (r.Added > bulkLoad || first.Revision == 1 && r.Time.Equal(first.Time))
		})
		changes, err = s.changesIn(tx, revisions, reach)
		return err
	})
	if errors.Is(err, store.ErrUnavailable) {
		s.note(unread)
		return nil, nil
	}
	for _, c := range changes {
		// The edges of what lies in git come from its files, so the commits tell of them.
		if c.Kind <= history.Addition && (c.Edge == nil || s.Leads(c.Edge.Type) != graph.Sideways && !s.inGit(s.Lookup(c.URN))) {
			events = append(events, gather.Event{URN: s.changedURN(c), Breaking: c.Kind <= history.Logic, Age: latest.Sub(c.Time),
				Line: "CHANGED " + md.Time(c.Time) + " " + s.changeLine(c), Diff: diffText(c)})
		}
	}
	return events, err
}

func (s *sources) inGit(id graph.ID) bool {
	return slices.ContainsFunc(s.Sites(id), func(site graph.Site) bool {
		r, _ := s.snapshot.Repository(site.Repository)
		return r.Commit != ""
	})
}
