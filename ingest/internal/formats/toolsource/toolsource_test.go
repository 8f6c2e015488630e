package toolsource_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
)

// toolFacts lists a tool's description, whether it only reads, and the name, type, need and description of each parameter.
func toolFacts(name, description, input string, readOnly bool) []string {
	facts := []string{fmt.Sprintf("%s (read-only %v): %s", name, readOnly, strings.Join(strings.Fields(description), " "))}
	schema := gjson.Parse(input)
	for key, property := range schema.Get("properties").ForEach {
		described := property.Get("description").Str
		if ref := property.Get(`\$ref`).Str; ref != "" {
			property = schema.Get(`\$defs.` + filepath.Base(ref))
		}
		required := slices.ContainsFunc(schema.Get("required").Array(), func(r gjson.Result) bool { return r.Str == key.Str })
		facts = append(facts, fmt.Sprintf("%s.%s %s %s required %v: %s", name, key.Str, property.Get("type").Str, property.Get("enum|@ugly").Raw, required, described))
	}
	return facts
}

func listedFacts(t *testing.T, transport mcp.Transport) (facts []string) {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	ingesttest.Must(t, err)
	defer session.Close()
	for tool, err := range session.Tools(t.Context(), nil) {
		ingesttest.Must(t, err)
		input, err := json.Marshal(tool.InputSchema)
		ingesttest.Must(t, err)
		facts = append(facts, toolFacts(tool.Name, tool.Description, string(input), tool.Annotations != nil && tool.Annotations.ReadOnlyHint)...)
	}
	return ingesttest.Tidied(facts)
}

func wantTools(w *ingesttest.World, server string, want []string) {
	w.T.Helper()
	var facts []string
	for id := range w.OfType(graph.KindTool) {
		if e := w.Entity(id); strings.HasPrefix(e.URN, "tool:"+server+":") {
			facts = append(facts, toolFacts(e.Name, e.Description, e.Properties.Get(graph.KeyInputSchema), gjson.Get(e.Properties.Get(graph.KeyAnnotations), "readOnlyHint").Bool())...)
		}
	}
	if diff := cmp.Diff(want, ingesttest.Tidied(facts)); diff != "" || len(want) == 0 {
		w.T.Errorf("%s, of %d facts: %s", server, len(want), diff)
	}
	ingesttest.WantList(w.T, "gaps", w.GapList())
}

func started(t *testing.T, program string, args ...string) mcp.Transport {
	return &mcp.CommandTransport{Command: exec.CommandContext(t.Context(), program, args...)}
}

func TestToolsInSourceAreThoseThatTheServerLists(t *testing.T) {
	t.Parallel()
	f := ingesttest.Project(t, "servers")
	dir := f.Dir(t)
	source, err := os.ReadFile("go_test.go")
	ingesttest.Must(t, err)
	f["go/main.go"] = string(source)
	w := ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	t.Run("Go", func(t *testing.T) {
		near, far := mcp.NewInMemoryTransports()
		session, err := parcelServer().Connect(t.Context(), far, nil)
		ingesttest.Must(t, err)
		defer session.Close()
		wantTools(&ingesttest.World{Graph: w.Graph, T: t}, "parcels", listedFacts(t, near))
	})
	t.Run("Python", func(t *testing.T) {
		wantTools(&ingesttest.World{Graph: w.Graph, T: t}, "weather", listedFacts(t, started(t, testkit.Python(t, "python"), "-B", filepath.Join(dir, "python", "server.py"))))
	})
	t.Run("JavaScript", func(t *testing.T) {
		ingesttest.Must(t, os.Symlink(testkit.Node(t), filepath.Join(dir, "node_modules")))
		wantTools(&ingesttest.World{Graph: w.Graph, T: t}, "notes", listedFacts(t, started(t, testkit.Program(t, "node"), filepath.Join(dir, "script", "index.js"))))
	})
}

func TestToolsOfPublishedServers(t *testing.T) {
	for name, args := range map[string][]string{"filesystem": {t.TempDir()}, "memory": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, f := testkit.Node(t, "@modelcontextprotocol", "server-"+name), ingesttest.Files{}
			for _, file := range []string{"package.json", "dist/index.js"} {
				text, err := fs.ReadFile(os.DirFS(dir), file)
				ingesttest.Must(t, err)
				f[filepath.Base(file)] = string(text)
			}
			w := ingesttest.NewWorld(t)
			w.ImportTree(f.Tree())
			wantTools(w, name, listedFacts(t, started(t, testkit.Program(t, "node"), append([]string{filepath.Join(dir, "dist", "index.js")}, args...)...)))
		})
	}
}

