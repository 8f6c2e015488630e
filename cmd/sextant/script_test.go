package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sextant/sextant/internal/query"
)

// TestScripts runs the scenarios in testdata/script. Besides testscript's own commands they have:
//
//	exits N ARG...           run sextant, and want that exit status
//	serve ARG...             start a server, and set $URL
//	http STATUS PATH [FILE]  GET from it, or POST the file, and want that status
//	agree TOOL NAME=VALUE... ask by MCP, REST and the command, want one answer, and print it
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment(filepath.Join(env.WorkDir, ".home"))...)
			env.Values["env"] = slices.Clone(env.Vars)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "serve": serveScript, "http": httpScript, "agree": agree,
		},
		RequireExplicitExec: true,
	})
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("sextant", args[1:]...); strconv.Itoa(exitStatus(err)) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

func sextantIn(ts *testscript.TestScript, args ...string) *exec.Cmd {
	cmd := exec.Command("sextant", args...)
	cmd.Env, cmd.Dir = ts.Value("env").([]string), ts.MkAbs(".")
	return cmd
}

func serveScript(ts *testscript.TestScript, _ bool, args []string) {
	cmd := sextantIn(ts, append([]string{"serve", "--port=0", "--json"}, args...)...)
	var log bytes.Buffer
	cmd.Stderr = &log
	address, err := start(cmd)
	ts.Check(err)
	ts.Setenv("URL", address)
	ts.Defer(func() {
		if err := stop(cmd); err != nil {
			ts.Fatalf("the server: %v\n%s", err, &log)
		}
	})
}

func httpScript(ts *testscript.TestScript, _ bool, args []string) {
	method, body := "GET", ""
	if len(args) > 2 {
		method, body = "POST", ts.ReadFile(args[2])
	}
	status, reply, err := request(method, ts.Getenv("URL")+args[1], body)
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), reply)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("want status %s, got %d: %s", args[0], status, reply)
	}
}

// agree, when negated, wants all three to refuse, with one message.
func agree(ts *testscript.TestScript, refused bool, args []string) {
	q := query.Questions[slices.IndexFunc(query.Questions, func(q query.Question) bool { return q.Tool == args[0] })]
	arguments, parameters, line := map[string]any{}, url.Values{}, []string{q.Command}
	for _, pair := range args[1:] {
		name, value, _ := strings.Cut(pair, "=")
		arguments[name], parameters[name], line = value, []string{value}, append(line, "--"+pair)
	}

	ctx := context.Background()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, &sdk.SSEClientTransport{Endpoint: ts.Getenv("URL") + "/mcp"}, nil)
	ts.Check(err)
	defer session.Close()
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: q.Tool, Arguments: arguments})
	ts.Check(err)
	text := strings.TrimSuffix(result.Content[0].(*sdk.TextContent).Text, "\n")

	status, body, err := request("GET", ts.Getenv("URL")+q.Route+"?"+parameters.Encode(), "")
	ts.Check(err)
	printed, commandErr := sextantIn(ts, line...).CombinedOutput()
	printedJSON, _ := sextantIn(ts, append(line, "--json")...).Output()

	if result.IsError != refused || (status != 200) != refused || (commandErr != nil) != refused {
		ts.Fatalf("isError %v, status %d, command %v:\n%s", result.IsError, status, commandErr, text)
	}
	if refused && !strings.Contains(string(printed), text) || !refused && string(printed) != text+"\n" {
		ts.Fatalf("MCP said:\n%s\nThe command said:\n%s", text, printed)
	}
	if string(printedJSON) != body+"\n" {
		ts.Fatalf("REST said:\n%s\nThe command said:\n%s", body, printedJSON)
	}
	fmt.Fprintf(ts.Stdout(), "%s\n%s\n", text, body)
}
