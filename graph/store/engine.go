package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// engine is all that differs between SQLite and PostgreSQL. Other files keep to
// the SQL that both speak, with columns of TEXT, BLOB, BIGINT and INTEGER. Text
// is any bytes, and is compared and sorted as bytes.
type engine struct {
	// dialect adapts a migration, or a statement that says hashed(column). That
	// marks text of any length in a unique index and its ON CONFLICT, where
	// PostgreSQL holds no more than 2,700 bytes.
	dialect func(statement string) string
	// tables is a query for the names of the tables that are there.
	tables string
	// rowsTogether is how many rows are best written or asked for in one statement.
	rowsTogether int
	// reading gives a transaction one unchanging view, and writing shows it
	// whatever was committed before it got its lock.
	reading, writing sql.TxOptions

	// lock keeps out other writers of the same part until the transaction ends.
	lock func(ctx context.Context, tx *sql.Tx, part string) error
	// beforeMigrating readies a database that is about to get tables.
	beforeMigrating func(ctx context.Context, db *sql.DB) (done func() error, err error)
	// check looks for damage below the level of rows. It may be nil.
	check func(ctx context.Context, tx *sql.Tx) error
	// unavailable recognises the errors of a server that is away, or a disk that takes no writes.
	unavailable func(error) bool
	// explain adds the likely cause, and what to do, to an error of the database's own. It may be nil.
	explain func(error) error
	// admit may refuse a database that has been opened. It may be nil.
	admit func(ctx context.Context, db *sql.DB) error
	// closeUntouched closes a database that was refused, and writes nothing. It is nil if closing never writes.
	closeUntouched func(db *sql.DB) error
}

// The parts of a store that are locked for writing, besides each namespace's log.
const (
	wholeStore  = ""
	plainTables = "tables"
)

// insert writes rows of equal length. The statement has %s for their list,
// after VALUES. Rows that may conflict must have different keys.
func (e *engine) insert(ctx context.Context, tx *sql.Tx, statement string, rows [][]any) error {
	var (
		prepared *sql.Stmt // it closes with the transaction
		size     int
		err      error
	)
	for together := range slices.Chunk(rows, e.rowsTogether) {
		if width := len(together[0]); len(together) != size {
			size = len(together)
			lists := make([]string, size)
			for i := range lists {
				lists[i] = placeholders(1+i*width, width)
			}
			if prepared, err = tx.PrepareContext(ctx, e.dialect(fmt.Sprintf(statement, strings.Join(lists, ", ")))); err != nil { //nolint:sqlclosecheck // as above
				return err
			}
		}
		if _, err := prepared.ExecContext(ctx, slices.Concat(together...)...); err != nil {
			return err
		}
	}
	return nil
}

// placeholders returns a list such as "($3, $4)".
func placeholders(first, n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprint("$", first+i)
	}
	return "(" + strings.Join(list, ", ") + ")"
}
