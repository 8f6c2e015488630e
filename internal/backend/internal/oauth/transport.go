package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/oauth2"
)

// Transport sends a server its configured headers and, unless they or the URL
// authorise the request already, the stored token.
type Transport struct {
	Base    *http.Transport
	Headers map[string]string
	File    File
	// Learned is told each token, so that it can be kept out of errors.
	Learned func(secret string)

	mu    sync.Mutex
	token *oauth2.Token
}

// RoundTrip fails with [ErrLogin] if the server wants a token that a refresh cannot get.
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range t.Headers {
		if r.Header.Get(name) == "" {
			r.Header.Set(name, value)
		}
	}
	if r.Header.Get("Authorization") != "" {
		return t.Base.RoundTrip(r)
	}
	var rejected *oauth2.Token
	for {
		token, err := t.current(r.Context(), rejected)
		if err != nil {
			return nil, err
		}
		attempt := r.Clone(r.Context())
		if token != nil {
			attempt.Header.Set("Authorization", "Bearer "+token.AccessToken)
		}
		if rejected != nil && r.GetBody != nil {
			if attempt.Body, err = r.GetBody(); err != nil {
				return nil, err
			}
		}
		response, err := t.Base.RoundTrip(attempt)
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusForbidden && demandOf(response).lacksScope {
			_ = response.Body.Close()
			wanted := demandOf(response)
			return nil, errors.Join(fmt.Errorf("%w again: this needs the scopes %.200q", ErrLogin, strings.Join(wanted.Scopes, " ")), t.File.note(wanted))
		}
		if response.StatusCode != http.StatusUnauthorized {
			return response, nil
		}
		if token == nil && len(t.Headers) > 0 && response.Header.Get("WWW-Authenticate") == "" {
			return response, nil // a wrong API key, which no login mends
		}
		_ = response.Body.Close()
		if token == nil {
			return nil, errors.Join(fmt.Errorf("%w: it answered HTTP 401", ErrLogin), t.File.note(demandOf(response)))
		}
		if rejected != nil {
			return nil, t.File.refused(r.Context())
		}
		rejected = token // a request that got 401 has not run, so it may be sent again
	}
}

// current returns the token to send, or nil if there has been no login.
func (t *Transport) current(ctx context.Context, rejected *oauth2.Token) (*oauth2.Token, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	usable := func(token *oauth2.Token) bool {
		return token.Valid() && (rejected == nil || token.AccessToken != rejected.AccessToken)
	}
	if usable(t.token) {
		return t.token, nil
	}
	token, err := t.File.token()
	switch {
	case err != nil || token == nil:
		return nil, err
	case !usable(token):
		if token, err = t.File.refresh(ctx, t.Base, token); err != nil {
			return nil, err
		}
	}
	t.token = token
	t.Learned(token.AccessToken)
	return token, nil
}

// CloseIdleConnections closes those of Base.
func (t *Transport) CloseIdleConnections() { t.Base.CloseIdleConnections() }
