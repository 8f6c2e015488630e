package impact

import (
	"cmp"
	"iter"
	"slices"

	"github.com/sextant/sextant/graph"
)

// columnWalk says where a change goes in one step, as far as columns tell.
type columnWalk struct {
	View
	origins   map[graph.ID]bool // where the walk began
	direction graph.Direction
	gaps      map[graph.ID][]gap      // by table
	fields    map[graph.ID][]graph.ID // by table
}

func (v View) columnWalk(starts []graph.ID, direction graph.Direction) columnWalk {
	w := columnWalk{View: v, origins: map[graph.ID]bool{}, direction: direction, gaps: map[graph.ID][]gap{}, fields: map[graph.ID][]graph.ID{}}
	for _, id := range starts {
		w.origins[id] = true
	}
	return w
}

// gap is a neighbour of a table whose use of columns is not known.
type gap struct {
	entity graph.ID
	reason string
}

// known lists what an entity's own edges lead to.
func (w columnWalk) known(id graph.ID) (next []graph.ID) {
	isColumn, table := w.Type(id) == graph.KindColumn, w.Parent(id)
	if !isColumn {
		for other := range w.Neighbors(id, w.direction) {
			if w.Type(other) != graph.KindColumn && (w.direction == graph.Upstream || !w.strays(id, other)) {
				next = append(next, other)
			}
		}
		return next
	}
	if next = w.beyondColumn(id, table); len(w.fieldsIn(table)) > 0 {
		next = append(next, w.throughKin(id, table)...)
	}
	if w.direction == graph.Upstream { // what filters, joins or groups a table shapes all its columns
		for other := range w.Neighbors(table, graph.Upstream) {
			if w.Type(other) == graph.KindColumn {
				next = append(next, other)
			}
		}
	}
	return next
}

// gapsOf lists the neighbours of a column's table that the column may or may not matter to.
func (w columnWalk) gapsOf(column graph.ID) []gap {
	table := w.Parent(column)
	if w.Type(column) != graph.KindColumn || table == graph.None {
		return nil
	}
	// Edges pass through an ephemeral model, so its own columns lead nowhere:
	// they are a gap only to a walk that starts there.
	inlined := w.direction == graph.Downstream && w.IsEphemeral(table)
	if inlined && !w.origins[column] {
		return nil
	}
	gaps, done := w.gaps[table]
	if done {
		return gaps
	}
	traced := w.traced(table)
	for _, other := range w.readers(table, map[graph.ID]bool{}) {
		reader := other
		if w.direction == graph.Upstream {
			reader = table
		}
		if w.Type(reader) == graph.KindFile { // it has an edge with each column that it names
			for _, l := range w.Between(table, reader) {
				if reason := l.Properties.Get(graph.KeyLineageUnknown); reason != "" {
					gaps = append(gaps, gap{reader, reason})
				}
			}
			continue
		}
		p := w.Entity(reader).Properties
		reason := p.Get(graph.KeyLineageUnknown)
		if inlined && w.Type(other) == graph.KindTable {
			reason = "it inlines an ephemeral model; ask about the column that feeds this one"
		}
		if w.Type(other) != graph.KindColumn && (reason != "" || !traced[other] && p.Get(graph.KeyColumnLineage) != "complete") {
			gaps = append(gaps, gap{other, cmp.Or(reason, "no column lineage is recorded")})
		} else if w.Type(other) == graph.KindSemanticModel && w.direction == graph.Downstream {
			gaps = append(gaps, w.untracedMetrics(other)...)
		}
	}
	slices.SortFunc(gaps, func(a, b gap) int { return w.Compare(a.entity, b.entity) })
	w.gaps[table] = gaps
	return gaps
}

// untracedMetrics lists the metrics of a semantic model that name no column.
// The others have edges of their own, which decide.
func (w columnWalk) untracedMetrics(model graph.ID) (gaps []gap) {
next:
	for _, metric := range w.known(model) {
		for other := range w.Neighbors(metric, graph.Upstream) {
			if w.Type(other) == graph.KindColumn {
				continue next
			}
		}
		if w.Type(metric) == graph.KindMetric {
			gaps = append(gaps, gap{metric, "which columns of its semantic model it uses is not recorded"})
		}
	}
	return gaps
}

// IsEphemeral reports whether an entity is a dbt model that has no table, and is written into its readers' SQL.
func (v View) IsEphemeral(id graph.ID) bool {
	return v.Type(id) == graph.KindTable && v.Entity(id).Properties.Get(graph.KeyMaterialized) == "ephemeral"
}

// readers lists a table's neighbours. Downstream, an ephemeral model gives way
// to those that inline it.
func (w columnWalk) readers(table graph.ID, seen map[graph.ID]bool) (list []graph.ID) {
	for other := range w.Neighbors(table, w.direction) {
		switch {
		case seen[other]:
		case w.direction == graph.Downstream && w.IsEphemeral(other):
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
			if w.Type(other) == graph.KindColumn {
				other = w.Parent(other)
			}
			traced[other] = true
		}
	}
	// A job is traced if all that it writes is or, going upstream, any that it reads.
	for job := range w.Neighbors(table, w.direction) {
		if w.Type(job) != graph.KindJob || traced[job] {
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
			if (edge == graph.EdgeReads || edge == graph.EdgeWrites) && !yield(other) {
				return
			}
		}
	}
}

// carriers lists the jobs that run between a column and those that it has edges with.
func (w columnWalk) carriers(column graph.ID) (jobs []graph.ID) {
	if w.Type(column) != graph.KindColumn {
		return nil
	}
	for job := range w.Neighbors(w.Parent(column), w.direction) {
		if w.Type(job) != graph.KindJob {
			continue
		}
		ends := slices.Collect(w.beyond(job))
		if slices.ContainsFunc(w.known(column), func(id graph.ID) bool { return slices.Contains(ends, id) || slices.Contains(ends, w.Parent(id)) }) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// UntracedReaders lists the readers of some columns' tables whose use of columns is not known.
func (v View) UntracedReaders(columns []graph.ID) (ids []graph.ID) {
	w := v.columnWalk(nil, graph.Downstream)
	for _, column := range columns {
		for _, g := range w.gapsOf(column) {
			ids = append(ids, g.entity)
		}
	}
	return ids
}
