package access

import (
	"context"
	"sync"
	"time"
)

// watchers are told when an identity ends.
type watchers struct {
	mu   sync.Mutex
	byID map[string]watched
}

type watched struct {
	who   *Identity
	ended context.Context
	end   context.CancelFunc
}

// OnEnd has f called, unless stop is called first, once an identity would no
// longer be let in: its token is revoked or has expired, or it had none and now
// one is asked for. That needs [Authenticator.Run].
func (a *Authenticator) OnEnd(who *Identity, f func()) (stop func() bool) {
	w := &a.watchers
	w.mu.Lock()
	defer w.mu.Unlock()
	one, ok := w.byID[who.ID]
	if !ok {
		if w.byID == nil {
			w.byID = map[string]watched{}
		}
		one.who = who
		one.ended, one.end = context.WithCancel(context.Background())
		w.byID[who.ID] = one
	}
	return context.AfterFunc(one.ended, f)
}

// Run looks for identities that have ended, until ctx does.
func (a *Authenticator) Run(ctx context.Context) {
	for tick := time.Tick(fresh); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if _, err := a.current(ctx); err == nil { // without the store, nothing new is known
			a.tellWatchers()
		}
	}
}

func (a *Authenticator) tellWatchers() {
	w := &a.watchers
	w.mu.Lock()
	defer w.mu.Unlock()
	k, now := a.known.Load(), time.Now() // under the lock, so that it knows of every token that is watched
	for id, one := range w.byID {
		if t := k.byID[id]; one.who == Local && !a.open(k) || one.who.Named() && (t == nil || !t.Works(now)) {
			one.end()
			delete(w.byID, id)
		}
	}
}
