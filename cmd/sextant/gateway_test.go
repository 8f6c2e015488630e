package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/internal/testkit/eval"
)

type object = map[string]any

// front makes a config with these servers the user's.
func (u *user) front(servers object, more ...string) {
	u.t.Helper()
	text, err := json.Marshal(object{"mcpServers": servers, "call_timeout": 120})
	u.check(err)
	file := filepath.Join(u.t.TempDir(), "mcp.json")
	u.check(os.WriteFile(file, text, 0o600))
	u.env = append(append(u.env, "SEXTANT_CONFIG="+file), more...)
	u.run("", "sync")
}

func nodeServer(t testing.TB, name string) string {
	return testkit.Node(t, "@modelcontextprotocol", "server-"+name, "dist", "index.js")
}

// serveEverything starts that server on HTTP, and returns its address.
func (u *user) serveEverything(node string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.check(err)
	address := listener.Addr().(*net.TCPAddr)
	u.check(listener.Close())
	cmd := u.command(node, nodeServer(u.t, "everything"), "streamableHttp")
	cmd.Env = append(slices.Clone(cmd.Env), fmt.Sprint("PORT=", address.Port))
	u.check(cmd.Start())
	u.t.Cleanup(func() { kill(cmd) })
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			conn.Close()
			break
		}
	}
	return "http://" + address.String() + "/mcp"
}

func TestRealServersBehindTheGateway(t *testing.T) {
	t.Parallel()
	node, client, u, dir := testkit.Program(t, "node"), typeScriptClient(t), newUser(t), t.TempDir()
	u.check(u.command(testkit.Program(t, "git"), "init", "-q", dir).Run())
	log := strings.Repeat("INFO served\nINFO idle\n", 3000)
	u.check(os.WriteFile(filepath.Join(dir, "app.log"), []byte(log+"ERROR disk full\n"+log), 0o600))
	modules, err := filepath.Abs(filepath.Join("testdata", "gateway"))
	u.check(err)
	u.front(object{
		"everything": object{"command": node, "args": []string{nodeServer(t, "everything")}},
		"files":      object{"command": node, "args": []string{nodeServer(t, "filesystem"), dir}},
		"memory":     object{"command": node, "args": []string{nodeServer(t, "memory")}, "env": object{"MEMORY_FILE_PATH": filepath.Join(dir, "memory.jsonl")}},
		"git":        object{"command": testkit.Python(t, "mcp-server-git")},
		"time":       object{"command": testkit.Python(t, "mcp-server-time")},
		"remote":     object{"type": "http", "url": u.serveEverything(node)},
		"ledger":     object{"type": "import", "module": "ledger"},
	}, "TOOL_COMPASS_BASE_PATH="+modules, "TOOL_COMPASS_PYTHON="+testkit.Python(t, "python"), "PYTHONDONTWRITEBYTECODE=1", "TG_LOOP_GUARD=0")
	_, url := u.serve()

	type step struct {
		Name      string `json:"name"`
		Arguments object `json:"arguments"`
		want      string
	}
	run := func(tool string, args object, want string) step {
		return step{"call_tool", object{"tool": tool, "args": args}, want}
	}
	steps := []step{
		{"list_capabilities", object{}, `^# \d+ tools on 7 servers\n\n`},
		{"search_capabilities", object{"query": "convert time between timezones"}, "\n\n- `time:convert_time\\(source_timezone:string"},
		{"describe_tool", object{"server": "files", "tool": "edit_file"}, "`edits\\[\\].oldText` string, required"},
		run("everything:get-sum", object{"a": "2", "b": 3}, "is 5"),
		run("remote.echo", object{"message": 42}, "Echo: 42"),
		run("files:read_text_file", object{"path": filepath.Join(dir, "app.log")}, "(?s)^.Shortened.*6001: ERROR disk full"),
		run("create_entities", object{"entities": object{"name": "orders", "entityType": "table", "observations": "is large"}}, "."),
		run("read_graph", nil, `(?s)orders.*is large`),
		run("git_status", object{"repo_path": dir}, "app.log"),
		run("get_current_time", object{"timezone": "Asia/Tokyo"}, `\+09:00`),
		run("get_current_time", object{}, "`timezone` is missing"),
		run("ledger:total", object{"amounts": `["9007199254740992", 1]`}, "9007199254740993"),
		{"activate_group", object{"group": "time"}, "time__convert_time"},
		{"time__get_current_time", object{"timezone": "UTC"}, `\+00:00`},
	}
	calls, err := json.Marshal(steps)
	u.check(err)
	for _, transport := range []string{"sse", "http", "stateless"} {
		out, err := u.command(client[0], append(client[1:], string(calls), transport, url+"/mcp")...).Output()
		var report struct{ Results []struct{ Text string } }
		if err != nil || json.Unmarshal(out, &report) != nil || len(report.Results) != len(steps) {
			t.Fatalf("%s: %v in %s", transport, err, out)
		}
		for i, s := range steps {
			if !regexp.MustCompile(s.want).MatchString(report.Results[i].Text) {
				t.Errorf("%s: %s %v gave %s", transport, s.Name, s.Arguments, report.Results[i].Text)
			}
		}
	}
	checkContentAndRoots(u, dir)
}

