package namespace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
)

// Why a namespace is not opened.
var (
	ErrUnknown = errors.New("nothing has been written to it")
	ErrTooMany = errors.New("as many are open as max_namespaces allows")
	ErrClosed  = errors.New("the server is shutting down")
)

// Options configure a [Set]. All may be left out.
type Options struct {
	// Tokens says when an identity has ended, and with it its sessions.
	Tokens *access.Authenticator
	Audit  *access.Audit
	// Max bounds how many namespaces are open. The default is 100.
	Max int
	// MaxSessions bounds those of one identity in one namespace.
	MaxSessions int
	Version     string
	Log         *slog.Logger
}

// Set is the namespaces that a server has open: its home, and the others of the
// same store from their first use on. It is safe for concurrent use.
type Set struct {
	options Options
	home    *Space
	ctx     context.Context // of the background work
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.RWMutex
	graphs   map[string]*opened
	views    map[viewKey]*view
	draining bool
}

// opened is a namespace, apart from who is in it.
type opened struct {
	*Space
	mirrored func() // returns once the backends' tools have first been copied
	unwatch  func()
}

// NewSet returns a set with one namespace, whose catalog, backends and usage
// stay the caller's to run, and to close after the set.
func NewSet(home *Space, o Options) *Set {
	o.Max, o.Log = cmp.Or(o.Max, 100), cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	s := &Set{options: o, home: home, views: map[viewKey]*view{}}
	s.graphs = map[string]*opened{home.Name: {Space: home, mirrored: func() {}}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Home returns the name of the first namespace.
func (s *Set) Home() string { return s.home.Name }

// All returns the namespaces that are open, by name. They have no gateway and no MCP server.
func (s *Set) All() (all []*Space) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, name := range slices.Sorted(maps.Keys(s.graphs)) {
		all = append(all, s.graphs[name].Space)
	}
	return all
}

// graph opens a namespace. Without create, one that is empty is taken for a typing error.
func (s *Set) graph(ctx context.Context, name string, create bool) (*opened, error) {
	s.mu.RLock()
	g := s.graphs[name]
	s.mu.RUnlock()
	if g != nil {
		return g, nil
	}
	if !create && name != access.DefaultNamespace {
		if head, err := s.home.Catalog.Store().Head(ctx, name); err != nil {
			return nil, err
		} else if head.Revision == 0 {
			return nil, fmt.Errorf("there is no namespace %s: %w", name, ErrUnknown)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.graphs[name] != nil:
		return s.graphs[name], nil
	case s.draining:
		return nil, ErrClosed
	case len(s.graphs) >= s.options.Max:
		return nil, fmt.Errorf("the namespace %s cannot be opened: %w (%d)", name, ErrTooMany, s.options.Max)
	}
	c, err := s.home.Catalog.Beside(ctx, name)
	if err != nil {
		return nil, err
	}
	g = &opened{Space: &Space{Name: name, Catalog: c, Engine: query.New(c, s.home.Engine.Tokenizer()), Backends: s.home.Backends}}
	s.start(g)
	s.graphs[name] = g
	return g, nil
}

// start does for a namespace the background work that the caller does for the home.
func (s *Set) start(g *opened) {
	s.running.Go(func() { g.Catalog.Run(s.ctx) })
	if g.mirrored = func() {}; g.Backends == nil {
		return
	}
	log := s.options.Log.With("namespace", g.Name)
	g.Usage = usage.New(g.Catalog, g.Backends.Config, log)
	s.running.Go(func() { g.Usage.Run(s.ctx) })

	changed := make(chan struct{}, 1)
	g.unwatch = g.Backends.OnChange(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	mirror := func() {
		if err := g.Backends.Mirror(s.ctx, g.Catalog); err != nil && s.ctx.Err() == nil {
			log.Warn("copying the backends' tools", "error", err) // a search for tools tries again
		}
	}
	g.mirrored = sync.OnceFunc(mirror)
	s.running.Go(func() {
		for {
			select {
			case <-changed:
				mirror()
			case <-s.ctx.Done():
				return
			}
		}
	})
}

// Close ends every session and closes every namespace but the home. Requests must have ended.
func (s *Set) Close() (err error) {
	s.Drain()
	s.mu.Lock()
	views := s.views
	s.views = nil
	s.mu.Unlock()
	for _, v := range views {
		v.unwatch()
		v.close()
	}
	s.cancel()
	s.running.Wait()
	for _, g := range s.graphs {
		if g.unwatch != nil {
			g.unwatch()
			err = errors.Join(err, g.Usage.Flush(context.Background()))
		}
		if g.Space != s.home {
			err = errors.Join(err, g.Catalog.Close())
		}
	}
	return err
}
