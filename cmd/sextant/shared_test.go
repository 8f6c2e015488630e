package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestProcessesShareADataFolder(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	stdio := func() (*exec.Cmd, *sdk.ClientSession) {
		cmd := u.command("sextant", "stdio")
		return cmd, u.connect(&sdk.CommandTransport{Command: cmd})
	}
	table := func(name string) string {
		return fmt.Sprintf(`{"kind":"entity","urn":"table:%s","type":"table","name":"%[1]s"}
{"kind":"edge","source_urn":"table:root","target_urn":"table:%[1]s","type":"feeds"}`, name)
	}
	sees := func(name string, sessions ...*sdk.ClientSession) {
		t.Helper()
		for i, session := range sessions {
			for tool, args := range map[string]map[string]any{"search_entities": {"text": name}, "impact": {"urn": "table:root"}} {
				if got := u.call(session, tool, args); !strings.Contains(got, "table:"+name) {
					t.Errorf("%s of reader %d lacks %s:\n%s", tool, i, name, got)
				}
			}
		}
	}

	u.run(table("alpha"), "ingest", "-")
	firstProcess, first := stdio()
	sees("alpha", first) // so the first owns the index
	_, second := stdio()
	server, url := u.serve()
	remote := u.connect(&sdk.StreamableClientTransport{Endpoint: url + "/mcp"})

	u.run(table("bravo"), "ingest", "-")
	sees("bravo", first, second, remote)

	if status, reply, err := request("POST", url+"/v1/batch", table("charlie")); status != 200 {
		t.Fatal(status, reply, err)
	}
	sees("charlie", first, second, remote)
	if got := u.run("", "search", "charlie"); !strings.Contains(got, "table:charlie") {
		t.Errorf("the command found:\n%s", got)
	}

	u.check(firstProcess.Process.Kill())
	sees("charlie", remote) // so the server, or the second, has taken over
	u.run(table("delta"), "ingest", "-")
	sees("delta", second, remote)

	u.check(stop(server))
	u.run(table("echo"), "ingest", "-")
	sees("echo", second)
}
