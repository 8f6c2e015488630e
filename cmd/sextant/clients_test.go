package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

var demoCalls = []struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
	want      string
	refused   bool
}{
	{"search_entities", map[string]any{"text": "user sessions", "types": "table", "size": 3}, "marts.user_sessions", false},
	{"get_context", map[string]any{"urn": "table:user_sessions", "depth": "1"}, "owned_by|Owner", false},
	{"impact", map[string]any{"urn": "table:user_sessions", "depth": nil}, `\d+ entities affected`, false},
	{"get_documents", map[string]any{"urn": "table:user_sessions"}, "(?i)runbook", false},
	{"assemble_context", map[string]any{"query": "debug the user sessions pipeline", "intent": "debug"}, "(?i)fail", false},
	{"assemble_context", map[string]any{"query": "what metrics come from this table", "seed_urns": "table:user_sessions", "intent": "analyze"}, "metric:", false},
	{"assemble_context", map[string]any{"query": "x", "intent": "guess"}, "debug, build", true},
}

func TestOfficialClients(t *testing.T) {
	t.Parallel()
	for name, program := range map[string]func(*testing.T) []string{"python": pythonClient, "typescript": typeScriptClient} {
		t.Run(name, func(t *testing.T) {
			client, u := program(t), newUser(t)
			_, url := u.serve("--demo")
			calls, err := json.Marshal(demoCalls)
			u.check(err)
			for transport, target := range map[string][]string{
				"sse": {url + "/mcp"}, "http": {url + "/mcp"}, "stateless": {url + "/mcp"}, "stdio": {"sextant", "stdio", "--demo"},
			} {
				out, err := u.command(client[0], slices.Concat(client[1:], []string{string(calls), transport}, target)...).Output()
				if err != nil {
					t.Fatalf("%s: %v", transport, err)
				}
				checkClientReport(t, transport, out)
			}
		})
	}
}

func checkClientReport(t *testing.T, transport string, out []byte) {
	var report struct {
		Version string
		Tools   []string
		Results []struct {
			Text    string
			IsError bool
		}
	}
	if err := json.Unmarshal(out, &report); err != nil || len(report.Results) != len(demoCalls) {
		t.Fatalf("%s: %v in %s", transport, err, out)
	}
	if transport != "stdio" && (report.Version >= "2026-07-28") != (transport == "stateless") {
		t.Errorf("%s negotiated revision %q", transport, report.Version)
	}
	for i, call := range demoCalls {
		got := report.Results[i]
		if !slices.Contains(report.Tools, call.Name) || got.IsError != call.refused || !regexp.MustCompile(call.want).MatchString(got.Text) {
			t.Errorf("%s: %s(%v) gave %+v, want %s; the tools are %v", transport, call.Name, call.Arguments, got, call.want, report.Tools)
		}
	}
}

func pythonClient(t *testing.T) []string {
	return []string{testkit.Python(t, "python"), filepath.Join("testdata", "clients", "client.py")}
}

// typeScriptClient puts the script where its imports resolve.
func typeScriptClient(t *testing.T) []string {
	node, modules, dir := testkit.Program(t, "node"), testkit.Node(t), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "clients"))); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return []string{node, filepath.Join(dir, "client.mjs")}
}

// The suite's other scenarios call tools, prompts and resources that only its own test server has.
func TestConformance(t *testing.T) {
	t.Parallel()
	node, suite := testkit.Program(t, "node"), testkit.Node(t, "@modelcontextprotocol", "conformance", "dist", "index.js")
	u := newUser(t)
	if u.command(node, "-e", "process.exit(+(parseInt(process.versions.node) < 22))").Run() != nil {
		testkit.Missing(t, "Node.js 22 or later on PATH")
	}
	_, url := u.serve()
	for _, scenario := range []string{
		"server-initialize", "ping", "logging-set-level", "tools-list", "resources-list", "prompts-list",
		"server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		cmd := u.command(node, suite, "server", "--url", url+"/mcp", "--scenario", scenario)
		cmd.Dir = t.TempDir()
		out, err := cmd.Output()
		if err != nil || !regexp.MustCompile(`Passed: [1-9]`).Match(out) || !strings.Contains(string(out), " 0 failed, 0 warnings") {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
	}
}
