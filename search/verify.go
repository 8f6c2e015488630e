package search

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// leastAgreement is the cosine that a vector keeps with itself when the index has rounded it.
const leastAgreement = 0.95

// Verify holds the index against the graph of the last Sync and the stored
// vectors, and reports the first difference. It reads everything, and Sync waits meanwhile.
func (x *Index) Verify(ctx context.Context) error {
	ctx, release := x.untilClosed(ctx)
	defer release()
	x.writing.Lock()
	defer x.writing.Unlock()
	if x.store == nil {
		return errClosed
	}
	if err := x.verifyKeywords(ctx); err != nil {
		return fmt.Errorf("the keyword index: %w", err)
	}
	if err := x.verifyVectors(ctx); err != nil {
		return fmt.Errorf("the vector index: %w", err)
	}
	return nil
}

func (x *Index) verifyKeywords(ctx context.Context) error {
	if err := x.store.Verify(ctx); err != nil {
		return err
	}
	g := x.view.graph
	u, err := (&syncJob{Index: x, graph: g}).read(newView(g))
	if err != nil {
		return err
	}
	defer u.snapshot.Close()
	if _, strays := u.found(); len(strays) > 0 {
		return fmt.Errorf("it has %s, which the graph lacks", strays[0])
	}
	indexed := u.contents()
	for id := range g.All() {
		if want := newEntry(g, id).hash(); indexed[id] != want || x.view.row(id).content != want {
			return fmt.Errorf("it differs from the graph on %s", g.Entity(id).URN)
		}
	}
	return nil
}

func (x *Index) verifyVectors(ctx context.Context) (err error) {
	s := x.vectors
	if s == nil {
		return nil
	}
	s.mu.Lock()
	embedded := slices.DeleteFunc(slices.Sorted(maps.Keys(x.view.owners)), func(key uint64) bool { return s.missing[key] })
	s.mu.Unlock()
	index := s.index.Load()
	for keys := range slices.Chunk(embedded, 16*embedBatch) {
		var stored map[uint64][]float32
		if x.opts.Vectors != nil {
			if stored, err = x.opts.Vectors.Vectors(ctx, x.opts.Embedder.ID(), keys); err != nil {
				return err
			}
		}
		for _, key := range keys {
			urn := x.view.graph.Entity(x.view.owners[key][0]).URN
			if index == nil || !index.Has(key) {
				return fmt.Errorf("it lacks a text of %s, which is not waiting to be embedded", urn)
			}
			// An index may outlive its store, and so have vectors that the next one lacks.
			if v := stored[key]; v != nil && (len(v) != index.Dim() || index.Similarities(v, []uint64{key})[0] < leastAgreement) {
				return fmt.Errorf("it differs from the store on a text of %s", urn)
			}
		}
	}
	return nil
}
