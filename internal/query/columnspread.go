package query

import (
	"cmp"
	"iter"
	"slices"

	"github.com/sextant/sextant/graph"
)

// columnSpread follows a change to a column: from column to column where that
// is known, and otherwise to the whole of what reads the column's table.
func (v view) columnSpread(start graph.ID, direction graph.Direction, depth int) spread {
	w := columnWalk{view: v, start: start, direction: direction, gaps: map[graph.ID][]gap{}}
	distances, vias := map[graph.ID]int{start: 0}, map[graph.ID]graph.ID{}
	s := spread{
		unknown:  map[graph.ID]string{},
		distance: func(id graph.ID) int { return distances[id] },
		via:      func(id graph.ID) graph.ID { return vias[id] },
	}
	for level := []graph.ID{start}; len(level) > 0; {
		var next []graph.ID
		visit := func(from, to graph.ID, unknown string) {
			if _, seen := distances[to]; seen {
				return
			}
			if distances[from] == depth {
				s.deeper = true
				return
			}
			distances[to], vias[to], next = distances[from]+1, from, append(next, to)
			if unknown != "" {
				s.unknown[to] = unknown
			}
		}
		// Known edges go first, so that a guess never hides one.
		for _, from := range level {
			for _, to := range w.known(from) {
				visit(from, to, "")
			}
		}
		for _, from := range level {
			for _, g := range w.unknown(from) {
				visit(from, g.entity, g.reason)
			}
		}
		// A job that carries a column is affected, but not all that it writes.
		onward := len(next)
		for _, from := range level {
			for _, job := range w.carriers(from) {
				visit(from, job, "")
			}
		}
		level = v.sorted(slices.Clone(next[:onward]))
		s.reached = append(s.reached, v.sorted(next)...)
	}
	return s
}

type columnWalk struct {
	view
	start     graph.ID
	direction graph.Direction
	gaps      map[graph.ID][]gap // by table
}

// gap is a neighbour of a table whose use of columns is not known.
type gap struct {
	entity graph.ID
	reason string
}

// known lists what an entity's own edges lead to.
func (w columnWalk) known(id graph.ID) (next []graph.ID) {
	isColumn, table := w.Type(id) == "column", w.Parent(id)
	for other := range w.Neighbors(id, w.direction) {
		if isColumn && other != table || !isColumn && w.Type(other) != "column" {
			next = append(next, other)
		}
	}
	if isColumn && w.direction == graph.Upstream { // what filters, joins or groups a table shapes all its columns
		for other := range w.Neighbors(table, graph.Upstream) {
			if w.Type(other) == "column" {
				next = append(next, other)
			}
		}
	}
	return next
}

// unknown lists the neighbours of a column's table that the column may or may not matter to.
func (w columnWalk) unknown(column graph.ID) []gap {
	table := w.Parent(column)
	if w.Type(column) != "column" || table == graph.None {
		return nil
	}
	gaps, done := w.gaps[table]
	if done {
		return gaps
	}
	// Edges pass through an ephemeral model, so its own columns lead nowhere:
	// they are a gap only to a walk that starts there.
	inlined := w.direction == graph.Downstream && w.isEphemeral(table)
	if inlined && column != w.start {
		return nil
	}
	traced := w.traced(table)
	for _, other := range w.readers(table, map[graph.ID]bool{}) {
		reader := other
		if w.direction == graph.Upstream {
			reader = table
		}
		p := w.Entity(reader).Properties
		reason := p.Get("lineage_unknown")
		if inlined && w.Type(other) == "table" {
			reason = "it inlines an ephemeral model; ask about the column that feeds this one"
		}
		if w.Type(other) != "column" && (reason != "" || !traced[other] && p.Get("column_lineage") != "complete") {
			gaps = append(gaps, gap{other, cmp.Or(reason, "no column lineage is recorded")})
		}
	}
	slices.SortFunc(gaps, func(a, b gap) int { return w.Compare(a.entity, b.entity) })
	w.gaps[table] = gaps
	return gaps
}

func (w columnWalk) isEphemeral(id graph.ID) bool {
	return w.Type(id) == "table" && w.Entity(id).Properties.Get("materialized") == "ephemeral"
}

// readers lists a table's neighbours. Downstream, an ephemeral model gives way
// to those that inline it.
func (w columnWalk) readers(table graph.ID, seen map[graph.ID]bool) (list []graph.ID) {
	for other := range w.Neighbors(table, w.direction) {
		switch {
		case seen[other]:
		case w.direction == graph.Downstream && w.isEphemeral(other):
			seen[other] = true
			list = append(list, w.readers(other, seen)...)
		default:
			seen[other], list = true, append(list, other)
		}
	}
	return list
}

// traced finds the entities that some column of a table has an edge with.
func (w columnWalk) traced(table graph.ID) map[graph.ID]bool {
	traced := map[graph.ID]bool{}
	for _, column := range w.Columns(table) {
		for _, other := range w.known(column) {
			if w.Type(other) == "column" {
				other = w.Parent(other)
			}
			traced[other] = true
		}
	}
	// A job is traced if all that it writes is or, going upstream, any that it reads.
	for job := range w.Neighbors(table, w.direction) {
		if w.Type(job) != "job" || traced[job] {
			continue
		}
		some, all := false, true
		for other := range w.beyond(job) {
			some, all = some || traced[other], all && traced[other]
		}
		traced[job] = some && (all || w.direction == graph.Upstream)
	}
	return traced
}

// beyond yields the datasets on the far side of a job.
func (w columnWalk) beyond(job graph.ID) iter.Seq[graph.ID] {
	return func(yield func(graph.ID) bool) {
		for other, edge := range w.Neighbors(job, w.direction) {
			if (edge == "reads" || edge == "writes") && !yield(other) {
				return
			}
		}
	}
}

// carriers lists the jobs that run between a column and those that it has edges with.
func (w columnWalk) carriers(column graph.ID) (jobs []graph.ID) {
	if w.Type(column) != "column" {
		return nil
	}
	for job := range w.Neighbors(w.Parent(column), w.direction) {
		if w.Type(job) != "job" {
			continue
		}
		ends := slices.Collect(w.beyond(job))
		if slices.ContainsFunc(w.known(column), func(id graph.ID) bool { return slices.Contains(ends, id) || slices.Contains(ends, w.Parent(id)) }) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}
