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
	mostUnread    = 1000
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
	Unread            []string // the recorded gaps, a line each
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
		for _, id := range worst {
			o.Problems = append(o.Problems, c.ProblemCards(c.Problems(id)[:1])...)
		}
		o.Repositories, o.Gaps = c.coverage(), c.allGaps(c.WholeGaps())
		o.NoRuns = slices.ContainsFunc(o.Gaps, func(g impact.Gap) bool { return g.Code == graph.GapNoRuns })
		for _, gap := range span(c.Gaps(), 0, mostUnread) {
			o.Unread = append(o.Unread, GapLine(gap))
		}
		o.Central = c.Cards(central)
		o.Recent, err = c.latestChanges()
		return o, err
	})
}

// Change is an entry of history.
type Change struct {
	graph.Stamp
	// Card has no Type if the entity is gone, and no URN if the entry stands for a whole import.
	Card describe.Card
	Kind string
	Text string // a line of Markdown
	Diff string
}

func (v view) shownChange(c change) Change {
	shown := Change{Stamp: *c.Stamp, Kind: changeKinds[c.Kind], Text: c.Text, Diff: c.Diff}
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
	Total   int
	Changes []Change
	Notes   []string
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
	changes, offset := r.(changesResult).changes, c.args.integer("offset")
	h := &History{Total: len(changes), Notes: c.notes}
	for _, ch := range span(changes, offset, offset+size) {
		h.Changes = append(h.Changes, c.shownChange(ch))
	}
	return h, nil
}
