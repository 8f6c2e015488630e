package picture

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
)

// trace is where a column comes from and goes, in terms of the entities that a picture draws.
type trace struct {
	lights  map[graph.ID]Light
	columns map[graph.ID][]graph.ID // by table
	steps   [][2]graph.ID           // the way that change travels; an end may be a column
	// jumps are the entities that a step leads to, which an edge between tables may not.
	jumps map[side][]graph.ID
}

func traceOf(v describe.View, column graph.ID, directions []graph.Direction) trace {
	table := v.Parent(column)
	t := trace{lights: map[graph.ID]Light{table: Traced}, columns: map[graph.ID][]graph.ID{table: {column}}, jumps: map[side][]graph.ID{}}
	for _, d := range directions {
		s := v.AnyChange(column, d, impact.MaxDepth, true)
		// Upstream, impact also counts each key that a table is joined or filtered by, which would bury the path.
		values := v.ValueFlow([]graph.ID{column}, d, false)
		var traced func(graph.ID) bool
		traced = func(id graph.ID) bool {
			if v.Type(id) == graph.KindColumn {
				return values.Distance(id) >= 0
			}
			return s.Traced(id) && traced(s.Via(id))
		}
		for _, id := range s.Reached {
			whole := v.Whole(id)
			if impact.IsPart(v.Type(whole)) {
				continue
			}
			if t.lights[whole] = max(t.lights[whole], Possible); !traced(id) {
				continue
			}
			t.light(v, id)
			var before []graph.ID // every way that it is reached
			if v.Type(id) != graph.KindColumn {
				before = append(before, s.Via(id))
			}
			for other := range v.Neighbors(id, (graph.Upstream|graph.Downstream)&^d) {
				if v.Type(other) == graph.KindColumn && traced(other) {
					before = append(before, other)
				}
			}
			for _, from := range v.Sorted(before) {
				for _, next := range append(inlinedBetween(v, from, id, d), id) {
					if t.step(v, from, next, d); next != id {
						t.light(v, next)
					}
					from = next
				}
			}
		}
	}
	return t
}

// light puts an entity, or a column with its table, on the path.
func (t *trace) light(v describe.View, id graph.ID) {
	whole := v.Whole(id)
	if t.lights[whole] = Traced; whole != id && !slices.Contains(t.columns[whole], id) {
		t.columns[whole] = append(t.columns[whole], id)
	}
}

// step joins two ends of the path, given in the order in which a walk from the focus meets them.
func (t *trace) step(v describe.View, from, to graph.ID, d graph.Direction) {
	at := side{v.Whole(from), d}
	if t.jumps[at] = append(t.jumps[at], v.Whole(to)); d == graph.Upstream {
		from, to = to, from
	}
	t.steps = append(t.steps, [2]graph.ID{from, to})
}

// inlinedBetween lists the ephemeral models on a way from one column to the next, if their tables are not neighbours. A
// column's edge skips such models, since their SQL is part of their reader's. Each is given by its copy of the column, if it has one.
func inlinedBetween(v describe.View, from, to graph.ID, d graph.Direction) []graph.ID {
	start, end := v.Whole(from), v.Whole(to)
	if start == from || end == to || len(v.Between(start, end)) > 0 {
		return nil
	}
	source := from
	if d == graph.Upstream {
		source = to
	}
	way := v.Walk(graph.Walk{From: []graph.ID{start}, Direction: d, Depth: impact.MaxDepth, Step: func(before, next graph.ID) bool {
		return before != end && (next == end || v.IsEphemeral(next))
	}})
	if way.Distance(end) <= 0 {
		return nil
	}
	models := slices.DeleteFunc(way.Path(end), func(id graph.ID) bool { return id == start || id == end })
	for i, model := range models {
		models[i] = cmp.Or(v.Column(model, v.Entity(source).Name), v.Column(model, v.Entity(from).Name), v.Column(model, v.Entity(to).Name), model)
	}
	return models
}

// join adds the edges among the nodes, and counts what lies beyond each.
func (s *drawing) join() {
	stepped := s.joinColumns()
	for i, id := range s.ids {
		if id == graph.None {
			continue
		}
		n := &s.Nodes[i]
		n.Light = s.lights[id]
		for _, column := range s.columns[id] {
			if name := s.Entity(column).Name; !slices.Contains(n.Columns, name) {
				n.Columns = append(n.Columns, name)
			}
		}
		var targets []int
		for other := range s.Neighbors(id, graph.Downstream) {
			if j, drawn := s.index[other]; drawn && j != i && !stepped[[2]int{i, j}] {
				targets = append(targets, j)
			}
		}
		slices.Sort(targets)
		for _, j := range slices.Compact(targets) {
			links := slices.DeleteFunc(slices.Clone(s.Between(id, s.ids[j])), func(l graph.Link) bool { return l.Direction != graph.Downstream })
			s.Edges = append(s.Edges, Flow{From: i, To: j, Label: links[0].Type, Light: min(Possible, n.Light, s.lights[s.ids[j]]),
				Inferred: !slices.ContainsFunc(links, func(l graph.Link) bool { return !l.Inferred() })})
		}
		for _, d := range s.directions {
			at, beyond := side{id, d}, &n.Upstream
			if d == graph.Downstream {
				beyond = &n.Downstream
			}
			// Only the way away from the focus can be followed.
			if !s.folded[at] && (i == 0 || s.ways[id] == d) {
				*beyond = Beyond{len(s.undrawn(at)), s.key(at)}
			}
		}
	}
	if len(s.Edges) > maxEdges {
		s.Edges, s.Full = s.Edges[:maxEdges], true
	}
}

// joinColumns adds the steps of a trace, and returns the pairs of nodes that they join.
func (s *drawing) joinColumns() map[[2]int]bool {
	stepped, seen := map[[2]int]bool{}, map[Flow]bool{}
	name := func(id graph.ID) string {
		if s.Type(id) != graph.KindColumn {
			return ""
		}
		return s.Entity(id).Name
	}
	for _, step := range s.steps {
		from, hasFrom := s.index[s.Whole(step[0])]
		to, hasTo := s.index[s.Whole(step[1])]
		if !hasFrom || !hasTo || from == to || len(s.Edges) >= maxEdges/2 {
			continue
		}
		f := Flow{From: from, To: to, FromColumn: name(step[0]), ToColumn: name(step[1]), Light: Traced}
		if d := s.Derivation(step[0], step[1]); d.Expression != "" {
			f.Label = d.Transform + ": " + d.Expression
		} else {
			f.Label = d.Transform
		}
		if !seen[f] {
			seen[f], stepped[[2]int{from, to}], s.Edges = true, true, append(s.Edges, f)
		}
	}
	return stepped
}
