package mcp

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// eventStream is a response that, if it turns out to be a stream of events,
// carries a comment at intervals. Comments need no reply, where the protocol's
// pings would end the session of a client that has no stream open to hear them.
type eventStream struct {
	http.ResponseWriter
	every time.Duration

	mu      sync.Mutex // the SDK writes each event in one call, so none is split
	started bool
	ended   bool
	timer   *time.Timer
}

func (s *eventStream) WriteHeader(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.start()
		s.ResponseWriter.WriteHeader(status)
	}
}

func (s *eventStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended { // the router may already have given the writer to another request
		return 0, io.ErrClosedPipe
	}
	s.start()
	return s.ResponseWriter.Write(p)
}

// FlushError is what [http.ResponseController] calls.
func (s *eventStream) FlushError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return io.ErrClosedPipe
	}
	s.start()
	return http.NewResponseController(s.ResponseWriter).Flush()
}

// start runs before the headers are sent.
func (s *eventStream) start() {
	if s.started {
		return
	}
	s.started = true
	if strings.HasPrefix(s.Header().Get("Content-Type"), "text/event-stream") {
		s.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
		s.timer = time.AfterFunc(s.every, s.comment)
	}
}

func (s *eventStream) comment() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return
	}
	// A failed write also cancels the request, which ends the stream.
	if _, err := io.WriteString(s.ResponseWriter, ": keep-alive\n\n"); err == nil {
		_ = http.NewResponseController(s.ResponseWriter).Flush()
		s.timer.Reset(s.every)
	}
}

func (s *eventStream) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	if s.timer != nil {
		s.timer.Stop()
	}
}
