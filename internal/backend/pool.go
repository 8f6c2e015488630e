// Package backend runs the MCP servers that stand behind the gateway, and keeps
// what they offer in the graph.
//
//	pool := backend.New(backend.Options{Catalog: c, Version: v, Log: log})
//	defer pool.Close()
//	pool.Configure(cfg)
//	go pool.Run(ctx) // only in a server: first listing, polling, recovery, reloading
//
// Reading starts nothing: [Pool.Statuses], [Pool.Tools] and [Pool.Listing]
// answer from the graph, where a backend is the origin and entity [URN], which
// contains each [ToolURN]. The graph may also hold the backends of other
// processes' configs, so keep to [Pool.Names] when offering tools.
//
// [Pool.Call], [Pool.ReadResource] and [Pool.GetPrompt] start a backend if need
// be and return its result as the JSON that it sent. One that died or hung is
// started again for the next call; one that fails twice in a minute is [Down]
// for a while. No request that may have run is ever sent again.
//
// Every error names its backend, says what to do next and is free of secrets,
// so it can be shown as it is.
package backend

import (
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/config"
)

// Options configure a pool.
type Options struct {
	Catalog *catalog.Catalog
	Version string // Sextant's, which backends are told
	Log     *slog.Logger
	// LoginDir holds OAuth tokens. It defaults to a folder beside the user's config file.
	LoginDir string
	// Reload, if set, is called by [Pool.Run] when the config's files change.
	Reload func() (*config.Config, error)
}

func (o Options) withDefaults() Options {
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	if o.LoginDir == "" {
		o.LoginDir = filepath.Join(filepath.Dir(config.UserFile()), "logins")
	}
	return o
}

// Pool is the backends of one config. It is safe for concurrent use.
type Pool struct {
	options Options
	timing  timing
	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	workers sync.WaitGroup
	slots   chan struct{} // bounds how many backends are listed at once
	current atomic.Pointer[roster]

	mu        sync.Mutex
	listeners map[*func()]struct{}
}

// roster is a config with its backends.
type roster struct {
	config  *config.Config
	servers []*server // by name
	byName  map[string]*server
	claimed atomic.Bool                 // the graph knows which backends this config names
	seen    atomic.Pointer[graph.Graph] // the last that the servers were compared with
}

// New returns a pool with no backends.
func New(o Options) *Pool {
	p := &Pool{options: o.withDefaults(), timing: defaultTiming, slots: make(chan struct{}, 16), listeners: map[*func()]struct{}{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.current.Store(&roster{config: &config.Config{}})
	return p
}

// Configure makes a config's backends the pool's. It starts nothing and returns
// at once. A backend that is gone, or is started differently now, stops when its
// calls have ended; the others keep running, with their new timeouts and filters.
// The tools of one that is gone leave the graph at the pool's next read or sync,
// unless another config names it too.
func (p *Pool) Configure(c *config.Config) {
	p.mu.Lock()
	old, next := p.current.Load(), &roster{config: c, byName: map[string]*server{}}
	for _, b := range c.Backends {
		next.byName[b.Name] = p.serverFor(&b, old.byName[b.Name])
	}
	for _, name := range slices.Sorted(maps.Keys(next.byName)) {
		next.servers = append(next.servers, next.byName[name])
	}
	p.current.Store(next)
	p.mu.Unlock()
	for name, s := range old.byName {
		if next.byName[name] != s {
			s.dismiss()
		}
	}
	p.changed()
}

// Config returns the config in force, which a reload replaces.
func (p *Pool) Config() *config.Config { return p.current.Load().config }

// Names lists the configured backends, in order. It does not touch the graph.
func (p *Pool) Names() []string { return slices.Sorted(maps.Keys(p.current.Load().byName)) }

// OnChange has f called whenever [Pool.Config] or a backend's [Listing] has
// changed, until stop is called. Each call has a goroutine of its own, so f may
// use the pool, and must be safe for concurrent use.
func (p *Pool) OnChange(f func()) (stop func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.listeners[&f] = struct{}{}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.listeners, &f)
	}
}

func (p *Pool) changed() {
	p.mu.Lock()
	listeners := slices.Collect(maps.Keys(p.listeners))
	p.mu.Unlock()
	for _, f := range listeners {
		p.spawn(*f) // a listener's own read may be what noticed the change
	}
}

// spawn runs f as a goroutine that Close waits for. It reports false if the pool is closed.
func (p *Pool) spawn(f func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return false
	}
	p.workers.Go(f)
	return true
}

// Close stops every backend, failing its calls, and waits until their processes
// have gone. Close the catalog afterwards.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.workers.Wait()
}
