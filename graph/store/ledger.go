package store

import (
	"context"
	"database/sql"

	"github.com/sextant/sextant/internal/catalog/ledger"
)

// A store and its transactions lend their database to package ledger, which other programs cannot import.
type (
	lendsStore       = ledger.Lender
	lendsTransaction = ledger.Transaction
)

func (s *Store) lend() lendsStore {
	write := func(ctx context.Context, f func(*sql.Tx) error) error { return s.inTransaction(ctx, false, f) }
	return ledger.Lend(ledger.Database{DB: s.db, Write: write, Dialect: s.engine.dialect, Wrap: s.wrap})
}
