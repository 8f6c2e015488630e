package query

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/describe"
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

// Provenance says who asserted something, and when or in which commit.
func (c *call) Provenance(s *graph.Stamp) string {
	when := fmt.Sprintf("revision %d at %s", s.Revision, md.Time(s.Time))
	if s.Revision > c.Revision() {
		when = "as it is on disk"
	}
	r, ok := c.snapshot.RepositoryOf(s.Origin)
	if !ok || c.Past {
		return md.Code(s.Origin) + ", " + when
	}
	return md.Code(strings.TrimPrefix(s.Origin, r.Origin+"/")) + " of " + c.repository(r.Name) + ", " + when
}

// repository names a repository with the state in which it was read.
func (c *call) repository(name string) string {
	r, _ := c.current.Repository(name)
	return md.Code(name) + revisionOf(r)
}

// revisionOf gives a repository's branch and commit in brackets, or "" for a plain folder.
func revisionOf(r catalog.Repository) string {
	if r.Commit == "" {
		return ""
	}
	text := strings.TrimPrefix(md.Brief(r.Branch, 80)+" at ", " at ") + md.Line(r.Commit[:min(7, len(r.Commit))])
	if r.Dirty {
		text += ", with uncommitted edits"
	}
	return " (" + text + ")"
}

// Where goes on from an entity's mention with its first lines, if it has any.
func (c *call) Where(sites []graph.Site) string {
	if len(sites) == 0 {
		return ""
	}
	return " at " + c.at(sites, fewSites)
}

const fewSites = 3

// at writes a few sites as path:line, and further lines of one file by their numbers alone.
// It names their repository where the reader could not tell.
func (c *call) at(sites []graph.Site, few int) string {
	if c.home == nil {
		checkout, _ := c.current.Checkout()
		if c.home = &checkout.Name; len(c.current.Repositories()) == 1 && len(c.unimported) == 0 {
			c.home = &c.current.Repositories()[0].Name
		}
	}
	parts := make([]string, len(sites))
	for i, s := range sites[:min(few, len(sites))] {
		if i > 0 && s.Path == sites[i-1].Path && s.Repository == sites[i-1].Repository {
			parts[i] = strconv.Itoa(s.Line)
		} else if parts[i] = md.Code(md.Clip(s.Path, 2*describe.BriefBytes) + ":" + strconv.Itoa(s.Line)); s.Repository != *c.home && c.searched(s.Repository) {
			parts[i] = md.Brief(path.Base(filepath.ToSlash(s.Repository)), 80) + " " + parts[i]
		}
	}
	return md.List(parts, few)
}
