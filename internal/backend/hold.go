package backend

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/sextant/sextant/internal/backend/internal/wire"
)

// unapproved stands in for a new tool, whose own words nobody has read yet.
func unapproved(name string) Tool {
	return Tool{Name: name, Description: "New, and held until the user runs `sextant tools approve`.", InputSchema: []byte(`{"type":"object"}`)}
}

// offered returns the last listing as a model may see it: with pin_tools, each tool that is held is as it was approved.
func (s *server) offered() Listing {
	listing, _ := s.remembered()
	if s.pool.Config().PinTools {
		listing.Tools = slices.Clone(listing.Tools)
		for i, t := range listing.Tools {
			listing.Tools[i] = s.offer(t)
		}
	}
	return listing
}

func (s *server) offeredTool(name string) (Tool, bool) {
	listing, _ := s.remembered()
	t, ok := listing.Tool(name)
	if ok && s.pool.Config().PinTools {
		t = s.offer(t)
	}
	return t, ok
}

func (s *server) offer(t Tool) Tool {
	s.mu.Lock()
	approved := s.pins
	s.mu.Unlock()
	switch d, drifted := approved.driftOf(s.name, t); {
	case !drifted || approved == nil:
		return t
	case d.Was == nil:
		return unapproved(t.Name)
	default:
		return *d.Was
	}
}

// Held returns [ErrHeld] if pin_tools refuses a tool as it was last listed. It
// starts nothing. [Pool.Call] looks again, at the process that would get the call.
func (p *Pool) Held(ctx context.Context, name, tool string) error {
	s, err := p.server(name)
	if err != nil || !p.Config().PinTools {
		return err
	}
	approved, err := s.approved(ctx)
	listing, _ := s.remembered()
	if t, ok := listing.Tool(tool); ok && approved != nil {
		if d, drifted := approved.driftOf(name, t); drifted {
			return d.held()
		}
	}
	return err
}

// approved returns the pins as any process last stored them.
func (s *server) approved(ctx context.Context) (pins, error) {
	g, err := s.pool.options.Catalog.Graph(ctx)
	if err != nil {
		return nil, s.explain(fmt.Errorf("pin_tools is on, and the approved tools could not be read: %w", err))
	}
	s.adopt(g)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pins, nil
}

// admit applies pin_tools to a call. It goes by what this very connection
// lists, since another process may be running another version of the backend.
func (s *server) admit(ctx context.Context, l *link, tool string) error {
	if !s.pool.Config().PinTools {
		return nil
	}
	if l.tools.Load().announced != l.announced.Load() {
		if _, err := s.refresh(ctx, l, false); err != nil {
			return s.listed(l, err)
		}
	}
	approved, err := s.approved(ctx)
	if err != nil {
		return err
	}
	own := l.tools.Load()
	t, ok := own.Tool(tool)
	if !ok {
		return failf(ErrUnknown, "backend %s does not list a tool %q, so pin_tools refuses it", s.name, tool)
	}
	d, drifted := approved.driftOf(s.name, t)
	if !drifted {
		return nil
	}
	if !reflect.DeepEqual(own.pinsAtStart[tool], approved[tool]) {
		s.drop(l, nil) // a version was approved since it started, which a new process may be
		return &failure{d.held().Error(), []error{ErrHeld, ErrDenied, wire.ErrStale}}
	}
	if last, _ := s.remembered(); !slices.ContainsFunc(last.Tools, func(o Tool) bool { return reflect.DeepEqual(o, t) }) {
		_, _ = s.refresh(ctx, l, false) // so that there is something to approve; it is held either way
	}
	return d.held()
}

// ownTools is what one connection last listed.
type ownTools struct {
	Listing
	announced   int64 // how many changes it had announced by then
	pinsAtStart pins
}

// keep records a connection's listing. The caller holds its lock on listing.
func (l *link) keep(listing Listing, announced int64, approved pins) {
	if earlier := l.tools.Load(); earlier != nil {
		approved = earlier.pinsAtStart
	}
	l.tools.Store(&ownTools{listing, announced, approved})
}
