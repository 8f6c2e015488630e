package web

import (
	"errors"
	"html/template"
	"net/http"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/picture"
)

// rowsOnPage is the length of a page of most lists.
const rowsOnPage = 100

func (s *site) home(p *page) error {
	p.Title, p.Section = "Overview", "home"
	overview, err := p.space.Engine.Overview(p.ctx)
	if err != nil {
		return err
	}
	if overview.Entities+overview.Placeholders > 0 {
		return p.render(http.StatusOK, "home", overview)
	}
	flags := s.Flags
	if p.Who != nil { // who may well be on another machine
		flags = " --server " + p.Origin()
	}
	if p.Namespace != "" {
		flags += " --namespace " + p.Namespace
	}
	return p.render(http.StatusOK, "welcome", flags)
}

type problemsView struct {
	Problems []describe.Problem
	Pager    pager
}

// problems lists all that is failing, stale or skipped, firing alerts too.
func problems(p *page) error {
	p.Title, p.Section = "Problems", "home"
	found, total, err := p.space.Engine.Troubled(p.ctx, p.offset(), rowsOnPage)
	if err != nil {
		return err
	}
	return p.render(http.StatusOK, "problems", problemsView{found, p.pager(total, rowsOnPage)})
}

type coverageView struct {
	query.Status
	Repository string // whose gaps are listed; "" for all
	Unread     []graph.Gap
	Pager      pager
}

// coverage says how much of each repository was read, and lists what was not.
func coverage(p *page) (err error) {
	p.Title, p.Section = "What was read", "home"
	v := coverageView{Repository: p.Query.Get("repository")}
	if v.Status, err = p.space.Engine.Status(p.ctx); err != nil {
		return err
	}
	unread := v.Status.Unread
	if i := slices.IndexFunc(v.Repositories, func(c query.Coverage) bool { return c.Name == v.Repository }); i >= 0 {
		unread = v.Repositories[i].Unread
	} else {
		v.Repository = ""
	}
	v.Unread, v.Pager = window(p, unread, rowsOnPage)
	return p.render(http.StatusOK, "coverage", v)
}

type servicesView struct {
	Map   *picture.Lineage
	SVG   template.HTML
	Rows  []serviceRow
	Pager pager
}

type serviceRow struct {
	describe.Card
	Needs, NeededBy, Owners []describe.Card
}

// services maps what calls what, and lists the same in a table.
func services(p *page) error {
	p.Title, p.Section = "Services", "services"
	g, err := p.space.Engine.Latest(p.ctx)
	if err != nil {
		return err
	}
	v := servicesView{Map: picture.Services(g)}
	if len(v.Map.Nodes) > 0 {
		laid, err := picture.Lay(p.ctx, v.Map)
		if err != nil {
			return err
		}
		v.SVG = template.HTML(laid.Element(picture.Links{Entity: EntityPath}))
	}
	beside := func(id graph.ID, way graph.Direction) []describe.Card {
		var ids []graph.ID
		for other := range g.Neighbors(id, way) {
			if slices.Contains([]string{graph.KindService, graph.KindTopic, graph.KindDatabase, graph.KindAPI}, g.Type(other)) {
				ids = append(ids, other)
			}
		}
		return g.Cards(g.Sorted(ids))
	}
	var ids []graph.ID
	ids, v.Pager = window(p, g.Sorted(slices.Collect(g.OfType(graph.KindService))), rowsOnPage)
	for _, id := range ids {
		v.Rows = append(v.Rows, serviceRow{g.Card(id), beside(id, graph.Upstream), beside(id, graph.Downstream), g.Cards(g.Owners(id))})
	}
	return p.render(http.StatusOK, "services", v)
}

type checkView struct {
	*check.Report        // nil if nothing could be checked
	Problem       string // Markdown: why not
}

// workingTree shows what the edits in the server's checkout would break.
func workingTree(p *page) (err error) {
	p.Title, p.Section = "Check", "check"
	var v checkView
	v.Report, _, err = query.Read[*check.Report](p.ctx, p.space.Engine, p.args("base"))
	if e, ok := errors.AsType[*query.Error](err); ok {
		v.Problem = e.Message
	} else if err != nil {
		return err
	}
	return p.render(http.StatusOK, "check", v)
}
