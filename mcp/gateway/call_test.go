package gateway_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/mcp/gateway"
	"github.com/sextant/sextant/mcp/gateway/internal/gatewaytest"
)

func TestEverySpellingOfACall(t *testing.T) {
	p := start(t, settings{"loop_guard": false})
	for _, call := range []string{
		`{"server":"fake","tool":"echo","args":{"id":1}}`, `{"server":"Fake","tool":"echo","args":"{\"id\":1}","raw":null}`,
		`{"tool":"fake.echo","args":{"id":"1"}}`, `{"tool":"fake:echo","arguments":{"id":1}}`, `{"server":"fake","tool":"fake:echo","id":1}`,
		`{"tool":"echo","args":{"id":1}}`, `{"tool":"tool:fake:echo","args":{"id":1}}`, `{"tool":"fake__echo","args":{"id":1}}`,
		`"{\"tool\":\"echo\",\"args\":{\"id\":1}}"`,
	} {
		p.expect("call_tool", call, `^{"id":1}$`)
	}
	p.expect("call_tool", `{"server":"fake","tool":"ehco"}`, "^ERROR.*Nearest: `fake:echo`, `[^`]+`, `[^`]+`\\.")
	p.expect("call_tool", `{"server":"fak","tool":"echo"}`, "^ERROR: there is no server `fak`. Nearest: `fake`")
	p.expect("call_tool", `{}`, "^ERROR: tool is missing")
}

func TestValuesThatArriveAsStringsAreRepaired(t *testing.T) {
	p := start(t, nil)
	p.expect("call_tool", `{"tool":"echo","args":{"id":"7","tags":"[\"a\"]","where":"{\"x\":1}"}}`, `^{"id":7,"tags":\["a"\],"where":{"x":1}}$`)
	p.expect("call_tool", `{"tool":"echo","args":{"mode":"warp"}}`, "^ERROR", "`id` is missing", `"fast"\|"slow"`, `Example: {"id":1,"mode":"fast"}`)
	p.expect("search_capabilities", `{"query":"count","limit":"1","server":null}`, "Left out: 1 tool")
}

func TestGuardsCanBeTurnedOff(t *testing.T) {
	p := start(t, settings{"validate_args": false, "loop_guard": false, "ladder": false})
	for range 6 {
		p.expect("call_tool", `{"tool":"echo","args":{"id":"x"}}`, `^{"id":"x"}$`)
	}
	p.expect("call_tool", reply(log, ""), "^"+regexp.QuoteMeta(log[:200]), "!Shortened")
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	p := start(t, nil)
	p.expect("call_tool", `{"tool":"echo","args":{"id":9007199254740993,"where":{"x":1.10}}}`, `9007199254740993.*1\.10`)
	p.expect("call_tool", `{"tool":"echo","args":{"id":9007199254740993,"tags":9007199254740993}}`, `9007199254740993.*\["9007199254740993"\]`)
	const sent = `{"_meta":{"n":9007199254740993},"content":[{"type":"text","text":"a","_meta":{"n":9007199254740993}}],"structuredContent":{"n":9007199254740993}}`
	if got := p.Call("call_tool", `{"tool":"reply","args":`+sent+`}`).Raw; got != sent {
		t.Errorf("got %s", got)
	}
}

