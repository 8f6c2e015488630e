package main

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/assemble"
)

// BenchmarkEverydayTasks does small tasks on five real servers, directly and through the gateway. Its stand-in for a
// model calls a tool only once the gateway has shown the tool's name with each argument that the task needs.
// Until then it searches, and then asks for a description. Tokens count the tool lists and instructions once.
func BenchmarkEverydayTasks(b *testing.B) {
	u, dir := newUser(b), filepath.Join(b.TempDir(), "play")
	playground(b, dir)
	servers, values := realServers(b, dir), argumentsIn(dir)
	u.frontReal(servers)
	tokenizer, err := assemble.NewTokenizer("")
	u.check(err)
	tokens := func(parts ...any) int {
		text, err := json.Marshal(parts)
		u.check(err)
		return tokenizer.Count(string(text))
	}
	open := func(line ...string) (*sdk.ClientSession, []*sdk.Tool, int) {
		session := u.connect(&sdk.CommandTransport{Command: u.command(line[0], line[1:]...)})
		list, err := session.ListTools(b.Context(), nil)
		u.check(err)
		var given []any // what a model is shown of them
		for _, t := range list.Tools {
			given = append(given, object{"name": t.Name, "description": t.Description, "input_schema": t.InputSchema})
		}
		return session, list.Tools, tokens(given, session.InitializeResult().Instructions)
	}
	sessions, direct := map[string]*sdk.ClientSession{}, 0
	for name, line := range servers {
		session, _, cost := open(line...)
		sessions[name], direct = session, direct+cost
	}
	gateway, listed, through := open("sextant", "stdio")
	var shown string
	for _, t := range listed {
		shown += t.Description + "\n"
	}

	tasks := []struct{ words, server, tool, arguments string }{
		{"what is uncommitted in the repository", "git", "git_status", "repo_path"},
		{"show recent commits", "git", "git_log", "repo_path"},
		{"show the last commit", "git", "git_show", "repo_path revision"},
		{"read a file", "files", "read_text_file", "path"},
		{"write a file", "files", "write_file", "path content"},
		{"remember a fact", "memory", "create_entities", "entities"},
		{"look up what is remembered", "memory", "search_nodes", "query"},
		{"what time is it in Tokyo", "time", "get_current_time", "timezone"},
		{"convert a time to another zone", "time", "convert_time", "source_timezone time target_timezone"},
		{"add two numbers", "everything", "get-sum", "a b"},
	}
	calls := 0
	ask := func(tool string, args object) string {
		answer := u.call(gateway, tool, args)
		calls, through = calls+1, through+tokens(tool, args, answer)
		return answer
	}
	for _, task := range tasks {
		args := object{}
		for name := range strings.FieldsSeq(task.arguments) {
			args[name] = values[name]
		}
		known := func() bool {
			return slices.ContainsFunc(regexp.MustCompile(`\b`+task.tool+`\([^)]*`).FindAllString(shown, -1), func(signature string) bool {
				return !slices.ContainsFunc(slices.Collect(maps.Keys(args)), func(name string) bool {
					_, nested := args[name].([]object) // whose members must have been shown too
					return !strings.Contains(signature, name) || nested && !strings.Contains(signature, "{")
				})
			})
		}
		if !known() && !strings.Contains(shown, task.tool) {
			shown += ask("search_capabilities", object{"query": task.words})
		}
		if !known() {
			shown += ask("describe_tool", object{"server": task.server, "tool": task.tool})
		}
		ask("call_tool", object{"server": task.server, "tool": task.tool, "args": args})
		direct += tokens(task.tool, args, u.call(sessions[task.server], task.tool, args))
	}
	b.ReportMetric(float64(calls)/float64(len(tasks)), "calls/task")
	b.ReportMetric(float64(through), "tokens")
	b.ReportMetric(float64(direct), "tokens-direct")
	b.ReportMetric(0, "ns/op")
}
