package impact

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// MaxDepth is the most steps that a question may ask for.
const MaxDepth = 100

// Reach is how far a change travels, and how certainly.
type Reach struct {
	// Starts are what changes: one entity, or several in a [View.Union].
	Starts []graph.ID
	// Reached lists what is affected, without the start.
	Reached []graph.ID
	// Deeper reports whether more lies beyond the depth.
	Deeper bool
	// Unknown gives the reason for each entity that is counted only because its column lineage is not known.
	Unknown map[graph.ID]string

	v         View
	direction graph.Direction
	// distance and via tell of the walk along edges, which a change to one name does without.
	distance func(graph.ID) int
	via      func(graph.ID) graph.ID
	// whole holds what no chain of edges ties to the column at the start: it is counted because all of some table is.
	whole map[graph.ID]bool
	// uses holds what the loss of a name reaches.
	uses map[graph.ID]Use
	// from holds, in a union, the start that leads to each entity.
	from map[graph.ID]graph.ID
}

// AnyChange follows every change that could be made to an entity, and so reaches at
// least what [View.OneChange] does. It enters columns only if it starts at one, or if they are asked for.
func (v View) AnyChange(start graph.ID, direction graph.Direction, depth int, withColumns bool) *Reach {
	var r *Reach
	if v.Type(start) == graph.KindColumn {
		r = v.spreader([]graph.ID{start}, direction, depth).run(false)
		traced := v.spreader([]graph.ID{start}, direction, depth).run(true)
		for _, id := range r.Reached {
			r.whole[id] = traced.distance(id) == 0
		}
	} else {
		r = v.walk(start, direction, depth, withColumns)
	}
	if r.Starts, r.direction = []graph.ID{start}, direction; direction == graph.Downstream {
		r.add(start, r.usersOffTheWalk(), depth)
	}
	return r
}

// OneChange follows a change that hits some users of an entity, as [Users], [ColumnUsers] or [ParameterUsers] finds them.
func (v View) OneChange(start graph.ID, users []Use, depth int) *Reach {
	r := &Reach{v: v, Starts: []graph.ID{start}, direction: graph.Downstream, distance: func(graph.ID) int { return 0 }, via: func(graph.ID) graph.ID { return graph.None }}
	r.add(start, users, depth)
	return r
}

// Union joins reaches that go the same way. An entity that several have keeps its closest reliance.
func (v View) Union(reaches ...*Reach) *Reach {
	if len(reaches) == 1 {
		return reaches[0]
	}
	r := v.OneChange(graph.None, nil, 0)
	r.Starts, r.uses, r.from, r.whole, r.Unknown = nil, map[graph.ID]Use{}, map[graph.ID]graph.ID{}, map[graph.ID]bool{}, map[graph.ID]string{}
	for _, part := range reaches {
		r.Starts, r.direction, r.Deeper = append(r.Starts, part.Starts[0]), part.direction, r.Deeper || part.Deeper
		for _, id := range part.Reached {
			u := part.Use(id)
			if was, known := r.uses[id]; !known {
				r.Reached = append(r.Reached, id)
			} else if was.Reliance.Rank() <= u.Reliance.Rank() {
				continue
			}
			u.Path = part.Path(id)
			r.uses[id], r.from[id], r.whole[id] = u, part.Starts[0], part.whole[id]
			if delete(r.Unknown, id); part.Unknown[id] != "" {
				r.Unknown[id] = part.Unknown[id]
			}
		}
	}
	return r
}

// FromColumns lists what [View.AnyChange] reaches from any of some columns.
func (v View) FromColumns(columns []graph.ID, direction graph.Direction, depth int) []graph.ID {
	w := v.spreader(columns, direction, depth)
	r := w.run(false)
	for _, id := range columns {
		if w.starts[id] {
			r.Reached = append(r.Reached, id)
		}
		if direction == graph.Downstream {
			r.add(id, ColumnUsers(v.Graph, id, nil), depth)
		}
	}
	return r.Reached
}

func (v View) walk(start graph.ID, direction graph.Direction, depth int, withColumns bool) *Reach {
	ofData := direction == graph.Downstream && v.IsData(start)
	r := v.Walk(graph.Walk{From: []graph.ID{start}, Direction: direction, Depth: depth, Step: func(from, to graph.ID) bool {
		if v.Type(to) != graph.KindColumn {
			return !ofData || !v.strays(from, to)
		}
		// A metric has its own edges to the few columns of its semantic model that it uses.
		return withColumns && (direction != graph.Upstream || from == start || v.Type(from) != graph.KindSemanticModel)
	}})
	vias := map[graph.ID]graph.ID{} // many paths share a hub, whose edges are costly to go through
	return &Reach{v: v, Reached: slices.Concat(r.Levels[1:]...), distance: r.Distance, Deeper: r.Deeper, via: func(id graph.ID) graph.ID {
		via, ok := vias[id]
		if !ok {
			via = r.Via(id)
			vias[id] = via
		}
		return via
	}}
}

// usersOffTheWalk lists the users of the start that its own edges may not lead to.
func (r *Reach) usersOffTheWalk() (users []Use) {
	switch r.v.Type(r.Starts[0]) {
	case graph.KindColumn: // a reader that names it fails as a whole
		return ColumnUsers(r.v.Graph, r.Starts[0], nil)
	case graph.KindOperation:
		return Users(r.v.Graph, r.Starts[0])
	}
	return r.v.usersOfColumns(r.Starts[0], func(id graph.ID) bool { return r.distance(id) == 1 })
}

