package store

import (
	"context"
	"database/sql"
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
	// compact are the statements that give up the space of deleted rows.
	compact []string
	// rowsTogether is how many rows are best written or asked for in one statement.
	rowsTogether int
	// reading gives a transaction one unchanging view, and writing shows it
	// whatever was committed before it got its lock.
	reading, writing sql.TxOptions

	// lock keeps out other writers of the same part until the transaction ends.
	lock func(ctx context.Context, tx *sql.Tx, part string) error
	// keepAlive, which may be nil, has a writer's locks given up if its process freezes.
	keepAlive func(ctx context.Context, tx *sql.Tx) (stop func(), err error)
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
