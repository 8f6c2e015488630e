package check

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// doubtSwap makes risky a change of SQL that reads, in place of a column, one which nothing else
// tells of, in a table whose columns are not listed. A rename by search and replace does that
// when it also renames what a staging model takes from its source.
func (j *judge) doubtSwap(f *Finding, id graph.ID) {
	if f.Verdict != Safe || id == graph.None {
		return
	}
	was, now := columnsRead(j.before, j.before.Lookup(j.after.Entity(id).URN)), columnsRead(j.after, id)
	for _, fresh := range now {
		column := j.after.Lookup(fresh)
		table := j.after.Parent(column)
		if j.before.Lookup(fresh) != graph.None || listsColumns(j.after, table) {
			continue
		}
		for _, urn := range was {
			if tableOf(urn) == tableOf(fresh) && !slices.Contains(now, urn) && !j.gone[j.after.Lookup(urn)] {
				f.Verdict = Risky
				f.Change += "; it no longer reads " + md.Code(lastPart(urn)) + " but reads " + md.Code(j.name(column)) +
					", and that table's columns are not known; make sure that it has this one"
				return
			}
		}
	}
}

// columnsRead lists the columns that feed a table or a query, or a table that it writes.
func columnsRead(g *graph.Graph, id graph.ID) (urns []string) {
	if id == graph.None {
		return nil
	}
	fed := slices.Concat(g.Columns(id), []graph.ID{id})
	for table, typ := range g.Neighbors(id, graph.Downstream) {
		if typ == graph.EdgeWrites {
			fed = slices.Concat(fed, g.Columns(table), []graph.ID{table})
		}
	}
	for _, target := range fed {
		for input, typ := range g.Neighbors(target, graph.Upstream) {
			if typ == graph.EdgeFeeds && g.Type(input) == graph.KindColumn {
				urns = append(urns, g.Entity(input).URN)
			}
		}
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

// listsColumns reports whether all the columns of a table are known.
func listsColumns(g *graph.Graph, table graph.ID) bool {
	return slices.ContainsFunc(g.Columns(table), func(c graph.ID) bool { return g.Entity(c).Properties.Get(graph.KeyPosition) != "" })
}
