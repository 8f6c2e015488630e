package gather

import (
	"math"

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
	"debug":   {up: 0.9, down: 0.3, side: 0.3, fade: 0.85, match: 0.55, owner: 0.92, policy: 0.25},
	"build":   {up: 0.5, down: 0.9, side: 0.3, fade: 0.85, match: 0.7, owner: 0.6, policy: 0.5},
	"analyze": {up: 0.45, down: 0.55, side: 0.3, fade: 0.7, match: 0.75, owner: 0.4, policy: 0.25,
		favoured: func(typ string, d graph.Direction) bool {
			return (typ == graph.KindMetric || typ == graph.KindDashboard) && d != graph.Sideways
		}},
	"govern": {up: 0.4, down: 0.5, side: 0.35, fade: 0.7, match: 0.55, owner: 0.96, policy: 0.98},
}

// valued returns what the task values around its seeds: its intent's, unless its wording asks for less.
func (a *assembly) valued() intent {
	in := a.intent
	switch {
	case a.task.Intent != "general":
	case a.aim == aimOwner:
		return intent{owner: 0.96}
	case a.aim == aimTrouble && a.isQuestion():
		return intents["debug"]
	case a.aim == aimSources && a.values == nil:
		in.up, in.down, in.side, in.fade = 0.9, 0.2, 0.2, 0.6
	case a.values != nil || a.route != nil || a.wantedKind != "" || a.located && len(a.seeds) > 1:
		in.up, in.down, in.side = 0.3, 0.3, 0.3
	}
	return in
}

// leastValue is the score that earns a line. A task that asks for more depth than usual wants what lies further off.
func (a *assembly) leastValue() float64 {
	const least, usualDepth = 0.35, 2
	return least * math.Pow(a.intent.fade*0.8, float64(max(0, a.task.Depth-usualDepth)))
}

// value scores an entity of a type that lies some way from a seed.
func (in intent) value(typ string, direction graph.Direction, distance int) float64 {
	value, fade := in.side, 0.4 // what is reached by turning round, such as a sibling, is seldom wanted
	switch {
	case typ == "macro" || typ == graph.KindFile && distance > 1: // nearly every model has the same ones
		value = min(in.side, 0.3)
	case in.favoured != nil && in.favoured(typ, direction):
		value, fade = 0.95, 0.95
	case direction == graph.Upstream:
		value, fade = in.up, in.fade
	case direction == graph.Downstream:
		value, fade = in.down, in.fade
	case impact.IsParty(typ):
		value, fade = in.owner, 0.35
	case typ == graph.KindPolicy:
		value, fade = in.policy, 0.6
	}
	for range distance - 1 {
		value *= fade
	}
	return value
}
