package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
)

// The state that changes with each purge, and tells every index to start afresh.
const purgeSubject, purgeKey = "purges:", "latest"

// Purge erases what some origins said, once they have been removed: from history,
// the search index, the stored vectors and the database's free pages.
func (c *Catalog) Purge(ctx context.Context, origins ...string) error {
	err := c.store.Update(ctx, c.Namespace(), func(tx *store.Tx) error {
		s, err := c.caughtUp(c.current.Load(), tx)
		if err != nil {
			return err
		}
		states := []graph.State{{URN: purgeSubject, Key: purgeKey, Value: rand.Text()}}
		for _, origin := range origins {
			for key := range s.StatesOf(graph.StateFor(origin, "", "").URN) {
				states = append(states, graph.StateFor(origin, key, ""))
			}
		}
		// What a file of events said is filed with what all the others say.
		if err := tx.Erase(s.Graph, append(slices.Clone(origins), ingest.EventsOrigin)...); err != nil {
			return err
		}
		return tx.PutStates(slices.DeleteFunc(states, func(s graph.State) bool { return s.Key == originKey }))
	})
	if err != nil {
		return err
	}
	if _, err := c.CollectVectors(ctx); err != nil {
		return err
	}
	return errors.Join(c.Index(ctx, nil), c.store.Compact(ctx))
}

// forgetPurged empties the index if anything has been purged since it last was.
// Its files keep the words of deleted entities until they happen to be merged.
func (ix *index) forgetPurged(s *Snapshot) error {
	latest := s.StateOf(purgeSubject, purgeKey)
	if latest == "" || ix.purgeFile == "" {
		return nil
	}
	seen, err := os.ReadFile(ix.purgeFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || string(seen) == latest {
		return err
	}
	if err := ix.Erase(); err != nil {
		return err
	}
	return os.WriteFile(ix.purgeFile, []byte(latest), 0o600)
}
