package lookml

import (
	"cmp"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
)

// baseAlias returns the name by which an explore's own view is called in it.
func (o *object) baseAlias() string { return cmp.Or(o.merged.value("view_name"), o.name) }

// baseView returns the name of that view.
func (o *object) baseView() string { return cmp.Or(o.merged.value("from"), o.baseAlias()) }

// joinViews finds the views of an explore, by the names that it gives them.
func (p *project) joinViews(o *object) {
	o.aliases = map[string]*object{}
	join := func(alias, name string, at *pair, readsTable bool) {
		view := p.find("view", name, at.file)
		if o.aliases[alias] = view; view != nil {
			view.queried = view.queried || readsTable
			p.joinedAs[alias] = cmp.Or(p.joinedAs[alias], view)
			p.link(o.urn, graph.EdgeDependsOn, view.urn, at)
		} else if !p.imports && o.merged.get("extension") == nil {
			p.link(o.urn, graph.EdgeDependsOn, p.urn(graph.KindSemanticModel, name), at)
			p.missing(o.urn, "the explore "+o.name, "view "+name, at.file, at.line)
		}
	}
	base := cmp.Or(o.merged.get("from"), o.merged.get("view_name"), o.merged)
	join(o.baseAlias(), o.baseView(), base, true)
	if _, same := o.aliases[o.name]; !same && o.merged.get("from") != nil {
		o.aliases[o.name] = o.aliases[o.baseAlias()]
	}
	for _, j := range o.merged.all("join") {
		join(j.text, cmp.Or(j.value("from"), j.text), j, j.get("sql") == nil && j.get("sql_table_name") == nil)
	}
}

func (p *project) explore(o *object) {
	u := user{project: p, urn: o.urn, name: "the explore " + o.name, explore: o, lenient: o.merged.get("extension") != nil}
	for _, parent := range o.parents {
		p.link(o.urn, graph.EdgeReferences, parent.urn, o.merged)
	}
	for _, block := range append(o.merged.all("join"), o.merged) {
		for _, at := range block.pairs {
			var names []string
			switch {
			case holdsCode(at.key):
				names = namesIn(p.expand(at.text))
			case at.key == "foreign_key":
				names = []string{at.text}
			case at.key == "access_filter":
				u.usesFilters(at)
			case at.key == "always_filter" || at.key == "conditionally_filter":
				for _, filters := range at.all("filters") {
					u.usesFilters(filters)
				}
			}
			for _, name := range names {
				u.feeds(name, o.urn, at)
			}
		}
	}
	values := map[string]any{graph.KeyProject: p.name, "label": o.merged.value("label")}
	if o.foreign {
		u.unknown = "another project defines some of its joins"
	}
	sqlflow.Describe(values, u.unknown)
	p.Entities = append(p.Entities, graph.Entity{
		URN: o.urn, Type: graph.KindExplore, Name: o.name + " explore", Description: o.merged.value("description"), Source: source, Properties: graph.NewProperties(values),
	})
}

// user is something that names fields as an explore calls them: a dashboard, a derived table, or the explore itself.
type user struct {
	*project
	urn, name string
	explore   *object // nil if it is not in the project
	lenient   bool    // a name that nothing has is no fault
	unknown   string  // why the fields that it uses are not all known
}

func (u *user) usesExplore(name string, at *pair) {
	if u.explore != nil {
		u.link(u.urn, graph.EdgeDependsOn, u.explore.urn, at)
		return
	}
	u.unknown = "its explore " + name + " is not in the project"
	u.link(u.urn, graph.EdgeDependsOn, u.project.urn(graph.KindExplore, name), at)
	u.unresolved(u.urn, u.name, "explore "+name, at.file, at.line)
}

func (u *user) usesFilters(filters *pair) {
	for _, name := range filtered(filters) {
		u.feeds(name, u.urn, filters)
	}
}

// feeds links the field that a name such as "orders.total" means to a target.
func (u *user) feeds(name, target string, at *pair) {
	alias, field, qualified := strings.Cut(name, ".")
	if !qualified && u.explore == nil {
		return
	} else if !qualified {
		alias, field = u.explore.baseAlias(), name
	}
	var view *object
	joined := false
	if u.explore != nil {
		view, joined = u.explore.aliases[alias]
	}
	if !joined && (u.explore == nil || u.explore.foreign) { // a view mostly keeps its name
		view = u.find("view", alias, at.file)
	} else if !joined && !u.lenient {
		u.missing(u.urn, u.name, "field "+name, at.file, at.line)
	}
	if view == nil {
		return
	}
	field, exists := view.field(field)
	if u.link(graph.ColumnURN(view.urn, field), graph.EdgeFeeds, target, at); !exists && !view.foreign && !u.lenient {
		u.missing(u.urn, u.name, "field "+name, at.file, at.line)
	}
}
