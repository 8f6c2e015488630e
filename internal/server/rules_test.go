package server

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/mcp/gateway"
)

// These are stated apart from the table of routes, so that a rule cannot be loosened there unnoticed.
var (
	needNoToken  = []string{"/healthz", "/readyz", "/login", "/logout", "/static/:name"}
	needNoScope  = []string{"/mcp", "/mcp/", "/mcp/:namespace", "/v1/openapi.json"}
	postsToRead  = []string{"POST /v1/check"}
	pathVariable = regexp.MustCompile(`[:*]\w+`)
)

// newRuledCompany has, in the namespace growth, a token with only each scope and one with all
// but it, and then a revoked token and one of another namespace that have every scope.
func newRuledCompany(t *testing.T) *company {
	holders := []access.Identity{
		holder("all", "growth", "*", access.Scopes...), holder("revoked", "growth", "*", access.Scopes...), holder("outsider", "finance", "*", access.Scopes...),
	}
	for i, scope := range access.Scopes {
		holders = append(holders, holder("only-"+string(scope), "growth", "*", scope),
			holder("no-"+string(scope), "growth", "*", slices.Delete(slices.Clone(access.Scopes), i, i+1)...))
	}
	c := newCompany(t, holders...)
	if status, _, _ := c.send("revoked", "GET /mcp", ""); status != http.StatusOK {
		t.Fatalf("before it was revoked, the token got %d", status)
	}
	c.check(access.Revoke(t.Context(), c.Home.Catalog.Store(), "revoked"))
	c.secrets["wrong"] = c.secrets["all"] + "x"
	return c
}

func TestEveryRouteKeepsItsRule(t *testing.T) {
	c := newRuledCompany(t)
	rules := map[string]access.Scope{}
	for _, r := range (server{Options: c.Options}).routes() {
		rules[r.Method+" "+r.Path] = r.Scope
	}
	for _, route := range c.handler.(*gin.Engine).Routes() {
		name := route.Method + " " + route.Path
		scope, ruled := rules[name]
		switch reads := route.Method == http.MethodGet || route.Method == http.MethodHead || slices.Contains(postsToRead, name); {
		case !ruled:
			t.Errorf("%s is served, but is not in the table of routes", name)
			continue
		case (scope == access.Public) != slices.Contains(needNoToken, route.Path),
			(scope == access.Any) != slices.Contains(needNoScope, route.Path),
			scope == access.Read && !reads:
			t.Errorf("%s has the rule %s; if that is meant, say so at the top of this file", name, scope)
		}
		wanted := map[string]int{"none": 401, "wrong": 401, "revoked": 401, "outsider": 403, "no-" + string(scope): 403, "only-" + string(scope): 0}
		switch {
		case name == "POST /login": // which reads its token from the form
			wanted = map[string]int{"none": 401}
		case scope == access.Public:
			wanted = map[string]int{"none": 0}
		case scope == access.Any:
			wanted = map[string]int{"none": 401, "wrong": 401, "revoked": 401, "outsider": 403, "only-admin": 0}
		}
		for token, want := range wanted {
			got, _, _ := c.send(token, pathVariable.ReplaceAllString(name, "growth"), "", access.NamespaceHeader, "growth")
			if want != 0 && got != want || want == 0 && (got == 401 || got == 403 || got == 500) {
				t.Errorf("%s with the token %s: got %d, want %d (0 is to be let in)", name, token, got, want)
			}
		}
	}
}

func TestARouteWithoutARuleIsNeverServed(t *testing.T) {
	o := options(t)
	o.Routes = []Route{{Method: http.MethodGet, Path: "/extra", Handle: healthy}}
	defer func() {
		if p := recover(); !strings.Contains(fmt.Sprint(p), "GET /extra has no rule") {
			t.Errorf("building the router ended with %v", p)
		}
	}()
	Handler(o)
}

func TestEveryToolKeepsItsRule(t *testing.T) {
	c := newRuledCompany(t)
	rules := gateway.Scopes()
	for _, q := range query.Questions {
		if q.Tool != "" {
			rules[q.Tool] = map[bool]access.Scope{false: access.Read, true: access.Write}[q.Writes]
		}
	}
	for _, transport := range []string{"sse", "streamable"} {
		listed := c.editor("all", transport, "/mcp").tools()
		if len(listed) != len(rules) {
			t.Errorf("%s: the tools are %v, and the rules %v", transport, listed, rules)
		}
		for _, scope := range access.Scopes {
			with, without := c.editor("only-"+string(scope), transport, "/mcp"), c.editor("no-"+string(scope), transport, "/mcp")
			has, others := with.tools(), without.tools()
			for _, tool := range listed {
				needs := rules[tool] == scope
				if rules[tool] == "" || slices.Contains(has, tool) != needs || slices.Contains(others, tool) == needs {
					t.Errorf("%s: %s needs %q, but only %s lists %v, and all but it %v", transport, tool, rules[tool], scope, has, others)
				}
				if needs {
					with.call(tool, "{}", "!needs the scope", "!unknown tool")
					without.call(tool, "{}", "needs the scope "+string(scope))
				}
			}
		}
	}
	session := c.openSession("all")
	for tool := range rules {
		message := fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q}}`, tool)
		for token, want := range map[string]int{"all": 200, "none": 401, "revoked": 401, "outsider": 403} {
			if got, _, _ := c.send(token, "POST /mcp/growth", message, "Mcp-Session-Id", session); got != want {
				t.Errorf("%s with the token %s: got %d, want %d", tool, token, got, want)
			}
		}
	}
}

// openSession returns the id of a new session of streamable HTTP.
func (c *company) openSession(token string) string {
	c.Helper()
	_, header, _ := c.send(token, "POST /mcp",
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`)
	if header.Get("Mcp-Session-Id") == "" {
		c.Fatalf("no session was opened: %v", header)
	}
	return header.Get("Mcp-Session-Id")
}
