package gather

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

// The sections of an assembled answer, in their order.
const (
	causesSection        = "Likely causes"
	placesSection        = "Where it points"
	changeSection        = "What the change reaches"
	filesSection         = "Files that name it"
	programsSection      = "Source files that may matter"
	valuesSection        = "Where its values come from"
	routeSection         = "The way that the column must take"
	seedsSection         = "Seed entities"
	trailsSection        = "Tagged data"
	relatedSection       = "Related entities"
	othersSection        = "Nearest matches, none of them certain"
	toolsSection         = "Tools for this task (run with call_tool)"
	relationshipsSection = "Relationships"
	documentsSection     = "Documents"
	provenanceSection    = "Provenance"
)

const (
	// essential is the score from which an entity is followed by its site and its edge.
	essential = 0.6
	// So many columns are named of a seed, and of another table.
	seedColumns, relatedColumns = 30, 12
	// fewCauses come before the best passage.
	fewCauses = 3
	// fewDescribed is how many entities besides the seeds get more than a line.
	fewDescribed = 5
)

// layout offers an assembly's parts to a page, in order of worth.
type layout struct {
	*assembly
	citer    Citer
	page     *assemble.Page
	lines    map[graph.ID]*assemble.Item // where each entity is first named
	lastLine *assemble.Item
	quoted   map[graph.Site]bool
	cited    []citation
	origins  map[string]bool
}

// Citer words where facts come from, as Markdown.
type Citer interface {
	// Where goes on from an entity's name with its sites, or is "" if there is none.
	Where(sites []graph.Site) string
	// Source names a repository with its commit, or another origin with its revision.
	Source(s *graph.Stamp) string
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

// Faults lists the problems among the likely causes, the likeliest first.
func (l *Layout) Faults() (problems []impact.Problem) {
	for _, c := range l.laid.causes {
		if c.problem != nil {
			problems = append(problems, *c.problem)
		}
	}
	return problems
}

// Passages lists those that were chosen for quoting, the best first.
func (l *Layout) Passages() []search.Passage { return l.laid.passages }

// Lay offers the context's parts to a page, after the gaps that bear on it. A gap with no message is not shown, but still forbids an all-clear.
// What is not relevant is not offered, so it neither fills a large budget nor counts as left out of a small one.
func (c *Context) Lay(citer Citer, gaps []graph.Gap) *Layout {
	a := c.found
	relevant := slices.DeleteFunc(slices.Clone(a.candidates), func(c *candidate) bool { return !a.isRelevant(c) })
	l := layout{assembly: a, citer: citer, page: &assemble.Page{Head: a.head(len(relevant), gaps), Beyond: maps.Clone(a.crowded)},
		lines: map[graph.ID]*assemble.Item{}, quoted: map[graph.Site]bool{}, origins: map[string]bool{}}
	l.page.Sections(causesSection, placesSection, changeSection, filesSection, valuesSection, routeSection, programsSection, seedsSection, trailsSection,
		relatedSection, othersSection, toolsSection, relationshipsSection, documentsSection, provenanceSection)
	l.page.Fetch = func() string {
		return "Raise token_budget, or list them with get_context, impact, get_documents or what_changed."
	}

	seeds, related := relevant[:len(a.seeds)], relevant[len(a.seeds):]
	lesser := slices.IndexFunc(related, func(c *candidate) bool { return c.score < essential })
	if lesser < 0 {
		lesser = len(related)
	}
	l.addEntities(span(seeds, 0, 1))
	for _, g := range gaps {
		// Of an alert, the head has said all that there is to say about runs.
		if g.Message != "" && (g.Code != graph.GapNoRuns || len(a.KeepType(a.seeds, graph.KindAlert)) == 0) {
			l.page.Add(assemble.Item{Text: "Gap: " + g.Message, Kind: "gap"})
		}
	}
	if a.change != nil {
		l.addEntities(slices.DeleteFunc(slices.Clone(relevant), func(c *candidate) bool { return !c.seed && c.basis != bySearch }))
	}
	l.addChange()
	l.addCauses(0, fewCauses)
	l.addPlaces()
	l.addValues()
	l.addRoute()
	l.addPrograms()
	l.addEntities(seeds)
	for _, c := range span(seeds, 0, searchedSeeds) {
		l.addBrief(c)
	}
	l.addOwners()
	l.addPassages(0, 1)
	l.addCauses(fewCauses, len(a.causes))
	for _, id := range span(a.seeds, 0, 1) {
		l.cite(id, l.lines[id])
	}
	l.addProvenance()
	l.addTools(0, 1)
	l.addEntities(related[:lesser])
	l.addTools(1, fewTools)
	for _, t := range a.trails {
		l.page.Add(assemble.Item{Section: trailsSection, Text: l.trailText(t, max(3, a.task.Budget/200)), Kind: "tag", Elastic: true})
	}
	l.addEntities(related[lesser:])
	// From here on, nothing is shown unless every entity has its line.
	l.addUses()
	for i, c := range seeds {
		l.addSeedDetails(c, i == 0)
	}
	l.addPassages(1, len(a.passages))
	if len(a.seeds) == 0 {
		return &Layout{Page: l.page, laid: &l}
	}
	l.addRelationships(related[:lesser])
	if len(a.causes) == 0 && a.aim != aimOwner || a.task.Intent == "govern" {
		for _, c := range span(slices.DeleteFunc(slices.Clone(related), func(c *candidate) bool { return impact.IsParty(a.Type(c.id)) }), 0, fewDescribed) {
			l.addMatchDetails(c)
		}
	}
	l.addProvenance()
	return &Layout{Page: l.page, laid: &l}
}

func (a *assembly) head(total int, gaps []graph.Gap) []string {
	for typ, n := range a.crowded {
		if typ != "problem" && typ != "tag" && typ != "file" {
			total += n
		}
	}
	head := []string{fmt.Sprintf("# %s found for %s", md.Count(total, "entity"), describe.Quoted(a.task.Query))}
	switch {
	case len(a.Origins()) == 0:
		return append(head, describe.EmptyGraph)
	case a.context.Whole && len(a.seeds) == 0 && len(gaps) > 0:
		return append(head, "Cannot tell: no alert is firing and no failure is recorded, but not all was read.")
	case a.context.Whole && len(a.seeds) == 0:
		return append(head, "No failure, staleness or firing alert is recorded.")
	case total+len(a.places)+len(a.holders)+len(a.programs) == 0:
		return append(head, "Nothing in the graph matches. Try other words, or name an entity in seed_urns.")
	case len(a.seeds) == 0:
		return head
	}
	summary := fmt.Sprintf("Intent %s, %s, depth %d.", a.task.Intent, md.Count(len(a.seeds), "seed"), a.task.Depth)
	if a.change != nil && a.aim != aimReaders && a.aim != aimSources {
		summary = "The task is taken as a change, which is followed to any depth."
	}
	if a.debugs() && !a.context.Troubled {
		switch {
		case slices.ContainsFunc(gaps, func(g graph.Gap) bool { return g.Code == graph.GapNoRuns }):
			summary = "Cannot tell whether anything at or upstream of the seeds is failing or stale, for want of run results. " + summary
		case slices.ContainsFunc(a.causes, func(c cause) bool { return c.missing != nil }):
		case len(gaps)+len(a.unknown) > 0:
			summary += " Nothing failing or stale was found at or upstream of the seeds, but not all was read."
		default:
			summary += " No failure or staleness is recorded at or upstream of the seeds."
		}
	}
	return append(head, summary)
}
