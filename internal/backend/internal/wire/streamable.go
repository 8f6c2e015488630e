package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// streamable is the streamable HTTP transport: a POST for each message, answered by JSON or by a stream.
type streamable struct {
	session *Session
	client  *http.Client
	address string
	id      atomic.Value // the server's name for the session

	listening chan struct{} // gets a value when a GET has been answered, in any way
}

// Streamable prepares a session. Nothing is sent before [Session.Greet].
func Streamable(client *http.Client, address string, h Handler) *Session {
	s := newSession(h)
	t := &streamable{session: s, client: client, address: address, listening: make(chan struct{}, 1)}
	t.id.Store("")
	s.transport = t
	return s
}

func (t *streamable) header(accept string) http.Header {
	header := http.Header{"Accept": {accept}}
	if id := t.id.Load().(string); id != "" {
		header.Set("Mcp-Session-Id", id)
	}
	if version := t.session.agreed.Load().version; version != "" {
		header.Set("Mcp-Protocol-Version", version)
	}
	return header
}

func (t *streamable) send(ctx context.Context, m outgoing) error {
	return t.session.dispatch(m, func() error { return t.post(ctx, m) })
}

func (t *streamable) post(ctx context.Context, m outgoing) error {
	s := t.session
	ctx, cancel := s.lingering(ctx)
	defer cancel()
	header := t.header("application/json, " + eventStream)
	if s.mirrors() {
		mirror(header, m)
	}
	response, err := s.do(ctx, t.client, http.MethodPost, t.address, header, m.data)
	if err != nil && t.id.Load() != "" {
		return forgotten(err)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if m.method == "initialize" {
		t.id.Store(response.Header.Get("Mcp-Session-Id"))
	}
	switch kind := mediaType(response); {
	case m.id == 0 || response.StatusCode == http.StatusAccepted: // any answer comes on the standing stream
		return discard(response)
	case kind == eventStream:
		return t.follow(ctx, response, m.id)
	default:
		body, err := io.ReadAll(io.LimitReader(response.Body, MaxMessage+1))
		if err != nil {
			return fmt.Errorf("its answer broke off: %w", err)
		}
		if s.receive(line{body, len(body) <= MaxMessage}, m.id); s.waiting(m.id) {
			return fmt.Errorf("its answer (%s) is not an MCP message; check its url", kind)
		}
		return nil
	}
}

// follow reads a request's stream. If that breaks off and the server numbers its
// events, it asks for the rest, which does not send the request again.
func (t *streamable) follow(ctx context.Context, response *http.Response, id int64) error {
	var stream events
	err := t.read(&stream, response, id)
	for t.session.waiting(id) && stream.lastID != "" && sleep(ctx, max(stream.retry, 100*time.Millisecond)) {
		if err = t.get(ctx, &stream, id); !errors.Is(err, errStreamEnded) {
			break
		}
	}
	// Not wrapped: that a later GET was never sent says nothing of the request.
	return errors.New("the connection broke before its answer: " + err.Error())
}

var errStreamEnded = errors.New("the stream ended")

func (t *streamable) read(stream *events, response *http.Response, via int64) error {
	_ = stream.read(response.Body, func(name string, data line) {
		if name == "" || name == "message" {
			t.session.receive(data, via)
		}
	})
	return errStreamEnded
}

func (t *streamable) get(ctx context.Context, stream *events, via int64) error {
	header := t.header(eventStream)
	if stream.lastID != "" {
		header.Set("Last-Event-ID", stream.lastID)
	}
	response, err := t.session.do(ctx, t.client, http.MethodGet, t.address, header, nil)
	select {
	case t.listening <- struct{}{}:
	default:
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if mediaType(response) != eventStream {
		return &StatusError{Code: http.StatusMethodNotAllowed}
	}
	return t.read(stream, response, via)
}

// listen keeps open the stream on which a server says what nobody asked, if it has one.
// A server may refuse it until it has been greeted.
func (t *streamable) listen(greeted <-chan struct{}) {
	var stream events
	if status, ok := errors.AsType[*StatusError](t.get(t.session.ctx, &stream, 0)); ok && status.Code == http.StatusMethodNotAllowed {
		return
	}
	if <-greeted; !sleep(t.session.ctx, stream.retry) {
		return
	}
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		began := time.Now()
		if status, ok := errors.AsType[*StatusError](t.get(t.session.ctx, &stream, 0)); ok && status.Code < 500 {
			return
		}
		if time.Since(began) > pause {
			pause = time.Second
		}
		if !sleep(t.session.ctx, max(pause, stream.retry)) {
			return
		}
	}
}

func (t *streamable) close() {
	if t.id.Load() != "" {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if response, err := t.session.do(ctx, t.client, http.MethodDelete, t.address, t.header("*/*"), nil); err == nil {
			_ = response.Body.Close()
		}
	}
	t.client.CloseIdleConnections()
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
