package gather

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

// intent is what a kind of task values, on a scale where a seed is 1.
type intent struct {
	// up, down and side value a direct neighbour by where it lies.
	up, down, side float64
	// fade is the share of its value that an entity keeps with each further step.
	fade float64
	// match values a search hit that is not a seed, if it is as good as the best.
	match float64
	// owner and policy value those of a seed.
	owner, policy float64
	// favoured, if set, picks out entities that are worth nearly as much as a seed.
	favoured func(typ string, direction graph.Direction) bool
}

var intents = map[string]intent{
	"general": {up: 0.5, down: 0.5, side: 0.4, fade: 0.6, match: 1, owner: 0.5, policy: 0.4},
	"debug":   {up: 0.9, down: 0.45, side: 0.3, fade: 0.85, match: 0.55, owner: 0.92, policy: 0.25},
	"build":   {up: 0.5, down: 0.9, side: 0.3, fade: 0.85, match: 0.7, owner: 0.6, policy: 0.5},
	"analyze": {up: 0.45, down: 0.55, side: 0.3, fade: 0.7, match: 0.75, owner: 0.4, policy: 0.25,
		favoured: func(typ string, d graph.Direction) bool {
			return (typ == graph.KindMetric || typ == graph.KindDashboard) && d != graph.Sideways
		}},
	"govern": {up: 0.4, down: 0.5, side: 0.35, fade: 0.7, match: 0.55, owner: 0.96, policy: 0.98},
}

// value scores an entity of a type that lies some way from a seed.
func (in intent) value(typ string, direction graph.Direction, distance int) float64 {
	value, fade := in.side, 0.4 // what is reached by turning round, such as a sibling, is seldom wanted
	switch {
	case in.favoured != nil && in.favoured(typ, direction):
		value, fade = 0.95, 0.95
	case direction == graph.Upstream:
		value, fade = in.up, in.fade
	case direction == graph.Downstream:
		value, fade = in.down, in.fade
	case impact.IsParty(typ):
		value, fade = in.owner, 0.45
	case typ == graph.KindPolicy:
		value, fade = in.policy, 0.6
	}
	for range distance - 1 {
		value *= fade
	}
	return value
}
