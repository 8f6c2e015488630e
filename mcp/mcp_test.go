package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/query"
)

type markdown string

func (m markdown) Markdown() string { return string(m) }

func (m markdown) MarshalJSON() ([]byte, error) { return json.Marshal(string(m)) }

// echo answers with the arguments that it was given. Some URNs make it misbehave.
type echo struct{ entered, release chan struct{} }

func (e echo) Ask(_ context.Context, q query.Question, args map[string]any) (query.Answer, error) {
	switch args["urn"] {
	case "panic":
		panic("secret detail")
	case "unknown":
		return nil, &query.Error{Code: "not_found", Message: "no such entity"}
	case "disk":
		return nil, errors.New("disk full")
	case "slow":
		e.entered <- struct{}{}
		<-e.release
	}
	return markdown(fmt.Sprint(q.Tool, args)), nil
}

func newEcho() echo { return echo{make(chan struct{}, 1), make(chan struct{})} }

func serve(t *testing.T, asker Asker, o Options) (*Server, string) {
	s := New(asker, o)
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	t.Cleanup(s.Close)
	return s, web.URL + "/mcp"
}

var transports = map[string]struct {
	version string
	connect func(t *testing.T, s *Server, url string) sdk.Transport
}{
	"sse":        {"2024-11-05", func(_ *testing.T, _ *Server, url string) sdk.Transport { return &sdk.SSEClientTransport{Endpoint: url} }},
	"streamable": {"2025-06-18", streamable},
	"stateless":  {"2026-07-28", streamable},
	"stdio": {"2025-11-25", func(t *testing.T, s *Server, _ string) sdk.Transport {
		fromClient, toServer := io.Pipe()
		fromServer, toClient := io.Pipe()
		go func() { toClient.CloseWithError(s.ServeStdio(t.Context(), fromClient, toClient)) }()
		return &sdk.IOTransport{Reader: fromServer, Writer: toServer}
	}},
}

func streamable(_ *testing.T, _ *Server, url string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: url, MaxRetries: -1}
}

func connect(t *testing.T, s *Server, url, transport string) *sdk.ClientSession {
	t.Helper()
	want := transports[transport]
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), want.connect(t, s, url), &sdk.ClientSessionOptions{ProtocolVersion: want.version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != want.version {
		t.Fatalf("negotiated %s, want %s", got, want.version)
	}
	return session
}

func impact(ctx context.Context, session *sdk.ClientSession, args string) string {
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "impact", Arguments: json.RawMessage(args)})
	switch {
	case err != nil:
		return "protocol error: " + err.Error()
	case len(result.Content) != 1 || result.StructuredContent != nil:
		return "not markdown alone"
	case result.IsError:
		return "tool error: " + result.Content[0].(*sdk.TextContent).Text
	}
	return result.Content[0].(*sdk.TextContent).Text
}

func TestNoSharedCacheMayKeepTheTools(t *testing.T) {
	s, url := serve(t, newEcho(), Options{})
	list, err := connect(t, s, url, "stateless").ListTools(t.Context(), nil)
	if err != nil || list.CacheScope != "private" {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestCallsOnEveryTransport(t *testing.T) {
	s, url := serve(t, newEcho(), Options{})
	long := strings.Repeat("x", 2<<20)
	for name := range transports {
		t.Run(name, func(t *testing.T) {
			session := connect(t, s, url, name)
			if text := session.InitializeResult().Instructions; !strings.Contains(text, "Start with assemble_context") {
				t.Errorf("instructions: %q", text)
			}
			for _, c := range [][2]string{
				{`{"urn":"panic"}`, `protocol error: calling "tools/call": tools/call failed because of a bug in Sextant; its log has the details`},
				{`{"urn":"a","depth":"3","types":null}`, "impactmap[depth:3 types:<nil> urn:a]"},
				{`{"urn":"unknown"}`, "tool error: no such entity"},
				{`{"urn":"disk"}`, "tool error: disk full"},
				{`"{\"urn\":\"a\"}"`, "impactmap[urn:a]"},
				{`["a"]`, "tool error: the arguments of impact must be a JSON object"},
				{`{"urn":"` + long + `"}`, "impactmap[urn:" + long + "]"},
			} {
				if got := impact(t.Context(), session, c[0]); got != c[1] {
					t.Errorf("%.40s gave %.200q, want %.200q", c[0], got, c[1])
				}
			}
		})
	}
}

// Clients hide every tool of a server when one schema has something that they do not take.
func TestToolsAreFlatAndReadOnly(t *testing.T) {
	s, url := serve(t, newEcho(), Options{})
	list, err := connect(t, s, url, "streamable").ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) < 5 {
		t.Fatalf("got %v, %v", list, err)
	}
	for _, tool := range list.Tools {
		var schema struct {
			Type       string
			Required   []string
			Properties map[string]struct {
				Type, Description string
				Enum              []string
				Default           any
			}
		}
		encoded, _ := json.Marshal(tool.InputSchema)
		decoder := json.NewDecoder(strings.NewReader(string(encoded)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&schema); err != nil || schema.Type != "object" {
			t.Errorf("%s has the schema %s: %v", tool.Name, encoded, err)
		}
		obvious := []string{"token_budget", "offset", "size", "text", "title", "author", "direction"}
		for name, p := range schema.Properties {
			if _, numeric := p.Default.(float64); p.Type == "" || p.Description == "" && !slices.Contains(obvious, name) || p.Default != nil && numeric != (p.Type == "integer" || p.Type == "number") {
				t.Errorf("%s.%s is %+v", tool.Name, name, p)
			}
		}
		if tool.Annotations.ReadOnlyHint == (tool.Name == "remember") || *tool.Annotations.OpenWorldHint || tool.OutputSchema != nil {
			t.Errorf("%s: %+v", tool.Name, tool)
		}
	}
}
