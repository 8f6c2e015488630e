package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// StatusError is an HTTP answer that is not a success.
type StatusError struct {
	Code int
	Body string // its start
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %s", e.Code, http.StatusText(e.Code), e.Body), ": ")
}

// NewClient returns a client that follows no redirect to another server, which
// would be sent the headers that were meant for this one.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !sameServer(via[0].URL, next.URL) || next.Method != via[0].Method || len(via) > 5 {
			return fmt.Errorf("it redirects to %s://%s, which is not followed; put the final address in the config", next.URL.Scheme, next.URL.Host)
		}
		return nil
	}}
}

func sameServer(from, to *url.URL) bool {
	return strings.EqualFold(from.Host, to.Host) && (from.Scheme == to.Scheme || to.Scheme == "https")
}

// do makes a request. A status other than 2xx is an error, and no error repeats the URL.
func (s *Session) do(ctx context.Context, client *http.Client, method, address string, header http.Header, body []byte) (*http.Response, error) {
	var wrote atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { wrote.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its URL is not valid")
	}
	if request.Header = header; body != nil {
		header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		if err = withURL.Err; !wrote.Load() {
			err = marked{err, ErrStale}
		}
	}
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	status := &StatusError{Code: response.StatusCode}
	var m incoming
	if err = status; json.Unmarshal(text, &m) == nil && m.Error != nil && m.Version != "" {
		text, err = []byte(m.Error.Message), marked{status, m.Error}
	}
	if mediaType(response) != "text/html" {
		status.Body = clip(strings.Join(strings.Fields(s.handler.Redact(string(text))), " "), 300)
	}
	return nil, err
}

func mediaType(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return kind
}

const eventStream = "text/event-stream"

// dispatch posts a message: a request in the background, since its caller has progress to attend to.
func (s *Session) dispatch(m outgoing, post func() error) error {
	if m.id == 0 {
		return post()
	}
	s.spawn(func() {
		if err := post(); err != nil {
			s.finish(m.id, answer{err: err})
		}
	})
	return nil
}

// lingering returns a context that ends with the session, or a moment after ctx.
// In that moment a stream can end by itself, which saves its connection, and a
// caller that gave up reports its own reason.
func (s *Session) lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(s.ctx)
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(100*time.Millisecond, cancel) })
	return lingering, func() { stop(); cancel() }
}

// discard reads a short body to its end, so that its connection is used again.
func discard(response *http.Response) error {
	_, _ = io.CopyN(io.Discard, response.Body, 4096)
	return response.Body.Close()
}

// forgotten marks the answer of a server that no longer knows our session. It
// should be 404, but many a server says 400.
func forgotten(err error) error {
	if status, ok := errors.AsType[*StatusError](err); ok {
		body := strings.ToLower(status.Body)
		if status.Code == http.StatusNotFound ||
			status.Code == http.StatusBadRequest && (strings.Contains(body, "session id") || strings.Contains(body, "not initialized")) {
			return marked{err, ErrStale}
		}
	}
	return err
}
