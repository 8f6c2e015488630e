package access

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog/ledger"
)

const (
	// fresh is how long the tokens are used without asking the store whether they have changed.
	fresh = 250 * time.Millisecond
	// grace is how long they are used while the store does not answer.
	grace = 15 * time.Minute
	// storeWait is how long the store has to answer, and firstWait how long while there is nothing to fall back on.
	storeWait, firstWait = 2 * time.Second, 30 * time.Second
)

// ErrUnauthenticated says that a token is missing, wrong, expired or revoked.
var ErrUnauthenticated = errors.New("the token is missing, wrong, expired or revoked")

// shared is whoever has the config's gateway_auth_token.
var shared = unlimited("(gateway_auth_token)")

// Options configure an [Authenticator]. The zero value asks for no token.
type Options struct {
	// Token is the config's own token, which may do everything.
	Token string
	// Store has the named tokens. Once it has any, revoked or not, a token is asked for.
	Store *store.Store
	Log   *slog.Logger
}

// Authenticator tells whose a token is, from a copy of all tokens that it keeps
// in memory. So a wrong token costs the store nothing. It is safe for concurrent use.
type Authenticator struct {
	options    Options
	sharedHash string
	sharedKey  func() (PassKey, error)
	known      atomic.Pointer[known]
	reading    chan struct{} // a lock that can be given up on
	watchers   watchers
}

// known is the tokens, as they were when the store last answered.
type known struct {
	byHash, byID map[string]*Token
	edition      [3]int64
	checked      time.Time
	err          error // why the store has not answered since
	tried        time.Time
}

// NewAuthenticator returns an authenticator. It reads nothing yet.
func NewAuthenticator(o Options) *Authenticator {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	a := &Authenticator{options: o, sharedHash: hashOf(o.Token), reading: make(chan struct{}, 1)}
	a.sharedKey = sync.OnceValues(func() (PassKey, error) { return NewPassKey(shared.ID, o.Token) })
	a.known.Store(&known{})
	return a
}

// Authenticate returns a token's identity, or [ErrUnauthenticated]. Any other
// error means that it cannot tell just now. If the server asks for no token,
// everyone is [Local]. It is cheap enough to call on every request.
func (a *Authenticator) Authenticate(ctx context.Context, token string) (*Identity, error) {
	// Hashes have one length, so not even a token's length shows in the time taken.
	hash := hashOf(token)
	if a.options.Token != "" && subtle.ConstantTimeCompare([]byte(hash), []byte(a.sharedHash)) == 1 {
		return shared, nil
	}
	k, err := a.current(ctx)
	switch {
	case err != nil:
		return nil, err
	case a.open(k):
		return Local, nil
	}
	if t := k.byHash[hash]; t != nil && t.Works(time.Now()) {
		return &t.Identity, nil
	}
	return nil, ErrUnauthenticated
}

// open reports whether no token is asked for. A server that has once seen one never stops asking.
func (a *Authenticator) open(k *known) bool {
	return a.options.Token == "" && k.byHash == nil
}

// current returns tokens that are fresh or, while the store is down, within their grace.
func (a *Authenticator) current(ctx context.Context) (*known, error) {
	k := a.known.Load()
	switch {
	case a.options.Store == nil:
		return k, nil
	case time.Since(k.tried) < fresh:
	case k.err != nil: // nobody waits for a store that is known to be down
		select {
		case a.reading <- struct{}{}:
			go a.read()
		default:
		}
	default:
		select {
		case a.reading <- struct{}{}:
			k = a.read()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	// A server that was found to ask for no token has none that could have been revoked since.
	if k.err != nil && time.Since(k.checked) > grace && (k.checked.IsZero() || !a.open(k)) {
		return nil, errors.New("tokens cannot be checked, because the store does not answer; try again when it is back")
	}
	return k, nil
}

// read asks the store, unless another has just done so, and gives up the lock.
func (a *Authenticator) read() *known {
	defer func() { <-a.reading }()
	k := *a.known.Load()
	if time.Since(k.tried) < fresh {
		return &k
	}
	wait := storeWait
	if k.checked.IsZero() {
		wait = firstWait
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	// A change made while the store is being asked may be missed, so the time counts from before.
	k.tried = time.Now()
	wasOpen := a.open(&k) && !k.checked.IsZero()
	err := k.update(ctx, a.options.Store)
	if wasOpen && !a.open(&k) {
		a.options.Log.Warn("the store has its first token, so from now on every client needs one, and sessions without one end")
	}
	if err == nil {
		k.checked = k.tried
	} else if k.tried = time.Now(); k.err == nil {
		a.options.Log.Warn("the tokens cannot be read, so those last read stay in force for a while", "for", grace, "error", err)
	}
	k.err = err
	a.known.Store(&k)
	return &k
}

func (k *known) update(ctx context.Context, s *store.Store) error {
	edition, err := ledger.Of(s).TokensEdition(ctx)
	if err != nil || edition == k.edition {
		return err
	}
	tokens, err := List(ctx, s)
	if err != nil {
		return err
	}
	k.edition, k.byHash, k.byID = edition, map[string]*Token{}, map[string]*Token{}
	for _, t := range tokens {
		k.byHash[t.hash], k.byID[t.ID] = t, t
	}
	return nil
}
