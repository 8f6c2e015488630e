package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the database/sql driver
)

// Open opens the SQLite store at path, creating or migrating it if need be. A
// file that is no store, or is one of a newer format, is refused and left as it is.
func Open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(300000)", "synchronous(full)", "fullfsync(on)", "journal_size_limit(16777216)"},
	}
	db, err := sql.Open("sqlite", address(path, options))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(4)
	return prepare(ctx, &Store{db: db, name: path, engine: sqliteEngine(path)})
}

func sqliteEngine(path string) engine {
	return engine{
		dialect:      strings.NewReplacer("hashed(", "(").Replace,
		tables:       `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`,
		compact:      []string{`VACUUM`, `PRAGMA wal_checkpoint(TRUNCATE)`},
		rowsTogether: 1,
		reading:      sql.TxOptions{ReadOnly: true},
		lock:         func(context.Context, *sql.Tx, string) error { return nil }, // a writer holds the whole file from its start
		unavailable:  func(err error) bool { return diskAdvice(err) != "" },
		explain:      explainSQLite,

		// SQLite does not wait its turn to change the journal mode, so processes
		// that find a new store at the same moment take turns here.
		beforeMigrating: func(ctx context.Context, db *sql.DB) (func() error, error) {
			lock := flock.New(path + ".lock")
			if err := lock.Lock(); err != nil {
				return nil, err
			}
			if _, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
				return nil, errors.Join(err, lock.Close())
			}
			return lock.Close, nil
		},
		check: func(ctx context.Context, tx *sql.Tx) error { return integrity(ctx, tx, "1") },
		// A head that cannot be found would pass for an empty graph.
		admit:          func(ctx context.Context, db *sql.DB) error { return integrity(ctx, db, "heads") },
		closeUntouched: func(db *sql.DB) error { return closeWithoutCheckpoint(db, path) },
	}
}

func address(path string, options url.Values) string {
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return name.String()
}
