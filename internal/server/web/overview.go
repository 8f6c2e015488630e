package web

import (
	"errors"
	"html/template"
	"net/http"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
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
	if overview.Firing > 0 {
		if err := p.countAlertsOnce(overview); err != nil {
			return err
		}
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
	v.Gaps = beyondRepositories(v.Status)
	unread := v.Status.Unread
	if i := slices.IndexFunc(v.Repositories, func(c query.Coverage) bool { return c.Name == v.Repository }); i >= 0 {
		unread = v.Repositories[i].Unread
	} else {
		v.Repository = ""
	}
	unread, v.Pager = window(p, unread, rowsOnPage)
	for _, g := range unread {
		g.Sites = slices.Clone(g.Sites)
		for i, site := range g.Sites {
			if site.Line == 1 { // which is how a reader names a whole file
				g.Sites[i].Line = 0
			}
		}
		v.Unread = append(v.Unread, g)
	}
	return p.render(http.StatusOK, "coverage", v)
}

// beyondRepositories returns the summaries of the whole graph's gaps, without those that the repositories' own summaries add up to.
func beyondRepositories(s query.Status) []impact.Gap {
	told := map[graph.GapCode]int{}
	for _, r := range s.Repositories {
		for _, g := range r.Gaps {
			told[g.Code] += g.Count
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Gaps), func(g impact.Gap) bool { return told[g.Code] > 0 && told[g.Code] >= g.Count })
}

type servicesView struct {
	Map   *picture.Lineage
	SVG   template.HTML
	Hubs  []describe.Card // joined to most of the map, so their arrows are not drawn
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
	if p.Query.Get("arrows") != "all" {
		v.Hubs = dropHubEdges(v.Map)
	}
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

// dropHubEdges removes the edges of each node that is joined to most others, such as a
// telemetry collector, since they would bury the rest. It returns those nodes.
func dropHubEdges(l *picture.Lineage) (hubs []describe.Card) {
	const readable = 12 // edges at one node
	degrees := make([]int, len(l.Nodes))
	for _, e := range l.Edges {
		degrees[e.From]++
		degrees[e.To]++
	}
	isHub := func(node int) bool { return degrees[node] > max(readable, len(l.Nodes)/2) }
	kept := slices.DeleteFunc(slices.Clone(l.Edges), func(e picture.Flow) bool { return isHub(e.From) || isHub(e.To) })
	if len(kept) == 0 { // the hubs' edges are all that the map has to show
		return nil
	}
	l.Edges = kept
	for i, n := range l.Nodes {
		if isHub(i) {
			hubs = append(hubs, n.Card)
		}
	}
	return hubs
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
