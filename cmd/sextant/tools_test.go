package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// tracker serves tools that answer with their arguments.
func tracker(t *testing.T) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "tracker"}, nil)
	for verb := range strings.FieldsSeq("assign close create label update") {
		tool := &sdk.Tool{Name: verb + "_ticket", Description: verb + " a ticket", InputSchema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer"}}}`)}
		server.AddTool(tool, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(r.Params.Arguments)}}}, nil
		})
	}
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(web.Close)
	return web.URL
}

// try returns a command's exit status, then all that it printed.
func (u *user) try(input string, args ...string) string {
	cmd := u.command("sextant", args...)
	cmd.Stdin, cmd.Stderr, cmd.Dir = strings.NewReader(input), nil, u.t.TempDir()
	out, err := cmd.CombinedOutput()
	return fmt.Sprintf("exit %d\n%s", exitStatus(err), out)
}

// says checks for texts, and for the lack of those that start with "!".
func (u *user) says(text string, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if part, lacks := strings.CutPrefix(part, "!"); strings.Contains(text, part) == lacks {
			u.t.Errorf("has %q: %v, in\n%s", part, lacks, text)
		}
	}
}

func TestImportUseAndUndo(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	u, path := &user{t, environment(home)}, filepath.Join(home, ".cursor", "mcp.json")
	original := fmt.Sprintf(`{"mcpServers": {"tracker": {"url": %q, "headers": {"X-Key": "hunter2"}}}} // mine`, tracker(t))
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, []byte(original), 0o600))
	read := func(path string) string {
		text, err := os.ReadFile(path)
		u.check(err)
		return string(text)
	}
	u.says(u.try("", "tools", "import", "--dry-run"), "exit 0", "move  tracker", "always allow")
	u.says(u.try("n\n", "tools", "import"), "exit 1", "nothing was changed")
	u.says(read(path), original)
	u.says(u.try("y\n", "tools", "import"), "exit 0", "tracker: 5 tools", "tokens in every request", "!hunter2")
	u.says(u.try("", "tools", "import", "--json", "--yes"), "exit 0", `"applied":false`)

	var args []string
	u.check(json.Unmarshal([]byte(gjson.Get(read(path), "mcpServers.sextant.args").Raw), &args))
	session := u.connect(&sdk.CommandTransport{Command: u.command("sextant", args...), TerminateDuration: time.Minute})
	search := func(query string) string {
		return u.call(session, "search_capabilities", map[string]any{"query": query})
	}
	u.says(search("ticket"), "`tracker:update_ticket`:", "!Chain")
	for i := range 3 {
		search("amend a ticket")
		for _, tool := range []string{"update_ticket", "close_ticket"} {
			u.call(session, "call_tool", map[string]any{"tool": tool, "args": map[string]any{"id": i, "note": "private"}})
		}
	}
	for deadline := time.Now().Add(time.Minute); !strings.Contains(search("update ticket"), "Chain") && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	u.says(search("amend"), "- `tracker:update_ticket(", "`tracker:update_ticket` → `tracker:close_ticket`")
	u.says(search("ticket"), "`tracker:update_ticket(id?:integer)`", "`tracker:close_ticket(id?:integer)`", "`tracker:label_ticket`:")
	u.says(u.call(session, "list_capabilities", nil), "Most used: `tracker:close_ticket`, `tracker:update_ticket`")
	u.check(session.Close())

	u.says(u.try("", "tools", "stats"), "6 calls", "tracker:update_ticket → tracker:close_ticket (3 times)")
	u.says(u.try("", "tools", "stats", "--json"), `"name":"test","calls":3`, `"arguments":{"id":3,"note":3}`)
	u.says(read(filepath.Join(home, "data", "sextant", "calls.jsonl")), `"arguments":["id","note"]`, "!private")
	u.says(u.try("", "tools", "import", "--undo", "--yes"), "exit 0")
	u.says(read(path), original)
	u.says(u.try("", "export"), "exit 0", "!tracker")
}

