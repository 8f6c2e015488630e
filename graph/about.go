package graph

// About returns all that any origin asserts of an entity, under the names that
// each used: its records, the edges at either end of it, and its documents.
func (g *Graph) About(id ID) []Facts {
	var all factSet
	for s := range g.members(id) {
		for _, a := range s.facts {
			all.addEntity(a)
		}
		for _, l := range s.out {
			all.addEdge(g.fact(l).stamp, g.storedEdge(s, l))
		}
		for _, l := range s.in {
			if g.entityOf(l.other) != id { // else it was among those that go out
				fact := g.fact(l)
				all.addEdge(fact.stamp, Edge{g.slot(l.other).name, s.name, fact.typ, fact.properties})
			}
		}
		for _, a := range s.documents {
			all.addDocument(a)
		}
	}
	return all.groups
}
