package web

import (
	"cmp"
	"html"
	"html/template"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/text/md"
)

// problem is something wrong with an entity, as the page shows it.
type problem struct {
	describe.Problem
	Runbook string          // of a firing alert, as the alert gives it
	Marked  []describe.Card // if the entity is an alert, those that it fires for
}

func problemsOf(v describe.View, found []impact.Problem) []problem {
	shown := make([]problem, len(found))
	for i, card := range v.ProblemCards(found) {
		shown[i].Problem = card
		id, alert := found[i].Entity, cmp.Or(found[i].Test, found[i].Entity)
		firing := v.Firing(alert, id)
		if firing == "" {
			continue
		}
		shown[i].Runbook = cmp.Or(firing.Get(graph.KeyRunbook), v.Entity(alert).Properties.Get(graph.KeyRunbook))
		if alert == id {
			shown[i].Marked = v.Cards(markedBy(v, alert))
		}
	}
	return shown
}

// markedBy lists the entities that an alert is firing for.
func markedBy(v describe.View, alert graph.ID) (ids []graph.ID) {
	for other := range v.Neighbors(alert, graph.Upstream) {
		if v.Firing(alert, other) != "" {
			ids = append(ids, other)
		}
	}
	return v.Sorted(ids)
}

// Sentence renders the problem's text. A runbook on the web, which ends that text, becomes a link to its whole address.
func (p problem) Sentence() template.HTML {
	if !isWeb(p.Runbook) {
		return sentence(capital(dated(p.Text)))
	}
	shortened := md.Clip(p.Runbook, 200)
	start := sentence(capital(dated(strings.TrimSuffix(p.Text, md.Code(shortened)))))
	return start + template.HTML(` <a class="runbook" rel="noreferrer" href="`+html.EscapeString(p.Runbook)+`">`+html.EscapeString(shortened)+"</a>")
}

// troubles lists each entity's worst problem, the worst first. A firing alert is
// listed once, under its own name, and not again for each entity that it fires for.
func (p *page) troubles() (describe.View, []impact.Problem, error) {
	troubled, _, err := p.space.Engine.Troubled(p.ctx, 0, math.MaxInt32)
	if err != nil {
		return describe.View{}, nil, err
	}
	v, err := p.space.Engine.Latest(p.ctx)
	if err != nil {
		return v, nil, err
	}
	var all []impact.Problem
	for _, card := range troubled {
		id := v.Lookup(card.URN)
		if id == graph.None { // it was removed between the two reads
			continue
		}
		found := v.Problems(id)
		if i := slices.IndexFunc(found, func(f impact.Problem) bool { return f.Test == graph.None || v.Type(f.Test) != graph.KindAlert }); i >= 0 {
			all = append(all, found[i])
		}
	}
	slices.SortStableFunc(all, func(a, b impact.Problem) int { return cmp.Compare(a.Severity, b.Severity) })
	return v, all, nil
}

// countAlertsOnce makes an overview's list and counts agree with the page of problems.
func (p *page) countAlertsOnce(o *query.Overview) error {
	v, all, err := p.troubles()
	if err != nil {
		return err
	}
	total := len(all)
	all = slices.DeleteFunc(all, func(f impact.Problem) bool { return f.Severity == impact.Skipped })
	o.Troubled, o.Skipped, o.Problems = len(all), total-len(all), v.ProblemCards(all[:min(len(all), len(o.Problems))])
	return nil
}

type problemsView struct {
	Problems []problem
	Pager    pager
}

// problems lists all that is failing, stale or skipped, firing alerts too.
func problems(p *page) error {
	p.Title, p.Section = "Problems", "home"
	v, all, err := p.troubles()
	if err != nil {
		return err
	}
	shown, pages := window(p, all, rowsOnPage)
	return p.render(http.StatusOK, "problems", problemsView{problemsOf(v, shown), pages})
}
