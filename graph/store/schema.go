package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"

	"github.com/gofrs/flock"
)

// migrations[i] takes a store from format i to format i+1. A released entry is never edited.
var migrations = []string{`
	CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
	CREATE TABLE heads (
		namespace  TEXT PRIMARY KEY,
		revision   BIGINT NOT NULL,
		state      BIGINT NOT NULL,
		checkpoint BIGINT NOT NULL, -- the revision that the checkpoint reflects, or 0
		oldest     BIGINT NOT NULL, -- the last revision whose facts are forgotten, or 0
		live       BIGINT NOT NULL, -- current facts
		replay     BIGINT NOT NULL  -- the work of opening, in facts
	);
	CREATE TABLE revisions (
		namespace TEXT NOT NULL,
		revision  BIGINT NOT NULL,
		time      BIGINT NOT NULL, -- Unix milliseconds
		origin    TEXT NOT NULL,
		added     BIGINT NOT NULL,
		removed   BIGINT NOT NULL,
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
		PRIMARY KEY (namespace, subject, key)
	);
	CREATE INDEX states_written ON states (namespace, written);
	CREATE TABLE vectors (
		model  TEXT NOT NULL,
		hash   BIGINT NOT NULL,
		vector BLOB NOT NULL, -- little-endian float32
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
		latest  BIGINT NOT NULL, -- Unix milliseconds
		PRIMARY KEY (namespace, kind, subject, client, detail, day)
	);
	CREATE TABLE lessons (
		namespace TEXT NOT NULL,
		urn    TEXT NOT NULL,
		query  TEXT NOT NULL,
		hash   BIGINT NOT NULL, -- of the query, as in vectors
		latest BIGINT NOT NULL, -- Unix milliseconds
		PRIMARY KEY (namespace, urn, query)
	);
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
	);`,
}

func (s *Store) migrate(ctx context.Context) error {
	if format, err := s.format(ctx); err != nil || format == len(migrations) {
		return err
	}
	// SQLite does not wait its turn to change the journal mode, so processes
	// that find a new store at the same moment take turns here.
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	format, err := s.format(ctx)
	if err != nil || format == len(migrations) {
		return err
	}
	if _, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return s.inTransaction(ctx, false, func(tx *sql.Tx) error {
		for _, migration := range migrations[format:] {
			if _, err := tx.ExecContext(ctx, migration); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO meta VALUES ('id', $1), ('format', $2)
			ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE meta.key = 'format'`, rand.Text(), fmt.Sprint(len(migrations)))
		return err
	})
}

// format returns the store's format version, which is 0 for an empty file.
func (s *Store) format(ctx context.Context) (int, error) {
	var tables, ours int
	err := s.db.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE name = 'meta') FROM sqlite_schema`).Scan(&tables, &ours)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%w; check the folder's permissions, or restore a copy of the file, or move it away and import again", err)
	case tables == 0:
		return 0, nil
	case ours == 0:
		return 0, errors.New("this is another program's database; name another data folder")
	}
	var format int
	if err := s.db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'format'`).Scan(&format); err != nil {
		return 0, fmt.Errorf("reading its format version: %w", err)
	}
	if format > len(migrations) {
		return 0, fmt.Errorf("it has format %d, and this sextant reads up to %d; upgrade sextant", format, len(migrations))
	}
	return format, nil
}
