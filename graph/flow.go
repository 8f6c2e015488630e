package graph

// Flow says which way change travels along an edge.
type Flow uint8

// The flows. An edge type that nobody has placed flows [SourceToTarget].
const (
	SourceToTarget Flow = iota
	TargetToSource
	WholeToPart // the source is the whole
	PartToWhole // the target is the whole, so change travels from it
	Nowhere
)

var defaultFlows = map[string]Flow{
	"depends_on": TargetToSource, "reads": TargetToSource, "consumes": TargetToSource, "calls": TargetToSource,
	"uses": TargetToSource, "references": TargetToSource, "tests": TargetToSource, "monitors": TargetToSource, "derived_from": TargetToSource, "built_from": TargetToSource,
	"contains": WholeToPart, "part_of": PartToWhole,
	"owned_by": Nowhere, "owns": Nowhere, "governed_by": Nowhere, "member_of": Nowhere, "documents": Nowhere, "tagged_with": Nowhere,
}

// Direction is a set of ways to leave an entity.
type Direction uint8

// The directions, which may be combined.
const (
	Downstream Direction = 1 << iota // to what a change here affects
	Upstream                         // to what affects this
	Sideways                         // along edges that carry no change
	AnyWay     = Downstream | Upstream | Sideways
)

// leaving returns the direction taken by following an edge from its source.
func (f Flow) leaving() Direction {
	switch f {
	case SourceToTarget, WholeToPart:
		return Downstream
	case TargetToSource, PartToWhole:
		return Upstream
	default:
		return Sideways
	}
}

func (d Direction) reversed() Direction {
	return d&Sideways | d&Downstream<<1 | d&Upstream>>1
}

// Rules adjust how facts are read. They are no part of what is stored.
type Rules struct {
	// Flows places edge types, overriding the defaults.
	Flows map[string]Flow
	// Same lists pairs of names that are one entity.
	Same [][2]string
	// Apart lists pairs of names that are never one entity.
	Apart [][2]string
}

func (r Rules) flow(edgeType string) Flow {
	if f, ok := r.Flows[edgeType]; ok {
		return f
	}
	return defaultFlows[edgeType]
}

// Leads returns the direction taken by following an edge of a type from its source to its target.
func (g *Graph) Leads(edgeType string) Direction { return g.names.rules.flow(edgeType).leaving() }
