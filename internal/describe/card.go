package describe

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// Ref is how JSON answers name an entity.
type Ref struct {
	URN         string `json:"urn"`
	Type        string `json:"type"`
	Name        string `json:"name"`
	Placeholder bool   `json:"placeholder,omitempty"`
}

// RefTo names an entity for JSON.
func (v View) RefTo(id graph.ID) Ref {
	e := v.Entity(id)
	return Ref{e.URN, e.Type, e.Name, v.Placeholder(id)}
}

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

// Card returns an entity's card.
func (v View) Card(id graph.ID) Card {
	e := v.Entity(id)
	c := Card{URN: e.URN, Type: e.Type, Name: e.Name, Source: e.Source, Brief: md.Brief(e.Description, BriefBytes),
		Placeholder: v.Placeholder(id), Condition: v.Condition(id)}
	if e.Type == graph.KindColumn && v.Parent(id) != graph.None {
		c.Table = v.Entity(v.Parent(id)).Name
	}
	return c
}

// Cards returns the cards of some entities.
func (v View) Cards(ids []graph.ID) []Card {
	cards := make([]Card, len(ids))
	for i, id := range ids {
		cards[i] = v.Card(id)
	}
	return cards
}

// Problem is something wrong with an entity, whose Condition it gives.
type Problem struct {
	Card
	Text    string // Markdown: which check, and when
	Message string // plain text, as its tool wrote it
}

// ProblemCards puts each problem on the card of its entity.
func (v View) ProblemCards(problems []impact.Problem) []Problem {
	shown := make([]Problem, len(problems))
	for i, p := range problems {
		text, message := v.account(p)
		shown[i] = Problem{v.Card(p.Entity), text, message}
		shown[i].Condition = p.Severity.String()
	}
	return shown
}
