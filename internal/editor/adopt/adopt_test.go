package adopt_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/editor/adopt"
	"github.com/sextant/sextant/internal/workspace/config"
)

type home struct {
	*testing.T
	adopt.Options
}

func newHome(t *testing.T) *home {
	dir := t.TempDir()
	t.Cleanup(xdg.Reload)
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, dir)
	}
	xdg.Reload()
	return &home{t, adopt.Options{
		Editors: editor.All, Root: filepath.Join(dir, "shop"), Dir: filepath.Dir(config.UserFile()), Config: config.UserFile(),
		Implicit: true, Program: "/opt/sextant", Args: []string{"stdio"}, Port: 8080,
	}}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (h *home) file(name string) string {
	e, _ := editor.Lookup(name)
	return must(e.UserFile())
}

func write(path, text string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func (h *home) servers(name, members string) string {
	e, _ := editor.Lookup(name)
	return write(h.file(name), fmt.Sprintf("{%q: {%s}}", e.Section(), members))
}

func (h *home) run() *adopt.Plan {
	p := must(adopt.Prepare(h.Options))
	if p.Moves() > 0 {
		must(p.Apply())
	}
	return p
}

func (h *home) undo() { check(must(adopt.Undo(h.Dir)).Apply()) }

// has checks for texts, and for the lack of those that start with "!".
func (h *home) has(text string, parts ...string) {
	h.Helper()
	for _, part := range parts {
		if part, lacks := strings.CutPrefix(part, "!"); strings.Contains(text, part) == lacks {
			h.Errorf("has %q: %v, in\n%s", part, lacks, text)
		}
	}
}

func TestAServerMeansTheSameAfterwards(t *testing.T) {
	for _, c := range []struct{ editor, entry, want string }{
		{"cursor", `"command": "x", "args": ["${env:SET}", 3, "a${/}b"]`, "[value 3 a" + string(filepath.Separator) + "b]"},
		{"cursor", `"command": "x", "args": ["A:${AUTH}"], "env": {"AUTH": "k"}`, "[A:${AUTH}] map[AUTH:k]"},
		{"claude-desktop", `"command": "x", "args": ["${SET}", "${a.b}"]`, "[${SET} ${a.b}]"},
		{"claude", `"command": "x", "args": ["${SET}", "${UNSET:-d}"], "env": {"SET": "${SET}"}`, "[value d] map[SET:value]"},
		{"claude", `"command": "x", "args": ["${AUTH}"], "env": {"AUTH": "k"}`, "[${AUTH}]"},
		{"windsurf", `"serverUrl": "https://example.com/mcp", "headers": {"K": "${env:SET}"}, "disabledTools": ["rm"]`, "https://example.com/mcp map[K:value] [rm]"},
		{"vscode", `"type": "sse", "url": "https://example.com/e"`, "sse 2m0s"},
		{"cursor", `"command": "x", "timeout": 300000`, "stdio 5m0s"},
	} {
		t.Run(c.editor, func(t *testing.T) {
			h := newHome(t)
			t.Setenv("SET", "value")
			h.servers(c.editor, `"s": {`+c.entry+`}`)
			h.run()
			loaded := must(config.Load(h.Config))
			b := loaded.Backends[0]
			h.has(fmt.Sprintln(b.Type, b.CallTimeout, b.Args, b.Env, b.URL, b.Headers, b.DenyTools, loaded.Warnings), c.want, " []\n")
			if strings.Contains(c.entry, "${env:SET}") {
				h.has(read(h.file(c.editor)), `"SET": "${env:SET}"`)
			}
		})
	}
}

func TestWhatCannotBeFrontedStays(t *testing.T) {
	for entry, why := range map[string]string{
		`"command": "x", "disabled": true`:                          "turned off",
		`"command": "x", "env": {"K": "${input:key}"}`:              "${input:",
		`"command": "x", "args": ["${workspaceFolder}"]`:            "folder that is open",
		`"command": "x", "envFile": ".env"`:                         "folder that is open",
		`"type": "ws", "url": "wss://example.com"`:                  "transport",
		`"url": "https://example.com", "headersHelper": "h"`:        "headersHelper",
		`"url": "https://example.com", "oauth": {"scopes": "read"}`: "oauth.scopes",
		`"command": ["x"]`:                                          "wrong type",
		`"url": "http://localhost:8080/mcp"`:                        "Sextant itself",
		`"command": "sh", "args": ["-c", "sextant stdio"]`:          "Sextant itself",
	} {
		h := newHome(t)
		path := h.servers("vscode", `"s": {`+entry+`}`)
		before := read(path)
		h.has(h.run().Sources[0].Servers[0].Stays, why)
		if read(path) != before {
			t.Errorf("%s was changed", entry)
		}
	}
}

func TestClaudeCodesRestrictionsAreNotLost(t *testing.T) {
	h := newHome(t)
	write(must(adopt.ClaudeSettings()), `{"permissions": {"deny": ["mcp__db__drop"], "allow": ["mcp__free"]}}`)
	write(h.file("claude"), `{"mcpServers": {"db": {"command": "a"}, "off": {"command": "b"}, "free": {"command": "c"}},
		"projects": {"/elsewhere": {"disabledMcpServers": ["off"], "mcpServers": {"own": {"command": "d"}}}}}`)
	h.has(fmt.Sprint(h.run().Notes), "/elsewhere")
	h.has(read(h.Config), "free", `!"db"`, `!"off"`, `!"own"`)
}

func TestARuleWithWildcardsKeepsTheServersThatItCovers(t *testing.T) {
	for rule, want := range map[string][]string{
		"mcp__*__delete_*": {"db-prod", "git"},
		"mcp__*delete*":    {"db-prod", "git"},
		"*__delete":        {"db-prod", "git"},
		"mcp__db-*__drop":  {"db-prod"},
		"mcp__db*":         {"db-prod"},
		"mcp__git":         {"git"},
		"mcp__*":           nil, // which holds for Sextant's tools too
		"Bash(git *)":      nil,
	} {
		for _, editor := range []string{"claude", "devin"} {
			h := newHome(t)
			settings := map[string]string{"claude": must(adopt.ClaudeSettings()), "devin": filepath.Join(h.Root, ".devin", "config.json")}
			write(settings[editor], fmt.Sprintf(`{"permissions": {"ask": [%q]}}`, rule))
			h.servers(editor, `"db-prod": {"command": "a"}, "git": {"command": "b"}`)
			var stay []string
			for _, s := range must(adopt.Prepare(h.Options)).Sources[0].Servers {
				if s.Stays != "" {
					stay = append(stay, s.Name)
				}
			}
			if fmt.Sprint(stay) != fmt.Sprint(want) {
				t.Errorf("under %s in %s, %q stay; want %q", rule, editor, stay, want)
			}
		}
	}
}

func TestNamesClashAndServersRepeat(t *testing.T) {
	h := newHome(t)
	write(h.Config, `{"mcpServers": {"db": {"command": "mine"}} /* mine */}`)
	h.servers("cursor", `"db": {"command": "a", "env": {"K": "${env:K}"}}, "a:b": {"command": "b"}, "sextant": {"command": "sextant", "args": ["stdio", "--demo"]}`)
	h.servers("claude", `"postgres": {"type": "stdio", "command": "a", "args": [], "env": {"K": "${K}"}}, "kg": {"command": "/opt/sextant", "args": ["stdio"]}`)
	p := h.run()
	var names []string
	for _, b := range must(config.Load(h.Config)).Backends {
		names = append(names, b.Name)
	}
	h.has(fmt.Sprint(names, p.Sources[0].Entry, " ", p.Sources[1].Entry), "[db db-cursor a-b]sextant-tools kg")
	h.has(read(h.Config), "/* mine */", "!call_timeout")
	if again := h.run(); again.Moves() != 0 {
		t.Errorf("a second import moves %d", again.Moves())
	}
}

func TestAProjectsFileNeedsConsent(t *testing.T) {
	h := newHome(t)
	root := string(must(json.Marshal(h.Root)))
	write(filepath.Join(h.Root, ".env"), "K=v")
	shared := write(filepath.Join(h.Root, ".vscode", "mcp.json"), `{"servers": {"theirs": {"command": "./run", "args": ["${workspaceFolder}"], "envFile": ".env"}}}`)
	write(h.file("claude"), `{"projects": {`+root+`: {"mcpServers": {"mine": {"command": "x"}}}}}`)
	private := h.run().Configs()[0]
	h.has(read(private), "mine", "!theirs")
	h.has(read(h.file("claude")), "sextant-project", "!mine")

	h.Project = true
	h.run()
	b := must(config.Load(private)).Backends[1]
	if b.Dir != h.Root || b.Args[0] != h.Root || b.Env["K"] != "v" || strings.HasPrefix(private, h.Root) {
		t.Errorf("%+v in %s", b, private)
	}
	h.has(read(shared), "sextant-project", "!theirs")
	if _, err := os.Stat(h.Config); err == nil {
		t.Error("a project's servers reached the user's config")
	}
}

func TestSecretsStayPrivate(t *testing.T) {
	h := newHome(t)
	write(h.Config, "{}")
	h.servers("cursor", `"a": {"command": "x hunter2", "args": ["hunter2"], "env": {"K": "hunter2"}}, "b": {"url": "https://u:hunter2@example.com/hunter2"}`)
	write(h.file("windsurf"), `{"mcpServers": {"a": {"env": {"K": hunter2}}}}`)
	h.has(string(must(json.Marshal(h.run()))), "!hunter2", "mcp_config.json:1:")
	check(filepath.WalkDir(h.Dir, func(path string, d os.DirEntry, err error) error {
		if mode := must(d.Info()).Mode(); mode.IsRegular() && mode.Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s is %v", path, mode)
		}
		return err
	}))
}

