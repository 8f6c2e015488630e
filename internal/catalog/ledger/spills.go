package ledger

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
)

// PutSpill saves the original of a shortened result, and drops the oldest
// others of its namespace until at most keep are left, of at most maxBytes together.
func (l *Ledger) PutSpill(ctx context.Context, namespace, id, text string, keep int, maxBytes int64) error {
	return l.db.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO spills VALUES ($1, $2, (SELECT coalesce(max(saved), 0) + 1 FROM spills WHERE namespace = $1), $3, $4)
			ON CONFLICT (namespace, id) DO UPDATE SET saved = excluded.saved`, namespace, id, len(text), []byte(text))
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM spills WHERE namespace = $3 AND id IN (
			SELECT id FROM (
				SELECT id, row_number() OVER newest AS place, sum(size) OVER newest AS total
				FROM spills WHERE namespace = $3 WINDOW newest AS (ORDER BY saved DESC)
			) AS ranked WHERE place > 1 AND (place > $1 OR total > $2))`, keep, maxBytes, namespace)
		return err
	})
}

// Spill returns a saved original, or [fs.ErrNotExist].
func (l *Ledger) Spill(ctx context.Context, namespace, id string) (string, error) {
	var text string
	err := l.db.QueryRowContext(ctx, `SELECT text FROM spills WHERE namespace = $1 AND id = $2`, namespace, id).Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return "", fs.ErrNotExist
	}
	return text, l.db.Wrap(err)
}