// add counts in some users, and what follows from them.
func (r *Reach) add(start graph.ID, users []Use, depth int) {
	if len(users) == 0 {
		return
	}
	if r.uses == nil {
		r.uses = map[graph.ID]Use{}
	}
	holders := map[graph.ID]bool{} // the tables of the traced columns
	if len(r.Starts) == 1 && r.whole != nil {
		for _, id := range r.Reached {
			holders[r.v.Whole(id)] = holders[r.v.Whole(id)] || !r.whole[id]
		}
	}
	all, deeper := Following(r.v.Graph, start, users, depth-1)
	r.Deeper = r.Deeper || deeper
	for _, u := range all {
		if _, known := r.uses[u.ID]; known {
			continue
		}
		if r.uses[u.ID] = u; r.distance(u.ID) <= 0 {
			if r.Reached = append(r.Reached, u.ID); r.whole != nil {
				r.whole[u.ID] = u.Reliance != Direct && !holders[u.ID]
			}
		}
	}
}

// Distance returns the number of steps to an entity, which is not above 0 for the start or for what was not reached.
func (r *Reach) Distance(id graph.ID) int {
	if d := r.distance(id); d > 0 {
		return d
	} else if u, ok := r.uses[id]; ok {
		return len(u.Path) + 1
	}
	return 0
}

// Via returns the entity before one that was reached.
func (r *Reach) Via(id graph.ID) graph.ID {
	if r.distance(id) > 0 {
		return r.via(id)
	} else if path := r.uses[id].Path; len(path) > 0 {
		return path[len(path)-1]
	}
	return cmp.Or(r.from[id], r.Starts[0])
}

// Path lists the entities between the start and one that was reached, in order from the start.
func (r *Reach) Path(id graph.ID) (path []graph.ID) {
	if r.distance(id) <= 0 {
		return r.uses[id].Path
	}
	for id = r.via(id); r.distance(id) > 0; id = r.via(id) {
		path = append(path, id)
	}
	slices.Reverse(path)
	return path
}

// Traced reports whether a chain of edges leads from the start to an entity.
func (r *Reach) Traced(id graph.ID) bool { return r.distance(id) > 0 && !r.whole[id] }

// WithTable reports whether a change to a column reaches an entity only because all of some table is counted.
func (r *Reach) WithTable(id graph.ID) bool { return r.whole[id] }

// Use says how an entity that was reached relies on the start. It leaves Path to [Reach.Path].
func (r *Reach) Use(id graph.ID) Use {
	u, named := r.uses[id]
	switch {
	case named && (u.Reliance != Indirect || u.Reason != "" || r.distance(id) != 1):
		return u
	case r.Unknown[id] != "":
		return Use{ID: id, Reliance: Possible, Reason: md.Brief(r.Unknown[id], reasonBytes)}
	case r.distance(id) > 1:
		return Use{ID: id, Reliance: Indirect}
	case r.direction == graph.Upstream:
		return Use{ID: id, Reliance: r.v.use(id, r.Starts[0]).Reliance}
	default:
		return r.v.use(r.Starts[0], id)
	}
}

// Sites lists where an entity that was reached uses the one before it or, upstream, where it is defined.
func (r *Reach) Sites(id graph.ID) []graph.Site {
	if r.direction == graph.Upstream {
		return r.v.Sites(id)
	}
	return UseSites(r.v.Graph, r.Via(id), id)
}

// UseSites lists where one entity uses another or, if no line says so, where the user is defined.
func UseSites(g *graph.Graph, used, user graph.ID) []graph.Site {
	v := View{Graph: g}
	sites := g.SitesBetween(used, user)
	if len(sites) == 0 && g.Type(used) == graph.KindColumn {
		for _, column := range g.Columns(user) {
			sites = append(sites, g.SitesBetween(used, column)...)
		}
		if len(sites) == 0 {
			sites = g.SitesBetween(v.Whole(used), v.Whole(user))
		}
	}
	if len(sites) == 0 {
		return g.Sites(user)
	}
	slices.SortFunc(sites, graph.Site.Compare)
	return slices.Compact(sites)
}

// strays reports whether a change to data would be misrepresented by a step. From a service, a backend or a tool
// into a database, it would seem to break all the other tables. From an API into an operation, it would seem to
// break every route of a service, so that step is taken only as the way to the operation's callers elsewhere.
func (v View) strays(from, to graph.ID) bool {
	switch v.Type(to) {
	case graph.KindDatabase:
		return v.Serves(from) || v.Type(from) == graph.KindService
	case graph.KindOperation:
		return v.Type(from) == graph.KindAPI && !v.calledFromOutside(from, to)
	}
	return false
}

// calledFromOutside reports whether an operation has a user other than the files of the service that provides its API.
func (v View) calledFromOutside(api, operation graph.ID) bool {
	for user := range v.Neighbors(operation, graph.Downstream) {
		if user == api {
			continue
		}
		inside := false
		for service := range v.Neighbors(user, graph.Downstream) {
			inside = inside || v.Type(service) == graph.KindService && slices.ContainsFunc(v.Between(service, api), func(l graph.Link) bool { return l.Type == graph.EdgeProvides })
		}
		if v.Type(user) != graph.KindFile || !inside {
			return true
		}
	}
	return false
}

// AllUpstream walks upstream as far as there is, entering columns only from one.
func (v View) AllUpstream(from ...graph.ID) *graph.Reach {
	return v.Walk(graph.Walk{From: from, Direction: graph.Upstream, Depth: 1 << 30,
		Step: func(from, to graph.ID) bool {
			return v.Type(to) != graph.KindColumn || v.Type(from) == graph.KindColumn
		}})
}
