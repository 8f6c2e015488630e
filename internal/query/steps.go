package query

import (
	"context"
	"errors"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/query/graphquery"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	stepsTime = 10 * time.Second
	// maxStepsResults is the most entities in one JSON answer; offset gets the rest.
	maxStepsResults = 10_000
)

type stepsResult struct {
	*call
	entities []graph.ID
	count    bool
}

func askSteps(c *call) (result, error) {
	q, err := graphquery.Parse(c.args.text("steps"))
	if err != nil {
		return nil, fail(InvalidArgument, "%s", md.Line(err.Error()))
	}
	ctx, cancel := context.WithTimeout(c.ctx, stepsTime)
	defer cancel()
	found, err := q.Run(ctx, c.Graph, c.resolve, c.FromColumns)
	if errors.Is(err, context.DeadlineExceeded) && c.ctx.Err() == nil {
		return nil, fail(InvalidArgument, "The query was stopped after %v. Narrow it early, with start or type, or give follow a depth.", stepsTime)
	} else if err != nil {
		return nil, err
	}
	if found.Emptied != "" {
		c.note("nothing was left after %s.", found.Emptied)
	}
	for _, step := range found.Idle {
		c.note("%s removed nothing, since nothing in the graph matches it; check its spelling.", step)
	}
	return stepsResult{c, found.Entities, q.Count}, nil
}

// rank puts columns and tests last.
func (r stepsResult) rank(id graph.ID) int {
	return cmpbool.FalseFirst(impact.IsPart(r.Type(id)), false)
}

func (r stepsResult) markdown() string {
	p := &assemble.Page{Head: []string{"# " + md.Count(len(r.entities), "entity") + " found"}}
	if len(r.entities) > 0 {
		p.Add(assemble.Item{Text: "By type: " + md.Tally(r.CountTypes(r.entities), 20), Kind: "summary line"})
	}
	if !r.count {
		l := r.listing(r.entities, r.rank)
		p.Head = append(p.Head, pageNote(l.offset, len(r.entities))...)
		l.add(p, len(l.ids), func(id graph.ID) (string, string) { return "", "- " + r.Mention(id) })
		l.describe(p)
		p.Beyond, p.Fetch = l.beyond, l.next
	}
	return r.pack(p).Text
}

func (r stepsResult) body() any {
	offset, entities := r.args.integer("offset"), []describe.Ref{}
	if !r.count {
		for _, id := range span(r.First(r.entities, offset+maxStepsResults, r.rank), offset, offset+maxStepsResults) {
			entities = append(entities, r.RefTo(id))
		}
	}
	return struct {
		Total     int            `json:"total"`
		Types     map[string]int `json:"types"`
		Entities  []describe.Ref `json:"entities"`
		Truncated bool           `json:"truncated"`
		Notes     []string       `json:"notes,omitempty"`
	}{len(r.entities), r.CountTypes(r.entities), entities, !r.count && offset+len(entities) < len(r.entities), r.notes}
}
