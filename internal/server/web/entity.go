package web

import (
	"cmp"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/picture"
)

const (
	columnsOnPage   = 200
	documentsOnPage = 20
)

var tabs = []string{"overview", "lineage", "impact", "documents", "history", "sources"}

type entityView struct {
	*Profile
	Tabs []string
	Tab  string
	// Traced is the column that lineage and impact are of, if one was picked.
	Traced string
	Pager  pager

	scene query.Scene
	// Causes are the problems upstream that explain its own, and Runbooks the passages that bear on them.
	Causes   []problem
	Runbooks []passage
	Related  *Relation // the one that is listed in full
	Uses     []ToolUser
	Lineage  *lineageView
	Impact   *impactView
	History  *historyView
}

// subject is what lineage and impact start from.
func (v *entityView) subject() string {
	if v.Traced == "" {
		return v.URN
	}
	if i := slices.IndexFunc(v.Columns, func(c Column) bool { return c.Name == v.Traced }); i >= 0 {
		return v.Columns[i].URN
	}
	return graph.ColumnURN(v.URN, v.Traced)
}

func entity(p *page) error {
	scene, err := p.space.Engine.Look(p.ctx, map[string]any{"urn": p.urn()})
	if err != nil {
		return err
	}
	profile := profileOf(scene)
	p.Title = profile.Name
	v := &entityView{Profile: profile, scene: scene, Tabs: tabs, Tab: cmp.Or(p.Query.Get("tab"), tabs[0]), Traced: p.Query.Get("column")}
	switch v.Tab {
	case "lineage":
		err = p.lineage(v)
	case "impact":
		err = p.impact(v)
	case "documents":
		v.Documents, v.Pager = window(p, v.Documents, documentsOnPage)
	case "history":
		v.History, err = p.history(v.URN)
	case "related":
		p.related(v)
	case "sources":
	default:
		v.Tab = tabs[0]
		v.Uses = usersOf(scene.View, scene.Subject)
		err = cmp.Or(p.overview(v), p.causes(v))
	}
	if err != nil || p.c.Writer.Written() { // a download
		return err
	}
	return p.render(http.StatusOK, "entity", v)
}

func (p *page) overview(v *entityView) error {
	v.Columns, v.Pager = window(p, v.Columns, columnsOnPage)
	l, err := picture.Of(p.ctx, p.space.Engine, map[string]any{"urn": v.URN, "depth": 1})
	if err != nil {
		return err
	}
	// Edges between the neighbours are left to the lineage tab. A macro or a job that touches them all would bury the entity's own.
	l.Edges = slices.DeleteFunc(l.Edges, func(e picture.Flow) bool { return e.From != 0 && e.To != 0 && e.Light != picture.Traced })
	v.Lineage, err = p.draw(l, func(key string) string {
		return EntityPath(v.URN) + "?" + url.Values{"tab": {"lineage"}, "depth": {"1"}, "expand": {key}}.Encode()
	}, "")
	return err
}

// related lists all the entities of one relation, a page at a time.
func (p *page) related(v *entityView) {
	key := p.Query.Get("edge")
	v.Related = &Relation{}
	for _, r := range relationsOf(v.scene.View, v.scene.Subject, func(r Relation) (int, int) {
		if r.Key() != key {
			return 0, 0
		}
		return p.offset(), p.offset() + rowsOnPage
	}) {
		if r.Key() == key {
			v.Related, v.Pager = &r, p.pager(r.Total, rowsOnPage)
		}
	}
}

// passage names a section of a document on some entity.
type passage struct{ URN, Title, Heading string }

// causes asks, of an entity that has a problem, what an agent would ask.
func (p *page) causes(v *entityView) error {
	if len(v.Problems) == 0 {
		return nil
	}
	a, g, err := query.Read[query.Assembled](p.ctx, p.space.Engine, map[string]any{"query": "why is it failing?", "intent": "debug", "seed_urns": []any{v.URN}})
	if err != nil {
		return err
	}
	v.Causes = slices.DeleteFunc(problemsOf(g, a.Layout.Faults()), func(c problem) bool { return c.URN == v.URN })
	for _, found := range a.Layout.Passages() {
		v.Runbooks = append(v.Runbooks, passage{found.URN, found.Title, found.Heading})
	}
	return nil
}

type lineageView struct {
	*picture.Lineage
	SVG              template.HTML
	Direction, Depth string
}

func (p *page) lineage(v *entityView) error {
	args := p.args("depth", "direction")
	args["urn"], args["expand"] = v.subject(), p.Query["expand"]
	l, err := picture.Of(p.ctx, p.space.Engine, args)
	if err != nil {
		return err
	}
	switch p.Query.Get("format") {
	case "mermaid":
		p.download(fileName(v.Name, "lineage.mmd"), "text/plain; charset=utf-8", []byte(picture.Mermaid(l)))
		return nil
	case "svg":
		laid, err := picture.Lay(p.ctx, l)
		if err == nil {
			p.download(fileName(v.Name, "lineage.svg"), "image/svg+xml", []byte(laid.Document()))
		}
		return err
	}
	v.Lineage, err = p.draw(l, func(key string) string {
		q := maps.Clone(p.Query)
		q["expand"] = append(slices.Clone(q["expand"]), key)
		return p.at(q)
	}, "?tab=lineage")
	return err
}

// draw lays a lineage out. A node leads to its entity's page, with a query.
func (p *page) draw(l *picture.Lineage, expand func(key string) string, query string) (*lineageView, error) {
	laid, err := picture.Lay(p.ctx, l)
	if err != nil {
		return nil, err
	}
	svg := laid.Element(picture.Links{Expand: expand, Entity: func(urn string) string {
		if urn == l.Nodes[0].URN {
			return EntityPath(urn)
		}
		return EntityPath(urn) + query
	}})
	return &lineageView{l, template.HTML(svg), cmp.Or(p.Query.Get("direction"), "both"), cmp.Or(p.Query.Get("depth"), "2")}, nil
}

var notInFileName = regexp.MustCompile(`[^\w.-]+`)

func fileName(entity, ending string) string {
	name := notInFileName.ReplaceAllString(entity, "_")
	return name[:min(len(name), 80)] + "-" + ending
}
