package server

import (
	"strings"
	"testing"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/server/access"
)

func TestHostAndOrigin(t *testing.T) {
	o := options(t)
	listed := Access{Hosts: []string{"https://Graph.example.com", "*.internal.example.com"}, Origins: []string{"https://app.example.com/"}}
	for _, c := range []struct {
		access  Access
		headers string
		code    string // of the refusal, if any
	}{
		{Access{}, "Host 127.0.0.1:8080", ""},
		{Access{}, "Host [::1]:8080", ""},
		{Access{}, "Host LOCALHOST.", ""},
		{Access{}, "Host other.example.com", "forbidden_host"},
		{Access{}, "Host localhost.example.com", "forbidden_host"},
		{Access{}, "Host other.example.com Via 192.0.2.1", ""},
		{listed, "Host other.example.com Via 192.0.2.1", "forbidden_host"},
		{listed, "Host graph.example.com:443", ""},
		{listed, "Host a.internal.example.com", ""},
		{listed, "Host notinternal.example.com", "forbidden_host"},

		{Access{}, "Origin http://localhost:6274", ""},
		{Access{}, "Origin http://127.0.0.1:8080", ""},
		{Access{}, "Origin https://app.example.com", "forbidden_origin"},
		{Access{}, "Origin http://localhost.example.com", "forbidden_origin"},
		{Access{}, "Origin http://192.0.2.1", "forbidden_origin"},
		{Access{}, "Origin null", "forbidden_origin"},
		{listed, "Origin https://app.example.com", ""},
		{listed, "Origin http://app.example.com", "forbidden_origin"},
		{listed, "Origin https://graph.example.com Host graph.example.com", ""},
	} {
		t.Run(c.headers, func(t *testing.T) {
			o.Access = c.access
			h, headers := Handler(o), strings.Fields(c.headers)
			if c.code == "" {
				expect(t, do(h, "GET /v1/status", "", headers...), 200, "revision")
				return
			}
			for _, line := range []string{"GET /v1/status", "POST /v1/batch", "GET /mcp", "POST /mcp"} {
				expect(t, do(h, line, "", headers...), 403, c.code)
			}
		})
	}
}

func TestEveryRouteButHealthNeedsTheToken(t *testing.T) {
	o := options(t)
	o.Access = Access{Tokens: access.NewAuthenticator(access.Options{Token: "sesame"}), Origins: []string{"https://app.example.com"}}
	h := Handler(o)
	for _, route := range h.(*gin.Engine).Routes() {
		if route.Path == "/healthz" || route.Path == "/readyz" {
			continue
		}
		for _, sent := range []string{"", "Bearer", "Bearer sesam", "Basic sesame", "sesame"} {
			w := do(h, route.Method+" "+route.Path, "", "Authorization", sent)
			if w.Code != 401 || w.Header().Get("WWW-Authenticate") == "" || strings.Contains(w.Body.String(), "sesam") {
				t.Errorf("%s %s with %q: %d %s", route.Method, route.Path, sent, w.Code, w.Body)
			}
		}
	}
	expect(t, do(h, "GET /healthz", "", "Host", "probe.example.com"), 200, "ok")
	expect(t, do(h, "GET /v1/status", "", "Authorization", "bearer sesame"), 200, "revision")

	w := do(h, "OPTIONS /v1/batch", "", "Origin", "https://app.example.com", "Access-Control-Request-Headers", "authorization")
	if w.Code != 204 || w.Header().Get("Access-Control-Allow-Origin") != "https://app.example.com" || w.Header().Get("Access-Control-Allow-Headers") != "authorization" {
		t.Errorf("a preflight got %d %v", w.Code, w.Header())
	}
}
