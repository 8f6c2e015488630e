package catalog

import (
	"context"

	"github.com/sextant/sextant/internal/catalog/ledger"
)

// PutSpill saves the original of a shortened result for every process to read,
// and drops the oldest beyond a number and a total size.
func (c *Catalog) PutSpill(ctx context.Context, id, text string, keep int, maxBytes int64) error {
	return ledger.Of(c.store).PutSpill(ctx, c.Namespace(), id, text, keep, maxBytes)
}

// Spill returns a saved original, or [io/fs.ErrNotExist].
func (c *Catalog) Spill(ctx context.Context, id string) (string, error) {
	return ledger.Of(c.store).Spill(ctx, c.Namespace(), id)
}
