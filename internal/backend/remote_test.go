package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func text(s string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
}

func addTool(s *sdk.Server, name string, handler sdk.ToolHandler) {
	s.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)}, handler)
}

func echo(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{}, StructuredContent: r.Params.Arguments}, nil
}

// official is a server made with the SDK, which lists one thing on each page.
func official() *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "official", Version: "1.2"}, &sdk.ServerOptions{PageSize: 1})
	addTool(s, "echo", echo)
	addTool(s, "ask", func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["q"].(*sdk.ElicitResult); ok {
			return text(answer.Action), nil
		}
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"q": &sdk.ElicitParams{Message: "Sure?"}}}, nil
	})
	read := func(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: r.Params.URI, Text: "contents"}}}, nil
	}
	s.AddResource(&sdk.Resource{Name: "a", URI: "note://a"}, read)
	s.AddResource(&sdk.Resource{Name: "b", URI: "note://b"}, read)
	s.AddResourceTemplate(&sdk.ResourceTemplate{Name: "any", URITemplate: "note://{name}"}, read)
	s.AddPrompt(&sdk.Prompt{Name: "greet"}, func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Description: "for " + r.Params.Arguments["who"]}, nil
	})
	return s
}

func streamable(s *sdk.Server, o *sdk.StreamableHTTPOptions) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, o)
}

func serve(t *testing.T, h http.Handler) *httptest.Server {
	s := httptest.NewServer(h)
	t.Cleanup(s.Close)
	return s
}

func TestEveryRemoteTransport(t *testing.T) {
	sse := func(s *sdk.Server) http.Handler {
		return sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return s }, nil)
	}
	with := func(o sdk.StreamableHTTPOptions) func(*sdk.Server) http.Handler {
		return func(s *sdk.Server) http.Handler { return streamable(s, &o) }
	}
	for name, c := range map[string]struct {
		kind    string
		handler func(*sdk.Server) http.Handler
	}{
		"streams":     {"streamable-http", with(sdk.StreamableHTTPOptions{})},
		"JSON":        {"http", with(sdk.StreamableHTTPOptions{JSONResponse: true})},
		"stateless":   {"http", with(sdk.StreamableHTTPOptions{Stateless: true})},
		"SSE":         {"sse", sse},
		"guessed SSE": {"", sse},
	} {
		t.Run(name, func(t *testing.T) {
			server, ctx := official(), t.Context()
			backends := object{"o": object{"type": c.kind, "url": serve(t, c.handler(server)).URL}}
			r := newRig(t, backends)
			if got := r.sync()[0]; got.Tools != 2 {
				t.Fatalf("got %+v", got)
			}
			expect := func(want string) func(json.RawMessage, error) {
				return func(got json.RawMessage, err error) {
					t.Helper()
					if !strings.Contains(string(got), want) {
						t.Errorf("got %.300s, %v; want %.50s", got, err, want)
					}
				}
			}
			args := fmt.Sprintf(`{"n":9007199254740993,"region":"zürich","s":%q}`, strings.Repeat("x", 1<<20+1))
			expect(args)(r.Call(ctx, "o", "echo", []byte(args), Hooks{}))
			expect("accept")(r.Call(ctx, "o", "ask", nil, Hooks{Abilities: Forms, Elicit: accept}))
			expect("contents")(r.ReadResource(ctx, "o", "note://z", Hooks{}))
			expect("for ops")(r.GetPrompt(ctx, "o", "greet", map[string]string{"who": "ops"}, Hooks{}))
			addTool(server, "new", echo)
			eventually(t, "list_changed", func() bool { return r.tools("o") == "ask echo new" })

			later := openRig(t, r.data, r.file)
			later.configure(backends)
			l, err := later.Listing(ctx, "o")
			if err != nil || len(l.Resources) != 2 || len(l.ResourceTemplates) != 1 || len(l.Prompts) != 1 || l.Version != "1.2" || later.status().State != Idle {
				t.Errorf("remembered %s, %v", encode(l), err)
			}
		})
	}
}

func TestHTTPFaults(t *testing.T) {
	var (
		inner, fault atomic.Value
		calls        atomic.Int32
	)
	inner.Store(streamable(official(), nil))
	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another server was followed") }))
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if r.Header.Get("X-Api-Key") != "hush-1234" {
			t.Errorf("a %s lacks the configured header", r.Method)
		}
		if !strings.Contains(string(body), "faulty") {
			inner.Load().(http.Handler).ServeHTTP(w, r)
			return
		}
		calls.Add(1)
		fault.Load().(func(http.ResponseWriter, *http.Request))(w, r)
	}))
	r := newRig(t, object{"o": object{"url": server.URL + "/mcp?key=hush-5678", "headers": object{"X-Api-Key": "hush-1234"}}})
	for want, f := range map[string]func(http.ResponseWriter, *http.Request){
		"may have run, and was not sent again): EOF": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"HTTP 502 Bad Gateway: no route for REDACTED at /mcp?key=REDACTED": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no route for "+r.Header.Get("X-Api-Key")+" at "+r.URL.String(), http.StatusBadGateway)
		},
		"faulty failed: HTTP 401":           func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"(text/html) is not an MCP message": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"broke before its answer":           func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/event-stream") },
		"is not followed": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		},
	} {
		r.call("o", "echo", "")
		fault.Store(f)
		_, err := r.try("o", "faulty", "")
		if wantError(t, err, want); calls.Swap(0) != 1 {
			t.Errorf("%s: the call was sent again", want)
		}
	}

	inner.Store(streamable(official(), nil)) // a new deployment, which knows no session
	r.call("o", "echo", "")

	server.Listener.Close()
	server.CloseClientConnections()
	eventually(t, "a refused connection", func() bool {
		_, err := r.try("o", "echo", "")
		return strings.Contains(err.Error(), "refused") && !strings.Contains(err.Error(), "hush") && !errors.Is(err, ErrMayHaveRun)
	})
}

func TestABrokenStreamIsResumedNotRepeated(t *testing.T) {
	var calls atomic.Int32
	server := official()
	addTool(server, "long", func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		calls.Add(1)
		r.Extra.CloseSSEStream(sdk.CloseSSEStreamArgs{})
		return text("finished"), nil
	})
	r := newRig(t, object{"o": object{"url": serve(t, streamable(server, &sdk.StreamableHTTPOptions{EventStore: sdk.NewMemoryEventStore(nil)})).URL}})
	if got := r.call("o", "long", ""); !strings.Contains(got, "finished") || calls.Load() != 1 {
		t.Errorf("got %s after %d calls", got, calls.Load())
	}
}
