package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/server/access"
)

func TestASessionIsItsOpenersAlone(t *testing.T) {
	c := newCompany(t, holder("opener", "growth finance", "", access.Read), holder("other", "growth", "*", access.Scopes...))
	const ping = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	session := c.openSession("opener")
	_, _, sse := c.send("opener", "GET /mcp", "")
	var endpoint string
	_, err := fmt.Fscanf(bufio.NewReader(sse), "event: endpoint\ndata: %s", &endpoint)
	c.check(err)
	for _, try := range []struct {
		token, namespace string
		known            bool
	}{{"other", "growth", false}, {"opener", "finance", false}, {"opener", "growth", true}} {
		streamable, _, _ := c.send(try.token, "POST /mcp", ping, "Mcp-Session-Id", session, access.NamespaceHeader, try.namespace)
		posted, _, _ := c.send(try.token, "POST "+endpoint, ping, access.NamespaceHeader, try.namespace)
		if got := fmt.Sprint(streamable, posted); got != map[bool]string{true: "200 202", false: "404 404"}[try.known] {
			t.Errorf("%+v: got %s", try, got)
		}
	}

	status, _, stream := c.send("opener", "GET /mcp", "", "Mcp-Session-Id", session)
	if status != 200 {
		t.Fatalf("opening the session's stream: %d", status)
	}
	bystander := c.editor("other", "sse", "/mcp")
	c.check(access.Revoke(t.Context(), c.Home.Catalog.Store(), "opener"))
	for _, open := range []io.Reader{sse, stream} {
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			_, _ = io.Copy(io.Discard, open) // however it ends
		}()
		select {
		case <-ended:
		case <-time.After(time.Minute):
			t.Fatal("a revoked token's stream is still open")
		}
	}
	bystander.call("list_capabilities", "{}", "github")
}

func TestNamespacesAreKeptApart(t *testing.T) {
	c := newCompany(t, holder("growth", "growth", "*", access.Read, access.Write, access.Call),
		holder("finance", "finance", "*", access.Read, access.Write, access.Call), holder("platform", "*", "*", access.Scopes...),
		holder("lead", "growth", "", access.Admin))
	expect(t, c.as("growth", "POST /v1/batch", records), 200, `"added":2`)
	growth, finance := c.editor("growth", "streamable", "/mcp"), c.editor("finance", "sse", "/mcp")
	for tool, args := range map[string]string{
		"search_entities": `{"text":"orders"}`, "impact": `{"urn":"table:a.orders"}`, "what_changed": `{}`, "assemble_context": `{"query":"orders"}`,
	} {
		growth.call(tool, args, "table:b.orders")
		finance.call(tool, args, "!table:b.orders")
		c.editor("platform", "sse", "/mcp?namespace=growth").call(tool, args, "table:b.orders")
		c.editor("platform", "streamable", "/mcp").call(tool, args, "!table:b.orders")
	}

	// Both have the backends' tools, but each its own spills, counts and lessons.
	finance.call("search_capabilities", `{"query":"open a ticket"}`, "jira:open_ticket")
	growth.call("search_capabilities", `{"query":"ticket work"}`, "jira:dump")
	spill := fmt.Sprintf(`{"id":%q}`, regexp.MustCompile(`sp_\w+`).FindString(growth.call("call_tool", `{"tool":"jira:dump"}`, "sp_")))
	growth.call("retrieve_spill", spill, "a long report")
	finance.call("retrieve_spill", spill, "is unknown")
	learned := func() (all string) {
		for _, s := range c.Spaces.All() {
			c.check(s.Usage.Flush(t.Context()))
			calls, err := s.Catalog.Counters(t.Context(), "call", time.Time{})
			c.check(err)
			lessons, err := s.Catalog.Lessons(t.Context())
			c.check(err)
			all += fmt.Sprintf("%s %d %d; ", s.Name, len(calls), lessons)
		}
		return all
	}
	for deadline := time.Now().Add(time.Minute); learned() != "default 0 0; finance 0 0; growth 1 1; "; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("calls and lessons: %s", learned())
		}
	}

	c.holds("the metrics", c.as("platform", "GET /metrics", "").Body.String(), `sextant_graph_up{namespace="growth"}`, `sextant_graph_up{namespace="finance"}`)
	c.holds("a team's metrics", c.as("lead", "GET /metrics", "").Body.String(), `sextant_graph_up{namespace="growth"}`, "!finance")
	expect(t, c.as("platform", "GET /v1/impact?urn=table:a.orders&namespace=growth", ""), 200, `"total":1`)
	expect(t, c.as("finance", "GET /v1/status?namespace=growth", ""), 403, "forbidden_namespace")
	expect(t, c.as("platform", "GET /v1/status?namespace=grwoth", ""), 404, "no namespace grwoth")
	expect(t, c.as("platform", "GET /v1/status?namespace=../growth", ""), 400, "cannot name a namespace")
	expect(t, c.as("platform", "GET /v1/status?namespace=growth", "", access.NamespaceHeader, "finance"), 400, "names both")
	expect(t, c.as("platform", "POST /v1/batch?namespace=fourth", records), 200, `"added":2`)
	expect(t, c.as("platform", "POST /v1/batch?namespace=fifth", records), 503, "max_namespaces")
	expect(t, c.as("growth", "POST /v1/batch?origin=backend:jira", records), 403, "needs the scope admin")
}

