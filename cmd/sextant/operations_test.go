package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/testkit"
)

func TestAServerIsWatchedAndDrained(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	t.Parallel()
	u := newUser(t)
	u.run(twoTables, "ingest", "-")
	u.env = append(u.env, "SEXTANT_LOG_FORMAT=json", "SEXTANT_DRAIN_SECONDS=600")
	var log bytes.Buffer
	server := u.command("sextant", "serve", "--port=0", "--json", "--verbose")
	server.Stderr = &log
	url, err := start(server)
	u.check(err)
	defer kill(server)
	await := func(path string, want int) string {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			status, body, err := request("GET", url+path, "")
			if u.check(err); status == want {
				return body
			} else if time.Now().After(deadline) {
				t.Fatalf("%s: %d %s", path, status, body)
			}
		}
	}

	await("/readyz", 200)
	await("/v1/search?text=hunter2", 200)
	await("/hunter2", 404)
	r, err := http.NewRequest("HUNTER2", url+"/v1/status", nil)
	u.check(err)
	r.Header.Set("X-Request-Id", "from-the-proxy")
	r.Header.Set("Authorization", "Bearer hunter2")
	resp, err := http.DefaultClient.Do(r)
	u.check(err)
	resp.Body.Close()
	session := u.connect(&sdk.SSEClientTransport{Endpoint: url + "/mcp/default"})
	u.call(session, "search_entities", map[string]any{"text": "sensors"}) // the first answer is the slow one
	u.call(session, "impact", map[string]any{"urn": "hunter2"})
	_, _ = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "hunter2"}) // there is no such tool

	metrics := await("/metrics", 200)
	for _, want := range []string{
		`sextant_http_requests_total{method="GET",route="/v1/search",status="200"} 1`,
		`sextant_http_requests_total{method="other",route="other",status="405"} 1`,
		`sextant_http_requests_open{method="GET",route="/mcp"} 1`,
		`sextant_tool_calls_total{outcome="error",tool="impact"} 1`,
		`sextant_tool_calls_total{outcome="error",tool="other"} 1`,
		`sextant_graph_entities{namespace="default"} 2`, `sextant_graph_stale{namespace="default"} 0`, "sextant_draining 0", "go_goroutines",
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}

	u.check(server.Process.Signal(syscall.SIGTERM))
	if body := await("/readyz", 503); !strings.Contains(body, "draining") {
		t.Errorf("not ready, because %s", body)
	}
	if got := u.call(session, "search_entities", map[string]any{"text": "invoices"}); !strings.Contains(got, "table:invoices") {
		t.Errorf("while draining it found:\n%s", got)
	}
	go func() { // more signals end it at once
		for server.Process.Signal(syscall.SIGTERM) == nil {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	if server.Wait() == nil {
		t.Error("it sat out its drain")
	}

	if strings.Contains(strings.ToLower(metrics+log.String()), "hunter2") {
		t.Errorf("what a caller typed is in the metrics or the log:\n%s%s", metrics, &log)
	}
	ids := map[string]bool{}
	for text := range strings.Lines(log.String()) {
		var line map[string]any
		u.check(json.Unmarshal([]byte(text), &line))
		if id, _ := line["request_id"].(string); line["msg"] == "request" {
			ids[id] = true
		}
	}
	if ids[""] || !ids["from-the-proxy"] || len(ids) < 5 || resp.Header.Get("X-Request-Id") != "from-the-proxy" {
		t.Errorf("the log has the request ids %v", ids)
	}
}

func TestSchemathesisFindsNoFault(t *testing.T) {
	t.Parallel()
	schemathesis := testkit.Program(t, "schemathesis")
	u := newUser(t)
	u.env = append(u.env, "SEXTANT_GATEWAY_AUTH_TOKEN=for-this-test")
	server := u.command("sextant", "serve", "--port=0", "--json", "--demo")
	server.Stderr = nil // a line for each of thousands of requests
	url, err := start(server)
	u.check(err)
	defer kill(server)
	cmd := u.command(schemathesis, "--config-file", testkit.Root()+"/cmd/sextant/testdata/schemathesis.toml", "run", url+"/v1/openapi.json",
		"--header", "Authorization: Bearer for-this-test", "--seed", "1", "--max-examples", "10", "--phases", "examples,coverage,fuzzing", "--no-shrink",
		"--suppress-health-check", "too_slow", // which says only that the machine is busy
		"--checks", "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance")
	cmd.Dir = t.TempDir()
	if out, err := cmd.Output(); err != nil {
		t.Errorf("%v\n%s", err, out)
	} else {
		t.Logf("%s", out)
	}
}
