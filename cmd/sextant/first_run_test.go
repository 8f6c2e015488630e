package main

import (
	"bufio"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/testkit"
)

const twoTables = `{"kind":"entity","urn":"table:invoices","type":"table","name":"invoices","description":"Money that customers owe us"}
{"kind":"entity","urn":"table:sensors","type":"table","name":"sensors","description":"Greenhouse temperature readings"}`

func TestEmptyServerSaysWhatToDoNext(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cmd := u.command("sextant", "serve", "--port=0")
	out, err := cmd.StdoutPipe()
	u.check(err)
	u.check(cmd.Start())
	var said string
	for lines := bufio.NewScanner(out); !strings.Contains(said, "--demo") && lines.Scan(); {
		said += lines.Text() + "\n"
	}
	u.check(stop(cmd))
	if !regexp.MustCompile(`(?s)"url": "http://127.0.0.1:\d+/mcp".*sextant connect cursor.*empty.*sextant ingest PATH`).MatchString(said) {
		t.Errorf("it said:\n%s", said)
	}
}

// An editor starts the entry from another folder, with another environment.
func TestPrintedEntryWorks(t *testing.T) {
	t.Parallel()
	u, data := newUser(t), t.TempDir()
	u.env = append(u.env, "SEXTANT_DATA="+data)
	u.run(twoTables, "ingest", "-")
	var file struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	u.check(json.Unmarshal([]byte(u.run("", "connect", "cursor")), &file))

	editor, entry := newUser(t), file.MCPServers["sextant"]
	cmd := editor.command(entry.Command, entry.Args...)
	cmd.Dir = t.TempDir()
	session := editor.connect(&sdk.CommandTransport{Command: cmd})
	if got := editor.call(session, "search_entities", map[string]any{"text": "invoices"}); !strings.Contains(got, "table:invoices") {
		t.Errorf("it found:\n%s", got)
	}
}

func TestCommandEmbedsWhenNoServerDoes(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "SEXTANT_EMBEDDING_PROVIDER=builtin", "SEXTANT_MODEL_DIR="+testkit.Model(t))
	u.run(twoTables, "ingest", "-")
	if status := u.run("", "status", "--json"); strings.Contains(status, `"pending_embeddings":0`) {
		t.Errorf("ingest waited for vectors: %s", status)
	}
	got := u.run("", "search", "unpaid bills", "--mode=semantic", "--wait=5m")
	if !strings.Contains(got, "table:invoices") || strings.Contains(got, "keywords") {
		t.Errorf("it found:\n%s", got)
	}
	if status := u.run("", "status", "--json"); !strings.Contains(status, `"pending_embeddings":0`) {
		t.Errorf("the vectors were not kept: %s", status)
	}
}
