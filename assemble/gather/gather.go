// Package gather finds the context that a task needs in a graph, and lays it out for the packer of
// package assemble. Its phases are seeds, expansion, ranking, documents and layout.
package gather

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/search"
)

const (
	documentsFrom = 30   // entities whose documents are read
	minPassage    = 0.05 // the least score of a passage that is worth quoting from a neighbour
)

// candidate is an entity that may go into an assembled answer.
type candidate struct {
	id        graph.ID
	score     float64
	basis     basis // what gave it that score
	seed      bool
	hit       *search.Hit // if the search found it
	reached   *Reached    // if the task's change reaches it
	direction graph.Direction
	distance  int      // from the nearest seed; 0 if only the search found it
	via       graph.ID // the entity before it on the way from that seed
}

// basis is a reason for which an entity can be scored.
type basis int

const (
	byName    basis = iota // the query or seed_urns names it
	bySearch               // it matches the query
	byPlace                // it lies near a seed
	byTrouble              // something is wrong with it
	byPath                 // a problem reaches a seed through it
	byTool                 // it is a tool that fits the task
	byChange               // the change that the task plans reaches it
)

// raise gives a candidate a score, unless it has a better one.
func (c *candidate) raise(score float64, b basis) {
	if score > c.score {
		c.score, c.basis = score, b
	}
}

// Task is what context is wanted for.
type Task struct {
	Query string
	// Intent is debug, build, analyze, govern or general.
	Intent string
	// Seeds are the entities to start from. If there is none, the query gives them.
	Seeds         []graph.ID
	Depth, Budget int
	// Callable says which tools may be offered: those whose URN starts with one of
	// the prefixes, and that are allowed. If it is nil, every backend's are.
	Callable func() (prefixes []string, allowed func(urn string) bool)
}

// Sources answer what the graph alone cannot.
type Sources interface {
	Search(q search.Query) (search.Results, error)
	// Passages ranks the passages of some entities' documents against a text.
	Passages(text string, urns []string) ([]search.Passage, error)
	// Recent lists the recent changes that could have broken what a walk upstream reached, the newest first.
	Recent(upstream *graph.Reach) ([]Event, error)
	// Follow works out what a change reaches, listing so many entities at most. The verb
	// is "renaming" or "removing" for a column, and "" for the upgrade of an MCP server.
	Follow(id graph.ID, verb string, most int) (*Change, error)
}

// Context is what was gathered for a task.
type Context struct {
	Seeds []graph.ID
	// Upstream lists the seeds and all upstream of them, if the task is to find what is wrong.
	Upstream []graph.ID
	// Troubled reports whether any of those is failing or stale.
	Troubled bool
	// Unknown is an identifier in the query that names no entity, if there is one.
	Unknown string
	// Notes say what the asker should know about how the task was read.
	Notes []string

	found *assembly
}

// assembly is a context in the making.
type assembly struct {
	describe.View
	task       Task
	sources    Sources
	context    Context
	intent     intent
	seeds      []graph.ID
	candidates []*candidate   // the best first
	crowded    map[string]int // by type: reached, but kept out so that a hub does not flood the answer
	lineage    impact.Neighbourhood
	troubles   []trouble
	trails     []trail
	suspects   []Event
	passages   []search.Passage
	tools      []graph.ID // that fit the task, the best first
	change     *Change    // if the task is one change whose reach is known
}

func (a *assembly) note(format string, args ...any) {
	a.context.Notes = append(a.context.Notes, fmt.Sprintf(format, args...))
}

// Find gathers a task's context from a graph.
func Find(g *graph.Graph, sources Sources, task Task) (*Context, error) {
	intent, known := intents[task.Intent]
	if !known {
		return nil, fmt.Errorf("the intent is %q, and must be one of %v", task.Intent, slices.Sorted(maps.Keys(intents)))
	}
	a := &assembly{View: describe.Of(g), task: task, sources: sources, intent: intent, crowded: map[string]int{}}
	for _, phase := range []func() error{a.findSeeds, a.findChange, a.explore, a.rank, a.findPassages} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	a.context.Seeds, a.context.Troubled, a.context.found = a.seeds, len(a.troubles) > 0, a
	return &a.context, nil
}

func (a *assembly) rank() error {
	slices.SortFunc(a.candidates, func(x, y *candidate) int {
		return cmp.Or(cmpbool.FalseFirst(!x.seed, !y.seed), cmp.Compare(y.score, x.score), a.Compare(x.id, y.id))
	})
	return nil
}

// span is items[from:to], as far as there are any.
func span[T any](items []T, from, to int) []T {
	return items[min(from, len(items)):min(max(from, to), len(items))]
}

// explore gathers the seeds' surroundings, what the intent looks for in them, and the tools that fit.
func (a *assembly) explore() error {
	if len(a.seeds) == 0 || a.change != nil {
		return nil
	}
	a.expand()
	switch {
	case a.task.Intent == "govern":
		a.findTrails()
	case a.debugs():
		upstream := a.AllUpstream(a.seeds...)
		a.context.Upstream = slices.Concat(upstream.Levels...)
		a.findTroubles(upstream)
		if err := a.findSuspects(upstream); err != nil {
			return err
		}
	}
	return a.findTools()
}

// findPassages ranks the passages of the best entities' documents, by how well
// they answer the query and how much their entity matters.
func (a *assembly) findPassages() error {
	var urns []string
	worth := map[string]float64{}
	for _, c := range a.candidates {
		if len(urns) < documentsFrom && len(a.Documents(c.id)) > 0 {
			urn := a.Entity(c.id).URN
			urns, worth[urn] = append(urns, urn), c.score
		}
	}
	if len(urns) == 0 {
		return nil
	}
	passages, err := a.sources.Passages(a.passageQuery(), urns)
	if err != nil {
		return err
	}
	quoted := map[string]bool{}
	for _, p := range passages {
		// Something is always quoted from an entity that matters most.
		if p.Score < minPassage && (quoted[p.URN] || worth[p.URN] < seedShare) {
			continue
		}
		quoted[p.URN] = true
		p.Score = worth[p.URN] * worth[p.URN] * (0.4 + 0.6*p.Score/max(passages[0].Score, minPassage))
		a.passages = append(a.passages, p)
	}
	slices.SortStableFunc(a.passages, func(x, y search.Passage) int { return cmp.Compare(y.Score, x.Score) })
	seen := map[[2]string]bool{} // a document can be attached to several entities
	a.passages = slices.DeleteFunc(a.passages, func(p search.Passage) bool {
		key := [2]string{p.Title, p.Text}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	return nil
}
