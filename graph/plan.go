package graph

import (
	"cmp"
	"slices"
	"time"
)

// Asserted returns all that an origin asserts, under its own names and
// grouped by when it said so.
func (g *Graph) Asserted(origin string) []Facts {
	var all factSet
	for _, id := range g.names.subjects(origin) {
		s := g.slot(ID(id))
		for _, a := range s.facts {
			if a.Stamp.Origin == origin {
				all.addEntity(a)
			}
		}
		for _, l := range s.out {
			if fact := g.fact(l); fact.stamp.Origin == origin {
				all.addEdge(fact.stamp, g.storedEdge(s, l))
			}
		}
		for _, a := range s.documents {
			if a.Stamp.Origin == origin {
				all.addDocument(a)
			}
		}
	}
	return all.groups
}

func (g *Graph) storedEdge(source *slot, l link) Edge {
	fact := g.fact(l)
	return Edge{source.name, g.slot(l.other).name, fact.typ, fact.properties}
}

// Plan returns the least change that makes g say what b says, with new facts
// stamped as the next revision at the given time, and those of b's states that
// are news. Of records that b gives twice, the later is written over the
// earlier. The change may share memory with b.
func (g *Graph) Plan(b Batch, now time.Time) (Change, []State) {
	b = g.inScope(b)
	p := g.newPlan(b)
	for _, id := range p.subjects() {
		p.review(ID(id))
	}
	change := Change{Removed: p.removed.groups}
	if added := (Records{p.entities.news(), p.edges.news(), p.newDocuments()}); added.Len() > 0 {
		change.Added = []Facts{{Stamp{p.origin, g.revision + 1, now}, added}}
	}
	return change, g.newStates(b.allStates(p.origin, p.partial))
}

// plan compares a batch with what its origin said before.
type plan struct {
	g       *Graph
	origin  string
	partial bool

	entities *wanted[Entity]
	edges    *wanted[Edge]
	// All the documents of a batch that share a key are kept, since two notes
	// with one title are not one note.
	documents []Document
	settled   map[Document]bool // for each of documents: the graph has it
	replaced  map[documentKey]bool

	removed factSet
}

func (g *Graph) newPlan(b Batch) *plan {
	p := &plan{g: g, origin: cmp.Or(b.Origin, Direct), partial: b.Partial || b.Origin == "",
		documents: b.Documents, settled: map[Document]bool{}, replaced: map[documentKey]bool{}}
	p.entities = newWanted(entityKind, b.Entities, g.entityKeys(b.Entities), g.entityKeys(b.Remove.Entities), p.partial)
	p.edges = newWanted(edgeKind, b.Edges, g.edgeKeys(b.Edges), g.edgeKeys(b.Remove.Edges), p.partial)
	for _, d := range b.Documents {
		p.settled[d], p.replaced[d.key()] = false, true
	}
	for _, d := range b.Remove.Documents {
		p.replaced[d.key()] = true
	}
	return p
}

func (g *Graph) entityKeys(entities []Entity) []place {
	keys := make([]place, len(entities))
	for i, number := range g.names.internEntities(entities) {
		keys[i] = place{factKey{subject: ID(number)}, int32(i)}
	}
	return keys
}

func (g *Graph) edgeKeys(edges []Edge) []place {
	keys, ends := make([]place, len(edges)), g.names.internEnds(edges)
	var typ int32
	for i := range keys {
		if i == 0 || edges[i].Type != edges[i-1].Type {
			typ, _ = g.names.internType(edges[i].Type)
		}
		keys[i] = place{factKey{ID(ends[2*i]), ID(ends[2*i+1]), typ}, int32(i)}
	}
	return keys
}

// subjects lists the names under which the batch may replace a fact.
func (p *plan) subjects() []uint32 {
	if !p.partial {
		return p.g.names.subjects(p.origin)
	}
	ids := p.edges.appendSubjects(p.entities.appendSubjects(nil))
	for key := range p.replaced {
		ids = append(ids, uint32(p.g.names.id(key.entity)))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// review decides which of the origin's facts under one name must go.
func (p *plan) review(id ID) {
	s := p.g.slot(id)
	for _, a := range s.facts {
		if a.Stamp.Origin == p.origin && !p.entities.keeps(factKey{subject: id}, func() *Entity { return a.Entity }) {
			p.removed.addEntity(a)
		}
	}
	var edge Edge
	for _, l := range s.out {
		stored := func() *Edge {
			edge = p.g.storedEdge(s, l)
			return &edge
		}
		if fact := p.g.fact(l); fact.stamp.Origin == p.origin && !p.edges.keeps(factKey{id, l.other, fact.typeNumber}, stored) {
			p.removed.addEdge(fact.stamp, *stored())
		}
	}
	for _, a := range s.documents {
		if a.Stamp.Origin != p.origin {
			continue
		}
		if _, isWanted := p.settled[*a.Document]; isWanted {
			p.settled[*a.Document] = true
		} else if !p.partial || p.replaced[a.key()] {
			p.removed.addDocument(a)
		}
	}
}

func (p *plan) newDocuments() (news []Document) {
	for _, d := range p.documents {
		if !p.settled[d] {
			p.settled[d], news = true, append(news, d)
		}
	}
	return news
}

// newStates returns the last value given for each state, if the graph has another.
func (g *Graph) newStates(states []State) (news []State) {
	last := make(map[[2]string]int, len(states))
	for i, s := range states {
		last[[2]string{s.URN, s.Key}] = i
	}
	for i, s := range states {
		if last[[2]string{s.URN, s.Key}] == i && g.StateOf(s.URN, s.Key) != s.Value {
			news = append(news, s)
		}
	}
	return news
}

// factSet groups records by origin and revision.
type factSet struct {
	groups []Facts
	at     map[factGroup]int
}

type factGroup struct {
	origin   string
	revision int64
}

func (s *factSet) group(stamp *Stamp) *Facts {
	key := factGroup{stamp.Origin, stamp.Revision}
	i, ok := s.at[key]
	if !ok {
		if s.at == nil {
			s.at = map[factGroup]int{}
		}
		i = len(s.groups)
		s.at[key] = i
		s.groups = append(s.groups, Facts{Stamp: *stamp})
	}
	return &s.groups[i]
}

func (s *factSet) addEntity(a Assertion) {
	f := s.group(a.Stamp)
	f.Entities = append(f.Entities, *a.Entity)
}

func (s *factSet) addEdge(stamp *Stamp, e Edge) {
	f := s.group(stamp)
	f.Edges = append(f.Edges, e)
}

func (s *factSet) addDocument(a Attachment) {
	f := s.group(a.Stamp)
	f.Documents = append(f.Documents, *a.Document)
}
