package apiuse

import (
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
)

// index is what files are linked against. Each part is made when a file first needs it.
type index struct {
	*graph.Graph
	folders func() graph.Folders
	// services has the gRPC services by their stems.
	services func() map[string][]graph.ID
	fields   map[graph.ID]map[string]apishape.Field // of GraphQL types
}

func newIndex(g *graph.Graph) *index {
	return &index{g, sync.OnceValue(g.Folders), sync.OnceValue(func() map[string][]graph.ID {
		all := map[string][]graph.ID{}
		for id := range g.OfType(graph.KindAPI) {
			if name := protobufName(g, id); name != "" {
				all[stem(name)] = append(all[stem(name)], id)
			}
		}
		return all
	}), map[graph.ID]map[string]apishape.Field{}}
}

// protobufName returns what a .proto file calls an entity, or "".
func protobufName(g *graph.Graph, id graph.ID) string {
	for _, a := range g.Assertions(id) {
		if a.Source == apishape.Protobuf {
			return a.Name
		}
	}
	return ""
}

// fold makes one word of the spellings that languages give a name: GetCart, getCart and get_cart.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// stem makes one word of PaymentService and of what a variable calls it, such as paymentSvc.
func stem(name string) string {
	name = fold(name)
	for _, suffix := range []string{"grpc", "service", "svc"} {
		if short, ok := strings.CutSuffix(name, suffix); ok && short != "" {
			name = short
		}
	}
	return name
}