func TestABackendOutsideTheGlobDoesNotExist(t *testing.T) {
	c := newCompany(t, holder("wide", "growth", "*", access.Read, access.Call), holder("narrow", "growth", "git*", access.Read, access.Call))
	wide, narrow := c.editor("wide", "streamable", "/mcp"), c.editor("narrow", "sse", "/mcp")
	wide.call("activate_group", `{"group":"jira"}`, "is active")
	native := "jira__open_ticket"
	wide.call(native, "{}", "jira opened it")
	c.holds("wide's tools", fmt.Sprint(wide.tools()), native)

	for tool, args := range map[string]string{
		"list_capabilities": `{}`, "search_capabilities": `{"query":"ticket"}`, "list_groups_with_costs": `{}`,
		"call_tool": `{"tool":"open_ticket"}`, "describe_tool": `{"tool":"dump"}`,
	} {
		narrow.call(tool, args, "github", "!jira")
	}
	narrow.call("call_tool", `{"server":"jira","tool":"open_ticket"}`, "there is no server")
	narrow.call("call_tool", `{"tool":"jira:open_ticket"}`, "there is no tool")
	narrow.call("activate_group", `{"group":"jira"}`, "there is no group")
	narrow.call(native, "{}", "unknown tool")
	for who, sees := range map[editor]bool{wide: true, narrow: false} {
		resources, err := who.session.ListResources(t.Context(), nil)
		c.check(err)
		prompts, err := who.session.ListPrompts(t.Context(), nil)
		c.check(err)
		for _, list := range []any{resources, prompts, who.session.InitializeResult().Instructions} {
			if text, _ := json.Marshal(list); strings.Contains(string(text), "jira") != sees || !strings.Contains(string(text), "github") {
				t.Errorf("seeing jira is not %v in %s", sees, text)
			}
		}
		_, readErr := who.session.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "jira://readme"})
		_, promptErr := who.session.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "jira__triage"})
		if (readErr == nil) != sees || (promptErr == nil) != sees {
			t.Errorf("seeing jira is not %v: %v, %v", sees, readErr, promptErr)
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.holds("what the backends got", c.heard.String(), "tools/call", "resources/read", "prompts/get", "!Authorization", "!"+c.secrets["wide"], "!"+c.secrets["narrow"])
}

func TestChainsAndHotToolsKeepToTheGlob(t *testing.T) {
	c := newCompany(t, holder("wide", "growth", "*", access.Call), holder("narrow", "growth", "git*", access.Call))
	wide, narrow := c.editor("wide", "streamable", "/mcp"), c.editor("narrow", "sse", "/mcp")
	const search = `{"query":"github:open_ticket"}`
	for i, deadline := 0, time.Now().Add(2*time.Minute); !strings.Contains(wide.call("search_capabilities", search), "Chain"); i++ {
		if time.Now().After(deadline) {
			t.Fatal("no chain was ever suggested")
		}
		for _, server := range []string{"github", "jira"} {
			wide.call("call_tool", fmt.Sprintf(`{"tool":"%s:open_ticket","args":{"n":%d}}`, server, i), "opened it")
		}
		time.Sleep(100 * time.Millisecond)
	}
	wide.call("search_capabilities", search, "→ `jira:open_ticket`")
	wide.call("list_capabilities", "{}", "jira:open_ticket", "github:open_ticket")
	narrow.call("search_capabilities", search, "github:open_ticket", "!jira", "!Chain")
	narrow.call("list_capabilities", "{}", "github:open_ticket", "!jira")
}

