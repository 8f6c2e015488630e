package query

import (
	"context"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	fewOnOverview = 8
	fewRecent     = 6
)

// Census is what a graph holds.
type Census struct {
	graph.Counts
	Revision int64
	Sources  map[string]int
}

// Census counts the graph.
func (e *Engine) Census(ctx context.Context) (Census, error) {
	return show(ctx, e, nil, nil, func(c *call) (census Census, _ error) {
		c.survey.read(c.Graph, func() { census = c.survey.census() })
		return census, nil
	})
}

// Overview is a graph at a glance.
type Overview struct {
	Census
	// Problems are the worst few of Troubled. Skipped runs follow from those, and are only counted.
	Problems          []describe.Problem
	Troubled, Skipped int
	Recent            []Change
	Central           []describe.Card // the most connected
	Repositories      []Coverage
	Gaps              []impact.Gap
	Alerts            []describe.Problem // the first few that are firing
	Firing            int
	NoRuns            bool
}

// Overview says what is in the graph, what is failing and what changed lately.
func (e *Engine) Overview(ctx context.Context) (*Overview, error) {
	return show(ctx, e, nil, nil, func(c *call) (o *Overview, err error) {
		var worst, central []graph.ID
		s, troubled := c.survey, func(k class) bool { return k.troubled && k.worst != impact.Skipped }
		s.read(c.Graph, func() {
			o = &Overview{Census: s.census(), Troubled: s.count(troubled), Skipped: s.count(func(k class) bool { return k.troubled && k.worst == impact.Skipped })}
			worst = s.first(fewOnOverview, troubled, func(k class) int { return int(k.worst) })
			central = s.first(fewOnOverview, class.isWhole, mostConnected)
		})
		o.Problems = c.worstProblems(worst)
		o.Repositories, o.Gaps = c.coverage(), c.allGaps(c.WholeGaps())
		o.NoRuns = slices.ContainsFunc(o.Gaps, func(g impact.Gap) bool { return g.Code == graph.GapNoRuns })
		firing := slices.DeleteFunc(slices.Collect(c.OfType(graph.KindAlert)), func(id graph.ID) bool { return c.Firing(id, id) == "" })
		o.Alerts, o.Firing = c.worstProblems(c.FirstByURN(firing, fewOnOverview)), len(firing)
		o.Central = c.Cards(central)
		o.Recent, err = c.latestChanges()
		return o, err
	})
}

// Troubled returns a page of the entities that have a problem, the worst first, and how many there are.
func (e *Engine) Troubled(ctx context.Context, offset, size int) (page []describe.Problem, total int, err error) {
	page, err = show(ctx, e, nil, nil, func(c *call) ([]describe.Problem, error) {
		var ids []graph.ID
		troubled := func(k class) bool { return k.troubled }
		c.survey.read(c.Graph, func() {
			total, ids = c.survey.count(troubled), c.survey.first(offset+size, troubled, func(k class) int { return int(k.worst) })
		})
		return c.worstProblems(span(ids, offset, offset+size)), nil
	})
	return page, total, err
}

func (v view) worstProblems(ids []graph.ID) (problems []describe.Problem) {
	for _, id := range ids {
		problems = append(problems, v.ProblemCards(span(v.Problems(id), 0, 1))...)
	}
	return problems
}

// Change is an entry of history.
type Change struct {
	graph.Stamp
	// Card has no Type if the entity is gone, and no URN if the entry stands for a whole import.
	Card  describe.Card
	Kind  string
	Text  string // a line of Markdown
	Texts *history.Rewrite
	// Commit, if set, is all that the entry has.
	Commit *history.Commit
}

func (v view) shownChange(c change) Change {
	shown := Change{Stamp: *c.Stamp, Kind: changeKinds[c.Kind], Text: c.Text, Texts: c.Texts}
	urn := v.changedURN(c)
	if id := v.Lookup(urn); id != graph.None {
		shown.Card = v.Card(id)
	} else if table, column, _ := strings.Cut(urn, "#"); v.Lookup(table) != graph.None { // a column that is gone leads to its table
		shown.Card = describe.Card{URN: table, Type: "column", Name: column, Table: v.Entity(v.Lookup(table)).Name}
	} else {
		shown.Card = describe.Card{URN: urn, Name: urn}
	}
	return shown
}

// latestChanges gives the weightiest few changes of each of the last revisions.
// It counts a large import without reading it.
func (c *call) latestChanges() (latest []Change, err error) {
	err = c.history(func(tx *store.Tx) error {
		revisions, err := tx.Revisions(max(tx.Oldest(), c.Revision()-2*fewOnOverview)+1, c.Revision())
		if err != nil {
			return err
		}
		for _, r := range slices.Backward(revisions) {
			if len(latest) >= fewRecent {
				break
			}
			if r.Added > bulkLoad && r.Removed == 0 || r.Added+r.Removed > readTogether {
				latest = append(latest, Change{Stamp: r.Stamp, Kind: changeKinds[history.Arrival], Text: "imported " + md.Count(r.Added, "fact")})
				continue
			}
			changes, err := c.changesIn(tx, []store.Revision{r}, nil)
			if err != nil {
				return err
			}
			for _, ch := range span(changes, 0, max(1, fewRecent/len(revisions))) {
				latest = append(latest, c.shownChange(ch))
			}
		}
		return nil
	})
	return latest, err
}

// History is a page of changes, the newest first.
type History struct {
	Total    int
	Changes  []Change
	OfEntity bool
	Gaps     []graph.Gap
	Notes    []string
}

// History answers as what_changed does, with at most size changes, but only counts a vast import.
func (e *Engine) History(ctx context.Context, args map[string]any, size int) (*History, error) {
	return show(ctx, e, questionOf("changes").Params, args, func(c *call) (*History, error) { return c.pageOfHistory(size, readTogether) })
}

func (c *call) pageOfHistory(size, skimPast int) (*History, error) {
	c.skimPast = skimPast
	r, err := askChanges(c)
	if err != nil {
		return nil, err
	}
	found, offset := r.(changesResult), c.args.integer("offset")
	events := found.events()
	h := &History{Total: len(events), OfEntity: found.subject != "", Gaps: found.gaps, Notes: c.notes}
	for _, e := range span(events, offset, offset+size) {
		if e.commit != nil {
			h.Changes = append(h.Changes, Change{Commit: e.commit})
		} else {
			h.Changes = append(h.Changes, c.shownChange(e.change))
		}
	}
	return h, nil
}
