package store

import (
	"context"
	"database/sql"

	"github.com/sextant/sextant/internal/catalog/ledger"
)

// Ledger returns the tables that Sextant's server keeps beside the facts. It is
// for Sextant's own packages, and nothing is promised of what it returns.
func (s *Store) Ledger() *ledger.Ledger {
	write := func(ctx context.Context, f func(*sql.Tx) error) error { return s.inTransaction(ctx, false, f) }
	return ledger.New(ledger.Database{DB: s.db, Write: write, Dialect: s.engine.dialect, Wrap: s.wrap})
}

// Audit saves an event in the ledger if, and only if, the transaction commits.
// It too is for Sextant's own packages.
func (tx *Tx) Audit(e ledger.Event) error {
	e.Namespace = tx.namespace
	return e.Save(tx.ctx, tx.sql)
}
