package backend

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// authority is an authorisation server and the MCP server that it guards. Its refresh tokens work once.
type authority struct {
	sync.Mutex
	url                        string
	challenge, access, refresh string
	visits, refreshes          int
	refuseAll                  bool
	// onlyCalls has it ask for a login only when a tool is called, and callScope for that scope too.
	onlyCalls                   bool
	callScope, scopes, redirect string
}

func newAuthority(t *testing.T) *authority {
	a, mux, guarded := &authority{}, http.NewServeMux(), streamable(official(), nil)
	a.url = serve(t, mux).URL
	route := func(pattern string, f func(http.ResponseWriter, *http.Request) (int, object)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.Lock()
			defer a.Unlock()
			status, body := f(w, r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			fmt.Fprint(w, encode(body))
		})
	}
	route("/resource", func(http.ResponseWriter, *http.Request) (int, object) {
		return 200, object{"resource": a.url + "/mcp", "authorization_servers": []string{a.url}}
	})
	route("/.well-known/oauth-authorization-server", func(http.ResponseWriter, *http.Request) (int, object) {
		return 200, object{
			"issuer": a.url, "authorization_endpoint": a.url + "/authorize", "token_endpoint": a.url + "/token",
			"registration_endpoint": a.url + "/register", "code_challenge_methods_supported": []string{"S256"},
		}
	})
	route("/register", func(_ http.ResponseWriter, r *http.Request) (int, object) {
		client := object{"client_id": "registered"}
		_ = json.NewDecoder(r.Body).Decode(&client)
		return 201, client
	})
	route("/authorize", func(w http.ResponseWriter, r *http.Request) (int, object) {
		a.visits, a.challenge = a.visits+1, r.FormValue("code_challenge")
		a.scopes, a.redirect = r.FormValue("scope"), r.FormValue("redirect_uri")
		w.Header().Set("Location", r.FormValue("redirect_uri")+"?code=granted&state="+url.QueryEscape(r.FormValue("state")))
		return 302, nil
	})
	route("/token", func(_ http.ResponseWriter, r *http.Request) (int, object) {
		ok := r.FormValue("code") == "granted" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == a.challenge
		if r.FormValue("grant_type") == "refresh_token" {
			a.refreshes, ok = a.refreshes+1, r.FormValue("refresh_token") == a.refresh
		}
		if !ok || r.FormValue("client_id") != "registered" || r.FormValue("resource") != a.url+"/mcp" {
			return 400, object{"error": "invalid_grant"}
		}
		a.access, a.refresh = rand.Text(), rand.Text()
		return 200, object{"access_token": a.access, "refresh_token": a.refresh, "token_type": "Bearer", "expires_in": 3600}
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		a.Lock()
		ok := !a.refuseAll && r.Header.Get("Authorization") == "Bearer "+a.access
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		calling := bytes.Contains(body, []byte("tools/call"))
		narrow := ok && calling && !strings.Contains(a.scopes, a.callScope)
		ok = ok || a.onlyCalls && !calling
		a.Unlock()
		if narrow {
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write"`)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if ok {
			guarded.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer scope="read", resource_metadata="%s/resource"`, a.url))
		w.WriteHeader(http.StatusUnauthorized)
	})
	return a
}

func (a *authority) with(f func()) {
	a.Lock()
	defer a.Unlock()
	f()
}

func browse(page string) error {
	response, err := http.Get(page)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestLoginRefreshAndNoLoop(t *testing.T) {
	a := newAuthority(t)
	backends := object{"o": object{"url": a.url + "/mcp"}}
	server := newRig(t, backends)
	command := openRig(t, server.data, server.file)
	command.configure(backends)
	expect := func(visits, refreshes int) {
		t.Helper()
		a.Lock()
		defer a.Unlock()
		if a.visits != visits || a.refreshes != refreshes {
			t.Fatalf("%d visits and %d refreshes, want %d and %d", a.visits, a.refreshes, visits, refreshes)
		}
	}
	needsLogin := func() {
		t.Helper()
		for range 5 {
			_, err := server.try("o", "echo", "")
			if wantError(t, err, "`sextant tools login o`"); !errors.Is(err, ErrLogin) || server.status().State != NeedsLogin {
				t.Fatalf("got %v and %+v", err, server.status())
			}
		}
	}
	needsLogin()
	expect(0, 0)

	server.run()
	check(t, command.Login(t.Context(), "o", browse))
	eventually(t, "the server's noticing", func() bool { return server.status().State == Running })
	files, _ := filepath.Glob(filepath.Join(server.options.LoginDir, "*.json"))
	if info, err := os.Stat(files[0]); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the token's file: %v, %v", info.Mode(), err)
	}

	// Revoked early: two processes' calls share one refresh.
	command.call("o", "echo", "")
	a.with(func() { a.access = "revoked" })
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() {
			if _, err := []*rig{server, command}[i%2].try("o", "echo", ""); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	command.Close()
	expect(1, 1)

	// Expired: a new process refreshes before it asks.
	stored, err := os.ReadFile(files[0])
	check(t, err)
	write(t, files[0], strings.Replace(string(stored), `"expiry":"2`, `"expiry":"1`, 1))
	_, err = Try(t.Context(), server.Config().Backends[0], server.options)
	check(t, err)
	server.call("o", "echo", "")
	expect(1, 2)

	a.with(func() { a.access, a.refresh = "revoked", "revoked" })
	needsLogin()
	expect(1, 3)

	check(t, command.Login(t.Context(), "o", browse))
	server.call("o", "echo", "")
	a.with(func() { a.refuseAll = true })
	for range 4 {
		needsLogin()
	}
	a.with(func() { // the requests that were under way together may each have tried one
		if a.visits != 2 || a.refreshes > 6 {
			t.Errorf("20 refused calls led to %d visits and %d refreshes in all", a.visits, a.refreshes)
		}
	})
}

func TestLoginFailures(t *testing.T) {
	r := newRig(t, object{
		"guarded": object{"url": newAuthority(t).url + "/mcp"}, "open": object{"url": serve(t, streamable(official(), nil)).URL}, "local": newFake(t, "").entry(),
	})
	wantError(t, r.Login(t.Context(), "open", browse), "does not ask for a login")
	wantError(t, r.Login(t.Context(), "local", browse), "local program")
	wantError(t, r.Login(t.Context(), "guarded", func(page string) error {
		u, _ := url.Parse(page)
		back := u.Query().Get("redirect_uri")
		return errors.Join(browse(back+"?code=granted&state=another"), browse(back+"?error=access_denied&state="+u.Query().Get("state")))
	}), "access_denied")
}

func TestALoginThatOnlyACallAsksForAndThenAWiderOne(t *testing.T) {
	a := newAuthority(t)
	a.with(func() { a.onlyCalls, a.callScope = true, "write" })
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, free.Close())
	redirect := fmt.Sprintf("http://localhost:%d/oauth/back", free.Addr().(*net.TCPAddr).Port)
	r := newRig(t, object{"o": object{"url": a.url + "/mcp", "oauth": object{"clientId": "registered", "redirectUri": redirect}}})
	for _, want := range []string{"HTTP 401", `needs the scopes "write"`} {
		_, err := r.try("o", "echo", "")
		wantError(t, err, want)
		wantError(t, err, "`sextant tools login o`")
		check(t, r.Login(t.Context(), "o", browse))
	}
	_, err = r.try("o", "echo", "")
	check(t, err)
	a.with(func() {
		if !slices.Equal(slices.Sorted(strings.FieldsSeq(a.scopes)), []string{"read", "write"}) || a.redirect != redirect { // their order means nothing
			t.Errorf("the last login asked for %q, to return to %s", a.scopes, a.redirect)
		}
	})
}
