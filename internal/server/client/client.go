// Package client calls the REST API of a running Sextant, for the commands that
// are given --server.
package client

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
)

// TokenVariable is the environment variable that holds the caller's token.
const TokenVariable = "SEXTANT_TOKEN"

const (
	// patience is how long a server may stay silent. A very large import takes it under a minute.
	patience = 10 * time.Minute
	// mostWaits and longestWait bound the waiting that a rate limit may ask for.
	mostWaits, longestWait = 5, time.Minute
)

// Client calls one server. It is safe for concurrent use.
type Client struct {
	// Header is sent with every request.
	Header http.Header

	base string
	http *http.Client
}

// New returns a client of the server at an address, which may end in /v1, /mcp
// or /mcp/NAMESPACE as those in editors' entries do. The token may be empty.
func New(address, token string) (*Client, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch { // the address is not repeated, since it may hold a password
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("the server's address must be a URL such as https://sextant.example.com or http://localhost:8080")
	case u.User != nil || u.RawQuery != "":
		return nil, fmt.Errorf("the server's address takes no login and no query; put the token in %s", TokenVariable)
	}
	path, namespace, _ := strings.Cut(strings.TrimRight(u.EscapedPath(), "/"), "/mcp/")
	for _, route := range []string{"/mcp", "/v1/status", "/v1"} {
		path = strings.TrimSuffix(path, route)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = patience
	c := &Client{Header: http.Header{}, base: u.Scheme + "://" + u.Host + path, http: &http.Client{
		Transport: transport,
		// A redirect would turn a POST into a GET, and may lead to a page that is not Sextant's.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if namespace != "" {
		c.Header.Set(access.NamespaceHeader, namespace)
	}
	if token = strings.TrimSpace(token); token != "" {
		c.Header.Set("Authorization", "Bearer "+token)
	}
	return c, nil
}

// String returns the server's address.
func (c *Client) String() string { return c.base }

// Request is one call of a route.
type Request struct {
	Method, Path string // the method is GET unless given
	Query        url.Values
	Body         any    // sent as JSON, compressed, unless nil
	Accept       string // the media type wanted; JSON unless given
}

// JSON makes a call, and decodes its answer into out.
func (c *Client) JSON(ctx context.Context, r Request, out any) error {
	body, err := c.Open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(out); err != nil {
		return fmt.Errorf("reading the answer of %s: %w", c, err)
	}
	return nil
}

// Open makes a call and returns its answer, which the caller must close. What
// the server refuses is a [*query.Error] with the server's code.
func (c *Client) Open(ctx context.Context, r Request) (io.ReadCloser, error) {
	r.Accept = cmp.Or(r.Accept, "application/json")
	body, err := encode(r.Body)
	if err != nil {
		return nil, err
	}
	for waits := 0; ; waits++ {
		resp, err := c.send(ctx, r, body)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), r.Accept) {
			return resp.Body, nil
		}
		err = c.refusal(r, resp)
		resp.Body.Close()
		seconds, unsaid := strconv.Atoi(resp.Header.Get("Retry-After"))
		wait := time.Duration(seconds) * time.Second
		if resp.StatusCode != http.StatusTooManyRequests || unsaid != nil || wait > longestWait || waits == mostWaits {
			return nil, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func encode(body any) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	var b bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed) // the level is a valid one
	encoder := json.NewEncoder(zipped)
	encoder.SetEscapeHTML(false) // properties are compared as text
	err := errors.Join(encoder.Encode(body), zipped.Close())
	return b.Bytes(), err
}

func (c *Client) send(ctx context.Context, r Request, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, r.Method, c.base+r.Path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery, req.Header = r.Query.Encode(), c.Header.Clone()
	req.Header.Set("Accept", r.Accept)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Content-Encoding", "gzip")
	}
	resp, err := c.http.Do(req)
	if e, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("no answer from %s: %w; check the address, and that `sextant serve` runs there", c, e.Err)
	}
	return resp, err
}

func (c *Client) refusal(r Request, resp *http.Response) error {
	var body struct{ Error query.Error }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&body) // a proxy's page is not JSON
	e := &body.Error
	switch to, err := resp.Location(); {
	case err == nil:
		return fmt.Errorf("%s redirects to %s://%s%s; give the server's own address", c, to.Scheme, to.Host, to.Path)
	case e.Code == "" && resp.StatusCode == http.StatusRequestEntityTooLarge:
		return fmt.Errorf("a proxy in front of %s refused the request as too large; raise its limit (client_max_body_size in nginx)", c)
	case e.Code == "":
		return fmt.Errorf("%s%s answered %s with %q, which is not Sextant's answer; check the address, and any proxy in between",
			c, r.Path, resp.Status, resp.Header.Get("Content-Type"))
	case resp.StatusCode == http.StatusUnauthorized && c.Header.Get("Authorization") == "":
		e.Message = fmt.Sprintf("%s needs a token; put yours in %s", c, TokenVariable)
	case resp.StatusCode == http.StatusUnauthorized:
		e.Message = fmt.Sprintf("%s refused the token in %s, which is wrong, expired or revoked", c, TokenVariable)
	case resp.StatusCode >= http.StatusInternalServerError && resp.Header.Get("X-Request-Id") != "":
		e.Message += fmt.Sprintf(" (request %s in the server's log)", resp.Header.Get("X-Request-Id"))
	}
	return e
}
