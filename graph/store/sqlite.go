package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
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
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", name.String())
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
		rowsTogether: 1,
		reading:      sql.TxOptions{ReadOnly: true},
		lock:         func(context.Context, *sql.Tx, string) error { return nil }, // a writer holds the whole file from its start
		unavailable:  func(error) bool { return false },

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
		check: func(ctx context.Context, tx *sql.Tx) error {
			var verdict string
			if err := tx.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
				return err
			}
			return fmt.Errorf("SQLite finds damage: %s", verdict)
		},
	}
}