// The filesystem server takes its folders from the roots, and so shows that they arrived.
func checkContentAndRoots(u *user, dir string) {
	t, project := u.t, filepath.Join(dir, "project")
	u.check(os.Mkdir(project, 0o700))
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	client.AddRoots(&sdk.Root{URI: "file://" + filepath.ToSlash(project)}) //nolint:staticcheck // servers still ask
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: u.command("sextant", "stdio")}, nil)
	u.check(err)
	defer session.Close()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(u.call(session, "call_tool", object{"tool": "list_allowed_directories"}), project); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the roots never reached the filesystem server")
		}
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "call_tool", Arguments: object{"tool": "everything:get-tiny-image"}})
	u.check(err)
	if image, ok := result.Content[1].(*sdk.ImageContent); !ok || !strings.HasPrefix(string(image.Data), "\x89PNG") {
		t.Errorf("the image became %v", result.Content[1])
	}
	prompt, err := session.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "everything__args-prompt", Arguments: map[string]string{"city": "Oslo"}})
	if err != nil || !strings.Contains(prompt.Messages[0].Content.(*sdk.TextContent).Text, "Oslo") {
		t.Errorf("the prompt is %v, %v", prompt, err)
	}
	resources, err := session.ListResources(t.Context(), nil)
	u.check(err)
	for _, r := range resources.Resources {
		if read, err := session.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: r.URI}); err != nil || len(read.Contents) == 0 {
			t.Errorf("%s: %v", r.URI, err)
		}
	}
}

func TestHundredsOfToolsBehindTheGateway(t *testing.T) {
	t.Parallel()
	python, model, set, u := testkit.Program(t, "python3"), testkit.Model(t), eval.Tools(t, "livemcp"), newUser(t)
	replay, catalogue := testkit.Shared(t, "tools", "replay_backend.py"), testkit.Shared(t, "data", "retrieval", "livemcp", "tools.jsonl")
	servers := object{}
	for _, e := range set.Records.Entities {
		servers[e.Properties.Get("server")] = object{"command": python, "args": []string{replay, catalogue, e.Properties.Get("server")}}
	}
	u.front(servers, "REPLAY_PAGE=10", "SEXTANT_EMBEDDING_PROVIDER=builtin", "SEXTANT_MODEL_DIR="+model, "SEXTANT_DISCOVERY_LIMIT=0")
	session := u.connect(&sdk.CommandTransport{Command: u.command("sextant", "stdio")})
	for deadline := time.Now().Add(10 * time.Minute); strings.Contains(u.call(session, "search_capabilities", object{"query": "file"}), "Note:"); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatal(u.call(session, "search_capabilities", object{"query": "file"}))
		}
	}
	if listed := u.call(session, "list_capabilities", nil); !strings.HasPrefix(listed, "# 527 tools on") {
		t.Errorf("%.200s", listed)
	}
	if tools, err := session.ListTools(t.Context(), nil); err != nil || len(tools.Tools) >= 20 {
		t.Errorf("the tool list is %v, %v", tools, err)
	}

	tokenizer, err := assemble.NewTokenizer("")
	u.check(err)
	hit := regexp.MustCompile("(?m)^- `([^`(]+)")
	var sizes []int
	var nDCG float64
	for _, q := range set.Questions {
		sizes = append(sizes, tokenizer.Count(u.call(session, "search_capabilities", object{"query": q.Query})))
		var ranked []string
		for _, m := range hit.FindAllStringSubmatch(u.call(session, "search_capabilities", object{"query": q.Query, "limit": 10}), -1) {
			ranked = append(ranked, "tool:"+m[1])
		}
		nDCG += q.NDCG(ranked, 10) / float64(len(set.Questions))
	}
	slices.Sort(sizes)
	t.Logf("nDCG@10 is %.3f; an answer has %d tokens at the median, and %d at most", nDCG, sizes[len(sizes)/2], slices.Max(sizes))
	if nDCG < 0.43 || sizes[len(sizes)/2] >= 400 {
		t.Error("want an nDCG of 0.43, in under 400 tokens")
	}
}
