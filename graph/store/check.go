package store

import (
	"context"
	"fmt"

	"github.com/sextant/sextant/graph"
)

// Check reads the whole of a namespace's history, and reports the first damage that it finds.
func (s *Store) Check(ctx context.Context, namespace string) error {
	return s.View(ctx, namespace, func(tx *Tx) error {
		if check := s.engine.check; check != nil {
			if err := check(ctx, tx.sql); err != nil {
				return err
			}
		}
		if err := tx.blocks(tx.head.oldest+1, tx.head.Revision, removedPart, addedPart, func(int64, graph.Change) {}); err != nil {
			return err
		}
		var live factCounter
		if err := tx.Replay(Position{}, &live); err != nil {
			return err
		}
		if int64(live) != tx.head.live {
			return damaged(tx.head.Revision, fmt.Errorf("it has %d facts, and should have %d", live, tx.head.live))
		}
		return nil
	})
}

type factCounter int

func (n *factCounter) SetState(graph.State) {}

func (n *factCounter) Apply(c graph.Change) {
	for _, f := range c.Added {
		*n += factCounter(f.Len())
	}
	for _, f := range c.Removed {
		*n -= factCounter(f.Len())
	}
}
