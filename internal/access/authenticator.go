package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
)

// ErrUnauthenticated says that a token is missing, wrong or revoked.
var ErrUnauthenticated = errors.New("the token is missing, wrong or revoked")

// shared is whoever has the config's gateway_auth_token.
var shared = unlimited("(gateway_auth_token)")

// Options configure an [Authenticator]. The zero value asks for no token.
type Options struct {
	// Token is the config's own token, which may do everything.
	Token string
}

// Authenticator tells whose a token is. It is safe for concurrent use.
type Authenticator struct{ options Options }

// NewAuthenticator returns an authenticator.
func NewAuthenticator(o Options) *Authenticator { return &Authenticator{o} }

// Authenticate returns a token's identity, or [ErrUnauthenticated]. Any other
// error means that it cannot tell just now. If the server asks for no token,
// the empty one is [Local]. It is cheap enough to call on every request.
func (a *Authenticator) Authenticate(_ context.Context, token string) (*Identity, error) {
	if a.options.Token == "" {
		return Local, nil
	}
	// Digests have one length, so not even the token's length shows in the time taken.
	sent, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(a.options.Token))
	if subtle.ConstantTimeCompare(sent[:], wanted[:]) == 1 {
		return shared, nil
	}
	return nil, ErrUnauthenticated
}
