package query

import (
	"context"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

// The files named show give answers as Go values, for the web page and the
// lineage picture. Each goes through [Engine.Ask], and most read the very
// result that MCP and REST render.

// Card is an entity as a list or a picture shows it.
type Card struct {
	URN, Type, Name, Source string
	Brief                   string // the start of its description
	Placeholder             bool
	// Condition is its worst problem, if it has any: FAILING, FAILING TEST, STALE, WARNING or SKIPPED.
	Condition string
	// Table is the name of a column's table.
	Table string
}

func (v view) card(id graph.ID) Card {
	e := v.Entity(id)
	c := Card{URN: e.URN, Type: e.Type, Name: e.Name, Source: e.Source, Brief: md.Brief(e.Description, briefBytes),
		Placeholder: v.Placeholder(id), Condition: v.condition(id)}
	if e.Type == "column" && v.Parent(id) != graph.None {
		c.Table = v.Entity(v.Parent(id)).Name
	}
	return c
}

func (v view) cards(ids []graph.ID) []Card {
	cards := make([]Card, len(ids))
	for i, id := range ids {
		cards[i] = v.card(id)
	}
	return cards
}

// show asks a question with these parameters, and returns what read makes of the call.
func show[T any](ctx context.Context, e *Engine, params []Param, args map[string]any, read func(*call) (T, error)) (shown T, err error) {
	_, err = e.Ask(ctx, Question{Params: params, answer: func(c *call) (result, error) {
		var err error
		shown, err = read(c)
		return nil, err
	}}, args)
	return shown, err
}

// paramsOf returns the parameters of a command's question.
func paramsOf(command string) []Param {
	return Questions[slices.IndexFunc(Questions, func(q Question) bool { return q.Command == command })].Params
}

// Found is a page of the entities that a search found.
type Found struct {
	Total int
	Hits  []Match
	Notes []string
}

// Match is a hit, with why it matched where its name and description do not say.
type Match struct {
	Card
	Reasons []string
}

// Search answers as search_entities does. With no text it lists what the
// filters keep, the most connected first.
func (e *Engine) Search(ctx context.Context, args map[string]any) (*Found, error) {
	params := slices.Clone(paramsOf("search"))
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
		found := &Found{Total: s.results.Total, Notes: c.notes}
		for _, h := range s.hits {
			found.Hits = append(found.Hits, Match{c.card(h.id), h.reasons()})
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
	end, found := q.Offset+c.args.integer("size"), &Found{Notes: c.notes}
	c.survey.read(c.Graph, func() { found.Total, ids = c.survey.count(keep), c.survey.first(end, keep, mostConnected) })
	for _, card := range c.cards(span(ids, q.Offset, end)) {
		found.Hits = append(found.Hits, Match{Card: card})
	}
	return found
}

// Impact is all that a change reaches.
type Impact struct {
	Of       Card
	Affected []Affected // what people look at comes first
	Types    map[string]int
	Owners   []Owner // the most affected first
	Unowned  int
	Deeper   bool
	Notes    []string
}

// Affected is an entity that a change reaches.
type Affected struct {
	Card
	Distance int
	Via      string // the name of the entity before it
	Owners   []string
	// Possible is set if it is counted with a whole table, and not traced to the column.
	Possible bool
}

// Owner is someone to tell, with how many of the entities in question they own.
type Owner struct {
	Card
	Contact string
	Owns    int
}

func (v view) ownerCard(id graph.ID, owns int) Owner { return Owner{v.card(id), v.address(id), owns} }

// Impact answers as the tool impact does. It takes urn, depth, direction and types.
func (e *Engine) Impact(ctx context.Context, args map[string]any) (*Impact, error) {
	params := slices.DeleteFunc(slices.Clone(paramsOf("impact")), func(p Param) bool {
		return !slices.Contains([]string{"urn", "depth", "direction", "types"}, p.Name)
	})
	return show(ctx, e, params, args, func(c *call) (*Impact, error) {
		answer, err := askImpact(c)
		if err != nil {
			return nil, err
		}
		r := answer.(impactResult)
		shown := &Impact{Of: c.card(r.id), Types: c.countTypes(r.reach.Reached), Deeper: r.reach.Deeper, Notes: c.notes}
		for _, id := range c.first(r.affected, len(r.affected), r.rank) {
			a := Affected{Card: c.card(id), Distance: r.reach.Distance(id), Via: c.Entity(r.reach.Via(id)).Name, Possible: r.reach.WithTable(id)}
			for _, o := range c.Owners(id) {
				a.Owners = append(a.Owners, c.Entity(o).Name)
			}
			shown.Affected = append(shown.Affected, a)
		}
		owners, unowned := r.reach.OwnersToTell(r.affected)
		for _, o := range owners {
			shown.Owners = append(shown.Owners, c.ownerCard(o.ID, o.Count))
		}
		shown.Unowned = unowned
		return shown, nil
	})
}
