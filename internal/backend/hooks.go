package backend

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Hooks connect a call with the client that made it. Each may be left out.
type Hooks struct {
	// Client tells the gateway's clients apart, such as by session. A program's
	// questions do not say which call they belong to, so one that comes while
	// several clients are calling it is refused rather than shown to the wrong person.
	Client string
	// Abilities are those that the client has declared.
	Abilities Abilities
	// Meta is the _meta of the client's request, without the keys that belong to its connection.
	Meta map[string]any
	// Admit may refuse a call, given the tool as the running backend lists it. Its error is returned as it is.
	Admit func(Tool) error
	// Progress gets the backend's progress notifications, in order, before the
	// call returns. Their token is ours: put the client's in its place.
	Progress func(*sdk.ProgressNotificationParams)
	// Elicit puts the backend's question to the user. Without it the backend gets an error.
	Elicit func(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error)
	// Roots returns the client's roots. It is called only if the backend asks,
	// which it may do after the call. See also [Pool.RootsChanged].
	Roots func(context.Context) ([]*sdk.Root, error) //nolint:staticcheck // servers still ask
}

func (h *Hooks) progress() func(json.RawMessage) {
	if h.Progress == nil {
		return nil
	}
	return func(raw json.RawMessage) {
		if params := new(sdk.ProgressNotificationParams); json.Unmarshal(raw, params) == nil {
			h.Progress(params)
		}
	}
}

// caller is a call under way.
type caller struct {
	ctx context.Context
	*Hooks
}

// blame picks the client that a backend's request is for, or returns nil if that cannot be told.
func blame(ctx context.Context, callers []any) *caller {
	var found *caller
	for _, c := range callers {
		c, _ := c.(*caller)
		switch {
		case c == nil:
		case found == nil:
			found = c
		case found.Client != c.Client:
			return nil
		default: // either call may be the one, so the question must not end with the other
			found = &caller{ctx, c.Hooks}
		}
	}
	return found
}

func (l *link) asked(ctx context.Context, method string, params json.RawMessage, callers []any) (any, error) {
	c := blame(ctx, callers)
	switch {
	case method == "roots/list":
		return l.roots.list(ctx, c)
	case method != "elicitation/create":
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Sextant does not pass on " + method}
	case c == nil:
		return nil, errors.New("it is not clear which user to ask, because no client or several are calling; try again")
	case c.Elicit == nil:
		return nil, errors.New("this client cannot put questions to its user")
	}
	question := new(sdk.ElicitParams)
	if err := json.Unmarshal(params, question); err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	if question.URL != "" && question.ElicitationID == "" { // the stateless revision has none, and older clients need one
		question.ElicitationID = rand.Text()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	asking, stop := context.WithCancel(c.ctx)
	context.AfterFunc(ctx, stop)
	return c.Elicit(asking, question)
}

// roots is what a backend has been told of a client's roots.
type roots struct {
	mu       sync.Mutex
	from     *Hooks // the last client to call that has any
	stale    bool
	asked    bool          // the backend cares
	keeps    bool          // it asks between calls, so it keeps a copy
	answered chan struct{} // closed at the next answer
}

func (r *roots) list(ctx context.Context, c *caller) (any, error) {
	r.mu.Lock()
	hooks, answered := r.from, r.answered
	r.asked, r.keeps, r.answered = true, r.keeps || c == nil, nil
	r.mu.Unlock()
	if answered != nil {
		defer close(answered)
	}
	if c != nil {
		hooks = c.Hooks
	}
	result := map[string]any{"roots": []any{}}
	if hooks == nil || hooks.Roots == nil {
		return result, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	list, err := hooks.Roots(ctx)
	if len(list) > 0 {
		result["roots"] = list
	}
	return result, err
}

// offerRoots has a backend ask again, before a call, if it knows other roots than this client's.
func (l *link) offerRoots(ctx context.Context, hooks *Hooks) {
	if hooks.Roots == nil {
		return
	}
	r := &l.roots
	r.mu.Lock()
	tell := r.asked && (r.stale || r.from == nil || r.from.Client != hooks.Client)
	if r.from, r.stale = hooks, false; tell && r.keeps && r.answered == nil {
		r.answered = make(chan struct{})
	}
	answered := r.answered
	r.mu.Unlock()
	if !tell || l.Notify(ctx, "notifications/roots/list_changed", nil) != nil || answered == nil {
		return
	}
	select {
	case <-answered:
		time.Sleep(50 * time.Millisecond) // nothing says when it has taken them in
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
}

// RootsChanged says that a client's roots have changed. Each backend is told before its next call.
func (p *Pool) RootsChanged() {
	for _, s := range p.current.Load().servers {
		s.mu.Lock()
		if l := s.link; l != nil {
			l.roots.mu.Lock()
			l.roots.stale = true
			l.roots.mu.Unlock()
		}
		s.mu.Unlock()
	}
}
