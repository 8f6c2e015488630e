package graph

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/quad"
	"github.com/tidwall/gjson"
)

const (
	typicalValues = 6 // literals of one entity, for estimates
	scanCost      = 8 // of a result found by passing over the graph, where following a link costs 1
	maxScans      = 4 // after which an index of literals is cheaper
)

func (qs *quadStore) QuadIterator(d quad.Direction, r refs.Ref) iterator.Shape {
	if fetched, ok := r.(refs.PreFetchedValue); ok {
		r = qs.ref(fetched.NameOf())
	}
	s := &quadSet{cost: 1, has: func(q refs.Ref) bool {
		t, ok := q.(triple)
		return ok && t.get(d) == r
	}}
	switch r := r.(type) {
	case ID:
		if d != quad.Subject && d != quad.Object {
			return iterator.NewNull()
		}
		for m := range qs.g.members(r) {
			if d == quad.Subject {
				s.estimate += len(m.out) + typicalValues
			} else {
				s.estimate += len(m.in)
			}
		}
		s.open = func() cursor {
			if d == quad.Subject {
				return among([]ID{r}, qs.appendQuads)
			}
			return among([]ID{r}, func(found []refs.Ref, id ID) []refs.Ref { return qs.appendEdges(found, id, false) })
		}
	case predicate:
		if d != quad.Predicate {
			return iterator.NewNull()
		}
		s.estimate, s.cost = qs.g.refs.bound(), scanCost
		s.open = func() cursor { return qs.everywhere(qs.withPredicate(r, s.has)) }
	case literal:
		if d != quad.Object {
			return iterator.NewNull()
		}
		// Finding a literal reads every field and property, so a predicate is the better start.
		s.estimate, s.cost = qs.g.refs.bound(), scanCost*typicalValues
		s.open = func() cursor { return qs.withLiteral(r) }
	default:
		return iterator.NewNull()
	}
	return s
}

func (qs *quadStore) QuadsAllIterator() iterator.Shape { return qs.allQuads() }
func (qs *quadStore) NodesAllIterator() iterator.Shape { return qs.allNodes() }

func (qs *quadStore) allQuads() *quadSet {
	s := &quadSet{estimate: qs.g.refs.bound() * typicalValues, cost: 1}
	for _, facts := range qs.g.origins.All() {
		s.estimate += facts
	}
	s.has = func(r refs.Ref) bool { _, ok := r.(triple); return ok }
	s.open = func() cursor { return qs.everywhere(qs.appendQuads) }
	return s
}

func (qs *quadStore) allNodes() *quadSet {
	// An upper bound: cayley subtracts other estimates from it, and a negative size would look cheap.
	s := &quadSet{estimate: qs.allQuads().estimate, cost: scanCost}
	s.has = func(r refs.Ref) bool { _, isQuad := r.(triple); return r != nil && !isQuad }
	s.open = func() cursor {
		seen := map[refs.Ref]bool{}
		return qs.everywhere(func(found []refs.Ref, id ID) []refs.Ref {
			found = append(found, id)
			for _, q := range qs.appendQuads(nil, id) {
				for _, node := range [...]refs.Ref{q.(triple).predicate, q.(triple).get(quad.Object)} {
					if _, isEntity := node.(ID); !isEntity && !seen[node] {
						seen[node], found = true, append(found, node)
					}
				}
			}
			return found
		})
	}
	return s
}

// appendQuads appends the quads that have an entity as their subject.
func (qs *quadStore) appendQuads(found []refs.Ref, id ID) []refs.Ref {
	for _, values := range literals(qs.g.Entity(id)) {
		for p, value := range values {
			found = append(found, triple{subject: id, predicate: p, value: value})
		}
	}
	return qs.appendEdges(found, id, true)
}

func (qs *quadStore) appendEdges(found []refs.Ref, id ID, outgoing bool) []refs.Ref {
	for _, l := range qs.g.appendLinks(nil, id, outgoing) {
		t := triple{subject: id, predicate: predicate{edgePrefix, l.Type}, target: l.Other}
		if !outgoing {
			t.subject, t.target = t.target, t.subject
		}
		found = append(found, t)
	}
	return found
}

// withPredicate reads only the part of each entity that can have p.
func (qs *quadStore) withPredicate(p predicate, has func(refs.Ref) bool) expander {
	return func(found []refs.Ref, id ID) []refs.Ref {
		if p.prefix == edgePrefix {
			return slices.DeleteFunc(qs.appendEdges(found, id, true), func(r refs.Ref) bool { return !has(r) })
		}
		values := fields
		if p.prefix == propertyPrefix {
			values = properties
		}
		for q, value := range values(qs.g.Entity(id)) {
			if q == p {
				found = append(found, triple{subject: id, predicate: p, value: value})
			}
		}
		return found
	}
}

// withLiteral passes over the graph, unless a query asks for so many literals
// that it would take quadratic time.
func (qs *quadStore) withLiteral(want literal) cursor {
	expand := func(found []refs.Ref, id ID) []refs.Ref {
		for _, values := range literals(qs.g.Entity(id)) {
			for p, value := range values {
				if value == want {
					found = append(found, triple{subject: id, predicate: p, value: value})
				}
			}
		}
		return found
	}
	if qs.scans.Add(1) <= maxScans {
		return qs.everywhere(expand)
	}
	hash := func(l literal) uint64 { return maphash.String(qs.g.names.seed, string(l)) }
	qs.indexOnce.Do(func() {
		qs.holders = map[uint64][]ID{}
		for id := range qs.g.All() {
			for _, values := range literals(qs.g.Entity(id)) {
				for _, value := range values {
					if ids := qs.holders[hash(value)]; len(ids) == 0 || ids[len(ids)-1] != id {
						qs.holders[hash(value)] = append(ids, id)
					}
				}
			}
		}
	})
	return among(qs.holders[hash(want)], expand)
}

func literals(e *Entity) [2]iter.Seq2[predicate, literal] {
	return [...]iter.Seq2[predicate, literal]{fields(e), properties(e)}
}

func fields(e *Entity) iter.Seq2[predicate, literal] {
	return func(yield func(predicate, literal) bool) {
		for _, f := range [...][2]string{{"type", e.Type}, {"name", e.Name}, {"description", e.Description}, {"source", e.Source}} {
			if f[1] != "" && !yield(predicate{fieldPrefix, f[0]}, literal(f[1])) {
				return
			}
		}
		for _, alias := range e.Aliases {
			if !yield(predicate{fieldPrefix, "alias"}, literal(alias)) {
				return
			}
		}
	}
}

func properties(e *Entity) iter.Seq2[predicate, literal] {
	return func(yield func(predicate, literal) bool) {
		gjson.Parse(string(e.Properties)).ForEach(func(key, value gjson.Result) bool {
			items := list(value)
			slices.Sort(items)
			for _, item := range slices.Compact(items) {
				if item != "" && !yield(predicate{propertyPrefix, key.Str}, literal(item)) {
					return false
				}
			}
			return true
		})
	}
}
