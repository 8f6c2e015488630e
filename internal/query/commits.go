package query

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	commitKind = "commit"
	// maxHistoryFiles bounds the files of one repository whose commits are read.
	maxHistoryFiles = 2000
	fewHistoryGaps  = 4
	fewFiles        = 4  // that are named for one commit
	fewDiffed       = 10 // the entries of a page that get diffs
)

// sitesReached yields where the entities of a walk are defined, the nearest first. With no walk it yields those of all entities.
func (c *call) sitesReached(reach *graph.Reach) iter.Seq2[graph.ID, graph.Site] {
	return func(yield func(graph.ID, graph.Site) bool) {
		if reach == nil {
			for _, origin := range c.Origins() {
				for l := range c.SitesOf(origin) {
					if !yield(c.Lookup(l.Subject), l.Site) {
						return
					}
				}
			}
			return
		}
		for _, level := range reach.Levels {
			for _, id := range c.Sorted(slices.Clone(level)) {
				for _, site := range slices.Concat(c.Sites(id), c.migrationsOf(id)) {
					if !yield(id, site) {
						return
					}
				}
			}
		}
	}
}

// migrationsOf lists the scripts of a table's series that name it. One that only drops a column defines nothing, and so is no site.
func (c *call) migrationsOf(id graph.ID) (sites []graph.Site) {
	for _, a := range c.Assertions(id) {
		repository, inputs := ingest.Inputs(c.Graph, a.Stamp.Origin)
		if c.Type(id) == graph.KindColumn && c.Parent(id) != graph.None {
			return c.migrationsOf(c.Parent(id))
		} else if a.Source != graph.SourceSQL || len(inputs) < 2 {
			continue
		}
		named, _ := c.snapshot.Mentions(c.ctx, impact.LastName(c.Entity(id).Name)) // without them, its sites still serve
		for _, site := range named {
			if site.Repository == strings.TrimPrefix(repository, "git:") &&
				slices.ContainsFunc(inputs, func(input string) bool { return strings.HasPrefix(site.Path+"/", input+"/") }) {
				sites = append(sites, site)
			}
		}
	}
	return sites
}

// commitsTo lists the uncommitted edits and the commits to the files that define some entities, the newest first.
func (c *call) commitsTo(sites iter.Seq2[graph.ID, graph.Site], since time.Time) (commits []history.Commit, gaps []graph.Gap) {
	files, seen := map[string]*history.Files{}, map[graph.Site]bool{}
	for _, r := range c.snapshot.Repositories() {
		files[r.Name] = &history.Files{Repository: r.Name, Root: r.Root, Unquoted: map[string]bool{}, Read: func(path string) ([]byte, error) {
			return c.snapshot.ReadFile(graph.Site{Repository: r.Name, Path: path})
		}}
	}
	for id, site := range sites {
		f := files[site.Repository]
		if f == nil {
			continue
		}
		if id != graph.None && c.Type(id) == graph.KindBackend { // an MCP config holds keys under any name
			f.Unquoted[site.Path] = true
		}
		if site.Line = 0; !seen[site] {
			seen[site], f.Paths = true, append(f.Paths, site.Path)
		}
	}
	for _, r := range c.snapshot.Repositories() {
		f := files[r.Name]
		if len(f.Paths) > maxHistoryFiles {
			gaps = append(gaps, graph.Gap{Code: graph.GapNoHistory, Name: r.Name,
				Message: md.Code(r.Name) + ": commits were read for " + md.Number(maxHistoryFiles) + " of " + md.Count(len(f.Paths), "file") + "; ask about one entity"})
			f.Paths = f.Paths[:maxHistoryFiles]
		}
		if len(f.Paths) > 0 {
			found, lacking := f.Commits(c.ctx, since)
			commits, gaps = append(commits, found...), append(gaps, lacking...)
		}
	}
	slices.SortStableFunc(commits, func(a, b history.Commit) int {
		if a.Uncommitted != b.Uncommitted {
			return cmpbool.FalseFirst(b.Uncommitted, a.Uncommitted)
		}
		return b.Time.Compare(a.Time)
	})
	return commits, gaps
}

// addCommit puts a commit on a page, after some other items.
func (c *call) addCommit(p *assemble.Page, commit *history.Commit, after []*assemble.Item) *assemble.Item {
	heading := "Not committed yet"
	if !commit.Uncommitted {
		heading = "Commit " + commit.Hash + " at " + md.Time(commit.Time) + " by " + md.Brief(commit.Author, 60) + ": " + md.Brief(commit.Subject, 160)
	}
	if len(c.snapshot.Repositories()) > 1 {
		heading += " (in " + md.Code(commit.Repository) + ")"
	}
	var first *assemble.Item
	for _, f := range commit.Files[:min(len(commit.Files), fewFiles)] {
		item := assemble.Item{Section: heading, Text: "- " + md.Code(f.Path) + " " + string(f.Action), Kind: "file", Needs: []*assemble.Item{first}}
		if first == nil {
			item.Kind, item.Needs = commitKind, after[max(0, len(after)-1):]
		}
		added := p.Add(item)
		if first == nil {
			first = added
		}
		if f.Diff != "" && len(after) < fewDiffed {
			p.Add(assemble.Item{Extends: added, Text: "\n" + md.Quote(f.Diff), Kind: "diff"})
		}
	}
	if more := len(commit.Files) - fewFiles; more > 0 {
		p.Add(assemble.Item{Section: heading, Text: "- and " + md.Count(more, "more file"), Needs: []*assemble.Item{first}})
	}
	return first
}