const commented = "\ufeff{\r\n\t// why\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {\"command\": \"a\"},\r\n\t\t\"b\": {\"command\": \"b\"},\r\n\t},\r\n\t\"theme\": \"dark\",\r\n}"

func TestUndoRestoresTheBytes(t *testing.T) {
	h := newHome(t)
	path := write(h.file("cursor"), commented)
	h.run()
	h.has(read(path), "// why\r\n", `"theme": "dark",`, `!"a"`)
	h.undo()
	_, gone := os.Stat(h.Config)
	if _, err := adopt.Undo(h.Dir); read(path) != commented || gone == nil || !errors.Is(err, adopt.ErrNothingToUndo) {
		t.Errorf("%v, %v:\n%q", gone, err, read(path))
	}
}

func TestUndoKeepsLaterEdits(t *testing.T) {
	h := newHome(t)
	path := write(h.file("cursor"), commented)
	h.run()
	write(path, strings.Replace(read(path), `"mcpServers": {`, `"mcpServers": {"new": {"command": "n"},`, 1))
	h.undo()
	h.has(read(path), `"new"`, `"a"`, `"b"`, "// why", "!sextant")

	h.run()
	write(h.Config, strings.Replace(read(h.Config), `"command": "a"`, `"command": "better"`, 1))
	check(adopt.Add(h.Config, "added", map[string]string{"command": "c"}))
	h.undo()
	h.has(read(h.Config), "better", "added", `!"b"`)
	h.has(read(path), `"a"`, `"b"`, `"sextant"`)
}

func TestAFileThatChangesAfterThePlan(t *testing.T) {
	h := newHome(t)
	path := write(h.file("claude"), `{"starts": 1, "mcpServers": {"a": {"command": "a"}}}`)
	p := must(adopt.Prepare(h.Options))
	write(path, `{"starts": 1, "mcpServers": {"a": {"command": "other"}}}`)
	if _, err := p.Apply(); err == nil || !strings.Contains(read(path), "other") {
		t.Errorf("a changed server was moved: %v", err)
	}
	write(path, `{"starts": 2, "mcpServers": {"a": {"command": "a"}}}`)
	must(p.Apply())
	h.has(read(path), `"starts": 2`, "sextant")
}
