package gateway_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/mcp/gateway/internal/gatewaytest"
)

func particular() settings {
	return settings{"mcpServers": settings{"my.desk": gatewaytest.ParticularEntry(), "fake": gatewaytest.Entry()}}
}

func TestTheReadOnlyWayRefusesOtherTools(t *testing.T) {
	p := start(t, settings{"approved_tools": []string{"fake"}})
	if !p.Request("tools/list", `{}`).Get(`tools.#(name=="call_readonly_tool").annotations.readOnlyHint`).Bool() {
		t.Error("it is not marked read-only")
	}
	p.expect("call_readonly_tool", `{"tool":"echo","args":{"id":1}}`, `^{"id":1}$`)
	p.expect("call_readonly_tool", `{"tool":"write"}`, "^ERROR.*does not mark it read-only")
	p.expect("call_tool", `{"tool":"write"}`, "^1$")
}

func TestAToolThatNeedsAPerson(t *testing.T) {
	p := start(t, particular())
	for _, way := range []string{"call_tool", "call_readonly_tool"} {
		p.expect(way, `{"tool":"grant"}`, "^ERROR.*wants a person to approve")
	}
	p.expect("activate_group", `{"group":"my.desk"}`, "4 tools")
	listed := p.Request("tools/list", `{}`).Get(`tools.#(name%"my*grant*")`)
	if !listed.Get("_meta.anthropic/requiresUserInteraction").Bool() {
		t.Errorf("the mark is lost: %s", listed)
	}
	p.expect(listed.Get("name").Str, `{}`, "^ERROR.*wants a person")
	if got := p.connect("claude-code").Ask(listed.Get("name").Str, `{"a":1}`); got != `{"a":1}` {
		t.Errorf("an editor that has asked already got %s", got)
	}
}

func TestThatPersonIsAsked(t *testing.T) {
	onEveryTransport(t, particular(), func(u *user) {
		u.declines.Store(true)
		u.has(u.call("call_readonly_tool", settings{"tool": "grant"}), "declined")
		u.declines.Store(false)
		u.has(u.call("call_tool", settings{"tool": "grant", "args": settings{"to": "support"}}), `{"to":"support"}`)
		u.has(u.question.Load().(string), "wants your approval", `to: "support"`)
	})
}

func TestWhatABackendIsSent(t *testing.T) {
	p := start(t, particular())
	p.expect("call_tool", `{"tool":"mcp__my_desk__who_calls"}`, `^{}$`) // on its second page, and told of no capability
	p.expect("call_tool", `{"tool":"research"}`, "^result of t1$")

	const meta = `"_meta":{"traceparent":"00-1","progressToken":"mine"}`
	sent := gjson.Parse(p.Request("tools/call", `{"name":"call_tool","arguments":{"tool":"request"},`+meta+`}`).Get("content.0.text").Str)
	if sent.Get("_meta.traceparent").Str != "00-1" || sent.Get("_meta.progressToken").Str == "mine" {
		t.Errorf("the backend got %s", sent)
	}
	read := p.Request("resources/read", `{"uri":"sextant:my.desk/note://1",`+meta+`}`)
	if read.Get("contents.0.text").Raw != `""` || read.Get("_meta.seen").Raw != `{"traceparent":"00-1"}` {
		t.Errorf("an empty resource is %s", read)
	}

	p.Ask("activate_group", `{"group":"my.desk"}`)
	native := p.Request("tools/list", `{}`).Get(`tools.#(name%"my*request*").name`).Str
	for given, want := range map[string]string{
		`{"any":"{\"n\":9007199254740993}","list":["1","a"],"either":"[2]","text":"[3]"}`: `{"any":{"n":9007199254740993},"either":[2],"list":[1,"a"],"text":"[3]"}`,
		`{"either":"2","any":"words"}`: `{"either":"2","any":"words"}`,
	} {
		if got := gjson.Get(p.Ask(native, given), "arguments").Raw; got != want {
			t.Errorf("%s arrived as %s", given, got)
		}
	}
	p.expect("call_tool", `{"tool":"request","args":{"any":"[1]"}}`, `"any":"\[1\]"`) // whose caller can send a list if it means one
}

func TestABackendLearnsWhatItsClientCanDo(t *testing.T) {
	onEveryTransport(t, particular(), func(u *user) {
		if got := u.call("call_tool", settings{"tool": "who.calls"}); got != `{"elicitation":{"form":{}},"roots":{"listChanged":true}}` {
			u.Errorf("it was told %s", got)
		}
	})
}

func TestStructuredContentIsAnObjectForOlderClients(t *testing.T) {
	p := start(t, nil)
	if got := p.Call("call_tool", `{"tool":"reply","args":{"content":[],"structuredContent":[1]}}`); got.Get("structuredContent").Raw != `{"result":[1]}` {
		t.Errorf("got %s", got)
	}
}

func TestAStatelessCallMayAlternateBetweenReplicas(t *testing.T) {
	first := start(t, settings{"write_tools": "ask"})
	replicas := []*process{first, startIn(t, first.dir, settings{"write_tools": "ask"})}
	const prefix = "io.modelcontextprotocol/"
	params := settings{"name": "call_tool", "arguments": settings{"tool": "write"}, "_meta": settings{
		prefix + "protocolVersion": "2026-07-28", prefix + "clientInfo": settings{"name": "editor", "version": "1"},
		prefix + "clientCapabilities": settings{"roots": settings{}, "elicitation": settings{}},
	}}
	post := func(to *process) gjson.Result {
		body, _ := json.Marshal(settings{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(string(body))), httptest.NewRecorder()
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"call_tool"}}
		to.server.ServeHTTP(w, r)
		return gjson.Get(w.Body.String()[max(0, strings.Index(w.Body.String(), "{")):], "result")
	}
	asked := post(replicas[0])
	params["requestState"], params["inputResponses"] = asked.Get("requestState").Str, settings{"approval": settings{"action": "accept"}, "roots": settings{"roots": []any{}}}
	if got := post(replicas[1]); asked.Get("inputRequests.approval.method").Str != "elicitation/create" || got.Get("content.0.text").Str != "1" {
		t.Errorf("asked %s, and then got %s", asked, got)
	}
	params["arguments"] = settings{"tool": "write", "args": settings{"all": true}}
	if got := post(replicas[0]); !got.Get("isError").Bool() {
		t.Errorf("the approval of another call gave %s", got)
	}
}

func TestAFewToolsAreNamedInTheList(t *testing.T) {
	p := start(t, nil)
	for servers, want := range map[int]string{1: "s0: ask() cancelled() echo(id,tags?,where?,mode?) media() reply()", 19: ""} {
		p.pool.Configure(load(t, p.dir, settings{"mcpServers": fakes(servers)}))
		_, err := p.pool.Sync(t.Context())
		must(t, err)
		eventually(t, func() bool {
			list := p.Request("tools/list", `{}`).Get("tools")
			if tokens := tokenizer.Count(list.Raw); tokens >= 2500 {
				t.Fatalf("the list takes %d tokens", tokens)
			}
			_, named, _ := strings.Cut(list.Get(`#(name=="call_readonly_tool").description`).Str, "\n")
			return named == want
		})
	}
}

func TestAConfigThatIsNotTrustedIsNamed(t *testing.T) {
	p := start(t, nil)
	c := load(t, p.dir, settings{"mcpServers": settings{}})
	c.Untrusted = filepath.Join(os.TempDir(), "mcp.json")
	p.pool.Configure(c)
	p.expect("list_capabilities", `{}`, "mcp.json.*sextant config trust")
}