func TestToolsThatAServerListsItself(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"a/server.py": `from mcp.server import Server
from mcp.types import Tool
class Names(str, Enum):
    LOG = "git_log"
class Log(Repository):
    most: int = Field(10, description="Commits")
class Repository(BaseModel):
    path: str
def serve():
    server = Server("mcp-git")
    return [Tool(name=Names.LOG.value, description="Lists.", inputSchema=Log.model_json_schema()),
            Tool(name="now", inputSchema={"type": "object", "properties": {"zone": {"type": "string"}}, "required": ["zone"]})]
`,
		"b/index.ts": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
const server = new Server({ name: "git-server" });
enum Names { Blame = "blame" }
const tools: Tool[] = [{ name: Names.Blame, inputSchema: zodToJsonSchema(z.object({ line: z.number() })) as Input }];
`,
		"c/main.go": `import "github.com/mark3labs/mcp-go/mcp"
var s = server.NewMCPServer("Git", "1")
var t = mcp.NewTool("tag", mcp.WithDescription("Tags."), mcp.WithString("name", mcp.Required(), mcp.Description("Its name")))
`,
	}.Tree())
	wantTools(w, "git", []string{"blame (read-only false):", "blame.line number  required true:", "git_log (read-only false): Lists.", "git_log.most integer  required false: Commits",
		"git_log.path string  required true:", "now (read-only false):", "now.zone string  required true:", "tag (read-only false): Tags.", "tag.name string  required true: Its name"})
}

func TestToolsInSourceJoinTheBackendThatListsThem(t *testing.T) {
	f := ingesttest.Files{"server.py": "from fastmcp import FastMCP\nmcp = FastMCP('Weather')\n@mcp.tool\ndef forecast(city: str):\n    'Tells the weather.'\n@mcp.tool(name=made())\ndef other(): ...\n"}
	w := ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	w.Cites("tool:weather:forecast", "server.py:3")
	ingesttest.WantList(t, "gaps", w.GapList(), "statement tool [server.py:6]")

	w.Graph = ingesttest.Stored(w.Graph, graph.Batch{Origin: "backend:sky", Records: graph.Records{Entities: []graph.Entity{
		{URN: "backend:sky", Type: graph.KindBackend, Name: "sky", Source: "mcp"},
		{URN: "tool:sky:forecast", Type: graph.KindTool, Name: "forecast", Description: "Tells the weather.", Source: "mcp"},
	}}})
	w.Cites("tool:sky:forecast", "server.py:3")
	ingesttest.WantList(t, "tools", w.URNsOf(graph.KindTool), "tool:sky:forecast")
	w.Remove("backend:sky")
	ingesttest.WantList(t, "tools", w.URNsOf(graph.KindTool), "tool:weather:forecast")

	f[".mcp.json"] = `{"mcpServers": {"met": {"command": "uv", "args": ["run", "${workspaceFolder}/server.py"]}}}`
	w.ImportTree(f.Tree(".mcp.json"))
	ingesttest.WantList(t, "tools", w.URNsOf(graph.KindTool), "tool:met:forecast")
}

func TestUsersOfAToolInPluginsAndDocuments(t *testing.T) {
	f := ingesttest.Files{
		"plugins/trip/agents/planner.md":  "---\nname: planner\ndescription: Plans.\ntools: mcp__weather__forecast\n---\nPlan.\n",
		"plugins/trip/commands/pack.md":   "---\ndescription: Packs.\n---\nCall mcp__weather__forecast first.\n",
		"agents/guide.agent.md":           "---\ntools: ['edit/editFiles', 'acme/maps/*']\n---\nGuide.\n",
		"instructions/go.instructions.md": "Call `mcp_maps_find_route`.\n",
		"docs/commands/run.md":            "---\ntitle: Run\ndescription: A page.\n---\n\n# Run\n\nIt calls `weather:forecast`, and not mcp__example__tool.\n",
		"docs/loose.md":                   "# Loose\n\nThe `forecast` tool is good.\n",
	}
	w := ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	f["server.py"] = "from fastmcp import FastMCP\nmcp = FastMCP('weather')\n@mcp.tool\ndef forecast(city: str): ...\n"
	w.ImportTree(f.Tree("server.py"))
	var users []string
	for _, l := range w.Links(w.ID("tool:weather:forecast")) {
		if l.Type == graph.EdgeUses {
			users = append(users, fmt.Sprint(w.Entity(l.Other).URN, w.SitesBetween(w.ID("tool:weather:forecast"), l.Other)))
		}
	}
	ingesttest.WantList(t, "users", ingesttest.Tidied(users), "agent:planner[plugins/trip/agents/planner.md:4]", "document:docs/commands/run.md[docs/commands/run.md:8]", "skill:pack[plugins/trip/commands/pack.md:4]")
	if w.Lookup("tool:example:tool") != graph.None {
		t.Error("a manual's example became a tool")
	}
	w.CitesBetween("rule:shop/instructions/go.instructions.md", "tool:maps:find_route", "instructions/go.instructions.md:1")
	w.CitesBetween("agent:guide", "backend:maps", "agents/guide.agent.md:2")
}

func TestMountedServersGiveTheirToolsToTheOuterOne(t *testing.T) {
	const header = "from fastmcp import FastMCP\n"
	f := ingesttest.Files{
		"app/base.py":         header + "class Own(FastMCP[Context]): ...\n",
		"app/parts/issues.py": "from ..base import Own\nissues = Own(name='Issues')\n@issues.tool\ndef get(key: str): ...\n",
		"app/parts/more.py":   "from .issues import issues\n@issues.tool()\ndef close(): ...\n",
		"app/parts/wiki.py":   header + "wiki = FastMCP('Wiki')\n@wiki.tool\ndef page(): ...\nif __name__ == '__main__':\n    wiki.run()\n",
		"app/other.py":        "from agents import helper\n@helper.tool()\ndef foreign(): ...\napp.mount('/static', files)\n",
	}
	w := ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	ingesttest.WantList(t, "tools", w.URNsOf(graph.KindTool), "tool:issues:close", "tool:issues:get", "tool:wiki:page")

	f["app/main.py"] = header + `from .parts.issues import issues
from .parts import wiki
top = FastMCP("Desk")
middle = FastMCP("Middle")
middle.mount(issues, namespace="jira", tool_names={"close": "resolve"})
top.mount("old", middle)
async def setup():
    await top.import_server(wiki.wiki, prefix="docs")
    top.mount(plugin(), "extra")
`
	w.ImportTree(f.Tree("app/main.py"))
	ingesttest.WantList(t, "tools", w.URNsOf(graph.KindTool), "tool:desk:docs_page", "tool:desk:old_jira_get", "tool:desk:old_jira_resolve", "tool:wiki:page")
	w.Cites("tool:desk:old_jira_get", "app/parts/issues.py:3")
	ingesttest.WantList(t, "gaps", w.GapList(), "statement mount [app/main.py:10]")
}

func TestToolsOnAnImportedServer(t *testing.T) {
	tool := func(name string) string {
		return "import { server } from './shared.js'\nserver.tool('" + name + "', async () => {})\n"
	}
	f := ingesttest.Files{
		"package.json":  `{"name": "@acme/mcp"}`,
		"src/shared.ts": "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'\nexport const server = new McpServer({ name: 'Shelf' })\n",
		"src/index.ts":  "import { server } from './shared'\nimport './tags.ts'\nimport './all'\nawait server.connect(transport)\n",
		"src/all.ts":    "import './lists.js'\n",
		"src/tags.ts":   tool("tag"), "src/lists.ts": tool("list"), "src/draft.ts": tool("draft"),
	}
	w := ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	ingesttest.WantList(t, "tools", w.URNsOf(graph.KindTool), "tool:shelf:list", "tool:shelf:tag")
	ingesttest.WantList(t, "gaps", w.GapList(), "statement tool [src/draft.ts:2]")

	f["src/all.ts"] = "for (const name of names) await import(name)\n"
	w.ImportTree(f.Tree("src/all.ts"))
	ingesttest.WantList(t, "tools", w.URNsOf(graph.KindTool), "tool:shelf:draft", "tool:shelf:list", "tool:shelf:tag")
}
