package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/sextant/sextant/internal/sql/sqlrows"
)

// migrations[i] takes a store from format i to format i+1. A released entry is never edited.
var migrations = []string{`
	CREATE TABLE meta (key VARCHAR PRIMARY KEY, value VARCHAR NOT NULL); -- true text on every engine
	CREATE TABLE heads (
		namespace  TEXT PRIMARY KEY,
		revision   BIGINT NOT NULL,
		state      BIGINT NOT NULL,
		checkpoint BIGINT NOT NULL, -- the revision that the checkpoint reflects, or 0
		oldest     BIGINT NOT NULL, -- the last revision whose facts are forgotten, or 0
		live       BIGINT NOT NULL, -- current facts
		replay     BIGINT NOT NULL, -- the work of opening, in facts
		mark       BIGINT NOT NULL, -- the revision's
		checksum   BIGINT NOT NULL
	);
	CREATE TABLE revisions (
		namespace TEXT NOT NULL,
		revision  BIGINT NOT NULL,
		time      BIGINT NOT NULL, -- Unix milliseconds
		origin    TEXT NOT NULL,
		added     BIGINT NOT NULL,
		removed   BIGINT NOT NULL,
		mark      BIGINT NOT NULL, -- random
		PRIMARY KEY (namespace, revision)
	);
	CREATE TABLE blocks (
		namespace TEXT NOT NULL,
		revision  BIGINT NOT NULL,
		part      INTEGER NOT NULL, -- 0 removed, 1 added, 2 checkpoint
		number    INTEGER NOT NULL,
		data      BLOB NOT NULL,
		PRIMARY KEY (namespace, revision, part, number)
	);
	CREATE TABLE states (
		namespace TEXT NOT NULL,
		subject   TEXT NOT NULL,
		key       TEXT NOT NULL,
		value     TEXT NOT NULL,
		written   BIGINT NOT NULL, -- heads.state at the time
		checksum  BIGINT NOT NULL
	);
	CREATE UNIQUE INDEX states_key ON states (namespace, hashed(subject), hashed(key));
	CREATE INDEX states_written ON states (namespace, written);
	CREATE TABLE vectors (
		model  TEXT NOT NULL,
		hash   BIGINT NOT NULL,
		vector BLOB NOT NULL, -- little-endian float32
		checksum BIGINT NOT NULL,
		PRIMARY KEY (model, hash)
	);
	CREATE TABLE counters (
		namespace TEXT NOT NULL,
		kind    TEXT NOT NULL,
		subject TEXT NOT NULL,
		client  TEXT NOT NULL,
		detail  TEXT NOT NULL,
		day     BIGINT NOT NULL, -- since 1970, in UTC
		times   BIGINT NOT NULL,
		total   BIGINT NOT NULL,
		latest  BIGINT NOT NULL  -- Unix milliseconds
	);
	CREATE UNIQUE INDEX counters_key ON counters (namespace, kind, hashed(subject), hashed(client), hashed(detail), day);
	CREATE TABLE lessons (
		namespace TEXT NOT NULL,
		urn    TEXT NOT NULL,
		query  TEXT NOT NULL,
		hash   BIGINT NOT NULL, -- of the query, as in vectors
		latest BIGINT NOT NULL  -- Unix milliseconds
	);
	CREATE UNIQUE INDEX lessons_key ON lessons (namespace, hashed(urn), hashed(query));
	CREATE TABLE spills (
		namespace TEXT NOT NULL,
		id    TEXT NOT NULL,
		saved BIGINT NOT NULL, -- counts saves, so that it orders them
		size  BIGINT NOT NULL,
		text  BLOB NOT NULL,
		PRIMARY KEY (namespace, id)
	);
	CREATE TABLE tokens (
		hash    TEXT PRIMARY KEY,
		name    TEXT NOT NULL,
		grants  TEXT NOT NULL,
		created BIGINT NOT NULL, -- Unix milliseconds
		revoked BIGINT NOT NULL  -- likewise, or 0
	);
	CREATE UNIQUE INDEX tokens_name ON tokens (name) WHERE revoked = 0;
	CREATE TABLE audit (
		id        TEXT PRIMARY KEY, -- in the order of time
		time      BIGINT NOT NULL,  -- Unix milliseconds
		identity  TEXT NOT NULL,
		namespace TEXT NOT NULL,
		action    TEXT NOT NULL,
		target    TEXT NOT NULL,
		outcome   TEXT NOT NULL,
		detail    TEXT NOT NULL
	);`, `
	CREATE TABLE blobs (
		namespace TEXT NOT NULL,
		name      TEXT NOT NULL,
		number    INTEGER NOT NULL,
		data      BLOB NOT NULL,
		checksum  BIGINT NOT NULL,
		PRIMARY KEY (namespace, name, number)
	);`,
}

func (s *Store) migrate(ctx context.Context) (err error) {
	if format, err := s.format(ctx, s.db); err != nil || format == len(migrations) {
		return err
	}
	done, err := s.engine.beforeMigrating(ctx, s.db)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, done()) }()
	var hadSecrets bool
	err = s.locking(ctx, false, wholeStore, func(tx *sql.Tx) error {
		format, err := s.format(ctx, tx) // another process may have had the lock first
		if err != nil || format == len(migrations) {
			return err
		}
		for _, migration := range migrations[format:] {
			if _, err := tx.ExecContext(ctx, s.engine.dialect(migration)); err != nil {
				return fmt.Errorf("making its tables: %w", err)
			}
		}
		if format > 0 && format < firstRedacted {
			if hadSecrets, err = s.redactAll(ctx, tx); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO meta VALUES ('id', $1), ('format', $2)
			ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE meta.key = 'format'`, rand.Text(), fmt.Sprint(len(migrations)))
		return err
	})
	if err != nil || !hadSecrets {
		return err
	}
	return s.Compact(ctx)
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// format returns the store's format version, which is 0 for an empty database.
func (s *Store) format(ctx context.Context, q querier) (int, error) {
	tables, err := s.tablesFound(ctx, q)
	switch {
	case err != nil && s.listener == nil:
		return 0, err
	case err != nil:
		return 0, fmt.Errorf("%w; check the URL, and that the server is up and has this database", err)
	case len(tables) == 0:
		return 0, nil
	case !slices.Contains(tables, "meta"):
		return 0, fmt.Errorf("this is another program's database, with a table %q; name another data folder, or an empty database or schema", tables[0])
	}
	var format int
	if err := q.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'format'`).Scan(&format); err != nil {
		return 0, fmt.Errorf("reading its format version: %w", err)
	}
	if format > len(migrations) {
		return 0, fmt.Errorf("it has format %d, and this sextant reads up to %d; upgrade sextant", format, len(migrations))
	}
	return format, nil
}

func (s *Store) tablesFound(ctx context.Context, q querier) (tables []string, err error) {
	rows, err := q.QueryContext(ctx, s.engine.tables)
	if err != nil {
		return nil, err
	}
	var name string
	err = sqlrows.Scan(rows, []any{&name}, func() error {
		tables = append(tables, name)
		return nil
	})
	return tables, err
}
