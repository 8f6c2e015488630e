package query

import (
	"context"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/search"
)

// Found is a page of the entities that a search found.
type Found struct {
	Total int
	Hits  []Match
	Notes []string
	// View is the graph that was searched.
	View describe.View
}

// Match is a hit, with why it matched where its name and description do not say.
type Match struct {
	describe.Card
	Reasons []string
}

// Search answers as search_entities does. With no text it lists what the
// filters keep, the most connected first.
func (e *Engine) Search(ctx context.Context, args map[string]any) (*Found, error) {
	params := slices.Clone(questionOf("search").Params)
	params[0].Required = false
	return show(ctx, e, params, args, func(c *call) (*Found, error) {
		if c.args.text("text") == "" {
			return c.browse(), nil
		}
		r, err := askSearch(c)
		if err != nil {
			return nil, err
		}
		s := r.(searchResult)
		found := &Found{Total: s.results.Total, Notes: c.notes, View: c.View}
		for _, h := range s.hits {
			found.Hits = append(found.Hits, Match{c.Card(h.id), describe.Reasons(h.Hit)})
		}
		return found, nil
	})
}

func (c *call) browse() *Found {
	q := search.Query{Types: c.args.types(), Source: c.args.text("source"), Offset: c.args.integer("offset")}
	keep := func(k class) bool {
		return !k.placeholder && (len(q.Types) > 0 || !impact.IsPart(k.typ)) && typeFilter(q.Types).keeps(k.typ) &&
			(q.Source == "" || typeFilter(strings.Split(k.sources, "\n")).names(q.Source))
	}
	var ids []graph.ID
	end, found := q.Offset+c.args.integer("size"), &Found{Notes: c.notes, View: c.View}
	c.survey.read(c.Graph, func() { found.Total, ids = c.survey.count(keep), c.survey.first(end, keep, mostConnected) })
	for _, card := range c.Cards(span(ids, q.Offset, end)) {
		found.Hits = append(found.Hits, Match{Card: card})
	}
	return found
}
