package query

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

// surveyKept is how long a survey is kept unread, since it holds on to an old revision.
const surveyKept = time.Hour

// survey sorts every entity of a graph into classes, from which the views of
// the whole graph are read. It is made on first use, and then mended for only
// what each revision changed.
type survey struct {
	mu      sync.Mutex
	of      *graph.Graph
	classes map[class]map[graph.ID]struct{}
	expiry  *time.Timer
}

// class is what some entities have in common.
type class struct {
	typ, source string
	sources     string // of all its assertions, a line each
	links       int    // its edges, except those to columns and tests
	placeholder bool
	troubled    bool
	worst       impact.Severity
}

// isWhole reports whether they are worth a line of their own on an overview.
func (k class) isWhole() bool {
	return !impact.IsPart(k.typ) && !impact.IsParty(k.typ) && k.typ != graph.KindPolicy
}

func classify(v view, id graph.ID) class {
	k := class{typ: v.Type(id), source: v.Entity(id).Source, placeholder: v.Placeholder(id)}
	var sources []string
	for _, a := range v.Assertions(id) {
		sources = append(sources, a.Source)
	}
	slices.Sort(sources)
	k.sources = strings.Join(slices.Compact(sources), "\n")
	for other := range v.Neighbors(id, graph.AnyWay) {
		if !impact.IsPart(v.Type(other)) {
			k.links++
		}
	}
	if k.isWhole() {
		if found := v.Problems(id); len(found) > 0 {
			k.troubled, k.worst = true, found[0].Severity
		}
	}
	return k
}

// read calls f while the survey is of a graph.
func (s *survey) read(g *graph.Graph, f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.of != g {
		s.follow(g)
	}
	if s.expiry == nil {
		s.expiry = time.AfterFunc(surveyKept, s.forget)
	}
	s.expiry.Reset(surveyKept)
	f()
}

func (s *survey) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.of, s.classes = nil, nil
}

func (s *survey) follow(g *graph.Graph) {
	before, now := viewOf(s.of), viewOf(g)
	s.of = g
	ids, few := reclassified(before, now)
	if !few {
		s.classes = map[class]map[graph.ID]struct{}{}
		for id := range g.All() {
			s.add(classify(now, id), id)
		}
		return
	}
	for id := range ids {
		if before.Entity(id) != nil {
			k := classify(before, id)
			if delete(s.classes[k], id); len(s.classes[k]) == 0 {
				delete(s.classes, k)
			}
		}
		if now.Entity(id) != nil {
			s.add(classify(now, id), id)
		}
	}
}

func (s *survey) add(k class, id graph.ID) {
	members := s.classes[k]
	if members == nil {
		members = map[graph.ID]struct{}{}
		s.classes[k] = members
	}
	members[id] = struct{}{}
}

// reclassified lists the entities whose class may differ, unless starting again is less work.
func reclassified(before, now view) (ids map[graph.ID]bool, few bool) {
	if before.Graph == nil {
		return nil, false
	}
	ids = map[graph.ID]bool{}
	for id := range now.Changed(before.Graph) {
		if ids[id] = true; len(ids) > now.Counts().Entities/2 {
			return nil, false
		}
		// A test's result counts for what it tests, and an entity's type for its neighbours' links.
		if now.Type(id) != graph.KindTest && now.Type(id) == before.Type(id) {
			continue
		}
		for _, v := range []view{before, now} {
			for other := range v.Neighbors(id, graph.AnyWay) {
				ids[other] = true
			}
		}
	}
	return ids, true
}

// count returns how many entities are in some classes.
func (s *survey) count(keep func(class) bool) (n int) {
	for k, members := range s.classes {
		if keep(k) {
			n += len(members)
		}
	}
	return n
}

// first returns n entities of some classes, by rank and then by URN.
func (s *survey) first(n int, keep func(class) bool, rank func(class) int) (ordered []graph.ID) {
	ranks := map[int][]class{}
	for k := range s.classes {
		if keep(k) {
			ranks[rank(k)] = append(ranks[rank(k)], k)
		}
	}
	for _, r := range slices.Sorted(maps.Keys(ranks)) {
		if len(ordered) >= n {
			break
		}
		var tied []graph.ID
		for _, k := range ranks[r] {
			tied = slices.AppendSeq(tied, maps.Keys(s.classes[k]))
		}
		ordered = append(ordered, viewOf(s.of).FirstByURN(tied, n-len(ordered))...)
	}
	return ordered
}

func mostConnected(k class) int { return -k.links }

func (s *survey) census() Census {
	sources := map[string]int{}
	for k, members := range s.classes {
		sources[k.source] += len(members)
	}
	delete(sources, "")
	return Census{s.of.Counts(), s.of.Revision(), sources}
}

// troubled lists the worst few of the entities that have a problem and are of some classes, and counts them all.
func (c *call) troubled(most int, keep func(class) bool) (worst []graph.ID, total int) {
	troubled := func(k class) bool { return k.troubled && keep(k) }
	c.survey.read(c.Graph, func() {
		total, worst = c.survey.count(troubled), c.survey.first(most, troubled, func(k class) int { return int(k.worst) })
	})
	return worst, total
}