func TestEveryKindOfContentPasses(t *testing.T) {
	p := start(t, nil)
	if got := p.Call("call_tool", `{"tool":"media"}`).Get("content").Raw; got != gatewaytest.Media {
		t.Errorf("got %s", got)
	}
	got := p.Call("call_tool", `{"tool":"reply","args":{"content":[],"structuredContent":{"a":1},"isError":true}}`).Raw
	if want := `{"content":[{"type":"text","text":"{\"a\":1}"}],"structuredContent":{"a":1},"isError":true}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestLoopGuard(t *testing.T) {
	p := start(t, nil)
	for _, want := range []string{"!guard", "!guard", `^{.*}\n\[Loop guard warning`, "warning", "^ERROR.*refused"} {
		p.expect("call_tool", `{"tool":"echo","args":{"id":1,"mode":"fast"}}`, want)
	}
	p.expect("call_tool", `{"tool":"echo","args":{"mode": "fast", "id":"1"}}`, "refused")
	if text := p.connect("test").Ask("call_tool", `{"tool":"echo","args":{"id":1,"mode":"fast"}}`); strings.Contains(text, "guard") {
		t.Errorf("another client got %s", text)
	}
	for i := range 6 {
		p.expect("call_tool", `{"tool":"write"}`, fmt.Sprintf("^%d$", i+1))
	}
	p.expect("call_tool", `{"tool":"echo","args":{"id":1,"mode":"fast"}}`, "!guard")
}

var (
	log = func() string {
		var b strings.Builder
		for i := range 2500 {
			fmt.Fprintf(&b, "12:00:00 INFO request %d was served  \n", i+1)
		}
		return strings.Replace(b.String(), "INFO request 1234 was served", "ERROR the disk is full", 1)
	}()
	spillID = regexp.MustCompile(`sp_[0-9a-f]+`)
)

func reply(text, more string) string {
	return `{"tool":"fake:reply","args":` + gatewaytest.Text(text) + more + `}`
}

func TestALongResultIsSavedThenShortened(t *testing.T) {
	p := start(t, settings{"spill_keep": 2})
	if got := p.Ask("call_tool", reply(log[:7999], "")); got != log[:7999] {
		t.Error("a short result was changed")
	}
	if got := p.Ask("call_tool", reply(log, `,"raw":"true"`)); got != log {
		t.Error("a raw result was changed")
	}
	short := p.expect("call_tool", reply(log, ""), "1234: 12:00:00 ERROR the disk is full", "retrieve_spill")
	if len(short) >= 8000 {
		t.Errorf("it still has %d characters", len(short))
	}
	id := spillID.FindString(short)
	other := startIn(t, p.dir, nil)
	other.expect("retrieve_spill", `{"id":"`+id+`","grep":"error.*DISK"}`, "1 place", "1234: ")
	other.expect("retrieve_spill", `{"id":"`+id+`","start_line":2499,"max_lines":1}`, "\n12:00:00 INFO request 2499 was served  \n```")
	if n := tokenizer.Count(p.expect("retrieve_spill", `{"id":"`+id+`"}`, `Next: start_line=\d+`)); n > 4000 || n < 3500 {
		t.Errorf("a window has %d tokens", n)
	}
	p.Ask("call_tool", reply(log+"a", ""))
	p.Ask("call_tool", reply(log+"b", ""))
	p.expect("retrieve_spill", `{"id":"`+id+`"}`, "^ERROR.*pruned")
}

func TestShorteningKeepsOtherContent(t *testing.T) {
	p := start(t, nil)
	text := strings.TrimSuffix(strings.TrimPrefix(gatewaytest.Text(log), `{"content":[{"type":"text","text":`), `}]}`)
	for structured, kept := range map[string]bool{`{"lines":2500}`: true, `{"result":` + text + `}`: false, `{"log":` + text + `,"exit":1}`: true} {
		got := p.Call("call_tool", `{"tool":"reply","args":{"isError":true,"structuredContent":`+structured+
			`,"content":[{"type":"text","text":`+text+`},`+gatewaytest.Image+`]}}`)
		if !got.Get("isError").Bool() || got.Get("content.1").Raw != gatewaytest.Image || !strings.Contains(got.Get("content.0.text").Str, "Shortened") ||
			(got.Get("structuredContent").Raw == structured) != kept {
			t.Errorf("with %.30s, got %.300s", structured, got.Raw)
		}
	}
}

func TestLadderSettings(t *testing.T) {
	dir := t.TempDir()
	p := start(t, settings{"toolGuardian": settings{"spillDir": dir}, "ladder_chars": 1000, "ladder_exempt": []string{"echo"}})
	id := spillID.FindString(p.expect("call_tool", reply(log[:2000], ""), "Shortened"))
	if saved, err := os.ReadFile(filepath.Join(dir, id+".txt")); err != nil || string(saved) != log[:2000] {
		t.Errorf("the original is not in spillDir: %v", err)
	}
	p.expect("call_tool", `{"tool":"echo","args":{"id":1,"tags":"`+strings.Repeat("x", 2000)+`"}}`, "!Shortened")

	must(t, os.RemoveAll(dir))
	must(t, os.WriteFile(dir, nil, 0o600))
	p.expect("call_tool", reply(log[:3000], ""), "^"+regexp.QuoteMeta(log[:3000]), "could not be saved")
}

func TestToolsThatWriteCanBeDenied(t *testing.T) {
	p := start(t, settings{"write_tools": "deny", "approved_tools": []string{"fake:sleep"}})
	p.expect("call_tool", `{"tool":"write"}`, `^ERROR.*write_tools is "deny"`)
	p.expect("call_tool", `{"tool":"sleep"}`, "!ERROR")
	p.expect("call_tool", `{"tool":"echo","id":1}`, "!ERROR")
	p.expect("activate_group", `{"group":"fake"}`, "!ERROR")
	p.expect("fake__write", `{}`, "^ERROR")
	if _, outcome := p.gateway.Call(t.Context(), "cli", gateway.Request{Tool: "write", Approved: true}); outcome != activity.Denied {
		t.Errorf("an approved call was %s", outcome)
	}
}

// BenchmarkCall is for profiles: its time includes the client's and the backend's.
func BenchmarkCall(b *testing.B) {
	p := startIn(b, b.TempDir(), nil)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		p.Call("call_tool", fmt.Sprintf(`{"server":"fake","tool":"echo","args":{"id":%d,"tags":["a","b"]}}`, i))
	}
}

func TestTheObserverHearsEverything(t *testing.T) {
	p := start(t, settings{"write_tools": "ask"})
	p.expect("search_capabilities", `{"query":"ledger"}`, "Often followed by echo")
	for _, call := range []string{`{"tool":"echo","args":{"mode":"fast","id":1}}`, `{"tool":"echo"}`, `{"tool":"nope"}`, `{"tool":"write"}`,
		`{"tool":"reply","isError":true}`, reply(log, "")} {
		p.Ask("call_tool", call)
	}
	if result, _ := p.gateway.Call(t.Context(), "cli", gateway.Request{Tool: "write", Approved: true}); string(result) != gatewaytest.Text("1") {
		t.Errorf("a command's call gave %s", result)
	}
	p.gateway.Close()
	var got []string
	for _, s := range p.heard.searches {
		got = append(got, fmt.Sprint(s.Client.Name, " ", s.Query, " ", s.Hits))
	}
	for _, c := range p.heard.calls {
		got = append(got, fmt.Sprint(c.Client.Name, " ", c.Server, ":", c.Tool, " ", c.Arguments, " ", c.Outcome, " ", c.BytesSaved > 0))
	}
	if diff := cmp.Diff([]string{
		"test ledger [fake:write fake:ask fake:cancelled]", "test fake:echo [id mode] ok false", "test fake:echo [] invalid_arguments false", "test :nope [] unknown_tool false",
		"test fake:write [] denied false", "test fake:reply [isError] tool_error false", "test fake:reply [content] ok true", "cli fake:write [] ok false",
	}, got); diff != "" {
		t.Error(diff)
	}
}
