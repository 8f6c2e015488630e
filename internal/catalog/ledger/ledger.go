// Package ledger is what a server keeps in a store besides its facts: tokens,
// the audit, counts of use, lessons for search, and the originals of shortened
// results. The store makes these tables, backs them up and lends its database;
// their statements are here so that they are no part of its exported API.
package ledger

import (
	"context"
	"database/sql"
)

// Database is what a store lends to its ledger.
type Database struct {
	*sql.DB
	// Write runs a transaction that is the one writer of the ledger's tables, and wraps its error.
	Write func(context.Context, func(*sql.Tx) error) error
	// Dialect adapts a statement that says hashed(column) to the engine.
	Dialect func(statement string) string
	// Wrap names the store in an error. It returns nil for nil.
	Wrap func(error) error
}

// Ledger is one store's. It is safe for concurrent use.
type Ledger struct{ db Database }

// Lender is embedded by a store, which gains no exported method by it.
type Lender struct{ db Database }

// Lend returns what a store embeds.
func Lend(db Database) Lender { return Lender{db} }

func (l Lender) database() Database { return l.db }

// Of returns a store's ledger.
func Of(store interface{ database() Database }) *Ledger { return &Ledger{store.database()} }

// Transaction is embedded by a store's transaction, as [Lender] is by the store.
type Transaction struct {
	tx        *sql.Tx
	namespace string
}

// Within returns what a transaction on a namespace embeds.
func Within(tx *sql.Tx, namespace string) Transaction { return Transaction{tx, namespace} }

func (t Transaction) transaction() Transaction { return t }

// AuditIn saves an event if, and only if, a store's transaction commits.
func AuditIn(ctx context.Context, tx interface{ transaction() Transaction }, e Event) error {
	e.Namespace = tx.transaction().namespace
	return e.Save(ctx, tx.transaction().tx)
}

// withStatement runs one statement any number of times, all or none.
func (l *Ledger) withStatement(ctx context.Context, statement string, f func(*sql.Stmt) error) error {
	return l.db.Write(ctx, func(tx *sql.Tx) error {
		prepared, err := tx.PrepareContext(ctx, l.db.Dialect(statement))
		if err != nil {
			return err
		}
		defer prepared.Close()
		return f(prepared)
	})
}
