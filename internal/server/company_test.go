package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

// PageRoutes returns the routes that `serve` adds to the server's own.
var PageRoutes func(*access.Authenticator) []Route

// company is a server wired as `serve` wires it, with the backends github and jira, and a skill.
type company struct {
	*testing.T
	Options
	handler http.Handler
	url     string
	secrets map[string]string // by the token's name

	mu    sync.Mutex
	heard strings.Builder // every request that a backend got
}

func holder(name, namespaces, backends string, scopes ...access.Scope) access.Identity {
	return access.Identity{Name: name, Namespaces: strings.Fields(namespaces), Backends: strings.Fields(backends), Scopes: scopes}
}

func newCompany(t *testing.T, holders ...access.Identity) *company {
	t.Parallel()
	c := &company{T: t, Options: options(t), secrets: map[string]string{}}
	home, dir := c.Home, t.TempDir()
	c.check(os.MkdirAll(filepath.Join(dir, "skills", "review"), 0o700))
	c.check(os.WriteFile(filepath.Join(dir, "skills", "review", "SKILL.md"), []byte("---\nname: review\ndescription: Review a change\n---\nRead it."), 0o600))
	c.check(os.WriteFile(filepath.Join(dir, "config.json"), fmt.Appendf(nil,
		`{"index_dir": ".", "skill_dirs": ["skills"], "mcpServers": {"github": {"url": %q}, "jira": {"url": %q}}}`, c.backend("github"), c.backend("jira")), 0o600))
	settings, err := config.Load(filepath.Join(dir, "config.json"))
	c.check(err)
	home.Backends = backend.New(backend.Options{Catalog: home.Catalog, LoginDir: dir})
	t.Cleanup(home.Backends.Close)
	home.Backends.Configure(settings)
	home.Usage = usage.New(home.Catalog, home.Backends.Config, c.Log)
	_, err = home.Backends.Sync(t.Context())
	c.check(err)

	var running sync.WaitGroup
	for _, who := range holders {
		running.Go(func() {
			secret, err := access.Create(t.Context(), home.Catalog.Store(), &access.Token{Identity: who})
			if err != nil {
				t.Error(err)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.secrets[who.Name] = secret
		})
	}
	running.Wait()
	c.Access = Access{Tokens: access.NewAuthenticator(access.Options{Store: home.Catalog.Store()}), Audit: access.NewAudit(home.Catalog.Store(), 0, c.Log)}
	running.Go(func() { c.Access.Tokens.Run(t.Context()) })
	c.Spaces = namespace.NewSet(home, namespace.Options{Tokens: c.Access.Tokens, Audit: c.Access.Audit, Max: 4})
	c.Routes = PageRoutes(c.Access.Tokens)
	c.handler = Handler(c.Options)
	web := httptest.NewServer(c.handler)
	c.url = web.URL
	t.Cleanup(func() {
		running.Wait()
		c.Spaces.Drain()
		web.Close()
		c.check(c.Spaces.Close())
	})
	return c
}

func (c *company) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// backend serves two tools, a resource and a prompt, all named after it.
func (c *company) backend(name string) string {
	s := sdk.NewServer(&sdk.Implementation{Name: name}, nil)
	for tool, text := range map[string]string{"open_ticket": name + " opened it", "dump": strings.Repeat("a long report, line by line\n", 5000)} {
		s.AddTool(&sdk.Tool{Name: tool, Description: "Ticket work", InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
			func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}, &sdk.ResourceLink{URI: name + "://readme", Name: "readme"}}}, nil
			})
	}
	s.AddResource(&sdk.Resource{Name: "readme", URI: name + "://readme"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "about " + name}}}, nil
	})
	s.AddPrompt(&sdk.Prompt{Name: "triage"}, func(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: name}}}}, nil
	})
	h := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true) // one that is cut short is of no interest
		c.mu.Lock()
		c.heard.Write(dump)
		c.mu.Unlock()
		h.ServeHTTP(w, r)
	}))
	c.Cleanup(web.Close)
	return web.URL
}

// as serves a request with a token, as do does.
func (c *company) as(token, line, body string, headers ...string) *httptest.ResponseRecorder {
	return do(c.handler, line, body, append(headers, "Authorization", "Bearer "+c.secrets[token])...)
}

// send makes a real request with a token. Its body closes with the test.
func (c *company) send(token, line, body string, headers ...string) (int, http.Header, io.Reader) {
	c.Helper()
	method, path, _ := strings.Cut(line, " ")
	r, err := http.NewRequestWithContext(c.Context(), method, c.url+path, strings.NewReader(body))
	c.check(err)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	resp, err := bearing(c.secrets[token]).RoundTrip(r)
	c.check(err)
	c.Cleanup(func() { resp.Body.Close() })
	return resp.StatusCode, resp.Header, resp.Body
}

type bearing string

func (b bearing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// editor is an MCP client with a token.
type editor struct {
	*company
	session *sdk.ClientSession
}

func (c *company) editor(token, transport, path string) editor {
	c.Helper()
	client := &http.Client{Transport: bearing(c.secrets[token])}
	var over sdk.Transport = &sdk.StreamableClientTransport{Endpoint: c.url + path, HTTPClient: client, MaxRetries: -1}
	if transport == "sse" {
		over = &sdk.SSEClientTransport{Endpoint: c.url + path, HTTPClient: client}
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "editor"}, nil).Connect(c.Context(), over, nil)
	c.check(err)
	c.Cleanup(func() { session.Close() })
	return editor{c, session}
}

func (e editor) tools() (names []string) {
	e.Helper()
	for tool, err := range e.session.Tools(e.Context(), nil) {
		e.check(err)
		names = append(names, tool.Name)
	}
	return names
}

// call returns a tool's text or error, which must have each part but those that start with "!".
func (e editor) call(tool, args string, parts ...string) (text string) {
	e.Helper()
	if result, err := e.session.CallTool(e.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}); err != nil {
		text = err.Error()
	} else {
		encoded, _ := json.Marshal(result.Content) // it came as JSON
		text = string(encoded)
	}
	e.holds(tool+" "+args, text, parts...)
	return text
}

func (c *company) holds(what, text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			c.Errorf("%s: having %q is not %v in %.2000s", what, part, !absent, text)
		}
	}
}
