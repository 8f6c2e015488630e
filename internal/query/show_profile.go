package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/impact"
)

// fewRelated is how many entities of one relationship a profile names.
const fewRelated = 8

// Profile is all that is known of one entity.
type Profile struct {
	Card
	Record *graph.Entity
	// Description is its own or, for a column, the one that it inherits.
	Description string
	Parent      *Card // of a column or test
	Details     [][2]string
	Owners      []Owner
	Problems    []Problem
	Health      string // Markdown: what is well, if anything is known to be
	Columns     []Column
	Relations   []Relation
	Documents   []graph.Attachment
	Assertions  []graph.Assertion
	Notes       []string
}

// Problem is something wrong with an entity, whose Condition it gives.
type Problem struct {
	Card
	Text    string // Markdown: which check, and when
	Message string // plain text, as its tool wrote it
}

// Column is a column of a table.
type Column struct {
	Card
	DataType, Description string
	InheritedFrom         string
	Tags                  []string
	Tests                 []Card // named by their kind, if they have one
}

// Relation is the edges of one type that leave an entity, or that reach it.
type Relation struct {
	Type     string
	Outgoing bool
	Total    int
	First    []Related
}

// Related is the far end of an edge.
type Related struct {
	Card
	Properties graph.Properties
	Origin     string
	Inferred   bool
}

// Profile describes an entity. Its cost follows the entity's own edges, and it walks no further.
func (e *Engine) Profile(ctx context.Context, urn string) (*Profile, error) {
	return show(ctx, e, []Param{urnParam}, map[string]any{"urn": urn}, func(c *call) (*Profile, error) {
		id, err := c.resolve(c.args.text("urn"))
		if err != nil {
			return nil, err
		}
		c.noteChangedFiles(id)
		problems := c.Problems(id)
		p := &Profile{Card: c.card(id), Record: c.Entity(id), Description: c.Entity(c.describer(id)).Description,
			Problems: c.shownProblems(problems), Health: strings.Join(c.health(id)[len(problems):], ""),
			Relations: c.relations(id), Documents: c.Documents(id), Assertions: c.Assertions(id), Notes: c.notes}
		if parent := c.Parent(id); parent != graph.None {
			p.Parent = new(c.card(parent))
		}
		for key, value := range p.Record.Properties.All() {
			if !slices.Contains(shownElsewhere, key) {
				p.Details = append(p.Details, [2]string{key, value})
			}
		}
		if rows := c.State(id, "rows"); rows != "" {
			p.Details = append(p.Details, [2]string{"rows", rows})
		}
		for _, owner := range c.Owners(id) {
			p.Owners = append(p.Owners, c.ownerCard(owner, 1))
		}
		for _, column := range c.Columns(id) {
			p.Columns = append(p.Columns, c.shownColumn(column))
		}
		return p, nil
	})
}

func (v view) shownProblems(problems []impact.Problem) []Problem {
	shown := make([]Problem, len(problems))
	for i, p := range problems {
		text, message := v.account(p)
		shown[i] = Problem{v.card(p.Entity), text, message}
		shown[i].Condition = p.Severity.String()
	}
	return shown
}

func (v view) shownColumn(id graph.ID) Column {
	p, from := v.Entity(id).Properties, v.describer(id)
	c := Column{Card: v.card(id), DataType: p.Get("data_type"), Description: v.Entity(from).Description, Tags: p.List("tags")}
	if from != id {
		c.InheritedFrom = v.label(from)
	}
	for _, test := range v.Tests(id) {
		card := v.card(test)
		card.Name = cmp.Or(v.Entity(test).Properties.Get(graph.KeyTestType), card.Name)
		c.Tests = append(c.Tests, card)
	}
	return c
}

// relations groups an entity's edges, except those to its own columns.
func (v view) relations(id graph.ID) (relations []Relation) {
	type kind struct {
		typ      string
		outgoing bool
	}
	groups := map[kind]map[graph.ID]graph.Link{}
	for _, l := range v.Links(id) {
		if v.Type(l.Other) == graph.KindColumn && v.Parent(l.Other) == id {
			continue
		}
		k := kind{l.Type, l.Outgoing}
		if groups[k] == nil {
			groups[k] = map[graph.ID]graph.Link{}
		}
		groups[k][l.Other] = l
	}
	for k, links := range groups {
		r := Relation{Type: k.typ, Outgoing: k.outgoing, Total: len(links)}
		for _, other := range v.firstByURN(slices.Collect(maps.Keys(links)), fewRelated) {
			l := links[other]
			r.First = append(r.First, Related{v.card(other), l.Properties, l.Stamp.Origin, l.Inferred()})
		}
		relations = append(relations, r)
	}
	slices.SortFunc(relations, func(a, b Relation) int {
		return cmp.Or(cmpbool.FalseFirst(!a.Outgoing, !b.Outgoing), cmp.Compare(a.Type, b.Type))
	})
	return relations
}
