package backend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/testkit"
)

func TestAReplayedCatalogueInPages(t *testing.T) {
	catalogue := testkit.Shared(t, "data", "retrieval", "livemcp", "tools.jsonl")
	lines, err := os.ReadFile(catalogue)
	check(t, err)
	sizes, largest := map[string]int{}, ""
	for line := range strings.Lines(string(lines)) {
		name := gjson.Get(line, "server").Str
		if sizes[name]++; sizes[name] > sizes[largest] {
			largest = name
		}
	}
	r := newRig(t, object{"r": object{
		"command": testkit.Python(t, "python"), "args": []string{testkit.Shared(t, "tools", "replay_backend.py"), catalogue, largest}, "env": object{"REPLAY_PAGE": 7},
	}})
	if got := r.sync()[0]; got.Tools != sizes[largest] || got.Tools < 15 {
		t.Errorf("got %+v, want %d tools", got, sizes[largest])
	}
	if got := r.call("r", "any", `{"n":9007199254740993}`); !strings.Contains(got, "9007199254740993") {
		t.Errorf("got %s", got)
	}
}

func TestAPythonObjectByImport(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "sums.py"), `
from mcp.server.mcpserver import MCPServer  # FastMCP, before version 2

print("loading")
app = MCPServer("sums")

@app.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b
`)
	r := newRig(t, object{
		"sums": object{"type": "import", "module": "sums", "server_var": "app"}, "unnamed": object{"module": "sums"}, "absent": object{"module": "no_such"},
	}, object{"python": testkit.Python(t, "python"), "base_path": dir})
	if got := r.call("sums", "add", `{"a":9007199254740992,"b":1}`); gjson.Get(got, "structuredContent.result").Raw != "9007199254740993" || r.tools("sums") != "add" {
		t.Errorf("got %s", got)
	}
	_, err := r.try("unnamed", "add", "")
	wantError(t, err, `sums has no MCP server named "mcp"`)
	_, err = r.try("absent", "add", "")
	wantError(t, err, "No module named 'no_such'")
}

func TestTheFilesystemServerFollowsEachClientsRoots(t *testing.T) {
	script := testkit.Node(t, "@modelcontextprotocol", "server-filesystem", "dist", "index.js")
	r := newRig(t, object{"fs": object{"command": testkit.Program(t, "node"), "args": []string{script}}})
	expect := func(client string) {
		t.Helper()
		dir := t.TempDir()
		hooks := rootedAt(client, "file://"+dir)
		eventually(t, "the roots of "+client, func() bool { // it takes them in when it gets round to it
			got, err := r.Call(t.Context(), "fs", "list_allowed_directories", nil, hooks)
			check(t, err)
			return strings.Contains(string(got), dir)
		})
	}
	expect("a")
	expect("b")
	r.RootsChanged()
	expect("b")
}
