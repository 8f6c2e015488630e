package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/editor/hook"
	"github.com/sextant/sextant/internal/workspace/config"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCommand(t *testing.T) {
	for input, want := range map[string]string{
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls","timeout":5}}`: "ls",
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`:            "",
		`{"tool_name":"mcp__x__run","tool_input":{"command":["ls"]}}`:                                   "",
	} {
		if got, err := hook.Command(strings.NewReader(input)); got != want || err != nil {
			t.Errorf("%s: %q, %v", input, got, err)
		}
	}
}

func TestMatch(t *testing.T) {
	c := &config.Config{}
	c.DataDir, c.Backends = t.TempDir(), []config.Backend{{Name: "s", DenyTools: []string{"drop_*"}}}
	store, err := catalog.Open(t.Context(), catalog.Options{Dir: c.DataDir})
	check(t, err)
	defer store.Close()
	list := func(b *config.Backend, names string) {
		var l backend.Listing
		for name := range strings.FieldsSeq(names) {
			l.Tools = append(l.Tools, backend.Tool{Name: name})
		}
		_, err := store.Commit(t.Context(), ingest.Import{Batch: backend.Batch(b, l)})
		check(t, err)
	}
	expect := func(command, want string) {
		if _, got, err := hook.Match(t.Context(), store, c, command); got != want || err != nil {
			t.Errorf("%s: %q, %v", command, got, err)
		}
	}
	list(&c.Backends[0], "create_issue search drop_table")
	list(&config.Backend{Name: "foreign"}, "send_message")
	expect("cd x && python tools/create_issue.py", "create_issue")
	for _, command := range []string{"./recreate_issue", "create_issues", "apt search x", "drop_table", "send_message", "sextant tools call create_issue", "late_comer"} {
		expect(command, "")
	}
	list(&c.Backends[0], "late_comer")
	expect("late_comer", "late_comer")
}

func TestInstallKeepsOtherHooks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	check(t, os.WriteFile(path, []byte(`{"model": "m", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
		{"type": "command", "command": "lint"}, {"type": "command", "command": "/old/sextant tools hook"}]}]}}`), 0o600))
	for _, step := range []struct {
		command string
		changes bool
	}{{"sextant tools hook", true}, {"sextant tools hook", false}, {"sextant tools hook --mode deny", true}, {"", true}, {"", false}} {
		changed, err := hook.Install(path, step.command)
		check(t, err)
		data, err := os.ReadFile(path)
		check(t, err)
		if text := string(data); changed != step.changes || strings.Count(text, "tools hook") != min(len(step.command), 1) ||
			!strings.Contains(text, step.command) || !strings.Contains(text, `"lint"`) || !strings.Contains(text, `"model": "m"`) {
			t.Fatalf("%q changed it: %v\n%s", step.command, changed, text)
		}
	}
}
