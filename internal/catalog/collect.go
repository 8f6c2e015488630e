package catalog

import (
	"context"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/search"
)

// A long-lived owner collects vectors soon after it starts, and then daily.
const (
	firstCollection = 2 * time.Minute
	collectEvery    = 24 * time.Hour
)

// CollectVectors deletes the stored vectors of texts that no namespace has any more, and counts them.
func (c *Catalog) CollectVectors(ctx context.Context) (deleted int, err error) {
	return c.store.KeepVectors(ctx, func(namespaces []string) (map[uint64]bool, error) {
		used := map[uint64]bool{}
		for _, namespace := range namespaces {
			g, err := c.graphOf(ctx, namespace)
			if err != nil {
				return nil, err
			}
			for hash := range search.TextHashes(g) {
				used[hash] = true
			}
			lessons, _, err := ledger.Of(c.store).Lessons(ctx, namespace, 0)
			if err != nil {
				return nil, err
			}
			for _, l := range lessons {
				used[search.Lesson{Query: l.Query}.Hash()] = true
			}
		}
		return used, nil
	})
}

func (c *Catalog) graphOf(ctx context.Context, namespace string) (g *graph.Graph, err error) {
	if namespace == c.Namespace() {
		return c.Graph(ctx)
	}
	err = c.store.View(ctx, namespace, func(tx *store.Tx) error {
		editor := graph.New(c.options.Rules).Edit()
		if err := tx.Replay(store.Position{}, editor); err != nil {
			return err
		}
		g = editor.Done(tx.Head().Revision)
		return nil
	})
	return g, err
}

// collect collects vectors at intervals, until ctx ends.
func (c *Catalog) collect(ctx context.Context) {
	for pause := firstCollection; c.options.shared == nil; pause = collectEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if _, err := c.CollectVectors(ctx); err != nil && ctx.Err() == nil {
			c.options.Log.Warn("unused vectors were not collected", "error", err)
		}
	}
}
