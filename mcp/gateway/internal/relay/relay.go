// Package relay lets a tool call that is under way ask its client something,
// on every revision of the protocol.
//
// Older clients take a request from the server. From revision 2026-07-28 on,
// the server must instead answer the call with its question, and the client
// repeats the call with the reply. Here the call waits meanwhile, so that the
// repeat resumes it and nothing runs twice. What is asked before anything has
// run needs no waiting: see [Call.AskFirst].
package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// firstStateless is the first revision without requests from the server.
	firstStateless = "2026-07-28"
	// patience is how long a call waits for its client to come back.
	patience   = 10 * time.Minute
	maxWaiting = 1000
	questionID = "question"
)

// Stateless reports whether a request is of a revision that has no sessions.
func Stateless(req *sdk.CallToolRequest) bool { return req.ProtocolVersion() >= firstStateless }

// Relay holds the calls that wait for a reply. The zero value is ready.
type Relay struct {
	mu      sync.Mutex
	waiting map[string]*Call
	closed  bool
	running sync.WaitGroup
}

// Call is the way back to a client. A nil one has no client.
type Call struct {
	turn atomic.Pointer[turn]

	// These are set only where a call takes several requests.
	questions chan question
	done      chan func() *sdk.CallToolResult
	cancel    context.CancelFunc
	ended     <-chan struct{}
	reply     chan sdk.InputResponse // of the question that is out
	expiry    *time.Timer
	asking    *sdk.CallToolResult // replaces the result of work that ended with ErrAsked
}

// turn is the request that a call is being served under.
type turn struct {
	ctx context.Context
	req *sdk.CallToolRequest
}

type question struct {
	request sdk.InputRequest
	reply   chan sdk.InputResponse
}

// Serve answers a request by running work, or by resuming the call that it continues.
func (r *Relay) Serve(ctx context.Context, req *sdk.CallToolRequest, work func(context.Context, *Call) *sdk.CallToolResult) (*sdk.CallToolResult, error) {
	if token := req.Params.RequestState; resumes(token) {
		c := r.take(token)
		if c == nil {
			return nil, errors.New("the call that this reply belongs to has ended or expired; it may have run in part, so check before you repeat it")
		}
		c.turn.Store(&turn{ctx, req})
		c.reply <- req.Params.InputResponses[questionID]
		return r.await(ctx, c)
	}
	c := &Call{}
	c.turn.Store(&turn{ctx, req})
	if !Stateless(req) || !c.CanElicit() && !c.HasRoots() {
		return work(ctx, c), nil
	}
	c.questions, c.done = make(chan question), make(chan func() *sdk.CallToolResult, 1)
	var detached context.Context
	detached, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	c.ended = detached.Done()
	r.running.Go(func() {
		defer c.cancel()
		defer func() {
			if p := recover(); p != nil { // for the server's own recovery, on the request's goroutine
				stack := debug.Stack()
				c.done <- func() *sdk.CallToolResult { panic(fmt.Sprintf("%v\n%s", p, stack)) }
			}
		}()
		result := work(detached, c)
		c.done <- func() *sdk.CallToolResult { return cmp.Or(c.asking, result) }
	})
	return r.await(ctx, c)
}

func (r *Relay) await(ctx context.Context, c *Call) (*sdk.CallToolResult, error) {
	select {
	case result := <-c.done:
		return result(), nil
	case <-ctx.Done():
		c.cancel()
		return nil, ctx.Err()
	case q := <-c.questions:
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.closed || len(r.waiting) >= maxWaiting {
			c.cancel()
			return nil, errors.New("too many calls are waiting for the user's reply; answer those first")
		}
		if r.waiting == nil {
			r.waiting = map[string]*Call{}
		}
		token := rand.Text()
		r.waiting[token], c.reply = c, q.reply
		c.expiry = time.AfterFunc(patience, func() {
			if r.take(token) != nil {
				c.cancel()
			}
		})
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionID: q.request}, RequestState: token}, nil
	}
}

func (r *Relay) take(token string) *Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.waiting[token]
	if delete(r.waiting, token); c != nil {
		c.expiry.Stop()
	}
	return c
}

// Close cancels the calls that wait for a reply, and waits for them to end.
func (r *Relay) Close() {
	r.mu.Lock()
	for _, c := range r.waiting {
		c.expiry.Stop()
		c.cancel()
	}
	r.waiting, r.closed = nil, true
	r.mu.Unlock()
	r.running.Wait()
}
