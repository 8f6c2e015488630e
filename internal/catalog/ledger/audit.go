package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/sextant/sextant/internal/sql/sqlrows"
)

// Event is an entry of the audit: somebody did something, or was refused.
type Event struct {
	// ID orders events by their time. See [EventID].
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Identity  string    `json:"identity"`
	Namespace string    `json:"namespace"`
	Action    string    `json:"action"`
	Target    string    `json:"target"`
	Outcome   string    `json:"outcome"`
	Detail    string    `json:"detail,omitempty"`
}

// EventID returns a new id for an event at a time.
func EventID(at time.Time) string { return fmt.Sprintf("%s%08x", firstID(at), rand.Uint32()) }

// firstID sorts before the id of every event from a time on.
func firstID(at time.Time) string { return fmt.Sprintf("%016x", max(0, at.UnixMicro())) }

// An event that is saved again, after a commit whose outcome was unknown, stays one.
const insertEvent = `INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`

func (e Event) row() []any {
	return []any{e.ID, e.Time.UnixMilli(), e.Identity, e.Namespace, e.Action, e.Target, e.Outcome, e.Detail}
}

// Save saves an event if, and only if, a transaction commits.
func (e Event) Save(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, insertEvent, e.row()...)
	return err
}

// Audit saves events.
func (l *Ledger) Audit(ctx context.Context, events []Event) error {
	return l.withStatement(ctx, insertEvent, func(add *sql.Stmt) error {
		for _, e := range events {
			if _, err := add.ExecContext(ctx, e.row()...); err != nil {
				return err
			}
		}
		return nil
	})
}

// EventFilter selects events. A field that is empty selects all.
type EventFilter struct {
	Identity, Namespace, Action string
	Since                       time.Time
	Before                      string // an event's ID
}

// Events returns the newest events that a filter selects, up to a limit.
func (l *Ledger) Events(ctx context.Context, f EventFilter, limit int) (all []Event, err error) {
	rows, err := l.db.QueryContext(ctx, `SELECT id, time, identity, namespace, action, target, outcome, detail FROM audit
		WHERE id >= $1 AND id < $2 AND (identity = $3 OR $3 = '') AND (namespace = $4 OR $4 = '') AND (action = $5 OR $5 = '')
		ORDER BY id DESC LIMIT $6`,
		firstID(f.Since), cmp.Or(f.Before, "g"), f.Identity, f.Namespace, f.Action, limit)
	if err != nil {
		return nil, l.db.Wrap(err)
	}
	e, at := Event{}, int64(0)
	err = sqlrows.Scan(rows, []any{&e.ID, &at, &e.Identity, &e.Namespace, &e.Action, &e.Target, &e.Outcome, &e.Detail}, func() error {
		e.Time = time.UnixMilli(at).UTC()
		all = append(all, e)
		return nil
	})
	return all, l.db.Wrap(err)
}

// TrimAudit drops the events from before a time.
func (l *Ledger) TrimAudit(ctx context.Context, before time.Time) error {
	_, err := l.db.ExecContext(ctx, `DELETE FROM audit WHERE id < $1`, firstID(before))
	return l.db.Wrap(err)
}
