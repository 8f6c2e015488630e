package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sextant/sextant/internal/testkit"
)

func TestGatewaySettings(t *testing.T) {
	for _, c := range []struct{ file, env, key, want string }{
		{`{}`, "TOOL_GUARDIAN_PRESET=small", "description_words", "6"},
		{`{"preset": "Small"}`, "", "catalogue_chars", "1500"},
		{`{"preset": "small"}`, "TOOL_GUARDIAN_CATALOGUE_CHARS=0", "catalogue_chars", "0"},
		{`{}`, "TG_LOOP_GUARD=0", "loop_guard", "false"},
		{`{}`, "TOOL_GUARDIAN_CALL_TIMEOUT=120", "call_timeout", "120"},
		{`{}`, "TOOL_GUARDIAN_CALL_TIMEOUT=30000", "call_timeout", "30"},
		{`{}`, "TOOL_GUARDIAN_STATE=", "remember_groups", "false"},
		{`{}`, "TOOL_GUARDIAN_CALL_LOG=", "log_calls", "false"},
		{`{}`, "SEXTANT_SYNC_CHECK_ON_STARTUP=no", "sync_check_on_startup", "false"},
		{`{"top_chains_cache_size": -1}`, "", "top_chains_cache_size", "0"},
		{`{"toolGuardian": {"ladder": false}}`, "", "ladder", "false"},
		{`{"toolGuardian": {"ladder": {"exempt_tools": ["read"], "char_head": 1}}}`, "", "ladder_exempt", `["read"]`},
		{`{"toolGuardian": {"groups": {"code": ["git", "fs.read*"]}}}`, "", "groups", `{"code":["git","fs.read*"]}`},
		{`{"toolGuardian": {"spillKeep": 9, "discoveryLimit": 0}}`, "", "discovery_limit", "0"},
		{`{"spill_keep": 7, "toolGuardian": {"spillKeep": 9}}`, "", "spill_keep", "7"},
	} {
		t.Run(c.key, func(t *testing.T) {
			isolate(t)
			if name, value, ok := strings.Cut(c.env, "="); ok {
				t.Setenv(name, value)
			}
			if got := shown(load(t, write(t, "c.json", c.file)), c.key); got != c.want {
				t.Errorf("%s %s gave %s, want %s", c.env, c.file, got, c.want)
			}
		})
	}
}

func TestSkillFoldersMayHaveSpaces(t *testing.T) {
	home := isolate(t)
	t.Setenv("TOOL_GUARDIAN_SKILLS", "~/my skills"+string(os.PathListSeparator)+"~/a,b")
	if diff := cmp.Diff([]string{filepath.Join(home, "my skills"), filepath.Join(home, "a,b")}, load(t, "").SkillDirs); diff != "" {
		t.Error(diff)
	}
}

func TestEveryShapeOfEntry(t *testing.T) {
	isolate(t)
	t.Setenv("TOKEN", "t")
	project := t.TempDir()
	write(t, filepath.Join(project, "local.env"), "FROM_FILE=1\n")
	c := load(t, write(t, filepath.Join(project, ".vscode", "mcp.json"), `{
		"defaults": {"BASE": "/srv"}, "python": "py", "inputs": [],
		"backends": {
			"_comment": "not a backend",
			"bridge": {"type": "stdio", "command": "python", "args": ["${BASE}/b.py", 8], "env": {"DEBUG": true, "URL": "${COMFYUI_URL}"}},
			"module": {"type": "import", "module": "app.server"},
		},
		"mcpServers": {
			"windsurf": {"serverUrl": "https://example.com/sse", "headers": {"Authorization": "Bearer ${env:TOKEN}"}, "disabledTools": ["x"]},
			"cursor": {"url": "https://example.com/${PART:-mcp}", "description": "Remote.", "autoApprove": []},
			"off": {"command": "${NO_SUCH}", "disabled": true},
		},
		"servers": {"code": {"command": "node", "cwd": "${workspaceFolder}", "envFile": "local.env"}},
	}`))
	want := []Backend{
		{Name: "bridge", Type: Stdio, Command: "python", Args: []string{"/srv/b.py", "8"}, Env: map[string]string{"DEBUG": "true", "URL": "http://localhost:8188"}},
		{Name: "module", Type: Import, Command: "py", Module: "app.server", ServerVar: "mcp", Dir: filepath.Join(project, ".vscode")},
		{Name: "windsurf", Type: SSE, GuessedType: true, URL: "https://example.com/sse", Headers: map[string]string{"Authorization": "Bearer t"}, DenyTools: []string{"x"}},
		{Name: "cursor", Type: HTTP, GuessedType: true, URL: "https://example.com/mcp", Description: "Remote."},
		{Name: "code", Type: Stdio, Command: "node", Dir: project, Env: map[string]string{"FROM_FILE": "1"}},
	}
	ignore := cmpopts.IgnoreFields(Backend{}, "File", "CallTimeout", "StartTimeout", "Substituted", "Addresses")
	if diff := cmp.Diff(want, c.Backends, ignore, cmpopts.EquateEmpty()); diff != "" || len(c.Warnings) > 0 {
		t.Errorf("%s\n%q", diff, c.Warnings)
	}
}

