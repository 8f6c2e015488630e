package main

import (
	"net/http"
	"strings"
	"testing"
)

func TestALoginLeavesNothingElseOpen(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cmd := u.command("sextant", "ui", "--auth=analyst:password", "--port=0", "--no-browser", "--json")
	url, err := start(cmd)
	u.check(err)
	t.Cleanup(func() { u.check(stop(cmd)) })
	for _, path := range []string{"/", "/mcp", "/v1/status"} {
		status, body, err := request(http.MethodGet, strings.Replace(url, "//", "//analyst:password@", 1)+path, "")
		if err != nil || status != http.StatusUnauthorized || path == "/" && !strings.Contains(body, `name="password"`) {
			t.Errorf("%s: %d, %v\n%s", path, status, err, body)
		}
	}
}
