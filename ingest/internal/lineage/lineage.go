// Package lineage turns the column lineage of a query into records, in the one
// form that the answers rely on, for every importer that reads SQL.
package lineage

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/redact"
)

// Namer gives the URN of a table that a query reads, or "" to leave it out.
type Namer func(sqlparse.Name) string

// Edges returns the edges of the table that a query defines. A column feeds
// each column made from it. One that only filters, joins or groups feeds the
// table, unless it is the table's own, as in an incremental model.
func Edges(table string, l *sqlparse.Lineage, name Namer) []graph.Edge {
	edges := make([]graph.Edge, 0, len(l.Columns)+len(l.Conditions))
	seen := make(map[[2]string]bool, cap(edges))
	var expression string // the last, which a column's inputs mostly share
	var computed graph.Properties
	properties := func(in sqlparse.Input) graph.Properties {
		if p, ok := plain[in.Transform]; ok {
			return p
		}
		if computed == "" || in.Expression != expression {
			expression, computed = in.Expression, graph.NewProperties(map[string]any{graph.KeyTransform: in.Transform, graph.KeyExpression: redact.Code(in.Expression)})
		}
		return computed
	}
	feed := func(in sqlparse.Input, target string) {
		from := name(in.Table)
		source := graph.ColumnURN(from, in.Column)
		if pair := [2]string{source, target}; from != "" && from != target && source != target && !seen[pair] {
			seen[pair] = true
			edges = append(edges, graph.Edge{Source: source, Target: target, Type: graph.EdgeFeeds, Properties: properties(in)})
		}
	}
	for _, out := range l.Columns {
		target := graph.ColumnURN(table, out.Name)
		for _, in := range out.Inputs {
			feed(in, target)
		}
	}
	for _, in := range l.Conditions {
		feed(in, table)
	}
	return edges
}

// plain are the properties of edges without an expression, which most are.
var plain = func() map[sqlparse.Transform]graph.Properties {
	plain := map[sqlparse.Transform]graph.Properties{}
	for _, t := range []sqlparse.Transform{sqlparse.Copied, sqlparse.Renamed, sqlparse.Filter, sqlparse.Join, sqlparse.Group} {
		plain[t] = graph.NewProperties(map[string]any{graph.KeyTransform: t})
	}
	return plain
}()

// Describe adds to an entity's properties how well its lineage is known, and
// which columns it names that do not exist. A nil lineage adds nothing.
func Describe(values map[string]any, l *sqlparse.Lineage, name Namer) {
	if l == nil {
		return
	}
	if l.Unknown == "" {
		values[graph.KeyColumnLineage] = "complete"
	} else {
		values[graph.KeyLineageUnknown] = l.Unknown
	}
	if l.Fails {
		values[graph.KeySQLFails] = true
	}
	var missing []string
	for _, m := range l.Missing {
		if len(m.Tables) == 0 { // it was looked for in a subquery, or in a model that dbt inlined
			missing = append(missing, strings.ToLower(m.Column))
		}
		for _, table := range m.Tables {
			if urn := name(table); urn != "" {
				missing = append(missing, graph.ColumnURN(urn, m.Column))
			}
		}
	}
	slices.Sort(missing)
	values[graph.KeyMissingColumns] = slices.Compact(missing)
}

// Gap returns the gap of a table whose lineage is not all known.
func Gap(urn, name string, l *sqlparse.Lineage) graph.Gap {
	return graph.Gap{Code: graph.GapColumnLineage, Subject: urn, Message: "the lineage of " + name + " is incomplete: " + l.Unknown}
}

// Line returns the line of a query that names the column which an edge of [Edges] starts at, or 0.
func Line(e graph.Edge, lines sqlparse.Lines) int {
	table, column, _ := graph.SplitColumn(e.Source)
	table = graph.PlainName(table)
	return lines.UseOf(table[strings.LastIndexAny(table, "./:")+1:], column)
}
