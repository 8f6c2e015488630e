// Package gather finds the context that a task needs in a graph, and lays it out for the packer of
// package assemble. Its phases are seeds, expansion, ranking, documents and layout.
package gather

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sextant/sextant/assemble/gather/internal/pasted"
	"github.com/sextant/sextant/assemble/gather/locate"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/search"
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
	byKind                 // it is of the kind that the task asks for
	byRoute                // a column that the task wants must pass through it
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
	// Change, if set, says what is to be done to what the query or the seeds name.
	Change string
	// Seeds are the entities to start from. If there is none, the query gives them.
	Seeds         []graph.ID
	Depth, Budget int
	// Callable says which tools may be offered: those whose URN starts with one of
	// the prefixes, and that are allowed. If it is nil, every backend's are.
	Callable func() (prefixes []string, allowed func(urn string) bool)
}

// Sources answer what the graph alone cannot.
type Sources interface {
	Index
	Checkouts
	// Recent lists the recent changes that could have broken some files, or what a walk upstream reached.
	Recent(upstream *graph.Reach, files []graph.Site) ([]Event, error)
	// Troubled lists the worst few entities of a kind, or of any, that have a problem, and counts them all.
	Troubled(kind string, most int) (worst []graph.ID, total int)
	// Follow works out what a change reaches.
	Follow(Plan) (*Change, error)
}

// Index searches the graph.
type Index interface {
	Search(q search.Query) (search.Results, error)
	// Passages ranks the passages of some entities' documents against a text.
	Passages(text string, urns []string) ([]search.Passage, error)
}

// Checkouts are the files of the imported repositories.
type Checkouts interface {
	impact.Texts
	Paths(ctx context.Context) ([]graph.Site, error)
	// FileOwners gives URNs, which the graph lacks if they own nothing in it.
	FileOwners(file graph.Site) []string
	// Repository returns nil for a name that is no imported repository's.
	Repository(name string) *locate.Repository
}

// Context is what was gathered for a task.
type Context struct {
	Seeds []graph.ID
	// Upstream lists the seeds and all upstream of them, if the task is to find what is wrong.
	Upstream []graph.ID
	// Troubled reports whether any of those is failing or stale.
	Troubled bool
	// Whole reports whether the task asks what is wrong anywhere in the graph.
	Whole bool
	// Notes say what the asker should know about how the task was read.
	Notes []string

	found *assembly
}

// assembly is a context in the making.
type assembly struct {
	describe.View
	ctx     context.Context
	task    Task
	sources Sources
	context Context

	// What the query says.
	clues        pasted.Clues
	aim          aim
	wantedKind   string
	intent       intent
	unknown      []string      // the names in it that the graph lacks
	field        string        // of the messages among the seeds, if it names one
	noSuchColumn bool          // it names a column that its table lacks, so it is not about the whole table
	holders      []impact.File // the files that have those
	places       []place
	programs     []graph.Site // the source files that fit it

	seeds      []graph.ID
	spelled    bool // the seeds' names are in the query, as plain words
	located    bool // the matches were ranked as definitions in a repository
	weak       bool // no search was confident of any of them
	candidates []*candidate
	known      map[graph.ID]*candidate
	crowded    map[string]int // by type: relevant, but kept out so that a hub does not flood the answer
	crowdedOut map[graph.ID]bool

	change       *Change      // if the task is a change whose reach is known
	values       *graph.Reach // from the columns that it asks about to their sources
	route        *route
	causes       []cause  // the likeliest first
	suspectNames []string // that an error complains of
	trails       []trail
	passages     []search.Passage
	tools        []graph.ID // that fit the task, the best first

	files map[quotedFile][]string // the lines of those that have been read
}

func (a *assembly) note(format string, args ...any) {
	a.context.Notes = append(a.context.Notes, fmt.Sprintf(format, args...))
}

// Find gathers a task's context from a graph.
func Find(ctx context.Context, g *graph.Graph, sources Sources, task Task) (*Context, error) {
	intent, known := intents[task.Intent]
	if !known {
		return nil, fmt.Errorf("the intent is %q, and must be one of %v", task.Intent, slices.Sorted(maps.Keys(intents)))
	}
	a := &assembly{View: describe.Of(g), ctx: ctx, task: task, sources: sources, clues: pasted.Read(task.Query), intent: intent,
		known: map[graph.ID]*candidate{}, crowded: map[string]int{}, files: map[quotedFile][]string{}}
	a.readQuery()
	for _, phase := range []func() error{a.findSeeds, a.findChange, a.explore, a.rank, a.findPassages} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	a.context.Seeds, a.context.found = a.seeds, a
	return &a.context, nil
}

func (a *assembly) rank() error {
	for _, c := range a.candidates {
		if !c.seed && a.isBoilerplate(c.id) {
			c.score /= 4
		}
	}
	slices.SortStableFunc(a.candidates, func(x, y *candidate) int {
		return cmp.Or(cmpbool.FalseFirst(!x.seed, !y.seed), cmp.Compare(y.score, x.score), a.Compare(x.id, y.id))
	})
	return nil
}

// isRelevant reports whether a candidate has earned a line.
func (a *assembly) isRelevant(c *candidate) bool {
	return c.seed || c.reached != nil || c.basis == byTool || c.score >= a.leastValue()
}

// span is items[from:to], as far as there are any.
func span[T any](items []T, from, to int) []T {
	return items[min(from, len(items)):min(max(from, to), len(items))]
}

// explore gathers the seeds' surroundings, what the task looks for in them, and the tools that fit.
func (a *assembly) explore() error {
	if len(a.seeds) == 0 && len(a.places) > 0 && a.debugs() {
		return a.findCauses()
	} else if len(a.seeds) == 0 || a.change != nil {
		return nil
	}
	a.findValues()
	a.findRoute()
	a.expand()
	switch {
	case a.task.Intent == "govern":
		a.findTrails()
	case a.debugs():
		if err := a.findCauses(); err != nil {
			return err
		}
	}
	if a.wantedKind != "" && len(a.KeepType(a.seeds, a.wantedKind)) == 0 {
		for _, direction := range []graph.Direction{graph.Upstream, graph.Downstream} {
			a.addNearest(a.Walk(graph.Walk{From: a.seeds, Direction: direction, Depth: impact.MaxDepth}), direction, a.wantedKind, fewJobs)
		}
	}
	if a.aim == aimOwner {
		return nil
	}
	return a.findTools()
}
