package namespace

import (
	"context"
	"slices"
	"sync"

	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/mcp"
	"github.com/sextant/sextant/mcp/gateway"
)

// view is a namespace as one identity sees it. It has an MCP server and a
// gateway of its own, which hold only what that identity may use. So a session,
// an activated group or a link to a resource cannot pass from one token to another.
type view struct {
	*Space
	unwatch func() bool
}

type viewKey struct{ namespace, identity string }

// Enter returns a namespace as an identity sees it. The caller has checked that
// it may enter. A namespace that nothing was ever written to is [ErrUnknown],
// unless the identity names it or comes to write.
func (s *Set) Enter(ctx context.Context, name string, who *access.Identity, writing bool) (*Space, error) {
	key := viewKey{name, who.ID}
	s.mu.RLock()
	v := s.views[key]
	s.mu.RUnlock()
	if v != nil {
		return v.Space, nil
	}
	g, err := s.graph(ctx, name, writing || slices.Contains(who.Namespaces, name))
	if err != nil {
		return nil, err
	}
	g.mirrored()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.views == nil {
		return nil, ErrClosed
	}
	if v = s.views[key]; v == nil {
		v = &view{Space: s.equip(*g.Space, who), unwatch: func() bool { return false }}
		if s.options.Tokens != nil {
			v.unwatch = s.options.Tokens.OnEnd(who, func() { s.drop(key) })
		}
		if s.views[key] = v; s.draining {
			v.MCP.Close()
		}
	}
	return v.Space, nil
}

func (s *Set) equip(space Space, who *access.Identity) *Space {
	o := s.options
	if space.Backends != nil {
		space.Gateway = gateway.New(gateway.Options{
			Pool: space.Backends, Catalog: space.Catalog, Tokenizer: space.Engine.Tokenizer(), Observer: space.Usage,
			Identity: who, Audit: o.Audit, Log: o.Log,
		})
		space.Engine = space.Engine.WithTools(space.Gateway.Callable)
	}
	space.MCP = mcp.New(space.Engine, mcp.Options{
		Version: o.Version, Gateway: space.Gateway, Identity: who, Namespace: space.Name, Audit: o.Audit,
		MaxSessions: o.MaxSessions, Log: o.Log,
	})
	return &space
}

// drop ends the sessions of an identity that has ended.
func (s *Set) drop(key viewKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v := s.views[key]; v != nil {
		delete(s.views, key)
		s.running.Go(v.close)
	}
}

func (v *view) close() {
	v.MCP.Close()
	if v.Gateway != nil {
		v.Gateway.Close()
	}
}

// Drain refuses new MCP requests, waits for the tool calls under way, and ends every session.
func (s *Set) Drain() {
	var closing sync.WaitGroup
	defer closing.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draining = true
	for _, v := range s.views {
		closing.Go(v.MCP.Close)
	}
}
