package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/testkit"
)

// realServers returns the command lines of five servers, which keep their files in dir.
func realServers(t testing.TB, dir string) map[string][]string {
	node := testkit.Program(t, "node")
	return map[string][]string{
		"everything": {node, nodeServer(t, "everything")},
		"files":      {node, nodeServer(t, "filesystem"), dir},
		"memory":     {"env", "MEMORY_FILE_PATH=" + filepath.Join(dir, "memory.jsonl"), node, nodeServer(t, "memory")},
		"git":        {testkit.Python(t, "mcp-server-git")},
		"time":       {testkit.Python(t, "mcp-server-time")},
	}
}

// frontReal puts them behind Sextant.
func (u *user) frontReal(servers map[string][]string) {
	entries := object{}
	for name, line := range servers {
		entries[name] = object{"command": line[0], "args": line[1:]}
	}
	u.front(entries, "TG_LOOP_GUARD=0")
}

// playground gives those servers the same files each time.
func playground(t testing.TB, dir string) {
	if err := os.RemoveAll(dir); err != nil || os.MkdirAll(dir, 0o700) != nil {
		t.Fatal("the folder cannot be made anew", err)
	}
	testkit.Commit(t, dir, "Start", map[string]string{"a.txt": "one\ntwo\n", "b.txt": "\n", "dot.png": "\x89PNG", ".gitignore": "memory.jsonl\n"})
}

// argumentsIn gives, by an argument's name or by a tool's and its own, a value that the real servers take.
func argumentsIn(dir string) object {
	file := filepath.Join(dir, "a.txt")
	return object{
		"path": file, "paths": []string{file, filepath.Join(dir, "b.txt")}, "content": "one\nthree\n", "pattern": "*.txt",
		"edits": []object{{"oldText": "one", "newText": "uno"}}, "source": filepath.Join(dir, "b.txt"), "destination": filepath.Join(dir, "moved.txt"),
		"read_media_file.path": filepath.Join(dir, "dot.png"), "create_directory.path": filepath.Join(dir, "new"),
		"list_directory.path": dir, "list_directory_with_sizes.path": dir, "search_files.path": dir, "directory_tree.path": filepath.Join(dir, "new"),
		"repo_path": dir, "target": "HEAD", "revision": "HEAD", "message": "héllo <b>", "files": []string{"a.txt"}, "branch_name": "topic", "branch_type": "local",
		"timezone": "Asia/Tokyo", "source_timezone": "UTC", "target_timezone": "Asia/Tokyo", "time": "12:00",
		"entities": []object{{"name": "orders", "entityType": "table", "observations": []string{"is large"}}}, "names": []string{"orders"}, "query": "orders",
		"relations": []object{{"from": "orders", "to": "orders", "relationType": "is"}}, "entityNames": []string{"none"},
		"observations": []object{{"entityName": "orders", "contents": []string{"is old"}}}, "deletions": []object{{"entityName": "orders", "observations": []string{"is old"}}},
		"a": 2, "b": 3.5, "messageType": "error", "location": "Chicago", "duration": 0.1, "steps": 1, "data": "data:text/plain,hello", "topic": "tides",
	}
}

func (u *user) throughClient(client []string, steps []object, command ...string) []gjson.Result {
	u.t.Helper()
	text, err := json.Marshal(steps)
	u.check(err)
	out, err := u.command(client[0], slices.Concat(client[1:], []string{string(text), "stdio"}, command)...).Output()
	results := gjson.GetBytes(out, "results").Array()
	if err != nil || len(results) != len(steps) {
		u.t.Fatalf("%v: %v in %.2000s", command, err, out)
	}
	return results
}

// everyRequest lists a request for each tool, resource and prompt of a server, as it is made directly and through Sextant.
func (u *user) everyRequest(name string, line []string, values object) (direct, through []object) {
	ctx := u.t.Context()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}).
		Connect(ctx, &sdk.CommandTransport{Command: u.command(line[0], line[1:]...)}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	u.check(err)
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		u.check(err)
		// The first tells of its own process, and the second cannot be called directly without a task.
		if tool.Name == "get-env" || tool.Name == "simulate-research-query" || strings.HasPrefix(tool.Name, "toggle-") { // these leave timers running
			continue
		}
		args := object{}
		properties, _ := tool.InputSchema.(object)["properties"].(object)
		for argument := range properties {
			for _, key := range []string{argument, tool.Name + "." + argument} {
				if value, ok := values[key]; ok {
					args[argument] = value
				}
			}
		}
		direct = append(direct, object{"name": tool.Name, "arguments": args})
		through = append(through, object{"name": "call_tool", "arguments": object{"tool": "mcp__" + name + "__" + tool.Name, "args": args, "raw": true}})
	}
	offers := session.InitializeResult().Capabilities
	if offers.Resources != nil {
		for resource, err := range session.Resources(ctx, nil) {
			u.check(err)
			direct, through = append(direct, object{"uri": resource.URI}), append(through, object{"uri": resource.URI})
		}
	}
	if offers.Prompts != nil {
		for prompt, err := range session.Prompts(ctx, nil) {
			u.check(err)
			args := object{"city": "Oslo", "department": "Sales", "name": "Any", "resourceType": "Text", "resourceId": "1"}
			direct, through = append(direct, object{"prompt": prompt.Name, "arguments": args}), append(through, object{"prompt": name + "__" + prompt.Name, "arguments": args})
		}
	}
	return direct, through
}

