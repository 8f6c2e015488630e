package mcp

import (
	"bufio"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	ping       = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
)

type response struct {
	status int
	header http.Header
	body   io.ReadCloser
}

// send makes a request with headers given as name, value, name, value.
func send(t *testing.T, method, url, body string, headers ...string) response {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	return response{resp.StatusCode, resp.Header, resp.Body}
}

func TestStatusesThatKeepClientsFromLooping(t *testing.T) {
	_, url := serve(t, newEcho(), Options{})
	for _, c := range []struct {
		name, method, query, body string
		headers                   []string
		want                      int
	}{
		{"stale session", "POST", "", ping, []string{sessionHeader, "old"}, 404},
		{"stale session's stream", "GET", "", "", []string{sessionHeader, "old"}, 404},
		{"stale SSE session", "POST", "?sessionid=old", ping, nil, 404},
		{"stateless GET", "GET", "", "", []string{versionHeader, "2026-07-28"}, 405},
		{"other method", "PUT", "", "", nil, 405},
		{"not JSON", "POST", "", "{", nil, 400},
		{"unknown revision", "POST", "", initialize, []string{versionHeader, "2020-01-01"}, 400},
		{"too large", "POST", "", strings.Repeat(" ", maxMessage+1), nil, 413},
	} {
		if got := send(t, c.method, url+c.query, c.body, c.headers...).status; got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestSilentStreamsCarryComments(t *testing.T) {
	_, url := serve(t, newEcho(), Options{KeepAlive: 5 * time.Millisecond})
	session := send(t, "POST", url, initialize).header.Get(sessionHeader)
	for _, headers := range [][]string{nil, {sessionHeader, session}} {
		comments := 0
		for lines := bufio.NewScanner(send(t, "GET", url, "", headers...).body); comments < 3 && lines.Scan(); {
			if lines.Text() == ": keep-alive" {
				comments++
			}
		}
		if comments < 3 {
			t.Errorf("with %q the stream ended after %d comments", headers, comments)
		}
	}
}

func TestOnlyAbandonedSessionsExpire(t *testing.T) {
	s, url := serve(t, newEcho(), Options{SessionExpiry: time.Second})
	awaitSessions := func(n int) {
		for deadline := time.Now().Add(time.Minute); len(slices.Collect(s.sdk.Sessions())) > n; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("more than %d sessions are left", n)
			}
		}
	}
	listening := send(t, "POST", url, initialize).header.Get(sessionHeader)
	stream := send(t, "GET", url, "", sessionHeader, listening)
	abandoned := send(t, "POST", url, initialize).header.Get(sessionHeader)

	awaitSessions(1)
	if got := send(t, "POST", url, ping, sessionHeader, listening).status; got != 200 {
		t.Errorf("the session with an open stream got %d", got)
	}
	stream.body.Close()
	awaitSessions(0)
	if got := send(t, "POST", url, ping, sessionHeader, abandoned).status; got != 404 {
		t.Errorf("the abandoned session got %d", got)
	}
}

func TestSessionsAreBounded(t *testing.T) {
	s, url := serve(t, newEcho(), Options{MaxSessions: 3})
	await := func(loose, sessions int) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			s.sessions.mu.Lock()
			got := s.sessions.loose
			s.sessions.mu.Unlock()
			if got == loose && len(slices.Collect(s.sdk.Sessions())) == sessions {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("there never were %d sessions, %d of them SSE", sessions, loose)
			}
		}
	}
	listening := send(t, "POST", url, initialize).header.Get(sessionHeader)
	send(t, "GET", url, "", sessionHeader, listening)
	idle := send(t, "POST", url, initialize).header.Get(sessionHeader)
	await(0, 2)
	first := send(t, "GET", url, "")
	await(1, 3)

	second := send(t, "GET", url, "") // for which the idle one gives way
	await(2, 3)
	got := []int{
		second.status, send(t, "POST", url, ping, sessionHeader, idle).status, send(t, "POST", url, ping, sessionHeader, listening).status,
		send(t, "GET", url, "").status, send(t, "POST", url, initialize).status,
	}
	first.body.Close()
	await(1, 2)
	if got = append(got, send(t, "POST", url, initialize).status); !slices.Equal(got, []int{200, 404, 200, 429, 429, 200}) {
		t.Errorf("got %v", got)
	}
}

func TestCloseLetsCallsFinishThenEndsStreams(t *testing.T) {
	asker := newEcho()
	s, url := serve(t, asker, Options{})

	sse := bufio.NewReader(send(t, "GET", url, "").body)
	var endpoint string
	for !strings.Contains(endpoint, "?") {
		var err error
		if endpoint, err = sse.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	endpoint = url + strings.TrimSpace(endpoint[strings.Index(endpoint, "?"):])
	send(t, "POST", endpoint, initialize)
	send(t, "POST", endpoint, slowCall)
	<-asker.entered

	session := send(t, "POST", url, initialize).header.Get(sessionHeader)
	idle := send(t, "GET", url, "", sessionHeader, session)
	go func() {
		<-asker.entered
		go s.Close()
		for !s.sessions.stopped() {
			time.Sleep(time.Millisecond)
		}
		close(asker.release)
	}()
	call := send(t, "POST", url, slowCall, sessionHeader, session)

	for name, stream := range map[string]io.Reader{"SSE": sse, "streamable": call.body} {
		if got, err := io.ReadAll(stream); err != nil || !strings.Contains(string(got), "impactmap[urn:slow]") {
			t.Errorf("the %s call under way got %q, %v", name, got, err)
		}
	}
	if _, err := io.ReadAll(idle.body); err != nil {
		t.Errorf("the idle stream did not end cleanly: %v", err)
	}
	if got := send(t, "POST", url, initialize).status; got != http.StatusServiceUnavailable {
		t.Errorf("a new client got %d", got)
	}
}
