package mcp

import (
	"context"
	"fmt"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	// firstStateless is the first revision with no handshake and no session.
	// Revisions are dates, so they sort as text.
	firstStateless = "2026-07-28"
	// maxMessage bounds one message from a client, on every transport.
	maxMessage = 16 << 20
)

type httpHandlers struct{ sse, stateful, stateless http.Handler }

func newHTTPHandlers(server *sdk.Server) httpHandlers {
	get := func(*http.Request) *sdk.Server { return server }
	return httpHandlers{
		sse: sdk.NewSSEHandler(get, &sdk.SSEOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: maxMessage}),
		stateful: sdk.NewStreamableHTTPHandler(get, &sdk.StreamableHTTPOptions{
			DisableLocalhostProtection: true, MaxRequestBodyBytes: maxMessage,
		}),
		stateless: sdk.NewStreamableHTTPHandler(get, &sdk.StreamableHTTPOptions{
			DisableLocalhostProtection: true, MaxRequestBodyBytes: maxMessage,
			Stateless: true, PropagateRequestCancellation: true,
		}),
	}
}

// ServeHTTP serves SSE, streamable HTTP and stateless clients alike. It checks
// no Host, Origin or token: whatever routes requests to it must.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.sessions.stopped() {
		http.Error(w, "the server is shutting down", http.StatusServiceUnavailable)
		return
	}
	session, stateless := r.Header.Get(sessionHeader), r.Header.Get(versionHeader) >= firstStateless
	toSSE := r.Method == http.MethodPost && r.URL.Query().Has("sessionid")
	if !toSSE && (session == "" || stateless) {
		done := s.sessions.admit()
		if done == nil {
			w.Header().Set("Retry-After", "5")
			http.Error(w, fmt.Sprintf("%s has %d sessions in use, which is all that max_sessions allows; close some, or use another token",
				s.options.Identity.Name, s.options.MaxSessions), http.StatusTooManyRequests)
			return
		}
		defer done()
	}
	stream := &eventStream{ResponseWriter: w, every: s.options.KeepAlive}
	defer stream.end()

	switch {
	case toSSE:
		s.http.sse.ServeHTTP(stream, r)
	case stateless:
		s.http.stateless.ServeHTTP(stream, r)
	case r.Method == http.MethodGet && session == "":
		// The SDK opens the stream before it lists the session, so Close may not find it.
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(s.closed, cancel)()
		s.http.sse.ServeHTTP(stream, r.WithContext(ctx))
	default:
		defer s.sessions.hold(session)()
		s.http.stateful.ServeHTTP(stream, r)
	}
}
