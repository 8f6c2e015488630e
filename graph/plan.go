package graph

import (
	"cmp"
	"slices"
	"time"

	"github.com/sextant/sextant/graph/internal/paged"
)

// Asserted returns all that an origin asserts, under its own names and
// grouped by when it said so.
func (g *Graph) Asserted(origin string) []Facts {
	var all factSet
	for _, id := range g.names.subjects(origin) {
		g.collect(&all, ID(id), origin, nil)
	}
	return all.groups
}

// collect adds the facts that an origin has filed under a name. Unless
// targets is nil, it passes over the edges that lead to no name in it.
func (g *Graph) collect(set *factSet, id ID, origin string, targets *paged.Array[bool]) {
	s := g.slot(id)
	for _, a := range s.facts {
		if a.Stamp.Origin == origin {
			set.addEntity(a.Stamp, *a.Entity)
		}
	}
	for _, l := range s.out {
		if (targets == nil || targets.Get(int(l.other))) && l.stamp.Origin == origin {
			set.addEdge(l.stamp, Edge{s.name, g.slot(l.other).name, l.typ, l.properties})
		}
	}
	for _, a := range s.documents {
		if a.Stamp.Origin == origin {
			set.addDocument(a.Stamp, *a.Document)
		}
	}
}

// Plan returns the least change that makes g say what b says, with new facts
// stamped as the next revision at the given time, and those of b's states that
// are news. Of records that b gives twice, the later is written over the earlier.
func (g *Graph) Plan(b Batch, now time.Time) (Change, []State) {
	partial := b.Partial || b.Origin == ""
	origin := cmp.Or(b.Origin, Direct)
	p := plan{partial: partial, stamp: &Stamp{origin, g.revision + 1, now}}
	var old []Facts
	if partial {
		old = g.near(origin, b.Records, b.Remove)
	} else {
		old = g.Asserted(origin)
	}
	p.entities(old, b)
	p.edges(old, b)
	p.documents(old, b)

	var states []State
	last, _ := latest(b.States, func(s State) [2]string { return [2]string{s.URN, s.Key} }, later)
	for _, s := range last {
		if g.slot(g.names.id(s.URN)).state[s.Key] != s.Value {
			states = append(states, s)
		}
	}
	return Change{Removed: p.removed.groups, Added: p.added.groups}, states
}

// near returns those of an origin's facts that records could replace, and a few more.
func (g *Graph) near(origin string, records ...Records) []Facts {
	var ids []ID
	var targets paged.Array[bool]
	for _, r := range records {
		for _, e := range r.Entities {
			ids = append(ids, g.names.id(e.URN))
		}
		for _, e := range r.Edges {
			ids = append(ids, g.names.id(e.Source))
			targets.Set(int(g.names.id(e.Target)), true)
		}
		for _, d := range r.Documents {
			ids = append(ids, g.names.id(d.Entity))
		}
	}
	slices.Sort(ids)
	var found factSet
	for _, id := range slices.Compact(ids) {
		g.collect(&found, id, origin, &targets)
	}
	return found.groups
}

type plan struct {
	partial        bool
	stamp          *Stamp
	removed, added factSet
}

func (p *plan) entities(old []Facts, b Batch) {
	key := func(e Entity) string { return e.URN }
	wanted, at := latest(b.Entities, key, func(e, earlier Entity) Entity { return e.over(&earlier) })
	_, doomed := latest(b.Remove.Entities, key, later)
	finish := func(e Entity) Entity {
		e.Properties = e.Properties.withoutNulls()
		return e.tidied()
	}
	standing := make([]bool, len(wanted))
	for f := range old {
		for _, was := range old[f].Entities {
			i, isWanted := at[was.URN]
			_, isDoomed := doomed[was.URN]
			if isWanted && !isDoomed && p.partial {
				wanted[i] = wanted[i].over(&was)
			}
			if isWanted && new(finish(wanted[i])).equal(&was) {
				standing[i] = true
			} else if isWanted || isDoomed || !p.partial {
				p.removed.addEntity(&old[f].Stamp, was)
			}
		}
	}
	for i, e := range wanted {
		if !standing[i] {
			p.added.addEntity(p.stamp, finish(e))
		}
	}
}

