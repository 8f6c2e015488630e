package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// sse is the HTTP transport of protocol revision 2024-11-05: one stream from the server, and a POST for each message to it.
type sse struct {
	session  *Session
	client   *http.Client
	endpoint string
}

// SSE connects to a server's event stream.
func SSE(ctx context.Context, client *http.Client, address string, h Handler) (*Session, error) {
	s := newSession(h)
	t := &sse{session: s, client: client}
	s.transport = t
	ready := make(chan struct{})
	s.workers.Go(func() { s.end(t.listen(address, ready)) })
	select {
	case <-ready:
		return s, nil
	case <-s.Done():
	case <-ctx.Done():
		s.end(context.Cause(ctx))
	}
	s.Close()
	return nil, s.Err()
}

func (t *sse) listen(address string, ready chan<- struct{}) error {
	s := t.session
	response, err := s.do(s.ctx, t.client, http.MethodGet, address, http.Header{"Accept": {eventStream}}, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if kind := mediaType(response); kind != eventStream {
		return fmt.Errorf("it answered with %q, not an event stream; check its url and type", kind)
	}
	err = new(events).read(response.Body, func(name string, data line) {
		if name != "endpoint" {
			s.receive(data, 0)
		} else if u, err := response.Request.URL.Parse(string(data.text)); err != nil || !sameServer(response.Request.URL, u) {
			s.end(errors.New("it asks for messages to be sent to another server, which is refused"))
		} else if t.endpoint == "" {
			t.endpoint = u.String()
			close(ready)
		}
	})
	return fmt.Errorf("its event stream ended: %w", err)
}

func (t *sse) send(ctx context.Context, m outgoing) error {
	post := func() error {
		ctx, cancel := t.session.lingering(ctx)
		defer cancel()
		response, err := t.session.do(ctx, t.client, http.MethodPost, t.endpoint, http.Header{}, m.data)
		if err != nil {
			return forgotten(err)
		}
		return discard(response)
	}
	return t.session.dispatch(m, post)
}

func (t *sse) close() { t.client.CloseIdleConnections() }