func TestRepliesThroughTheGatewayEqualDirectOnes(t *testing.T) {
	t.Parallel()
	client, u, dir := typeScriptClient(t), newUser(t), filepath.Join(t.TempDir(), "play")
	playground(t, dir)
	servers := realServers(t, dir)
	u.frontReal(servers)
	var want []gjson.Result
	var steps []object
	for _, name := range []string{"everything", "git", "memory", "time", "files"} {
		direct, through := u.everyRequest(name, servers[name], argumentsIn(dir))
		want, steps = append(want, u.throughClient(client, direct, servers[name]...)...), append(steps, through...)
	}
	playground(t, dir)
	research := object{"name": "call_tool", "arguments": object{"tool": "simulate-research-query", "args": object{"topic": "tides"}}}
	got := u.throughClient(client, append(steps, research), "sextant", "stdio")
	mentions(t, got[len(steps)].Get("text").Str, "Research Report: tides")

	moment := regexp.MustCompile(`\d+:\d\d:\d\d|\b[0-9a-f]{40}\b|\d{4}-\d\d-\d\d|\b(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day`)
	plain := func(r gjson.Result) object {
		whole, _ := gjson.Parse(moment.ReplaceAllString(r.Get("whole").Raw, "")).Value().(object)
		whole["isError"] = r.Get("isError").Bool() // which is false if it is left out
		delete(whole, "cacheScope")                // Sextant's own advice not to share a resource
		delete(whole, "ttlMs")
		return whole
	}
	failed := 0
	for i, step := range steps {
		if diff := cmp.Diff(plain(want[i]), plain(got[i])); diff != "" {
			t.Errorf("%v (-direct +through):\n%s", step, diff)
		}
		if want[i].Get("isError").Bool() {
			failed++
		}
	}
	if t.Logf("compared %d replies, %d of them errors", len(steps), failed); len(steps) < 50 || failed > 5 {
		t.Error("too few requests did their work")
	}
}

func TestOfficialClientsTakeOddAnswers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.front(object{"odd": object{"command": testkit.Python(t, "python"), "args": []string{filepath.Join(testkit.Root(), "cmd", "sextant", "testdata", "gateway", "odd.py")}}})
	for _, client := range [][]string{typeScriptClient(t), pythonClient(t)} {
		got := u.throughClient(client, []object{{"uri": "file:///empty"}, {"name": "call_tool", "arguments": object{"tool": "rows"}}}, "sextant", "stdio")
		if got[0].Get("whole.contents.0.text").Raw != `""` || got[1].Get("text").Str != "[1, 2]" {
			t.Errorf("%s got %v", client[0], got)
		}
	}
}

func TestStartedAsAnotherGatewayIs(t *testing.T) {
	t.Parallel()
	u, file := newUser(t), filepath.Join(t.TempDir(), "theirs.json")
	mentions(t, u.run(""), "Usage:")
	u.check(os.WriteFile(file, []byte(`{"backends": {}}`), 0o600))
	u.env = append(u.env, "TOOL_COMPASS_CONFIG="+file)
	if shown := u.run("", "config", "show"); !regexp.MustCompile(`default_top_k\W+5\b`).MatchString(shown) || !regexp.MustCompile(`sync_check_on_startup\W+true`).MatchString(shown) {
		t.Errorf("the settings are:\n%s", shown)
	}
	mentions(t, u.call(u.connect(&sdk.CommandTransport{Command: u.command("sextant")}), "list_capabilities", nil), "no server is configured")

	u.env = append(u.env, "PORT=0")
	server := u.command("sextant")
	out, err := server.StdoutPipe()
	u.check(err)
	u.check(server.Start())
	defer kill(server)
	first := make([]byte, len("Sextant is serving"))
	if _, err := out.Read(first); err != nil || string(first) != "Sextant is serving" {
		t.Errorf("with PORT it printed %q, %v", first, err)
	}
}