func TestARequestThatIsCutShortIsNoFault(t *testing.T) {
	c := newCompany(t, holder("ci", "default", "", access.Read))
	var cut func()
	c.Routes = extra(func(g *gin.Context) {
		cut()
		<-g.Request.Context().Done()
		server{c.Options}.respond(g, nil, g.Request.Context().Err())
	})
	c.handler = Handler(c.Options)

	ctx, hangUp := context.WithCancel(t.Context())
	cut = hangUp
	w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, "GET", "http://localhost/extra", nil)
	r.Header.Set("Authorization", "Bearer "+c.secrets["ci"])
	if c.handler.ServeHTTP(w, r); w.Code != statusClientGone {
		t.Errorf("a client that hung up counts as %d", w.Code)
	}
	cut = func() { c.check(access.Revoke(t.Context(), c.Home.Catalog.Store(), "ci")) }
	expect(t, c.as("ci", "GET /extra", ""), 401, "revoked")
}

func TestAudit(t *testing.T) {
	c := newCompany(t, holder("ci", "growth", "*", access.Write, access.Call), holder("viewer", "growth", "", access.Read),
		holder("lead", "growth", "", access.Admin), holder("platform", "*", "", access.Admin))
	expect(t, c.as("ci", "POST /v1/batch?origin=warehouse", records), 200, "added")
	ci := c.editor("ci", "sse", "/mcp")
	ci.call("remember", `{"urn":"table:a.orders","title":"Note","body":"private words"}`, "!isError")
	ci.call("call_tool", `{"tool":"jira:open_ticket","args":{"summary":"private words"}}`, "opened")
	expect(t, c.as("viewer", "POST /v1/batch", records), 403, "forbidden_scope")
	c.editor("viewer", "streamable", "/mcp").call("remember", "{}", "needs the scope write")

	_, _, stateless := c.send("lead", "POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"impact","_meta":`+
		`{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
		"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "impact")
	refusal, err := io.ReadAll(stateless)
	c.check(err)
	c.holds("a stateless refusal", string(refusal), "needs the scope read", `"resultType":"complete"`)

	events := func(token, query string) (lines, next string) {
		w := c.as(token, "GET /v1/audit?"+query, "")
		c.holds("the audit", w.Body.String(), `"events"`, "!private words", "!sxt_")
		var page access.Page
		c.check(json.Unmarshal(w.Body.Bytes(), &page))
		for _, e := range page.Events {
			lines += fmt.Sprintln(e.Identity, e.Namespace, e.Action, e.Target, e.Outcome)
		}
		return lines, page.Next
	}
	refused, _ := events("lead", "identity=viewer")
	first, next := events("lead", "identity=ci&limit=1")
	first = refused + first
	rest, end := events("lead", "identity=ci&since=1h&cursor="+next)
	want := regexp.MustCompile(`^viewer growth write remember denied\nviewer growth write POST /v1/batch denied\n` +
		`ci growth call jira:open_ticket ok\nci growth write \S+ ok\nci growth write warehouse ok\n$`)
	if !want.MatchString(first+rest) || end != "" {
		t.Errorf("got\n%s%s, and then %q", first, rest, end)
	}
	all, _ := events("platform", "all=true&action=token")
	c.holds("the changes to tokens", all, "(local)  token viewer ok", "!write")
	expect(t, c.as("lead", "GET /v1/audit?all=true", ""), 403, "forbidden_namespace")
	expect(t, c.as("lead", "GET /v1/audit?since=soon", ""), 400, "since")
}

func TestLimits(t *testing.T) {
	slow := holder("slow", "default", "", access.Read)
	slow.Rate = 1
	c := newCompany(t, slow, holder("ci", "default", "", access.Read, access.Write))
	w := c.as("slow", "GET /v1/status", "")
	for i := 0; i < 1000 && w.Code == 200; i++ {
		w = c.as("slow", "GET /v1/status", "")
	}
	if expect(t, w, 429, "rate_limited"); w.Header().Get("Retry-After") != "1" {
		t.Errorf("Retry-After is %q", w.Header().Get("Retry-After"))
	}
	expect(t, c.as("ci", "GET /v1/status", ""), 200, "revision")

	expect(t, c.as("ci", "POST /v1/remember", `{"body":"`+strings.Repeat("x", 2<<20)+`"}`), 413, "too_large")
	c.MaxBatch = 100
	c.handler = Handler(c.Options)
	for _, line := range []string{"POST /mcp", "POST /v1/batch", "POST /api/v1/lineage"} {
		expect(t, c.as("ci", line, records), 413, "too_large")
	}
}
