// Package store keeps Sextant's facts, and is their only truth.
//
// Each namespace is a log of revisions. A revision holds the facts that it
// added and those that it removed, so it can be replayed by another process or
// undone to see the past. A checkpoint of all current facts keeps the time to
// open a store independent of the length of its history. Plain state and
// vectors lie beside the log and have no history.
//
// Any number of processes may use one store at once.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the database/sql driver
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	db   *sql.DB
	head *sql.Stmt // prepared, because every read starts with it
	path string
	id   string
}

// Position says how much of a namespace a reader has seen.
type Position struct {
	Revision int64
	State    int64 // counts writes of plain state
}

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
	s := &Store{db: db, path: path}
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(s.wrap(err), db.Close())
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context) (err error) {
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if err := s.db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'id'`).Scan(&s.id); err != nil {
		return err
	}
	s.head, err = s.db.PrepareContext(ctx, `SELECT revision, state FROM heads WHERE namespace = $1`)
	return err
}

// Close closes the store.
func (s *Store) Close() error { return errors.Join(s.head.Close(), s.db.Close()) }

// ID returns a random name that tells this store from every other.
func (s *Store) ID() string { return s.id }

// Head returns the latest position of a namespace.
func (s *Store) Head(ctx context.Context, namespace string) (Position, error) {
	var p Position
	err := s.head.QueryRowContext(ctx, namespace).Scan(&p.Revision, &p.State)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return p, s.wrap(err)
}

// View calls read with one consistent state of a namespace.
func (s *Store) View(ctx context.Context, namespace string, read func(*Tx) error) error {
	return s.transact(ctx, namespace, true, read)
}

// Update calls write while no other writer runs, in any process. When it
// returns nil, all that write did is on disk; otherwise none of it is.
func (s *Store) Update(ctx context.Context, namespace string, write func(*Tx) error) error {
	return s.transact(ctx, namespace, false, func(tx *Tx) error {
		before := tx.head
		if err := write(tx); err != nil || tx.head == before {
			return err
		}
		return tx.saveHead()
	})
}

func (s *Store) transact(ctx context.Context, namespace string, readOnly bool, f func(*Tx) error) error {
	return s.inTransaction(ctx, readOnly, func(sqlTx *sql.Tx) error {
		tx := &Tx{ctx: ctx, sql: sqlTx, namespace: namespace, prepared: map[string]*sql.Stmt{}}
		if err := tx.loadHead(); err != nil {
			return err
		}
		return f(tx)
	})
}

func (s *Store) inTransaction(ctx context.Context, readOnly bool, f func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return s.wrap(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := f(tx); err != nil {
		return s.wrap(err)
	}
	return s.wrap(tx.Commit())
}

// storeError names the store that an error came from, once.
type storeError struct {
	path string
	err  error
}

func (e *storeError) Error() string { return fmt.Sprintf("store %s: %v", e.path, e.err) }
func (e *storeError) Unwrap() error { return e.err }

func (s *Store) wrap(err error) error {
	if _, named := errors.AsType[*storeError](err); err == nil || named {
		return err
	}
	return &storeError{s.path, err}
}
