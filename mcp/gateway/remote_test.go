package gateway_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/workspace/config"
)

func at(t *testing.T, h http.Handler) settings {
	web := httptest.NewServer(h)
	t.Cleanup(web.Close)
	return settings{"url": web.URL}
}

// tracker is a config with a remote server that has instructions, and whose tool always fails.
func tracker(t *testing.T) settings {
	s := sdk.NewServer(&sdk.Implementation{Name: "tracker"}, &sdk.ServerOptions{Instructions: "Name the project first."})
	s.AddTool(&sdk.Tool{Name: "close_ticket", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Invalid params", Data: json.RawMessage(`{"project":"is archived"}`)}
		})
	return settings{"mcpServers": settings{"tracker": at(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil))}}
}

func TestInstructionsReachTheModel(t *testing.T) {
	p := start(t, tracker(t))
	p.expect("search_capabilities", `{"query":"close_ticket"}`, "`tracker` has instructions")
	p.expect("describe_tool", `{"tool":"close_ticket"}`, "Signature", "!instructions")
	p.expect("list_capabilities", `{}`, "!Name the project")
	p.expect("list_capabilities", `{"server":"tracker"}`, "> Name the project first", "tracker:close_ticket")
	p.Client = p.connect("another")
	p.expect("describe_tool", `{"tool":"close_ticket"}`, "`tracker` has instructions")
}

func TestAnErrorKeepsItsData(t *testing.T) {
	start(t, tracker(t)).expect("call_tool", `{"tool":"close_ticket"}`, "^ERROR", "Invalid params", "is archived", "!may have run")
}

func TestArgumentsBesideArgsAreNotDropped(t *testing.T) {
	p := start(t, nil)
	p.expect("call_tool", `{"tool":"echo","args":{"id":9007199254740993},"mode":"slow","token_budget":500}`, `^{"id":9007199254740993,"mode":"slow"}$`)
	p.expect("call_tool", `{"tool":"echo","args":{"id":1},"id":2}`, "^ERROR", "give it once")
}

func TestAnotherSextantIsABackendButThisOneIsNot(t *testing.T) {
	team := start(t, nil)
	entry := at(t, team.server)
	mine := startIn(t, t.TempDir(), settings{"mcpServers": settings{"team": entry}})
	mine.expect("call_tool", `{"server":"team","tool":"call_tool","args":{"server":"fake","tool":"echo","args":{"id":7}}}`, `^{"id":7}$`)
	if prompts := mine.Request("prompts/list", "{}").Get("prompts").Array(); len(prompts) > 0 {
		t.Errorf("prompts could go round a loop: %v", prompts)
	}

	file := team.pool.Config().File
	text, _ := json.Marshal(settings{"index_dir": team.dir, "mcpServers": settings{"me": entry}})
	must(t, os.WriteFile(file, text, 0o600))
	c, err := config.Load(file)
	must(t, err)
	team.pool.Configure(c)
	team.expect("call_tool", `{"server":"me","tool":"list_capabilities"}`, "^ERROR", "Sextant itself")
}
