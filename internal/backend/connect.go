package backend

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/internal/backend/internal/child"
	"github.com/sextant/sextant/internal/backend/internal/oauth"
	"github.com/sextant/sextant/internal/backend/internal/secret"
	"github.com/sextant/sextant/internal/backend/internal/wire"
	"github.com/sextant/sextant/internal/workspace/config"
)

//go:embed serve_import.py
var serveImport string

// childVariable is set for every backend. A Sextant that finds it starts no
// backend unasked, so one that is its own backend, under whatever wrapper, does not multiply.
const childVariable = "SEXTANT_BACKEND"

// ownSecrets are the variables that a backend does not inherit.
var ownSecrets = []string{
	"SEXTANT_DATABASE", // not PGPASSWORD, which a backend may need for a database of its own
	"SEXTANT_TOKEN", "SEXTANT_GATEWAY_AUTH_TOKEN", "TOOL_COMPASS_GATEWAY_AUTH_TOKEN", "SEXTANT_EMBEDDING_API_KEY", "SEXTANT_PROVE_KEY", "TOOL_GUARDIAN_PROVE_KEY",
}

// connect starts or reaches a backend and greets it. The caller closes l, whatever happens.
func connect(ctx context.Context, l *link, b *config.Backend, secrets *secret.Set, o Options) error {
	ctx, cancel := context.WithTimeoutCause(ctx, b.StartTimeout, fmt.Errorf("%w within %v (start_timeout)", ErrTimeout, b.StartTimeout))
	defer cancel()
	greet := func(kind string) (err error) {
		if l.Session, err = dial(ctx, kind, b, l.handler(secrets), secrets, o); err == nil {
			l.peer, err = l.Greet(ctx, "sextant", o.Version, l.told.capabilities())
		}
		return err
	}
	err := greet(b.Type)
	if status, ok := errors.AsType[*wire.StatusError](err); ok && b.GuessedType && slices.Contains([]int{400, 404, 405}, status.Code) {
		if l.Session != nil {
			l.Close()
		}
		if other := greet(map[string]string{config.HTTP: config.SSE, config.SSE: config.HTTP}[b.Type]); other == nil || errors.Is(other, ErrLogin) {
			err = other
		}
	}
	if err != nil && l.Session != nil && l.Output() != "" || errors.Is(err, wire.ErrStale) && b.Command != "" {
		return lastWords(l, err)
	}
	if err == nil {
		return refuseLoop(&l.peer, b)
	}
	return err
}

// lastWords adds what a program printed to the reason why it did not start.
func lastWords(l *link, err error) error {
	if errors.Is(err, wire.ErrStale) { // it is exiting, and its own account is better
		select {
		case <-l.Done():
		case <-time.After(time.Second):
		}
	}
	if l.Err() != nil {
		return l.Err()
	}
	return fmt.Errorf("%w%s", err, l.Output())
}

func dial(ctx context.Context, kind string, b *config.Backend, h wire.Handler, secrets *secret.Set, o Options) (*wire.Session, error) {
	if kind == config.Stdio || kind == config.Import {
		if strings.TrimSuffix(strings.ToLower(filepath.Base(b.Command)), ".exe") == "sextant" && !slices.Equal(b.Args, []string{DemoCommand}) {
			return nil, errSelf
		}
		return wire.Stdio(program(b), h)
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = 32
	client := wire.NewClient(&oauth.Transport{Base: base, Headers: b.Headers, File: oauth.FileFor(o.LoginDir, b.URL), Learned: secrets.Add})
	if kind == config.SSE {
		return wire.SSE(ctx, client, b.URL, h)
	}
	return wire.Streamable(client, b.URL, h), nil
}

func program(b *config.Backend) child.Program {
	p := child.Program{Command: b.Command, Args: b.Args, Dir: b.Dir}
	if b.Type == config.Import {
		p.Args = append([]string{"-u", "-c", serveImport, b.Module, b.ServerVar}, b.Args...)
	}
	p.Env = os.Environ()
	for name, value := range b.Env {
		p.Env = append(p.Env, name+"="+value)
	}
	p.Env = slices.DeleteFunc(p.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(ownSecrets, name)
	})
	p.Env = append(p.Env, childVariable+"="+b.Name)
	return p
}

// Try starts a backend apart from any pool, lists it, stops it and stores
// nothing. It needs no [Options.Catalog].
func Try(ctx context.Context, b config.Backend, o Options) (Listing, error) {
	if b.Problem != "" {
		return Listing{}, failf(ErrDown, "%s", b.Problem)
	}
	l, secrets := newLink(ctx), secret.Of(&b)
	defer l.close()
	if err := connect(ctx, l, &b, secrets, o.withDefaults()); err != nil {
		return Listing{}, explain(b.Name, secrets, fmt.Errorf("could not start: %w", err))
	}
	listing, err := lister{l, &b, secrets, o.withDefaults().Log}.list(ctx, Listing{}, true)
	if err != nil {
		return Listing{}, explain(b.Name, secrets, err)
	}
	return listing, nil
}
