package picture

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
)

// Services maps a graph's services, with the topics and databases between them. If there
// are too many, it keeps those in trouble and the most connected.
func Services(v describe.View) *Lineage {
	s := &drawing{View: v, index: map[graph.ID]int{}, ways: map[graph.ID]graph.Direction{}}
	ids := slices.Collect(v.OfType(graph.KindService))
	for _, service := range slices.Clone(ids) {
		for other := range v.Neighbors(service, graph.Upstream|graph.Downstream) {
			if typ := v.Type(other); typ == graph.KindTopic || typ == graph.KindDatabase {
				ids = append(ids, other)
			}
		}
	}
	ids = v.Sorted(ids)
	for _, id := range v.Sorted(v.First(ids, maxNodes, s.interest)) {
		s.draw(id, graph.Sideways)
	}
	s.join()
	s.Full, s.Title = s.Full || len(ids) > maxNodes, "Map of services"
	return &s.Lineage
}
