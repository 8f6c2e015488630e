package catalog

import (
	"context"
	"fmt"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/search"
)

// sharedEmbedder has replicas take turns. They all learn of a new text at the
// same moment, and each would otherwise embed it before any had stored it.
type sharedEmbedder struct {
	search.Embedder
	store *store.Store
}

// Documents embeds and stores those texts that still have no vector when its turn comes.
func (e sharedEmbedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	hashes := make([]uint64, len(texts))
	for i, text := range texts {
		hashes[i] = search.Lesson{Query: text}.Hash()
	}
	vectors := make([][]float32, len(texts))
	err := e.store.InTurn(ctx, "embed "+e.ID(), func() error {
		stored, err := e.store.Vectors(ctx, e.ID(), hashes)
		if err != nil {
			return err
		}
		var (
			missing []string
			places  []int
		)
		for i, hash := range hashes {
			if vectors[i] = stored[hash]; vectors[i] == nil {
				missing, places = append(missing, texts[i]), append(places, i)
			}
		}
		if len(missing) == 0 {
			return nil
		}
		embedded, err := e.Embedder.Documents(ctx, missing)
		if err != nil {
			return err
		} else if len(embedded) != len(missing) {
			return fmt.Errorf("got %d vectors for %d texts", len(embedded), len(missing))
		}
		fresh := make(map[uint64][]float32, len(missing))
		for n, i := range places {
			vectors[i], fresh[hashes[i]] = embedded[n], embedded[n]
		}
		return e.store.PutVectors(ctx, e.ID(), fresh)
	})
	return vectors, err
}
