package sources

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

// Join is two tables that are probably one: an application's, and a copy of it that a warehouse reads.
type Join struct {
	// Table and Copy are names for the same_entities setting.
	Table, Copy string
	// Shared counts the columns that both have.
	Shared int
}

// LikelyJoins pairs each table that a repository defines with the source
// tables of the same name, if most of the source's known columns are its too.
func LikelyJoins(g *graph.Graph) (joins []Join) {
	for source := range g.OfType(graph.KindTable) {
		if g.Entity(source).Properties.Get(graph.KeyResourceType) != "source" {
			continue
		}
		copied := g.Columns(source)
		for _, table := range g.Named(g.Entity(source).Name) {
			name := g.LastingName(table)
			if table == source || g.Type(table) != graph.KindTable || g.Placeholder(table) || name == graph.PlainName(name) {
				continue
			}
			shared := 0
			for _, column := range copied {
				if g.Column(table, g.Entity(column).Name) != graph.None {
					shared++
				}
			}
			if 2*shared >= len(copied) {
				joins = append(joins, Join{name, g.Entity(source).URN, shared})
			}
		}
	}
	slices.SortFunc(joins, func(a, b Join) int {
		return cmp.Or(b.Shared-a.Shared, strings.Compare(a.Copy, b.Copy), strings.Compare(a.Table, b.Table))
	})
	return joins
}
