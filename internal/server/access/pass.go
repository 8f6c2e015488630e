package access

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"
)

// PassKey signs passes. A pass stands for a secret in a browser's cookie: every
// replica can check it, it ends with the secret, and it cannot be used as one.
type PassKey []byte

// NewPassKey derives a key from a secret that a person may have chosen. It is
// slow, so that a stolen pass does not give the secret away.
func NewPassKey(owner, secret string) (PassKey, error) {
	return pbkdf2.Key(sha256.New, secret, []byte("sextant page "+owner), 100_000, sha256.Size)
}

// Pass returns a pass that is good until a time.
func (k PassKey) Pass(until time.Time) string {
	text, mac := strconv.FormatInt(until.Unix(), 10), hmac.New(sha256.New, k)
	mac.Write([]byte(text))
	return text + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Honours reports whether a pass is this key's, and still good.
func (k PassKey) Honours(pass string) bool {
	text, _, _ := strings.Cut(pass, ".")
	until, err := strconv.ParseInt(text, 10, 64)
	return err == nil && time.Now().Unix() < until && hmac.Equal([]byte(pass), []byte(k.Pass(time.Unix(until, 0))))
}

// Pass returns a pass for an identity that [Authenticator.Authenticate] gave. [Local] needs none.
func (a *Authenticator) Pass(who *Identity, until time.Time) (string, error) {
	holder, key, err := a.holder(a.known.Load(), who.ID)
	if holder == nil || err != nil {
		return "", err
	}
	return who.ID + "." + key.Pass(until), nil
}

// Honour answers as [Authenticator.Authenticate] would for the token that a pass stands for.
func (a *Authenticator) Honour(ctx context.Context, pass string) (*Identity, error) {
	id, signed, _ := strings.Cut(pass, ".")
	k, unread := a.current(ctx)
	if unread != nil && id != shared.ID { // the config's token needs no store
		return nil, unread
	}
	switch who, key, err := a.holder(k, id); {
	case err != nil:
		return nil, err
	case who != nil && key.Honours(signed):
		return who, nil
	}
	return a.Authenticate(ctx, "")
}

// holder returns the identity with an ID, if its token works, and the key to its passes.
func (a *Authenticator) holder(k *known, id string) (*Identity, PassKey, error) {
	if id == shared.ID {
		if a.options.Token == "" {
			return nil, nil, nil
		}
		key, err := a.sharedKey()
		return shared, key, err
	}
	if t := k.byID[id]; t != nil && t.Works(time.Now()) {
		return &t.Identity, PassKey(t.hash), nil
	}
	return nil, nil, nil
}
