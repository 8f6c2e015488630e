package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/search"
)

// changedEntities is a small graph of what a working tree has added or changed.
// The search index reflects only the store, so these are searched beside it.
type changedEntities struct {
	*graph.Graph
	gone int // how many entities the working tree has removed
}

func (s *Snapshot) changedEntities() *changedEntities {
	if s.work == nil || s.Graph == s.work.stored.Graph {
		return nil
	}
	s.work.searching.Lock()
	defer s.work.searching.Unlock()
	if s.work.changes != nil {
		return s.work.changes
	}
	stored, changes, wholes := s.work.stored, &changedEntities{}, map[graph.ID]bool{}
	for id := range s.Changed(stored.Graph) {
		switch {
		case s.Entity(id) == nil:
			changes.gone++
			wholes[stored.Parent(id)] = true
		case s.Entity(id) != stored.Entity(id) || !slices.Equal(s.Documents(id), stored.Documents(id)):
			wholes[cmp.Or(s.Parent(id), id)] = true
		}
	}
	b := graph.Batch{Origin: "working tree"}
	for whole := range wholes {
		if s.Entity(whole) == nil {
			continue
		}
		for _, id := range append(s.Columns(whole), whole) {
			b.Entities = append(b.Entities, *s.Entity(id))
			for _, d := range s.Documents(id) {
				document := *d.Document
				document.Entity = s.Entity(id).URN
				b.Documents = append(b.Documents, document)
			}
		}
	}
	changes.Graph = graph.New(graph.Rules{}).With(time.Time{}, b)
	s.work.changes = changes
	return changes
}

// withIndex calls use with a keyword index of the changed entities.
func (e *changedEntities) withIndex(ctx context.Context, o search.Options, use func(*search.Index) error) (err error) {
	o.Embedder, o.Vectors = nil, nil
	index, err := search.Open("", o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, index.Close()) }()
	if err := index.Sync(ctx, e.Graph, "", nil); err != nil {
		return err
	}
	return use(index)
}

// SearchIn is [Catalog.Search] for a snapshot that may have a working tree over it.
func (c *Catalog) SearchIn(ctx context.Context, s *Snapshot, q search.Query) (search.Results, error) {
	changed := s.changedEntities()
	if changed == nil {
		return c.Search(ctx, q)
	}
	from, to := q.Offset, q.Offset+cmp.Or(q.Size, 10)
	q.Offset, q.Size = 0, to+changed.gone
	results, err := c.Search(ctx, q)
	if err != nil {
		return results, err
	}
	var fresh search.Results
	q.Mode = "keyword"
	if err := changed.withIndex(ctx, c.options.Search, func(x *search.Index) (err error) { fresh, err = x.Search(ctx, q); return err }); err != nil {
		return results, err
	}
	results.Types = maps.Clone(results.Types)
	if results.Types == nil {
		results.Types = map[string]int{}
	}
	count := func(g *Snapshot, hit search.Hit, by int) {
		results.Total += by
		results.Types[g.Type(g.Lookup(hit.URN))] += by
	}
	results.Hits = slices.DeleteFunc(results.Hits, func(hit search.Hit) bool {
		id := s.Lookup(hit.URN)
		gone := id == graph.None || slices.ContainsFunc(hit.Columns, func(name string) bool { return s.Column(id, name) == graph.None })
		if gone {
			count(s.Stored(), hit, -1)
		}
		return gone
	})
	// Scores of two indexes cannot be compared, but confidence can.
	for _, hit := range fresh.Hits {
		if id := s.Lookup(hit.URN); !slices.ContainsFunc(results.Hits, func(h search.Hit) bool { return s.Lookup(h.URN) == id }) {
			at := slices.IndexFunc(results.Hits, func(h search.Hit) bool {
				return cmp.Or(cmpbool.FalseFirst(h.Exact, hit.Exact), cmp.Compare(h.Confidence, hit.Confidence)) < 0
			})
			if at < 0 {
				at = len(results.Hits)
			}
			results.Hits = slices.Insert(results.Hits, at, hit)
			count(s, hit, 1)
		}
	}
	if len(fresh.Hits) > 0 && fresh.Corrected == "" {
		results.Corrected = ""
	}
	maps.DeleteFunc(results.Types, func(_ string, n int) bool { return n <= 0 })
	results.Hits = results.Hits[min(from, len(results.Hits)):min(to, len(results.Hits))]
	return results, nil
}

// PassagesIn is [Catalog.Passages] for a snapshot that may have a working tree over it.
func (c *Catalog) PassagesIn(ctx context.Context, s *Snapshot, text string, urns []string) ([]search.Passage, error) {
	changed := s.changedEntities()
	var kept, rewritten []string
	for _, urn := range urns {
		if changed != nil && changed.Lookup(urn) != graph.None {
			rewritten = append(rewritten, urn)
		} else {
			kept = append(kept, urn)
		}
	}
	passages, err := c.Passages(ctx, text, kept)
	if err != nil || len(rewritten) == 0 {
		return passages, err
	}
	err = changed.withIndex(ctx, c.options.Search, func(x *search.Index) error {
		fresh, err := x.Passages(ctx, text, rewritten)
		passages = append(passages, fresh...)
		return err
	})
	slices.SortStableFunc(passages, func(a, b search.Passage) int { return cmp.Compare(b.Score, a.Score) })
	return passages, err
}
