package query

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"weak"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// Status is what a graph holds, and what it leaves out.
type Status struct {
	catalog.Status
	Repositories []Coverage   `json:"repositories"`
	Gaps         []impact.Gap `json:"gaps"`
	// Unread lists every recorded gap.
	Unread []graph.Gap `json:"-"`
}

// Coverage is how much of a repository was understood.
type Coverage struct {
	catalog.Repository
	// Read counts the files that gave facts. The other text files are only searched for names.
	Read int          `json:"files_read"`
	Gaps []impact.Gap `json:"gaps"`
	// Unread lists the gaps one by one.
	Unread []graph.Gap `json:"-"`
}

// String describes the repository's state and how much was read.
func (c Coverage) String() string {
	text := c.Name + revisionOf(c.Repository) + ": facts from " + md.Number(c.Read) + " of " + md.Count(c.Files, "file")
	if len(c.Under) > 0 && !slices.Contains(c.Under, ".") {
		text += " under " + md.List(c.Under, 4)
	}
	return text
}

// Status counts the graph, and says what each repository's import left unread.
func (e *Engine) Status(ctx context.Context) (Status, error) {
	counts, err := e.catalog.Status(ctx)
	if err != nil {
		return Status{}, err
	}
	return show(ctx, e, nil, nil, func(c *call) (Status, error) {
		return Status{counts, c.coverage(), c.allGaps(c.WholeGaps()), c.Gaps()}, nil
	})
}

func (c *call) coverage() []Coverage {
	read, unread := c.filesRead(), map[string][]graph.Gap{}
	for _, g := range c.Gaps() {
		if len(g.Sites) > 0 {
			unread[g.Sites[0].Repository] = append(unread[g.Sites[0].Repository], g)
		} else if r, ok := c.current.RepositoryOf(g.Origin); ok {
			unread[r.Name] = append(unread[r.Name], g)
		}
	}
	all := []Coverage{}
	for _, r := range c.current.Repositories() {
		all = append(all, Coverage{r, read[r.Name], listed(impact.Summarize(unread[r.Name])), unread[r.Name]})
	}
	return all
}

// readCounts counts, by repository, the files that gave facts to one graph.
type readCounts struct {
	of    weak.Pointer[graph.Graph]
	files map[string]int
}

// filesRead goes through every site, so the last result is kept.
func (c *call) filesRead() map[string]int {
	if last := c.read.Load(); last != nil && last.of.Value() == c.Graph {
		return last.files
	}
	seen, files := map[graph.Site]bool{}, map[string]int{}
	for _, origin := range c.Origins() {
		for l := range c.SitesOf(origin) {
			if l.Line = 0; !seen[l.Site] {
				seen[l.Site] = true
				files[l.Repository]++
			}
		}
	}
	c.read.Store(&readCounts{weak.Make(c.Graph), files})
	return files
}

// Covers says in a few sentences what the stored graph has and lacks, for a server's instructions.
func (e *Engine) Covers(ctx context.Context) (string, error) {
	s, err := e.catalog.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	types := maps.Clone(s.Counts().Types)
	maps.DeleteFunc(types, func(typ string, _ int) bool { return impact.IsPart(typ) })
	var names, lacks []string
	for _, r := range s.Repositories() {
		names = append(names, md.Code(md.Clip(path.Base(filepath.ToSlash(r.Name)), 40)))
	}
	if len(types)+len(names) == 0 {
		return describe.EmptyGraph, nil
	}
	text := "This graph has " + cmp.Or(md.Brief(md.Tally(types, 4), 120), "no entities")
	if len(names) > 0 {
		text += ", from " + md.List(names, 3)
	}
	if len(impact.NoBI(s.Graph)) > 0 {
		lacks = append(lacks, "dashboards")
	}
	if types[graph.KindTable]+types[graph.KindJob] > 0 && !viewOf(s.Graph).HasRuns() {
		lacks = append(lacks, "run results")
	}
	for _, g := range s.Gaps() {
		if name := md.Brief(g.Name, 30); g.Code == graph.GapUnreadKind && !slices.Contains(lacks, name) {
			lacks = append(lacks, name)
		}
	}
	if len(lacks) > 0 {
		text += ". Not read: " + md.List(lacks, 6)
	}
	return text + ".", nil
}

// searched reports whether a repository's files are searched for names.
func (c *call) searched(repository string) bool {
	_, ok := c.current.Repository(repository)
	return ok
}

// allGaps returns an answer's own gaps after those of the call, for JSON.
func (c *call) allGaps(own []impact.Gap) []impact.Gap {
	return listed(slices.Concat(c.unimported, own))
}

// gapText is a gap's message, or "" if answers tell of it elsewhere: beside each entity, or in a note.
func gapText(g impact.Gap) string {
	if g.Code == graph.GapColumnLineage || g.Code == graph.GapNotImported {
		return ""
	}
	return g.Message
}

// addGaps offers a line for each gap.
func addGaps(p *assemble.Page, gaps []impact.Gap) {
	for _, g := range gaps {
		if gapText(g) != "" {
			p.Add(assemble.Item{Text: "Gap: " + g.Message, Kind: "gap"})
		}
	}
}

// GapLine words one recorded gap with its first place, as plain text.
func GapLine(g graph.Gap) string {
	switch {
	case len(g.Sites) == 0:
		return cmp.Or(g.Subject, g.Origin) + ": " + g.Message
	case g.Count() == 1:
		return g.Sites[0].String() + ": " + g.Message
	}
	return g.Sites[0].String() + " and " + md.Number(g.Count()-1) + " more: " + g.Message
}