func (p *plan) edges(old []Facts, b Batch) {
	wanted, at := latest(b.Edges, Edge.key, func(e, earlier Edge) Edge {
		e.Properties = e.Properties.over(earlier.Properties)
		return e
	})
	_, doomed := latest(b.Remove.Edges, Edge.key, later)
	standing := make([]bool, len(wanted))
	for f := range old {
		for _, was := range old[f].Edges {
			i, isWanted := at[was.key()]
			_, isDoomed := doomed[was.key()]
			if isWanted && !isDoomed && p.partial {
				wanted[i].Properties = wanted[i].Properties.over(was.Properties)
			}
			if isWanted && wanted[i].Properties.withoutNulls() == was.Properties {
				standing[i] = true
			} else if isWanted || isDoomed || !p.partial {
				p.removed.addEdge(&old[f].Stamp, was)
			}
		}
	}
	if len(old) == 0 && len(wanted) > 0 { // a first import keeps every edge, so they need no copy
		for i := range wanted {
			wanted[i].Properties = wanted[i].Properties.withoutNulls()
		}
		p.added.group(p.stamp).Edges = wanted
		return
	}
	for i, e := range wanted {
		if !standing[i] {
			e.Properties = e.Properties.withoutNulls()
			p.added.addEdge(p.stamp, e)
		}
	}
}

// documents keeps all the documents of a batch that share a key, since two
// notes with one title are not one note.
func (p *plan) documents(old []Facts, b Batch) {
	wanted, at := latest(b.Documents, func(d Document) Document { return d }, later)
	_, replaced := latest(slices.Concat(b.Documents, b.Remove.Documents), Document.key, later)
	standing := make([]bool, len(wanted))
	for f := range old {
		for _, was := range old[f].Documents {
			if i, isWanted := at[was]; isWanted {
				standing[i] = true
			} else if _, isReplaced := replaced[was.key()]; isReplaced || !p.partial {
				p.removed.addDocument(&old[f].Stamp, was)
			}
		}
	}
	for i, d := range wanted {
		if !standing[i] {
			p.added.addDocument(p.stamp, d)
		}
	}
}

// latest folds records that share a key into one, and says where each key is.
func latest[T any, K comparable](records []T, key func(T) K, fold func(record, earlier T) T) ([]T, map[K]int) {
	folded := make([]T, 0, len(records))
	at := make(map[K]int, len(records))
	for _, record := range records {
		k := key(record)
		if i, ok := at[k]; ok {
			folded[i] = fold(record, folded[i])
		} else {
			at[k] = len(folded)
			folded = append(folded, record)
		}
	}
	return folded, at
}

func later[T any](record, _ T) T { return record }

// factSet groups the records of one origin by revision.
type factSet struct {
	groups []Facts
	at     map[int64]int
}

func (s *factSet) group(stamp *Stamp) *Facts {
	i, ok := s.at[stamp.Revision]
	if !ok {
		if s.at == nil {
			s.at = map[int64]int{}
		}
		i = len(s.groups)
		s.at[stamp.Revision] = i
		s.groups = append(s.groups, Facts{Stamp: *stamp})
	}
	return &s.groups[i]
}

func (s *factSet) addEntity(stamp *Stamp, e Entity) {
	f := s.group(stamp)
	f.Entities = append(f.Entities, e)
}

func (s *factSet) addEdge(stamp *Stamp, e Edge) {
	f := s.group(stamp)
	f.Edges = append(f.Edges, e)
}

func (s *factSet) addDocument(stamp *Stamp, d Document) {
	f := s.group(stamp)
	f.Documents = append(f.Documents, d)
}
