package graph

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/awaited"
)

func init() {
	awaited.Origins = func(g any, words ...string) []string { return g.(*Graph).awaiting(words) }
	awaited.Written = func(before, g any) []string { return g.(*Graph).rewritten(before.(*Graph), awaited.Key) }
}

func (g *Graph) awaiting(words []string) (origins []string) {
	for _, id := range g.names.awaiting.Find(words) {
		if s := g.slot(ID(id)); s.state[awaited.Key] != "" {
			origins = append(origins, strings.TrimPrefix(s.name, originPrefix))
		}
	}
	slices.Sort(origins)
	return origins
}

// rewritten lists the origins that have a state which they had not in before.
func (g *Graph) rewritten(before *Graph, key string) (origins []string) {
	for i := range g.slots.Differences(&before.slots) {
		s := g.slot(ID(i))
		if origin, ok := strings.CutPrefix(s.name, originPrefix); ok && s.state[key] != "" && s.state[key] != before.slot(ID(i)).state[key] {
			origins = append(origins, origin)
		}
	}
	return origins
}
