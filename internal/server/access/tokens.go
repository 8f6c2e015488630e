package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog/ledger"
)

// prefix lets a scanner for leaked secrets know a token by sight.
const prefix = "sxt_"

// Token is what is known of a named token. The secret itself is kept nowhere.
type Token struct {
	Identity
	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
	Revoked time.Time `json:"revoked,omitzero"`

	hash string
}

// Works reports whether the token is accepted at a time.
func (t *Token) Works(at time.Time) bool {
	return t.Revoked.IsZero() && (t.Expires.IsZero() || at.Before(t.Expires))
}

// A secret has 130 random bits, so a hash that is slow to guess from would add nothing.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Create makes a token and returns its secret. Like [Revoke], it returns once
// every server of the store heeds the change.
func Create(ctx context.Context, s *store.Store, t *Token) (secret string, err error) {
	if err := t.Check(); err != nil {
		return "", err
	}
	t.ID, t.Created = strings.ToLower(rand.Text()[:12]), time.Now().UTC().Truncate(time.Millisecond)
	grants, err := json.Marshal(t)
	if err != nil {
		return "", err
	}
	secret = prefix + strings.ToLower(rand.Text())
	event := From(ctx).Did(t.Created, Managed, t.Name, Done, "created with "+t.Grants())
	err = ledger.Of(s).AddToken(ctx, ledger.Token{Hash: hashOf(secret), Name: t.Name, Grants: string(grants), Created: t.Created}, event)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("there is already a token named %s; revoke it, or choose another name", t.Name)
	} else if err != nil {
		return "", err
	}
	time.Sleep(fresh)
	return secret, nil
}

// Revoke ends the token that has a name.
func Revoke(ctx context.Context, s *store.Store, name string) error {
	err := ledger.Of(s).RevokeToken(ctx, name, From(ctx).Did(time.Now(), Managed, name, Done, "revoked"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no token in use is named %q; `sextant token list` shows them", name)
	} else if err == nil {
		time.Sleep(fresh)
	}
	return err
}

// Prune forgets the revoked tokens, if there are any.
func Prune(ctx context.Context, s *store.Store) error {
	err := ledger.Of(s).ForgetTokens(ctx, From(ctx).Did(time.Now(), Managed, "*", Done, "pruned the revoked"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		time.Sleep(fresh)
	}
	return err
}

// List returns every token, revoked ones too, the oldest first.
func List(ctx context.Context, s *store.Store) ([]*Token, error) {
	stored, err := ledger.Of(s).Tokens(ctx)
	if err != nil {
		return nil, err
	}
	tokens := make([]*Token, len(stored))
	for i, row := range stored {
		tokens[i] = &Token{hash: row.Hash, Revoked: row.Revoked}
		if err := json.Unmarshal([]byte(row.Grants), tokens[i]); err != nil {
			return nil, fmt.Errorf("the stored token %s is damaged: %w", row.Name, err)
		}
	}
	return tokens, nil
}
