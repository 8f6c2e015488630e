package query

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/md"
	"github.com/sextant/sextant/search"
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
	l.page.Sections(problemsSection, suspectsSection, seedsSection, trailsSection, relatedSection, toolsSection, relationshipsSection, documentsSection, provenanceSection)
	l.page.Fetch = func() string {
		return "Raise token_budget, or list them with get_context, impact, get_documents or what_changed."
	}

	seeds, related := a.candidates[:len(a.seeds)], a.candidates[len(a.seeds):]
	lesser := slices.IndexFunc(related, func(c *candidate) bool { return c.score < essential })
	if lesser < 0 {
		lesser = len(related)
	}
	l.addEntities(seeds[:min(1, len(seeds))])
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
		l.page.Add(assemble.Item{Extends: l.lines[c.id], Text: l.brief(c.id), Needs: []*assemble.Item{l.lastLine}})
	}
	l.addPassages(fewPassages, 4*fewPassages)
	l.page.Beyond["passage"] = len(a.passages) - 4*fewPassages

	result := assembled{Packed: a.pack(l.page), notes: a.notes, entities: []scoredJSON{}}
	for _, c := range a.candidates {
		if l.lines[c.id].Shown() {
			result.entities = append(result.entities, scoredJSON{a.entityJSON(c.id), math.Round(c.score*1e6) / 1e6})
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
	if a.debugs() && len(a.troubles) == 0 {
		summary += " No failure or staleness is recorded at or upstream of the seeds."
	}
	return append(head, summary)
}

func (l *layout) addTroubles(from, to int) {
	for _, t := range span(l.troubles, from, to) {
		where := "seed"
		if len(t.path) > 1 {
			where = fmt.Sprintf("%d upstream of %s", len(t.path)-1, l.label(t.path[len(t.path)-1]))
		}
		text := fmt.Sprintf("- %s: %s (%s), %s", severityWords[t.severity], l.urn(t.entity), where, l.explain(t.problem))
		if owners := l.owners(t.entity); len(owners) > 0 && t.severity != skipped {
			text += "\n  " + l.ownersLine(t.entity)
		}
		item := l.page.Add(assemble.Item{Section: problemsSection, Text: text, Kind: "problem", Elastic: true})
		if l.lines[t.entity] == nil && !slices.Contains(l.seeds, t.entity) {
			l.lines[t.entity] = item
		}
	}
}

func (l *layout) addSuspects(from, to int) {
	for _, c := range span(l.suspects, from, to) {
		item := l.page.Add(assemble.Item{Section: suspectsSection, Text: "- " + md.Time(c.Time) + " " + l.changeLine(c), Kind: "recent change"})
		l.page.Add(assemble.Item{Extends: item, Text: md.Clip(diffText(c), l.budget()/3), Kind: "diff"})
	}
}

// span is items[from:to], as far as there are any.
func span[T any](items []T, from, to int) []T {
	return items[min(from, len(items)):min(max(from, to), len(items))]
}

// addEntities offers a line for each entity that has none. Each needs the one
// before, so a short line never takes the place of a better one.
func (l *layout) addEntities(candidates []*candidate) {
	for _, c := range candidates {
		if l.lines[c.id] != nil || !c.seed && slices.Contains(l.tools, c.id) {
			continue
		}
		section := relatedSection
		var remarks []string
		switch {
		case c.seed:
			section = seedsSection
		case c.distance > 0 && c.direction != graph.Sideways:
			remarks = append(remarks, fmt.Sprintf("%s %d", directionWords[c.direction], c.distance))
		case c.distance == 1 && slices.Contains(l.owners(c.via), c.id):
			remarks = append(remarks, "owns "+l.label(c.via))
		case c.hit != nil && c.hit.Via == "":
			remarks = append(remarks, "matches")
		}
		text := l.mention(c.id, remarks...)
		if isParty(l.Type(c.id)) {
			text = l.contact(c.id, remarks...)
		}
		l.lastLine = l.page.Add(assemble.Item{Section: section, Text: "- " + text, Kind: l.Type(c.id), Needs: []*assemble.Item{l.lastLine}})
		l.lines[c.id] = l.lastLine
	}
}

// addDetails offers more about an entity, under its line.
func (l *layout) addDetails(c *candidate, columns int) {
	var details, matched []string
	if c.hit != nil {
		matched = c.hit.Columns
	}
	line := l.lines[c.id]
	if line.Section == toolsSection {
		return
	}
	if line.Section != problemsSection {
		l.page.Add(assemble.Item{Extends: line, Text: l.brief(c.id), Needs: []*assemble.Item{l.lastLine}})
	}
	if c.seed {
		if len(l.troubles) == 0 {
			details = l.health(c.id)
		}
		if l.args.text("intent") == "govern" { // which also says so if there is none
			details = append(details, l.ownersLine(c.id))
		}
		details = append(details, md.Clip(l.propertiesLine(c.id), 3*briefBytes))
	} else if expression := l.Entity(c.id).Properties.Get("expression"); expression != "" {
		details = append(details, "Expression: "+md.Brief(expression, briefBytes))
	}
	if !slices.Contains(l.tools, c.id) {
		details = append(details, l.signatureLine(c.id))
	}
	for _, text := range append(details, l.columnsLine(c.id, columns, matched)) {
		if text != "" {
			l.page.Add(assemble.Item{Extends: line, Text: "\n  " + text, Kind: "detail", Needs: []*assemble.Item{l.lastLine}})
		}
	}
}

// addRelationship offers the edge by which an entity was reached.
func (l *layout) addRelationship(c *candidate) {
	via := c.via
	if via == graph.None && c.hit != nil && c.hit.Via != "" {
		via = l.Lookup(c.hit.Via)
	}
	if via != graph.None {
		if text := l.statement(c.id, l.urn(c.id), via, l.urn(via)); text != "" {
			l.page.Add(assemble.Item{Section: relationshipsSection, Text: "- " + text, Kind: "relationship", Needs: []*assemble.Item{l.lines[c.id], l.lastLine}})
		}
	}
}

func (l *layout) addPassages(from, to int) {
	for _, p := range span(l.passages, from, to) {
		l.page.Add(assemble.Item{Section: documentsSection, Text: l.passageText(p), Kind: "passage", Elastic: from == 0,
			Needs: []*assemble.Item{l.lastLine}})
	}
}

func (l *layout) passageText(p search.Passage) string {
	title := `From "` + md.Brief(cmp.Or(p.Title, "untitled"), 120) + `"`
	if p.Heading != "" && p.Heading != p.Title {
		title += `, section "` + md.Brief(p.Heading, 120) + `"`
	}
	// A passage may take a share of the budget, but not crowd out the entities.
	return "- " + title + ", on " + md.Code(p.URN) + ":\n" + md.Quote(md.Clip(p.Text, 3*l.budget()/2))
}

// addProvenance offers a line for each origin not yet named, dated by its
// latest word on these entities.
func (l *layout) addProvenance(candidates []*candidate) {
	latest, first := map[string]*graph.Stamp{}, map[string]*assemble.Item{}
	var order []string
	for _, c := range candidates {
		var stamps []*graph.Stamp
		for _, a := range l.Assertions(c.id) {
			stamps = append(stamps, a.Stamp)
		}
		for _, d := range l.Documents(c.id) {
			stamps = append(stamps, d.Stamp)
		}
		for _, s := range stamps {
			if !l.origins[s.Origin] {
				l.origins[s.Origin], first[s.Origin], latest[s.Origin], order = true, l.lines[c.id], s, append(order, s.Origin)
			} else if was := latest[s.Origin]; was != nil && s.Revision > was.Revision {
				latest[s.Origin] = s
			}
		}
	}
	for _, origin := range order {
		l.page.Add(assemble.Item{Section: provenanceSection, Text: "- " + provenance(latest[origin]), Kind: "origin",
			Needs: []*assemble.Item{first[origin], l.lastLine}})
	}
}

type scoredJSON struct {
	entityJSON
	Score float64 `json:"score"`
}

// assembled is a packed assembly.
type assembled struct {
	assemble.Packed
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
		Notes     []string     `json:"notes,omitempty"`
	}{a.Text, a.Tokens, a.Truncated, a.entities, a.notes}
}
