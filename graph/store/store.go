// Package store keeps Sextant's facts, and is their only truth.
//
// Each namespace is a log of revisions. A revision holds the facts that it
// added and those that it removed, so it can be replayed by another process or
// undone to see the past. A checkpoint of all current facts keeps the time to
// open a store independent of the length of its history. Plain state and
// vectors lie beside the log and have no history.
//
// A store is a SQLite file or a PostgreSQL database, and behaves the same as
// either. Any number of processes may use one at once.
//
// A store or a backup that one release wrote opens in every later one.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/sextant/sextant/graph/store/internal/postgres"
	"github.com/sextant/sextant/internal/catalog/ledger"
)

// ErrUnavailable matches the errors of a database that cannot be reached, or
// takes no writes, for now.
var ErrUnavailable = errors.New("the database is unavailable")

// Store is an open store. It is safe for concurrent use.
type Store struct {
	lendsStore
	db       *sql.DB
	engine   engine
	listener *postgres.Listener // nil on SQLite
	turn     chan struct{}      // held in InTurn
	head     *sql.Stmt          // prepared, because every read starts with it
	name     string
	id       string
	damage   atomic.Pointer[error] // the first found in a file, which is then written to no more
}

// Position says how much of a namespace a reader has seen.
type Position struct {
	Revision int64
	State    int64 // counts writes of plain state
	// Mark is the revision's random number. It tells the revision from one of the
	// same number in a database that was set back in time, and written to again.
	Mark int64
}

// prepare migrates a store that has just been opened, or else closes it.
func prepare(ctx context.Context, s *Store) (*Store, error) {
	s.lendsStore = s.lend()
	err := s.migrate(ctx)
	if err == nil && s.engine.admit != nil {
		err = s.engine.admit(ctx, s.db)
	}
	if err == nil {
		err = s.db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'id'`).Scan(&s.id)
	}
	if err == nil {
		s.head, err = s.db.PrepareContext(ctx, `SELECT revision, state, mark FROM heads WHERE namespace = $1`)
	}
	if err != nil {
		return nil, errors.Join(s.wrap(err), s.closeDatabase(true))
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error {
	if s.listener != nil {
		s.listener.Close()
	}
	return errors.Join(s.head.Close(), s.closeDatabase(s.damage.Load() != nil))
}

func (s *Store) closeDatabase(refused bool) error {
	if refused && s.engine.closeUntouched != nil {
		return s.engine.closeUntouched(s.db)
	}
	return s.db.Close()
}

// String names the store: a file's path, or a database's URL without its login.
func (s *Store) String() string { return s.name }

// ID returns a random name that tells this store from every other.
func (s *Store) ID() string { return s.id }

// Head returns the latest position of a namespace.
func (s *Store) Head(ctx context.Context, namespace string) (Position, error) {
	var p Position
	err := s.head.QueryRowContext(ctx, namespace).Scan(&p.Revision, &p.State, &p.Mark)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return p, s.wrap(err)
}

// Namespaces lists those that have been written to, by name.
func (s *Store) Namespaces(ctx context.Context) (names []string, err error) {
	err = s.inTransaction(ctx, true, func(tx *sql.Tx) error {
		latest, err := latestRevisions(ctx, tx)
		names = slices.Sorted(maps.Keys(latest))
		return err
	})
	return names, err
}

// View calls read with one consistent state of a namespace.
func (s *Store) View(ctx context.Context, namespace string, read func(*Tx) error) error {
	return s.transact(ctx, namespace, true, read)
}

// Update calls write while no other writer of the namespace runs, in any
// process. When it returns nil, all that write did is on disk. Otherwise none of
// it is, except that all of it may be if the error is [ErrUnavailable].
func (s *Store) Update(ctx context.Context, namespace string, write func(*Tx) error) error {
	return s.transact(ctx, namespace, false, func(tx *Tx) error {
		before := tx.head
		if err := write(tx); err != nil || tx.head == before {
			return err
		}
		if err := tx.saveHead(); err != nil {
			return err
		}
		return s.announce(tx)
	})
}

func (s *Store) transact(ctx context.Context, namespace string, readOnly bool, f func(*Tx) error) error {
	return s.locking(ctx, readOnly, "log "+namespace, func(sqlTx *sql.Tx) error {
		tx := &Tx{lendsTransaction: ledger.Within(sqlTx, namespace), statements: s.statements(ctx, sqlTx), namespace: namespace}
		if err := tx.loadHead(); err != nil {
			return err
		}
		return f(tx)
	})
}

// inTransaction runs a transaction on the tables that lie beside the logs.
func (s *Store) inTransaction(ctx context.Context, readOnly bool, f func(*sql.Tx) error) error {
	return s.locking(ctx, readOnly, plainTables, f)
}

// locking runs a transaction that, unless it only reads, is the one writer of a part of the store.
func (s *Store) locking(ctx context.Context, readOnly bool, part string, f func(*sql.Tx) error) error {
	options := s.engine.writing
	if readOnly {
		options = s.engine.reading
	} else if damage := s.damage.Load(); damage != nil {
		return s.wrap(*damage)
	}
	tx, err := s.db.BeginTx(ctx, &options)
	if err != nil {
		return s.wrap(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	stop := func() {}
	if !readOnly && s.engine.keepAlive != nil {
		if stop, err = s.engine.keepAlive(ctx, tx); err != nil {
			return s.wrap(err)
		}
		defer stop()
	}
	if !readOnly {
		if err := s.engine.lock(ctx, tx, part); err != nil {
			return s.wrap(err)
		}
	}
	if err := f(tx); err != nil {
		return s.wrap(err)
	}
	stop()
	return s.wrap(tx.Commit())
}

// storeError names the store that an error came from, once.
type storeError struct {
	name string
	err  error
}

func (e *storeError) Error() string { return fmt.Sprintf("store %s: %v", e.name, e.err) }
func (e *storeError) Unwrap() error { return e.err }

func (s *Store) wrap(err error) error {
	if _, named := errors.AsType[*storeError](err); err == nil || named {
		return err
	}
	if s.engine.explain != nil {
		err = s.engine.explain(err)
	}
	if errors.Is(err, errDamaged) && s.listener == nil { // a server's database can be restored under us
		s.damage.CompareAndSwap(nil, new(err))
	}
	if s.engine.unavailable(err) {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return &storeError{s.name, err}
}
