package impact

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// Derivation says how a column comes from, or is used by, the entity at the far end of its edge.
type Derivation struct {
	Transform  string `json:"transform,omitempty"` // copied, renamed, computed, filter, join or group
	Expression string `json:"expression,omitempty"`
}

// Derivation reads the edge between a column and another entity.
func (v View) Derivation(a, b graph.ID) Derivation {
	if v.Type(a) != graph.KindColumn && v.Type(b) != graph.KindColumn {
		return Derivation{}
	}
	links := v.Between(a, b)
	if len(links) == 0 && v.Type(a) == graph.KindColumn && v.Type(b) == graph.KindColumn { // one shapes the other's whole table
		links = append(v.Between(a, v.Parent(b)), v.Between(b, v.Parent(a))...)
	}
	for _, l := range links {
		if transform := l.Properties.Get(graph.KeyTransform); transform != "" {
			return Derivation{transform, l.Properties.Get(graph.KeyExpression)}
		}
	}
	return Derivation{}
}

// String words the derivation as Markdown.
func (d Derivation) String() string {
	switch {
	case d.Expression != "":
		return md.Brief(d.Transform, 40) + ": " + md.Code(md.Brief(d.Expression, 120))
	case d.Transform == "" || d.keepsValues() || graph.Transform(d.Transform) == graph.TransformComputed:
		return md.Brief(d.Transform, 40)
	default:
		return "by " + md.Brief(d.Transform, 40)
	}
}

func (d Derivation) keepsValues() bool { return graph.Transform(d.Transform).KeepsValues() }

// ValueFlow walks from column to column, along the edges that carry values.
func (v View) ValueFlow(from []graph.ID, direction graph.Direction, unchanged bool) *graph.Reach {
	return v.Walk(graph.Walk{From: from, Direction: direction, Depth: MaxDepth, Step: func(from, to graph.ID) bool {
		return v.Type(to) == graph.KindColumn && (!unchanged || v.Derivation(from, to).keepsValues())
	}})
}
