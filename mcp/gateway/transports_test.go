package gateway_test

import (
	"context"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}

// user is an official client, with a person behind it.
type user struct {
	*testing.T
	*sdk.ClientSession
	declines, toolsChanged atomic.Bool
	question               atomic.Value
	progress               chan *sdk.ProgressNotificationParams
}

// onEveryTransport runs a test against a gateway of its own on each.
func onEveryTransport(t *testing.T, s settings, test func(*user)) {
	for _, name := range []string{"stdio 2025-11-25", "stdio 2026-07-28", "sse 2024-11-05", "http 2025-11-25", "http 2026-07-28"} {
		t.Run(name, func(t *testing.T) {
			p := start(t, s)
			web := httptest.NewServer(p.server)
			t.Cleanup(web.Close)
			kind, version, _ := strings.Cut(name, " ")
			transport := map[string]sdk.Transport{
				"sse":  &sdk.SSEClientTransport{Endpoint: web.URL},
				"http": &sdk.StreamableClientTransport{Endpoint: web.URL},
			}[kind]
			if kind == "stdio" {
				to, from := p.pipes()
				transport = &sdk.IOTransport{Reader: from, Writer: to}
			}
			u := &user{T: t, progress: make(chan *sdk.ProgressNotificationParams, 9)}
			var err error
			u.ClientSession, err = u.client().Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
			must(t, err)
			defer u.Close()
			if agreed := u.InitializeResult().ProtocolVersion; agreed != version {
				t.Fatalf("they agreed on %s", agreed)
			}
			test(u)
		})
	}
}

func (u *user) client() *sdk.Client {
	c := sdk.NewClient(&sdk.Implementation{Name: "official"}, &sdk.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			if u.question.Store(req.Params.Message); u.declines.Load() {
				return &sdk.ElicitResult{Action: "decline"}, nil
			}
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"name": "Data team"}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) { u.progress <- req.Params },
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { u.toolsChanged.Store(true) },
	})
	c.AddRoots(&sdk.Root{URI: "file:///project"}) //nolint:staticcheck // servers still ask
	return c
}

func (u *user) call(tool string, args settings) string {
	u.Helper()
	result, err := u.CallTool(u.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	must(u.T, err)
	return result.Content[0].(*sdk.TextContent).Text
}

func (u *user) has(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("%q is not in %q", part, text)
		}
	}
}

func TestQuestionsReachTheUser(t *testing.T) {
	onEveryTransport(t, settings{"write_tools": "ask"}, func(u *user) {
		// The counts show that a call that was resumed did not run again.
		u.has(u.call("call_tool", settings{"tool": "ask", "method": "elicitation/create"}), "1 {", "accept", "Data team")
		u.has(u.call("call_tool", settings{"tool": "ask", "method": "roots/list"}), "2 {", "file:///project")

		u.declines.Store(true)
		u.has(u.call("call_tool", settings{"tool": "write", "amount": 5}), "declined")
		u.has(u.question.Load().(string), "fake:write", "amount: 5")
		u.declines.Store(false)
		if got := u.call("call_tool", settings{"tool": "write"}); got != "1" {
			u.Errorf("the first approved write gave %s", got)
		}
		forged, err := u.CallTool(u.Context(), &sdk.CallToolParams{Name: "call_tool", Arguments: settings{"tool": "write"},
			RequestState: "guess", InputResponses: sdk.InputResponseMap{"question": &sdk.ElicitResult{Action: "accept"}}})
		if err != nil || !forged.IsError {
			u.Errorf("a reply to no question gave %v, %v", forged, err)
		}
	})
}

func TestProgressAndCancellation(t *testing.T) {
	onEveryTransport(t, settings{"loop_guard": false, "call_timeout": 600}, func(u *user) {
		ctx, cancel := context.WithCancel(u.Context())
		defer cancel()
		go func() {
			if p := <-u.progress; p.ProgressToken != "mine" || p.Message != "asleep" || p.Total != 2 {
				u.Errorf("progress is %+v", p)
			}
			cancel()
		}()
		params := &sdk.CallToolParams{Name: "call_tool", Arguments: settings{"tool": "sleep", "seconds": 20}, Meta: sdk.Meta{"progressToken": "mine"}}
		if _, err := u.CallTool(ctx, params); err == nil {
			u.Fatal("the call was not cancelled")
		}
		eventually(u.T, func() bool { return u.call("call_tool", settings{"tool": "cancelled"}) == "1" })
	})
}

func TestListsAndContent(t *testing.T) {
	onEveryTransport(t, settings{"mcpServers": fakes(2)}, func(u *user) {
		u.call("activate_group", settings{"group": "s1"})
		eventually(u.T, u.toolsChanged.Load)
		media, err := u.CallTool(u.Context(), &sdk.CallToolParams{Name: "s1__media"})
		must(u.T, err)
		if image, ok := media.Content[0].(*sdk.ImageContent); !ok || string(image.Data) != "hi" || len(media.Content) != 4 {
			u.Errorf("the content is %v", media.Content)
		}

		resources, err := u.ListResources(u.Context(), nil)
		must(u.T, err)
		if len(resources.Resources) != 2 {
			u.Errorf("there are %d resources", len(resources.Resources))
		}
		for uri, want := range map[string]string{
			"note://1": "note://1 of s0", "sextant:s1/note://1": "note://1 of s1", "day://monday": "day://monday of s0", "note://unlisted": "note://unlisted of s1",
		} {
			read, err := u.ReadResource(u.Context(), &sdk.ReadResourceParams{URI: uri})
			must(u.T, err)
			u.has(read.Contents[0].Text, want)
		}
		prompt, err := u.GetPrompt(u.Context(), &sdk.GetPromptParams{Name: "s1__greet", Arguments: map[string]string{"who": "support"}})
		must(u.T, err)
		u.has(prompt.Messages[0].Content.(*sdk.TextContent).Text, "Greet support")
	})
}
