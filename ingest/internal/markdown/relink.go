package markdown

import (
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
)

// Relink returns a partial batch for each stored document whose mentions now
// name other entities than those that it is attached to.
func Relink(g *graph.Graph) (batches []graph.Batch) {
	owns := map[string]string{} // the URN of each origin's own entity
	for id := range g.All() {
		if g.Type(id) != entityType {
			continue
		}
		for _, a := range g.Assertions(id) {
			if a.Source == source {
				owns[a.Stamp.Origin] = a.URN
			}
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(owns)) {
		if b := relink(g, origin, owns[origin]); b.Len()+b.Remove.Len() > 0 {
			batches = append(batches, b)
		}
	}
	return batches
}

func relink(g *graph.Graph, origin, own string) graph.Batch {
	var was, now graph.Records
	var doc graph.Document
	entities := 0
	for _, facts := range g.Asserted(origin) {
		entities += len(facts.Entities)
		for _, d := range facts.Documents {
			if d.Properties.Get("inferred") == "true" {
				was.Documents = append(was.Documents, d)
				was.Edges = append(was.Edges, graph.Edge{Source: own, Target: d.Entity, Type: "documents", Properties: inferred})
			} else if now.Documents = append(now.Documents, d); d.Entity == own {
				doc = d
			}
		}
	}
	if entities != 1 || doc.Entity == "" { // an export that was imported again, which is no one file
		return graph.Batch{}
	}
	declared := len(now.Documents)
	infer(&now, g, doc, outlineOf(doc.Body))
	now.Documents = now.Documents[declared:]
	return graph.Batch{Origin: origin, Partial: true, Records: without(now, was), Remove: without(was, now)}
}

func without(a, b graph.Records) graph.Records {
	return graph.Records{
		Edges:     slices.DeleteFunc(slices.Clone(a.Edges), func(e graph.Edge) bool { return slices.Contains(b.Edges, e) }),
		Documents: slices.DeleteFunc(slices.Clone(a.Documents), func(d graph.Document) bool { return slices.Contains(b.Documents, d) }),
	}
}
