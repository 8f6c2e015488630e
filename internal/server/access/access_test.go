package access

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// onBothEngines gives a test a way to open one store, as often as it has processes.
func onBothEngines(t *testing.T, test func(t *testing.T, open func() *store.Store)) {
	t.Parallel()
	for name, open := range map[string]func(context.Context, string) (*store.Store, error){"sqlite": store.Open, "postgres": store.Connect} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			where := filepath.Join(t.TempDir(), "sextant.db")
			if name == "postgres" {
				where = testkit.Postgres(t)
			}
			test(t, func() *store.Store {
				s := must(open(t.Context(), where))
				t.Cleanup(func() { s.Close() })
				return s
			})
		})
	}
}

func reader(name string) *Token {
	return &Token{Identity: Identity{Name: name, Scopes: []Scope{Read}, Namespaces: []string{"growth"}}}
}

func wantWho(t *testing.T, a *Authenticator, secret, want string) {
	t.Helper()
	who, err := a.Authenticate(t.Context(), secret)
	if errors.Is(err, ErrUnauthenticated) && want == "" || err == nil && who.Name == want {
		return
	}
	t.Errorf("%q is %v, %v; want %q", secret, who, err, want)
}

func TestAnotherProcessHeedsEveryChangeAtOnce(t *testing.T) {
	onBothEngines(t, func(t *testing.T, open func() *store.Store) {
		ctx, s, replica := t.Context(), open(), NewAuthenticator(Options{Store: open()})
		wantWho(t, replica, "anything", Local.Name)
		ended := make(chan struct{})
		replica.OnEnd(Local, func() { close(ended) })

		first := must(Create(ctx, s, reader("ci")))
		wantWho(t, replica, first, "ci")
		wantWho(t, replica, "", "")
		replica.tellWatchers()
		<-ended
		if stored := fmt.Sprint(must(ledger.Of(s).Tokens(ctx))); strings.Contains(stored, first[len(prefix):]) {
			t.Errorf("the secret is in %s", stored)
		}
		wantWho(t, replica, hashOf(first), "")
		if _, err := Create(ctx, s, reader("ci")); err == nil || !strings.Contains(err.Error(), "already") {
			t.Errorf("a second token of one name: %v", err)
		}

		must(0, Revoke(ctx, s, "ci"))
		wantWho(t, replica, first, "")
		wantWho(t, NewAuthenticator(Options{Store: s}), "", "") // revoking the last token opens nothing
		must(0, Prune(ctx, s))
		wantWho(t, replica, "", "")
		wantWho(t, NewAuthenticator(Options{Store: s}), "", Local.Name)

		expired := reader("ci")
		expired.Expires = time.Now()
		wantWho(t, replica, must(Create(ctx, s, expired)), "")
	})
}

func TestTokensOutlastTheStoreForAWhile(t *testing.T) {
	onBothEngines(t, func(t *testing.T, open func() *store.Store) {
		s := open()
		a := NewAuthenticator(Options{Store: s, Token: "sesame"})
		secret := must(Create(t.Context(), s, reader("ci")))
		wantWho(t, a, secret, "ci")
		s.Close()
		time.Sleep(fresh)
		wantWho(t, a, secret, "ci")
		wantWho(t, a, "other", "")

		later := *a.known.Load()
		later.checked = later.checked.Add(-grace)
		a.known.Store(&later)
		if _, err := a.Authenticate(t.Context(), secret); err == nil || errors.Is(err, ErrUnauthenticated) {
			t.Errorf("after the grace: %v", err)
		}
		wantWho(t, a, "sesame", shared.Name)
		if who, err := NewAuthenticator(Options{Store: s}).Authenticate(t.Context(), ""); err == nil {
			t.Errorf("a store that never answered let %v in", who)
		}
	})
}

func TestAServerWithNoTokensOutlastsTheStore(t *testing.T) {
	s := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "sextant.db")))
	a := NewAuthenticator(Options{Store: s})
	wantWho(t, a, "", Local.Name)
	s.Close()
	longAgo := time.Now().Add(-2 * grace)
	a.known.Store(&known{checked: longAgo, tried: longAgo})
	wantWho(t, a, "", Local.Name)
}

func TestAuditIsTrimmedAndNeverDropped(t *testing.T) {
	onBothEngines(t, func(t *testing.T, open func() *store.Store) {
		var logged bytes.Buffer
		s := open()
		audit := NewAudit(s, time.Hour, slog.New(slog.NewTextHandler(&logged, nil)))
		audit.Record("growth", Local.Did(time.Now().Add(-2*time.Hour), Called, "jira:old", Done, ""))
		audit.Record("growth", Local.Did(time.Now(), Called, "jira:\x00\xff", Done, ""))
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			audit.Run(ctx)
		}()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			page := must(Events(ctx, s, ledger.EventFilter{}, 10))
			if len(page.Events) == 1 && page.Events[0].Target == "jira:\x00\xff" {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("the audit has %+v", page)
			}
		}
		s.Close()
		audit.Record("growth", Local.Did(time.Now(), Called, "jira:unsaved", Done, ""))
		stop()
		if <-stopped; !strings.Contains(logged.String(), "target=jira:unsaved") {
			t.Errorf("the log has %q", &logged)
		}
	})
}

func TestGlobs(t *testing.T) {
	who := &Identity{Scopes: []Scope{Call}, Backends: []string{"jira-*", "github"}, Namespaces: []string{"team-*", "growth"}}
	got := fmt.Sprint(who.Calls("jira-eu"), who.Calls("github"), who.Calls("github2"), who.Calls("jira"),
		who.Enters("team-a"), who.Enters("default"), who.Can(Read), who.Can(""), " ", who.Home("default"))
	if want := "true true false false true false false false growth"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkAuthenticate(b *testing.B) {
	s := must(store.Open(b.Context(), filepath.Join(b.TempDir(), "sextant.db")))
	defer s.Close()
	a, limiter := NewAuthenticator(Options{Store: s}), Limiter{Rate: 1e9}
	secret := must(Create(b.Context(), s, reader("ci")))
	for b.Loop() {
		who := must(a.Authenticate(b.Context(), secret))
		limiter.Admit(who)
		a.OnEnd(who, func() {})()
	}
}
