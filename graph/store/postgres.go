package store

import (
	"context"
	"database/sql"
	"hash/fnv"
	"strings"

	"github.com/sextant/sextant/graph/store/internal/postgres"
)

// Connect opens the store in the PostgreSQL database that a URL names, creating
// or migrating its tables if need be. A schema that holds other tables, or a
// store of a newer format, is refused and left as it is. No error has the password.
func Connect(ctx context.Context, url string) (*Store, error) {
	server, err := postgres.Parse(url)
	if err != nil {
		return nil, err
	}
	return prepare(ctx, &Store{db: server.Pool(), name: server.String(), engine: postgresEngine, listener: server.Listener(), turn: make(chan struct{}, 1)})
}

var postgresEngine = engine{
	dialect:      strings.NewReplacer("hashed(", "sha256(", " TEXT", " BYTEA", " BLOB", " BYTEA").Replace,
	tables:       `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`,
	compact:      []string{`VACUUM FULL blocks, states, vectors`},
	rowsTogether: 256,
	reading:      sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead},
	writing:      sql.TxOptions{Isolation: sql.LevelReadCommitted},
	unavailable:  postgres.Unavailable,
	keepAlive:    postgres.KeepAlive,

	lock: func(ctx context.Context, tx *sql.Tx, part string) (err error) {
		if part == wholeStore {
			_, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, lockKey(wholeStore))
		} else {
			_, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock_shared($1), pg_advisory_xact_lock($2)`, lockKey(wholeStore), lockKey(part))
		}
		return err
	},
	beforeMigrating: func(context.Context, *sql.DB) (func() error, error) { return func() error { return nil }, nil },
}

func lockKey(part string) int64 {
	h := fnv.New64a()
	h.Write([]byte("sextant " + part))
	return int64(h.Sum64())
}

// Changed returns a channel that is closed soon after the next write to a
// namespace, by any process. It is a hint: it may be closed for no cause, and a
// write may go untold, as all do on SQLite. So a follower also asks for [Store.Head] at intervals.
func (s *Store) Changed(namespace string) <-chan struct{} {
	if s.listener == nil {
		return nil
	}
	return s.listener.Next(namespace)
}

func (s *Store) announce(tx *Tx) error {
	if s.listener == nil {
		return nil
	}
	return postgres.Notify(tx.ctx, tx.sql, tx.namespace)
}

// InTurn calls work while no other process is in a call of the same name, so
// that replicas do not repeat each other's work. It keeps no writer waiting. On
// SQLite, where a data folder's owner does such work alone, it only calls work.
func (s *Store) InTurn(ctx context.Context, name string, work func() error) error {
	if s.listener == nil {
		return work()
	}
	select { // waiters must not take all the connections, since work needs one too
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return s.wrap(err)
	}
	defer func() { _ = tx.Rollback() }() // which gives up the turn
	stop, err := postgres.KeepAlive(ctx, tx)
	if err != nil {
		return s.wrap(err)
	}
	defer stop()
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, lockKey("turn "+name)); err != nil {
		return s.wrap(err)
	}
	return work()
}
