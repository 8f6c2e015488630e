package ledger

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"time"

	"github.com/sextant/sextant/internal/sql/sqlrows"
)

// Token is what is kept of a named token, which is never the token itself.
type Token struct {
	// Hash identifies it. No two that are not revoked have one Name.
	Hash, Name string
	// Grants says what it may do, in words that the store does not read.
	Grants           string
	Created, Revoked time.Time
}

// AddToken saves a token and the event of its making, or returns [fs.ErrExist] if its name is in use.
func (l *Ledger) AddToken(ctx context.Context, t Token, e Event) error {
	return l.changeTokens(ctx, e, fs.ErrExist,
		`INSERT INTO tokens VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING`, t.Hash, t.Name, t.Grants, t.Created.UnixMilli())
}

// RevokeToken revokes the token that has a name at the time of an event, or returns [fs.ErrNotExist].
func (l *Ledger) RevokeToken(ctx context.Context, name string, e Event) error {
	return l.changeTokens(ctx, e, fs.ErrNotExist, `UPDATE tokens SET revoked = $1 WHERE name = $2 AND revoked = 0`, e.Time.UnixMilli(), name)
}

// ForgetTokens drops the tokens that are revoked, or returns [fs.ErrNotExist] if none is.
func (l *Ledger) ForgetTokens(ctx context.Context, e Event) error {
	return l.changeTokens(ctx, e, fs.ErrNotExist, `DELETE FROM tokens WHERE revoked > 0`)
}

func (l *Ledger) changeTokens(ctx context.Context, e Event, ifNone error, statement string, args ...any) error {
	err := l.db.Write(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		if changed, err := result.RowsAffected(); err != nil {
			return err
		} else if changed == 0 {
			return ifNone
		}
		return e.Save(ctx, tx)
	})
	if errors.Is(err, ifNone) {
		return ifNone
	}
	return err
}

// TokensEdition returns something that changes when the tokens do, and is zero if there are none.
func (l *Ledger) TokensEdition(ctx context.Context) (edition [3]int64, err error) {
	err = l.db.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE revoked > 0), coalesce(max(created), 0) FROM tokens`).
		Scan(&edition[0], &edition[1], &edition[2])
	return edition, l.db.Wrap(err)
}

// Tokens returns every token, revoked ones too, the oldest first.
func (l *Ledger) Tokens(ctx context.Context) (all []Token, err error) {
	rows, err := l.db.QueryContext(ctx, `SELECT hash, name, grants, created, revoked FROM tokens ORDER BY created, hash`)
	if err != nil {
		return nil, l.db.Wrap(err)
	}
	var (
		t                Token
		created, revoked int64
	)
	err = sqlrows.Scan(rows, []any{&t.Hash, &t.Name, &t.Grants, &created, &revoked}, func() error {
		if t.Created, t.Revoked = time.UnixMilli(created).UTC(), (time.Time{}); revoked > 0 {
			t.Revoked = time.UnixMilli(revoked).UTC()
		}
		all = append(all, t)
		return nil
	})
	return all, l.db.Wrap(err)
}
