package query

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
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
	hit       *hit // if the search found it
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

// assembly is the context gathered for a task.
type assembly struct {
	*call
	intent     intent
	seeds      []graph.ID
	candidates []*candidate   // the best first
	crowded    map[string]int // by type: reached, but kept out so that a hub does not flood the answer
	lineage    neighbourhood
	troubles   []trouble
	trails     []trail
	suspects   []change
	passages   []search.Passage
	tools      []graph.ID // that fit the task, the best first
	gaps       []impact.Gap
	change     *impactResult // if the task is one change whose reach is known
}

// askAssemble runs the first four phases: seeds, expansion, ranking and
// documents. Packing is the fifth.
func askAssemble(c *call) (result, error) {
	a := &assembly{call: c, intent: intents[c.args.text("intent")], crowded: map[string]int{}}
	if err := a.findSeeds(); err != nil {
		return nil, err
	}
	if err := a.findChange(); err != nil {
		return nil, err
	}
	if len(a.seeds) > 0 {
		if a.change == nil {
			if err := a.explore(); err != nil {
				return nil, err
			}
		}
		slices.SortFunc(a.candidates, func(x, y *candidate) int {
			return cmp.Or(cmpbool.FalseFirst(!x.seed, !y.seed), cmp.Compare(y.score, x.score), c.Compare(x.id, y.id))
		})
		if err := a.findPassages(); err != nil {
			return nil, err
		}
		if err := a.findGaps(); err != nil {
			return nil, err
		}
		c.noteChangedFiles(a.seeds...)
	}
	return a.packed(), nil
}

// explore gathers the seeds' surroundings, what the intent looks for in them, and the tools that fit.
func (a *assembly) explore() error {
	a.expand()
	switch {
	case a.args.text("intent") == "govern":
		a.findTrails()
	case a.debugs():
		upstream := a.allUpstream(a.seeds...)
		a.findTroubles(upstream)
		if err := a.findSuspects(upstream); err != nil {
			return err
		}
	}
	return a.findTools()
}

// findGaps finds what was not read that bears on the task.
func (a *assembly) findGaps() error {
	if a.change != nil {
		a.gaps = a.change.gaps
		return nil
	}
	about := a.seeds
	if a.debugs() {
		if about = slices.Concat(a.allUpstream(a.seeds...).Levels...); len(a.troubles) == 0 {
			a.gaps = append(a.NoRuns(about), a.Undescribed(about)...)
		}
	} else if a.args.text("intent") == "build" {
		files, err := impact.Mentions(a.ctx, a.current, a.Graph, a.seeds[0])
		if err != nil {
			return err
		}
		if len(files) > 0 {
			a.note("the name of %s is in %s; impact lists them.", a.label(a.seeds[0]), md.Count(len(files), "file"))
		}
		if a.IsData(a.seeds[0]) {
			a.gaps = impact.NoBI(a.Graph)
		}
	}
	recorded, err := a.Touching(a.ctx, a.current, a.searched, about)
	a.gaps = append(a.gaps, impact.Summarize(slices.DeleteFunc(recorded, func(g graph.Gap) bool { return g.Code == graph.GapColumnLineage }))...)
	return err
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
	passages, err := a.catalog.PassagesIn(a.ctx, a.current, a.passageQuery(), urns)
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