func TestAFaultyEntryFailsAlone(t *testing.T) {
	isolate(t)
	for entry, want := range map[string]string{
		`{"command": "${NO_SUCH}"}`:                   "uses ${NO_SUCH}",
		`{"command": "x", "args": ["${input:key}"]}`:  "only VS Code",
		`{"command": "x", "args": "hush"}`:            `wrong type (string) in "Args"`,
		`{"command": "x", "default_timeout": "soon"}`: "not a number",
		`{"command": "x", "deny_tools": ["[a"]}`:      "not a glob",
		`{"type": "websocket"}`:                       "use stdio, http, sse or import",
		`{"url": "example.com/hush"}`:                 "starts with http",
		`{"type": "import"}`:                          `needs a "module"`,
		`{}`:                                          `needs a "command"`,
		`"npx"`:                                       "must be an object",
	} {
		c := load(t, write(t, "c.json", `{"backends": {"good": {"command": "x"},`+"\n"+`"bad": `+entry+`}}`))
		got := c.Backends[1].Problem
		if !strings.Contains(strings.ToLower(got), strings.ToLower(want)) || !strings.Contains(got, "c.json:2") || strings.Contains(got, "hush") || c.Backends[0].Problem != "" {
			t.Errorf("%s gave %q, want %q", entry, got, want)
		}
	}
	if _, err := Load(write(t, "c.json", `{"backends": {"a:b": {"command": "x"}}}`)); err == nil || !strings.Contains(err.Error(), "colon") {
		t.Errorf("a colon in a name gave %v", err)
	}
}

func TestTimeoutsAndFilters(t *testing.T) {
	isolate(t)
	c := load(t, write(t, "c.json", `{"backends": {"plain": {"command": "x", "default_timeout": null}, "b": {"command": "x",
		"default_timeout": 9000, "tool_timeouts": {"draw": "1.5"}, "allow_tools": ["file*", "[!x]y"], "deny_tools": ["*delete*"]}}}`))
	b := c.Backends[1]
	if c.Backends[0].Timeout("a") != 15*time.Second || b.Timeout("a") != 600*time.Second || b.Timeout("draw") != 1500*time.Millisecond {
		t.Errorf("got %+v", c.Backends)
	}
	for tool, want := range map[string]bool{"files/read": true, "ay": true, "xy": false, "fileDelete": false, "other": false} {
		if b.Allows(tool) != want {
			t.Errorf("Allows(%q) is %v", tool, !want)
		}
	}
	for selector, want := range map[string]bool{"git": true, "git.log": true, "git:l*": true, "log": true, "git.diff": false, "fs": false} {
		if Selects([]string{selector}, "git", "log") != want {
			t.Errorf("%q selects git:log: %v", selector, !want)
		}
	}
}

func TestDotEnv(t *testing.T) {
	isolate(t)
	t.Setenv("BOTH", "exported")
	const text = `{"defaults": {"A": "default"}, "backends": {"b": {"command": "x", "args": ["${A}", "${BOTH}"]}}}`
	write(t, ".env", "\ufeffexport A='from file'\r\nBOTH=file\r\nPORT=3000\r\nTG_LOOP_GUARD=0\r\n")
	c := load(t, write(t, "1/2/3/4/5/c.json", text))
	if b := c.Backends[0]; strings.Join(b.Args, ",") != "from file,exported" || b.Env["A"] != "from file" || b.Env["BOTH"] != "" || c.LoopGuard || c.Port != 8080 {
		t.Errorf("got %+v, port %d", b, c.Port)
	}
	far := write(t, "1/2/3/4/5/6/c.json", text)
	if load(t, far).EnvFile != "" || load(t, "").EnvFile != "" {
		t.Error("a .env was found too far up, or with no config")
	}

	write(t, "mcp.json", text)
	if c := load(t, ""); len(c.Backends)+len(c.Warnings) > 0 {
		t.Errorf("an editor's file gave %v and %q", c.Backends, c.Warnings)
	}
	if _, err := Trust(); err != nil || len(load(t, "").Backends) != 1 {
		t.Errorf("it is not used once trusted: %v", err)
	}
	write(t, ".env", "NODE_OPTIONS=--require ./other.js")
	if c := load(t, ""); len(c.Backends) > 0 || len(c.Warnings) != 1 {
		t.Error("a new .env did not end the trust")
	}

	t.Setenv("TOOL_GUARDIAN_ENV", write(t, "named", "A=named"))
	if got := load(t, far).Backends[0].Args[0]; got != "named" {
		t.Errorf("got %q", got)
	}
	write(t, "named", `A="hush`)
	if _, err := Load(far); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("a faulty .env gave %v", err)
	}
}

func TestDocsAccountForBothReferences(t *testing.T) {
	read := func(paths ...string) (text string) {
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text += string(data)
		}
		return text
	}
	references := read(testkit.Shared(t, "reference", "gateway-config.txt"), testkit.Shared(t, "reference", "gateway-tools.txt"))
	docs := read(filepath.Join(testkit.Root(), "docs", "configuration.md"), filepath.Join(testkit.Root(), "docs", "gateway.md"))
	names := regexp.MustCompile(`(?m)^(?:([a-z_]+|[A-Z_]+)\t|\| ([A-Z_]+) \| No)`).FindAllStringSubmatch(references, -1)
	if len(names) < 55 {
		t.Fatalf("found only %d names", len(names))
	}
	for _, m := range names {
		if name := m[1] + m[2]; !strings.Contains(docs, "`"+name+"`") && !strings.Contains(docs, "`$"+name+"`") {
			t.Errorf("the docs lack %s", name)
		}
	}
}