func TestAddCallHookAndRemove(t *testing.T) {
	t.Parallel()
	u, url := newUser(t), tracker(t)
	u.says(u.try("", "tools", "add", "t", url, "--deny", "close*"), "exit 0", "t: 4 tools")
	u.says(u.try("", "tools", "add", "t", url), "exit 1", "already has")
	u.says(u.try("", "tools", "add", "self", "--", "sextant", "stdio"), "exit 1", "Sextant itself")
	u.says(u.try("", "tools", "list", "t"), "t:label_ticket(id?:integer)", "!close")
	u.says(u.try("", "tools", "call", "t:label_ticket", "id=9007199254740993"), "exit 0\n"+`{"id":9007199254740993}`)
	u.says(u.try(`{"id":"x"}`, "tools", "call", "t", "label_ticket", "-", "--json"), "exit 1", `"isError":true`)

	const event = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"./label_ticket private"}}`
	u.says(u.try(event, "tools", "hook"), "exit 0", "!{")
	u.says(u.try(event, "tools", "hook", "--mode=deny"), "exit 0", `"permissionDecision":"deny"`, "label_ticket", "!private")
	for _, flag := range []string{"--mode=wrong", "--wrong", "--config=missing"} {
		u.says(u.try(event, "tools", "hook", flag), "exit 0", "lets the command run", "!permissionDecision")
	}
	u.says(u.try("private", "tools", "hook", "--mode=deny"), "exit 0", "!private")
	u.says(u.try("", "tools", "stats"), "2 shell commands", "1 invalid arguments")

	u.says(u.try("", "tools", "remove", "t", "other"), "exit 1", `no backend "other"`)
	u.says(u.try("", "tools", "remove", "t", "--json"), "exit 0", `"removed":["t"]`)
	u.says(u.try("", "export"), "exit 0", "!ticket")
}

// scriptedModel serves the models "able", which reads what the gateway tells it,
// and "hasty", which gets the shipment wrong and never tries twice.
func scriptedModel(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer hunter2" {
		http.Error(w, `{"error":{"message":"bad key `+r.Header.Get("Authorization")+`"}}`, http.StatusUnauthorized)
		return
	}
	if r.URL.Path == "/v1/models" {
		fmt.Fprint(w, `{"data":[{"id":"able"}]}`)
		return
	}
	body, _ := io.ReadAll(r.Body)
	messages, able := gjson.GetBytes(body, "messages").Array(), gjson.GetBytes(body, "model").Str == "able"
	task, last := messages[1].Get("content").Str, messages[len(messages)-1].Get("content").Str
	var name, args string
	switch found := regexp.MustCompile(`depot:(\w+)`).FindStringSubmatch(messages[min(3, len(messages)-1)].Get("content").Str); {
	case len(messages) == 2 && gjson.GetBytes(body, `tools.#(function.name=="search_capabilities")`).Exists():
		name, args = "search_capabilities", fmt.Sprintf(`{"query":%q}`, regexp.MustCompile("reserves stock|shipment|inventory report").FindString(task))
	case found == nil || found[1] == "reserve_stock":
	case len(messages) == 4 && found[1] == "create_shipment":
		name, args = "call_tool", fmt.Sprintf(`{"server":"depot","tool":"create_shipment","args":{"address":{"city":"Oslo","country":"NO"},
			"items":[{"sku":"A-100","quantity":%d},{"sku":"B-200","quantity":1}]}}`, map[bool]int{true: 3, false: 1}[able])
	case len(messages) == 4 || able && !strings.Contains(last, "code:") && found[1] == "inventory_report":
		name, args = "call_tool", `{"server":"depot","tool":"inventory_report"}`
	}
	if name == "" {
		text, _ := json.Marshal(last)
		fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%s}}]}`, text)
	} else {
		fmt.Fprintf(w, `{"choices":[{"message":{"content":null,"tool_calls":[{"id":"1","type":"function","function":{"name":%q,"arguments":%q}}]}}]}`, name, args)
	}
}

func TestProve(t *testing.T) {
	t.Parallel()
	u, web := newUser(t), httptest.NewServer(http.HandlerFunc(scriptedModel))
	defer web.Close()
	u.says(u.try("", "tools", "prove"), "exit 2", "--url")
	u.env = append(u.env, "TOOL_GUARDIAN_PROVE_URL="+web.URL+"/v1", "TOOL_GUARDIAN_PROVE_KEY=mistyped")
	u.says(u.try("", "tools", "prove"), "exit 1", "401", "prove_key", "!mistyped")
	u.env = append(u.env, "TOOL_GUARDIAN_PROVE_KEY=hunter2")
	u.says(u.try("", "tools", "prove"), "exit 0", "able passed 3 of 3")
	u.says(u.try("", "tools", "prove", "--model", "hasty"), "exit 1", "right address and items", "gave up", "hasty passed 1 of 3")
	u.says(u.try("", "export"), "!depot")
}
