package graph

import (
	"slices"
	"strings"
)

// originPrefix starts the subject of the plain state that describes an origin.
// Each origin has a subject of its own, so that writing one copies no other.
const originPrefix = "origin-state:"

const (
	sitesKey = "sites"
	gapsKey  = "gaps"
)

// StateFor returns a plain state that describes an origin rather than an entity.
// In a batch, the origin "" is the batch's own.
func StateFor(origin, key, value string) State { return State{originPrefix + origin, key, value} }

// OriginState returns what [StateFor] recorded, or "".
func (g *Graph) OriginState(origin, key string) string { return g.StateOf(originPrefix+origin, key) }

// OriginsWith lists, in order, the origins that have a state under a key.
func (g *Graph) OriginsWith(key string) (origins []string) {
	for _, id := range g.names.withState(key) {
		if s := g.slot(ID(id)); s.state[key] != "" {
			origins = append(origins, strings.TrimPrefix(s.name, originPrefix))
		}
	}
	slices.Sort(origins)
	return origins
}

// allStates returns a batch's states, with those that hold its sites and gaps.
func (b Batch) allStates(origin string, partial bool) []State {
	var states []State
	for _, s := range b.States {
		if s.URN == originPrefix {
			s.URN += origin
		}
		states = append(states, s)
	}
	if !partial || len(b.Sites) > 0 {
		states = append(states, StateFor(origin, sitesKey, encodeSites(b.Sites)))
	}
	if !partial || len(b.Gaps) > 0 {
		states = append(states, StateFor(origin, gapsKey, encodeGaps(b.Gaps)))
	}
	return states
}
