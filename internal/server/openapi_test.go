package server

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
)

func TestDescriptionIsHeldToTheRoutes(t *testing.T) {
	o := options(t)
	var served struct {
		Paths map[string]map[string]struct {
			Parameters []struct{ Name string }
			Security   []map[string][]access.Scope
		}
	}
	if err := json.Unmarshal(do(Handler(o), "GET /v1/openapi.json", "").Body.Bytes(), &served); err != nil {
		t.Fatal(err)
	}
	routed := map[string]bool{}
	for _, r := range (server{Options: o}).routes() {
		routed[r.Method+" "+r.Path] = true
		described, ok := served.Paths[r.Path][strings.ToLower(r.Method)]
		if !ok && r.Method != http.MethodHead && (strings.HasPrefix(r.Path, "/v1/") || strings.HasPrefix(r.Path, "/api/")) {
			t.Errorf("%s %s is not described: add it to operations, or for a question to answers", r.Method, r.Path)
		}
		if ok && (len(described.Security) == 0) != (r.Scope == access.Public) {
			t.Errorf("%s %s needs %s, and is described as needing %v", r.Method, r.Path, r.Scope, described.Security)
		}
	}
	for route := range operations {
		if !routed[route] {
			t.Errorf("%s is described, and not served", route)
		}
	}
	for _, q := range query.Questions {
		if got := served.Paths[q.Route]["get"].Parameters; !q.Writes && len(got) < len(q.Params) {
			t.Errorf("%s is described with %v", q.Route, got)
		}
	}
}

func TestExamplesAreAccepted(t *testing.T) {
	h := Handler(options(t))
	for route, o := range operations {
		if o.example == nil {
			continue
		}
		body, isText := o.example.(string)
		if !isText {
			text, err := json.Marshal(o.example)
			if err != nil {
				t.Fatal(err)
			}
			body = string(text)
		}
		if w := do(h, route, body); w.Code != http.StatusOK {
			t.Errorf("%s: %d %s", route, w.Code, w.Body)
		}
	}
}
