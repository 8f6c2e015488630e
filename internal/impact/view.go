// Package impact works out what a change reaches, how certainly, and whom to tell; what
// is failing; and which gaps in the graph could make either answer wrong. Every
// question, check and picture gets these from here, so that they agree.
package impact

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
)

// View is a graph with the readings that all answers share.
type View struct {
	*graph.Graph
	// Past is set for an earlier revision, which has no plain state.
	Past bool
}

// State returns plain state, of which the past has none.
func (v View) State(id graph.ID, key string) string {
	if v.Past {
		return ""
	}
	return v.Graph.State(id, key)
}

// IsPart reports whether entities of a type are shown under their table.
func IsPart(typ string) bool { return typ == graph.KindColumn || typ == graph.KindTest }

// KeepType keeps the entities of one type.
func (v View) KeepType(ids []graph.ID, typ string) []graph.ID {
	var kept []graph.ID
	for _, id := range ids {
		if v.Type(id) == typ {
			kept = append(kept, id)
		}
	}
	return kept
}

// Sorted orders entities by URN in place, and drops repeats.
func (v View) Sorted(ids []graph.ID) []graph.ID {
	slices.SortFunc(ids, v.Compare)
	return slices.Compact(ids)
}

// Tests lists the tests of a table or column.
func (v View) Tests(id graph.ID) (ids []graph.ID) {
	for other, typ := range v.Neighbors(id, graph.Downstream) {
		if typ == graph.EdgeTests && v.Type(other) == graph.KindTest {
			ids = append(ids, other)
		}
	}
	return v.Sorted(ids)
}

// IsParty reports whether entities of a type can be owners.
func IsParty(typ string) bool { return typ == graph.KindTeam || typ == graph.KindPerson }

// Serves reports whether an entity is an MCP server or one of its tools.
func (v View) Serves(id graph.ID) bool {
	return v.Type(id) == graph.KindTool || v.Type(id) == graph.KindBackend
}

// IsData reports whether an entity is a table or a column.
func (v View) IsData(id graph.ID) bool {
	return v.Type(id) == graph.KindTable || v.Type(id) == graph.KindColumn
}

// Whole returns a column's table, or else the entity itself.
func (v View) Whole(id graph.ID) graph.ID {
	if v.Type(id) == graph.KindColumn {
		return cmp.Or(v.Parent(id), id)
	}
	return id
}
