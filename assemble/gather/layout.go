package gather

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/text/md"
)

// The sections of an assembled answer, in their order.
const (
	problemsSection      = "Failing or stale, likely causes first"
	suspectsSection      = "Recent changes upstream"
	trailsSection        = "Tagged data"
	seedsSection         = "Seed entities"
	relatedSection       = "Related entities"
	relationshipsSection = "Relationships"
	documentsSection     = "Documents"
	provenanceSection    = "Provenance"
)

const (
	// essential is the score from which an entity is followed by its columns and its edge, if there is room.
	essential = 0.6
	// So many columns are named of a seed, and of another table.
	seedColumns, relatedColumns = 30, 12
	// fewPassages is how many passages come before relationships.
	fewPassages = 3
	// fewTroubles is how many problems, and how many changes, come before the best passage.
	fewTroubles = 3
)

// layout offers an assembly's parts to a page, in order of worth.
type layout struct {
	*assembly
	citer    Citer
	page     *assemble.Page
	lines    map[graph.ID]*assemble.Item // where each entity is first named
	lastLine *assemble.Item
	origins  map[string]bool
}

// Citer words where facts come from, as Markdown.
type Citer interface {
	// Where goes on from an entity's name with its sites, or is "" if there is none.
	Where(sites []graph.Site) string
	Provenance(s *graph.Stamp) string
}

// Layout is a context on a page, ready to be packed.
type Layout struct {
	Page *assemble.Page
	laid *layout
}

// Ranked is an entity that was considered for a page.
type Ranked struct {
	ID    graph.ID
	Score float64
	Seed  bool
	// Shown says whether it is in the text, once the page has been packed.
	Shown bool
	// Sites are where it is defined or, if the task's change reaches it, where it uses what changes.
	Sites []graph.Site
	// Why says in Markdown what gave it its score.
	Why string
}

// Ranked lists the entities that were considered, the best first.
func (l *Layout) Ranked() []Ranked {
	all := make([]Ranked, len(l.laid.candidates))
	for i, c := range l.laid.candidates {
		all[i] = Ranked{c.id, c.score, c.seed, l.laid.lines[c.id].Shown(), l.laid.Sites(c.id), l.laid.why(c)}
		if c.reached != nil {
			all[i].Sites = c.reached.Sites
		}
	}
	return all
}

// Lay offers the context's parts to a page, after the gaps that bear on it. A gap with no message is not shown, but still forbids an all-clear.
func (c *Context) Lay(citer Citer, gaps []graph.Gap) *Layout {
	a := c.found
	l := layout{assembly: a, citer: citer, page: &assemble.Page{Head: a.head(gaps), Beyond: maps.Clone(a.crowded)},
		lines: map[graph.ID]*assemble.Item{}, origins: map[string]bool{}}
	l.page.Sections(changeSection, filesSection, problemsSection, suspectsSection, seedsSection, trailsSection, relatedSection, toolsSection, relationshipsSection, documentsSection, provenanceSection)
	l.page.Fetch = func() string {
		return "Raise token_budget, or list them with get_context, impact, get_documents or what_changed."
	}

	seeds, related := a.candidates[:len(a.seeds)], a.candidates[len(a.seeds):]
	lesser := slices.IndexFunc(related, func(c *candidate) bool { return c.score < essential })
	if lesser < 0 {
		lesser = len(related)
	}
	l.addEntities(seeds[:min(1, len(seeds))])
	for _, g := range gaps {
		if g.Message != "" {
			l.page.Add(assemble.Item{Text: "Gap: " + g.Message, Kind: "gap"})
		}
	}
	l.addChange()
	l.addTroubles(0, fewTroubles)
	l.addSuspects(0, fewTroubles)
	l.addEntities(seeds)
	l.addPassages(0, 1)
	l.addTroubles(fewTroubles, len(a.troubles))
	l.addProvenance(seeds)
	l.addTools(0, 1)
	l.addEntities(related[:lesser])
	l.addTools(1, fewTools)
	for _, t := range a.trails {
		l.page.Add(assemble.Item{Section: trailsSection, Text: l.trailText(t, max(3, a.task.Budget/200)), Kind: "tag", Elastic: true})
	}
	l.addEntities(related[lesser:])
	// From here on, nothing is shown unless every entity has its line.
	for _, c := range seeds {
		l.addDetails(c, seedColumns)
	}
	l.addPassages(1, fewPassages)
	l.addSuspects(fewTroubles, minCrowd)
	l.page.Beyond["recent change"] = len(a.suspects) - minCrowd
	for _, c := range related[:lesser] {
		l.addRelationship(c)
	}
	l.addProvenance(related)
	for _, c := range related[:lesser] {
		l.addDetails(c, relatedColumns)
	}
	for _, c := range related[lesser:] {
		l.addRelationship(c)
	}
	for _, c := range related[lesser:] {
		if line := l.lines[c.id]; line.Section != toolsSection { // which has its description
			l.page.Add(assemble.Item{Extends: line, Text: l.Brief(c.id), Needs: []*assemble.Item{l.lastLine}})
		}
	}
	l.addPassages(fewPassages, 4*fewPassages)
	l.page.Beyond["passage"] = len(a.passages) - 4*fewPassages

	return &Layout{Page: l.page, laid: &l}
}

func (a *assembly) head(gaps []graph.Gap) []string {
	total := len(a.candidates)
	for typ, n := range a.crowded {
		if typ != "problem" && typ != "tag" && typ != "file" {
			total += n
		}
	}
	head := []string{fmt.Sprintf("# %s found for %s", md.Count(total, "entity"), describe.Quoted(a.task.Query))}
	switch {
	case len(a.Origins()) == 0:
		return append(head, describe.EmptyGraph)
	case total == 0:
		return append(head, "Nothing in the graph matches. Try other words, or name an entity in seed_urns.")
	}
	summary := fmt.Sprintf("Intent %s, %s, depth %d.", a.task.Intent, md.Count(len(a.seeds), "seed"), a.task.Depth)
	if a.change != nil {
		summary = "The task is one change, which is followed to any depth."
	}
	if a.debugs() && len(a.troubles) == 0 {
		switch {
		case slices.ContainsFunc(gaps, func(g graph.Gap) bool { return g.Code == graph.GapNoRuns }):
			summary += " Cannot tell whether anything at or upstream of the seeds is failing or stale, for want of run results."
		case len(gaps) > 0:
			summary += " Nothing failing or stale was found at or upstream of the seeds, but not all was read."
		default:
			summary += " No failure or staleness is recorded at or upstream of the seeds."
		}
	}
	return append(head, summary)
}
