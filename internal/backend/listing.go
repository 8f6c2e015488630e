package backend

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/workspace/config"
)

// Tool is a backend's tool. Its InputSchema is never empty.
type Tool = contract.Tool

// Listing is all that a backend offers. It is shared, and must not be modified.
type Listing struct {
	// Tools are those that its filters allow, by name.
	Tools []Tool `json:"tools,omitempty"`
	// Each of these is an object of MCP's, as the backend sent it.
	Resources         []json.RawMessage `json:"resources,omitempty"`
	ResourceTemplates []json.RawMessage `json:"resourceTemplates,omitempty"`
	Prompts           []json.RawMessage `json:"prompts,omitempty"`
	// Name is what the backend calls itself.
	Name string `json:"name,omitempty"`
	// Instructions are the backend's advice to a model.
	Instructions string `json:"instructions,omitempty"`
	// Version is the backend's own.
	Version string `json:"version,omitempty"`
}

// Tool finds a tool by its bare name.
func (l Listing) Tool(name string) (Tool, bool) {
	if i, ok := slices.BinarySearchFunc(l.Tools, name, func(t Tool, name string) int { return strings.Compare(t.Name, name) }); ok {
		return l.Tools[i], true
	}
	return Tool{}, false
}

func (l Listing) allowed(b *config.Backend) Listing {
	l.Tools = slices.DeleteFunc(slices.Clone(l.Tools), func(t Tool) bool { return !b.Allows(t.Name) })
	return l
}

func sortTools(tools []Tool) []Tool {
	slices.SortStableFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b Tool) bool { return a.Name == b.Name })
}

// Listing returns what a backend offered when any process last asked it. It
// starts nothing. It is empty for a backend that is not [Status.Listed]. A tool
// that pin_tools holds is in it as it was approved.
func (p *Pool) Listing(ctx context.Context, name string) (Listing, error) {
	if _, err := p.follow(ctx); err != nil {
		return Listing{}, err
	}
	s, err := p.server(name)
	if err != nil {
		return Listing{}, err
	}
	return s.offered(), nil
}

// Tools returns the tools of [Pool.Listing].
func (p *Pool) Tools(ctx context.Context, name string) ([]Tool, error) {
	listing, err := p.Listing(ctx, name)
	return listing.Tools, err
}

// Tool finds a tool that is about to be called, usually without leaving memory.
// It starts a backend only if that has never been listed. The error is
// [ErrUnknown], [ErrDenied] or why the backend could not be listed.
func (p *Pool) Tool(ctx context.Context, name, tool string) (Tool, error) {
	s, err := p.server(name)
	if err != nil {
		return Tool{}, err
	}
	if err := s.permit(tool); err != nil {
		return Tool{}, err
	}
	if t, ok := s.offeredTool(tool); ok {
		return t, nil
	}
	if _, err := p.follow(ctx); err != nil {
		return Tool{}, err
	}
	if _, current := s.remembered(); !current {
		if err := s.sync(ctx, false); err != nil {
			return Tool{}, err
		}
	}
	if t, ok := s.offeredTool(tool); ok {
		return t, nil
	}
	return Tool{}, failf(ErrUnknown, "backend %s has no tool %q", name, tool)
}

// remembered returns the last listing, and whether it was made with the entry as it is now.
func (s *server) remembered() (listing Listing, current bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listing, s.currentLocked()
}

func (s *server) currentLocked() bool { return s.known.ListedAs == s.fingerprint }

func (s *server) permit(tool string) error {
	if !s.config().Allows(tool) {
		return failf(ErrDenied, "%s:%s is not allowed: the backend's allow_tools or deny_tools in the config excludes it", s.name, tool)
	}
	return nil
}
