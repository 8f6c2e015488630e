package editor

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func editor(t *testing.T, name string) Editor {
	t.Helper()
	e, ok := Lookup(name)
	if !ok {
		t.Fatalf("no editor %q", name)
	}
	return e
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachEditorsShape(t *testing.T) {
	for name, want := range map[string][2]string{
		"cursor": {
			`{"mcpServers":{"s":{"command":"/bin/s","args":["stdio"]}}}`,
			`{"mcpServers":{"s":{"url":"http://h/mcp","headers":{"A":"${env:T}"}}}}`,
		},
		"Windsurf": {
			`{"mcpServers":{"s":{"command":"/bin/s","args":["stdio"]}}}`,
			`{"mcpServers":{"s":{"serverUrl":"http://h/mcp","headers":{"A":"${env:T}"}}}}`,
		},
		"devin-desktop": {
			`{"mcpServers":{"s":{"command":"/bin/s","args":["stdio"]}}}`,
			`{"mcpServers":{"s":{"url":"http://h/mcp","headers":{"A":"${env:T}"}}}}`,
		},
		"claude-code": {
			`{"mcpServers":{"s":{"type":"stdio","command":"/bin/s","args":["stdio"]}}}`,
			`{"mcpServers":{"s":{"type":"http","url":"http://h/mcp","headers":{"A":"${T}"}}}}`,
		},
		"vscode": {
			`{"servers":{"s":{"type":"stdio","command":"/bin/s","args":["stdio"]}}}`,
			`{"servers":{"s":{"type":"http","url":"http://h/mcp","headers":{"A":"${env:T}"}}}}`,
		},
	} {
		e := editor(t, name)
		for i, s := range []Server{
			{Name: "s", Command: "/bin/s", Args: []string{"stdio"}},
			{Name: "s", URL: "http://h/mcp", Headers: map[string]string{"A": e.Variable("T")}},
		} {
			snippet, err := e.Snippet(s)
			must(t, err)
			var got bytes.Buffer
			must(t, json.Compact(&got, snippet))
			if got.String() != want[i] {
				t.Errorf("%s: got %s, want %s", name, &got, want[i])
			}
		}
	}
}

func TestSaveKeepsWhatTheUserWrote(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and Unix permissions")
	}
	const before = `{
    // Mine.
    "mcpServers": {
        "git": {"command": "uvx", "args": ["mcp-server-git"], "env": {"DEPTH": 3}},
        "odd": {"args": "not a list"},
        "s": {
            "type": "sse",
            "url": "http://old/mcp",
            "autoApprove": ["impact"] // safe
        }
    }
}
`
	dir := t.TempDir()
	target, link := filepath.Join(dir, "dotfiles.json"), filepath.Join(dir, "mcp.json")
	must(t, os.WriteFile(target, []byte(before), 0o640))
	must(t, os.Symlink(target, link))

	for _, wantChange := range []bool{true, false} {
		f, err := editor(t, "cursor").Open(link)
		must(t, err)
		must(t, f.Set(Server{Name: "s", Command: "/bin/s", Args: []string{"stdio"}}))
		if changed, err := f.Save(); err != nil || changed != wantChange {
			t.Fatalf("Save() = %v, %v; want %v", changed, err, wantChange)
		}
		servers, err := f.Servers()
		must(t, err)
		if len(servers) != 3 || servers[0].Env["DEPTH"] != "3" || servers[2].Command != "/bin/s" ||
			servers[1].Err == nil || !strings.Contains(servers[1].Err.Error(), "mcp.json:5") {
			t.Errorf("read back %+v", servers)
		}
	}
	want := strings.NewReplacer(
		"            \"type\": \"sse\",\n            \"url\": \"http://old/mcp\",\n", "",
		" // safe\n", ", // safe\n            \"command\": \"/bin/s\",\n            \"args\": [\n                \"stdio\"\n            ]\n",
	).Replace(before)
	got, err := os.ReadFile(target)
	must(t, err)
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("permissions changed: %v, %v", info, err)
	}
}

func TestRemove(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	must(t, os.WriteFile(path, []byte(`{"mcpServers": {"a": {"serverUrl": "http://a"}, "b": {}}}`), 0o600))
	f, err := editor(t, "windsurf").Open(path)
	must(t, err)
	must(t, f.Remove("b"))
	if servers, err := f.Servers(); err != nil || len(servers) != 1 || servers[0].URL != "http://a" {
		t.Errorf("left %+v, %v", servers, err)
	}
}
