package graph

import (
	"context"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"
)

// quadSet is a set of quads or nodes, as a leaf of a cayley query.
type quadSet struct {
	estimate int // never exact: cayley would take it for the size of any intersection that includes the set
	cost     int // of finding one member
	has      func(refs.Ref) bool
	open     func() cursor
}

// An expander appends to an empty slice the members that one entity accounts for.
type expander func(found []refs.Ref, id ID) []refs.Ref

// A cursor goes through a set one entity at a time. Unlike iter.Pull it holds
// no goroutine, so it does no harm if a query leaves it open.
type cursor struct {
	next   func() ID // None at the end
	expand expander
}

func among(ids []ID, expand expander) cursor {
	return cursor{expand: expand, next: func() (id ID) {
		if len(ids) > 0 {
			id, ids = ids[0], ids[1:]
		}
		return id
	}}
}

func (qs *quadStore) everywhere(expand expander) cursor {
	id := None
	return cursor{expand: expand, next: func() ID {
		for id++; int(id) < qs.g.refs.bound(); id++ {
			if qs.g.entityOf(id) == id {
				return id
			}
		}
		return None
	}}
}

func (s *quadSet) size(ctx context.Context, exact bool) (refs.Size, error) {
	if !exact {
		return refs.Size{Value: int64(s.estimate)}, nil
	}
	size := refs.Size{Exact: true}
	it := s.Iterate()
	for it.Next(ctx) {
		size.Value++
	}
	return size, it.Err()
}

func (s *quadSet) Stats(context.Context) (iterator.Costs, error) {
	return iterator.Costs{ContainsCost: 1, NextCost: int64(s.cost), Size: refs.Size{Value: int64(s.estimate)}}, nil
}

func (s *quadSet) String() string                                  { return "Sextant" }
func (s *quadSet) Iterate() iterator.Scanner                       { return &quadIterator{quadSet: s, cursor: s.open()} }
func (s *quadSet) Lookup() iterator.Index                          { return &quadIterator{quadSet: s} }
func (s *quadSet) Optimize(context.Context) (iterator.Shape, bool) { return s, false }
func (s *quadSet) SubIterators() []iterator.Shape                  { return nil }

type quadIterator struct {
	*quadSet
	cursor
	found  []refs.Ref
	taken  int
	result refs.Ref
	err    error
}

func (it *quadIterator) Next(ctx context.Context) bool {
	for it.taken == len(it.found) {
		id := it.next()
		if it.err = ctx.Err(); it.err != nil || id == None {
			return false
		}
		it.found, it.taken = it.expand(it.found[:0], id), 0
	}
	it.result = it.found[it.taken]
	it.taken++
	return true
}

func (it *quadIterator) Contains(_ context.Context, r refs.Ref) bool {
	it.result = r
	return it.has(r)
}

func (it *quadIterator) Result() refs.Ref               { return it.result }
func (it *quadIterator) Err() error                     { return it.err }
func (it *quadIterator) NextPath(context.Context) bool  { return false }
func (it *quadIterator) TagResults(map[string]refs.Ref) {}
func (it *quadIterator) Close() error                   { return nil }
