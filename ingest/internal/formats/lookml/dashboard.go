package lookml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// dashboard is an item of a .dashboard.lookml file, which is YAML.
type dashboard struct {
	*tree.Node
	file string
}

func (d dashboard) id() string { return d.Get("dashboard").Text() }

var fieldName = lazy(`^-?(\w+\.\w+)( (?i:asc|desc).*)?$`)

func (p *project) dashboard(d dashboard) {
	name := d.id()
	if slices.ContainsFunc(p.dashboards, func(other dashboard) bool { return other.id() == name && other.file != d.file }) {
		name = strings.TrimPrefix(strings.TrimSuffix(d.file, ".dashboard.lookml"), p.top+"/") + "/" + name
	}
	u := user{project: p, urn: p.urn(graph.KindDashboard, name), name: "the dashboard " + d.id()}
	var titles []string
	seen := map[*tree.Node]bool{d.Node: true}
	for queue := []dashboard{d}; len(queue) > 0; queue = queue[1:] {
		for _, parent := range queue[0].Get("extends").Texts() {
			if i := slices.IndexFunc(p.dashboards, func(other dashboard) bool { return other.id() == parent }); i >= 0 && !seen[p.dashboards[i].Node] {
				seen[p.dashboards[i].Node], queue = true, append(queue, p.dashboards[i])
			}
		}
		for _, tile := range slices.Concat(queue[0].Get("elements").Items(), queue[0].Get("filters").Items()) {
			for _, query := range append(slices.Clip(tile.Get("merged_queries").Items()), tile) {
				u.query(query, queue[0].file)
			}
			if title := tile.Get("title").Prose(); title != "" && tile.Get("fields") != nil && !slices.Contains(titles, title) {
				titles = append(titles, title)
			}
		}
	}
	values := map[string]any{graph.KeyProject: p.name, "tiles": titles}
	sqlflow.Describe(values, u.unknown)
	p.Entities = append(p.Entities, graph.Entity{
		URN: u.urn, Type: graph.KindDashboard, Name: cmp.Or(p.expand(d.Get("title").Prose()), d.id()), Description: d.Get("description").Prose(), Source: source,
		Properties: graph.NewProperties(values),
	})
	p.Define(u.urn, d.file, d.Line)
}

// query links a dashboard to the explore and the fields of a tile or a filter.
func (u *user) query(q *tree.Node, file string) {
	explore := q.Get("explore")
	if explore.Text() == "" {
		return
	}
	u.explore = u.find("explore", explore.Text(), cmp.Or(u.models[u.expand(q.Get("model").Text())], file))
	u.usesExplore(explore.Text(), &pair{file: file, line: explore.Line})
	uses := func(text string, line int) {
		names := namesIn(text)
		if m := fieldName().FindStringSubmatch(text); m != nil {
			names = m[1:2]
		}
		for _, name := range names {
			if strings.Contains(name, ".") { // the others are its own calculations
				u.feeds(name, u.urn, &pair{file: file, line: line})
			}
		}
	}
	for _, n := range slices.Concat(q.Get("dynamic_fields").Items(), []*tree.Node{q}) {
		for key, value := range n.Members() {
			switch key {
			case "fields", "field", "dimensions", "measures", "pivots", "sorts", "based_on", "expression", "filter_expression", "args":
				for _, item := range value.Items() {
					uses(item.Text(), item.Line)
				}
			case "filters":
				for field, condition := range value.Members() {
					uses(field, condition.Line)
				}
			case "listen":
				for _, field := range value.Members() {
					uses(field.Text(), field.Line)
				}
			}
		}
	}
}
