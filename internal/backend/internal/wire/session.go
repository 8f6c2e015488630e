// Package wire is the client's end of one MCP connection, over a child's
// standard streams, streamable HTTP or SSE.
//
// It exists beside the SDK's client because a gateway needs three things that
// that one does not give: results as the bytes that were sent, a bad or huge
// message that fails one call rather than the connection, and knowledge of
// whether a failed request can have reached the server.
package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// MaxMessage is the size of the largest message that is read.
const MaxMessage = 128 << 20

var (
	// ErrUnsent marks the failure of a request that the server cannot have acted on.
	ErrUnsent = errors.New("not sent")
	// ErrStale is an ErrUnsent after which a new connection may do better.
	ErrStale = fmt.Errorf("%w: the connection is gone", ErrUnsent)
	// ErrTimeout is a request's own time limit passing.
	ErrTimeout = errors.New("no answer")
	// ErrClosed is why a session ended, if we ended it.
	ErrClosed = errors.New("it was stopped")
)

// marked is an error that also counts as another, without saying so.
type marked struct{ error, as error }

func (m marked) Error() string   { return m.error.Error() }
func (m marked) Unwrap() []error { return []error{m.error, m.as} }

// Handler takes what a server sends unasked.
type Handler struct {
	// Notified must not block.
	Notified func(method string)
	// Asked answers a request. Callers has the Caller of each of our requests that may have led to it.
	Asked func(ctx context.Context, method string, params json.RawMessage, callers []any) (any, error)
	// Redact cleans the server's words before they are shortened for an error.
	Redact func(string) string
}

type transport interface {
	// send passes a message on. A request's failure may also come later, through [Session.finish].
	send(ctx context.Context, m outgoing) error
	close()
}

// Session is a connection. It is safe for concurrent use.
type Session struct {
	handler   Handler
	transport transport
	ctx       context.Context // ends with the session
	end       context.CancelCauseFunc
	workers   sync.WaitGroup
	closing   sync.Once
	agreed    atomic.Pointer[agreement]

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*pending
}

func newSession(h Handler) *Session {
	s := &Session{handler: h, pending: map[int64]*pending{}}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.agreed.Store(&agreement{})
	return s
}

// Done is closed when the session has ended, by either side's doing.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// Err says why the session ended, or is nil.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// Close ends the session and waits until its process and goroutines have gone.
func (s *Session) Close() {
	s.closing.Do(func() {
		s.mu.Lock()
		s.end(ErrClosed)
		s.mu.Unlock()
		s.transport.close()
		s.workers.Wait()
	})
}

// spawn runs f as a goroutine that Close waits for, unless the session has ended.
func (s *Session) spawn(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() == nil {
		s.workers.Go(f)
	}
}

// Request is a question for the server.
type Request struct {
	Method string
	Params map[string]any // a json.RawMessage among them keeps its digits
	// Meta is added to its _meta.
	Meta map[string]any
	// Capabilities, if set, replace the greeting's where each request has its own.
	Capabilities json.RawMessage
	// Timeout, if not 0, does not run while the server waits for an answer from us.
	Timeout time.Duration
	// Progress gets the parameters of progress notifications, on the caller's goroutine.
	Progress func(json.RawMessage)
	// Caller is handed back to [Handler.Asked].
	Caller any
	// Schema is the tool's input schema, which can ask for arguments to be repeated in headers.
	Schema json.RawMessage
}

// pending is a request that has no answer yet.
type pending struct {
	Request
	answer   chan answer
	progress chan json.RawMessage
	timer    *time.Timer
	holds    int // how many of the server's own requests have stopped the timer
}

type answer struct {
	result json.RawMessage
	err    error
}

// roundTrip sends a request, once, and waits for its answer.
func (s *Session) roundTrip(ctx context.Context, r Request) (json.RawMessage, error) {
	if err := cmp.Or(ctx.Err(), s.Err()); err != nil {
		return nil, marked{err, ErrStale}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	p := &pending{Request: r, answer: make(chan answer, 1)}
	if r.Progress != nil {
		p.progress = make(chan json.RawMessage, 64)
	}
	if r.Timeout > 0 {
		p.timer = time.AfterFunc(r.Timeout, func() { cancel(fmt.Errorf("%w within %v", ErrTimeout, r.Timeout)) })
		defer p.timer.Stop()
	}
	s.mu.Lock()
	s.lastID++
	id := s.lastID
	s.pending[id] = p
	s.mu.Unlock()
	defer s.finish(id, answer{})

	m, err := s.request(id, &p.Request)
	if err != nil {
		return nil, marked{err, ErrUnsent}
	}
	if err := s.transport.send(ctx, m); err != nil {
		return nil, err
	}
	for {
		select {
		case params := <-p.progress:
			r.Progress(params)
			continue
		case a := <-p.answer:
			for len(p.progress) > 0 {
				r.Progress(<-p.progress)
			}
			return a.result, a.err
		case <-ctx.Done():
		case <-s.Done():
		}
		switch {
		case len(p.answer) > 0:
		case s.Err() != nil:
			return nil, s.Err()
		default:
			if r.Method != "initialize" {
				s.spawn(func() { _ = s.Notify(s.ctx, "notifications/cancelled", map[string]any{"requestId": id}) })
			}
			return nil, context.Cause(ctx)
		}
	}
}

// Notify sends a notification, giving up after a few seconds.
func (s *Session) Notify(ctx context.Context, method string, params map[string]any) error {
	// The stateless revision has only cancellation, and over HTTP closing the stream says that.
	if s.agreed.Load().meta != nil && (method != "notifications/cancelled" || s.mirrors()) {
		return fmt.Errorf("%w: revision %s has no %s", errors.ErrUnsupported, statelessVersion, method)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	data, err := encode(envelope{Method: method, Params: params})
	if err != nil {
		return err
	}
	return s.transport.send(ctx, outgoing{data: data, method: method})
}

// finish gives a request its answer, if it is still waiting for one.
func (s *Session) finish(id int64, a answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.pending[id]; p != nil {
		delete(s.pending, id)
		p.answer <- a
	}
}

func (s *Session) waiting(id int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending[id] != nil
}

// number reads one of our ids, which some servers send back as a string.
func number(raw []byte) int64 {
	if len(raw) > 2 && raw[0] == '"' {
		raw = raw[1 : len(raw)-1]
	}
	id, _ := strconv.ParseInt(string(raw), 10, 64)
	return id
}
