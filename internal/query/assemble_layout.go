package query

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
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
	// fewPassages is how many passages come before relationships.
	fewPassages = 3
	// fewTroubles is how many problems, and how many changes, come before the best passage.
	fewTroubles = 3
)

// layout offers an assembly's parts to a page, in order of worth.
type layout struct {
	*assembly
	page     *assemble.Page
	lines    map[graph.ID]*assemble.Item // where each entity is first named
	lastLine *assemble.Item
	origins  map[string]bool
}

func (a *assembly) packed() assembled {
	l := layout{assembly: a, page: &assemble.Page{Head: a.head(), Beyond: maps.Clone(a.crowded)},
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
	addGaps(l.page, a.gaps)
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
		l.page.Add(assemble.Item{Section: trailsSection, Text: l.trailText(t, max(3, a.budget()/200)), Kind: "tag", Elastic: true})
	}
	l.addEntities(related[lesser:])
	// From here on, nothing is shown unless every entity has its line.
	for _, c := range seeds {
		l.addDetails(c, fewColumns/2)
	}
	l.addPassages(1, fewPassages)
	l.addSuspects(fewTroubles, minCrowd)
	l.page.Beyond["recent change"] = len(a.suspects) - minCrowd
	for _, c := range related[:lesser] {
		l.addRelationship(c)
	}
	l.addProvenance(related)
	for _, c := range related[:lesser] {
		l.addDetails(c, fewNeighbours)
	}
	for _, c := range related[lesser:] {
		l.addRelationship(c)
	}
	for _, c := range related[lesser:] {
		if line := l.lines[c.id]; line.Section != toolsSection { // which has its description
			l.page.Add(assemble.Item{Extends: line, Text: l.brief(c.id), Needs: []*assemble.Item{l.lastLine}})
		}
	}
	l.addPassages(fewPassages, 4*fewPassages)
	l.page.Beyond["passage"] = len(a.passages) - 4*fewPassages

	result := assembled{Packed: a.pack(l.page), layout: &l, notes: a.notes, entities: []scoredJSON{}}
	for _, c := range a.candidates {
		if l.lines[c.id].Shown() {
			result.entities = append(result.entities, scoredJSON{a.entityJSON(c.id), math.Round(c.score*1e6) / 1e6, listed(a.sites(c))})
		}
	}
	return result
}

func (a *assembly) head() []string {
	total := len(a.candidates)
	for typ, n := range a.crowded {
		if typ != "problem" && typ != "tag" {
			total += n
		}
	}
	head := []string{fmt.Sprintf("# %s found for %s", md.Count(total, "entity"), quoted(a.args.text("query")))}
	switch {
	case len(a.Origins()) == 0:
		return append(head, emptyGraph)
	case total == 0:
		return append(head, "Nothing in the graph matches. Try other words, or name an entity in seed_urns.")
	}
	summary := fmt.Sprintf("Intent %s, %s, depth %d.", a.args.text("intent"), md.Count(len(a.seeds), "seed"), a.args.integer("depth"))
	if a.change != nil {
		summary = "The task is one change, which is followed to any depth."
	}
	if a.debugs() && len(a.troubles) == 0 {
		switch {
		case slices.ContainsFunc(a.gaps, func(g impact.Gap) bool { return g.Code == graph.GapNoRuns }):
			summary += " Cannot tell whether anything at or upstream of the seeds is failing or stale, for want of run results."
		case len(a.allGaps(a.gaps)) > 0:
			summary += " Nothing failing or stale was found at or upstream of the seeds, but not all was read."
		default:
			summary += " No failure or staleness is recorded at or upstream of the seeds."
		}
	}
	return append(head, summary)
}

type scoredJSON struct {
	entityJSON
	Score float64      `json:"score"`
	Sites []graph.Site `json:"sites"`
}

// sites lists where a candidate is defined or, if a change reaches it, where it uses what changes.
func (a *assembly) sites(c *candidate) []graph.Site {
	if c.basis == byChange {
		return a.change.reach.Sites(c.id)
	}
	return a.Sites(c.id)
}

// assembled is a packed assembly.
type assembled struct {
	assemble.Packed
	layout   *layout
	entities []scoredJSON
	notes    []string
}

func (a assembled) markdown() string { return a.Text }

func (a assembled) body() any {
	return struct {
		Text      string       `json:"text"`
		Tokens    int          `json:"tokens"`
		Truncated bool         `json:"truncated"`
		Entities  []scoredJSON `json:"entities"`
		Gaps      []impact.Gap `json:"gaps"`
		Notes     []string     `json:"notes,omitempty"`
	}{a.Text, a.Tokens, a.Truncated, a.entities, a.layout.allGaps(a.layout.gaps), a.notes}
}
