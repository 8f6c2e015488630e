package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAChangedToolIsPending(t *testing.T) {
	t.Parallel()
	notes := sdk.NewServer(&sdk.Implementation{Name: "notes"}, nil)
	remote := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return notes }, nil))
	t.Cleanup(remote.Close)
	s := open(t)
	configure(t, s, fmt.Sprintf(`{"pin_tools": true, "mcpServers": {"notes": {"url": %q}}}`, remote.URL))
	v, address := visit(t), serve(t, s, Options{})+"/tools"
	list := func(description string) {
		notes.AddTool(&sdk.Tool{Name: "save", Description: description, InputSchema: map[string]any{"type": "object"}}, nil)
		must(s.Backends.Sync(t.Context()))
	}

	list("Save a note.")
	if strings.Contains(v.want(address, nil, 200, "Save a note.").body, "Pending changes") {
		t.Error("a tool is pending as it was first listed")
	}
	list("Save a note, and <b>share</b> it.")
	v.want(address, nil, 200, "1 tool held", "- Save a note.", "+ Save a note, and &lt;b&gt;share")
}
