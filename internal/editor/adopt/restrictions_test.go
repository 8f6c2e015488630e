package adopt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAGuardedServerStays(t *testing.T) {
	hook := func(matcher string) string {
		return fmt.Sprintf(`{"hooks": {"PreToolUse": [{"matcher": %q, "hooks": [{"type": "command", "command": "exit 2"}]}]}}`, matcher)
	}
	for _, c := range []struct{ editor, file, text, stay string }{
		{"claude", "settings.json", `{"deniedMcpServers": [{"serverName": "db"}]}`, "db"},
		{"claude", "shop/.claude/settings.local.json", `{"deniedMcpServers": [{"serverCommand": ["run", "db"]}]}`, "db"},
		{"claude", "settings.json", `{"deniedMcpServers": [{"serverUrl": "https://*.example.com/*"}]}`, "web"},
		{"claude", "settings.json", `{"allowedMcpServers": []}`, "db web"},
		{"claude", "settings.json", hook("mcp__db__.*"), "db"},
		{"claude", "settings.json", hook("Bash|mcp__web__fetch"), "web"},
		{"claude", "settings.json", hook("^mcp__(db|other)__drop"), "db"},
		{"claude", "settings.json", hook("mcp__.*__write.*"), "db web"},
		{"claude", "settings.json", hook("delete_.*"), "db web"},
		{"claude", "settings.json", hook("mcp__(?!web).*"), "db web"},
		{"claude", "settings.json", hook("Edit|Write"), ""},
		{"claude", "settings.json", hook("Notebook.*"), ""},
		{"claude", "settings.json", hook("*"), ""},
		{"claude", "agents/reader.md", "---\nname: reader\ntools:\n  - mcp__db__query\n---\nNever use mcp__web__fetch.\n", "db"},
		{"cursor", ".cursor/cli-config.json", `{"permissions": {"deny": ["Mcp(db:delete_*)", "Shell(rm)"]}}`, "db"},
		{"cursor", "shop/.cursor/cli.json", `{"permissions": {"deny": ["Mcp(*:delete)"]}}`, "db web"},
		{"cursor", ".cursor/hooks.json", `{"hooks": {"beforeMCPExecution": [{"command": "./guard"}]}}`, "db web"},
		{"windsurf", ".codeium/windsurf/hooks.json", `{"hooks": {"pre_mcp_tool_use": [{"command": "./guard"}]}}`, "db web"},
	} {
		h := newHome(t)
		h.servers(c.editor, `"db": {"command": "run", "args": ["db"]}, "web": {"url": "https://mcp.example.com/mcp"}`)
		file := write(filepath.Join(os.Getenv("HOME"), c.file), c.text)
		var stay []string
		for _, s := range h.run().Sources[0].Servers {
			if s.Stays != "" {
				stay = append(stay, s.Name)
				h.has(s.Stays, file)
			}
		}
		if strings.Join(stay, " ") != c.stay {
			t.Errorf("%s: %v stay, want %q", c.text, stay, c.stay)
		}
	}
}

func TestARegisteredOAuthClientStays(t *testing.T) {
	h := newHome(t)
	h.servers("claude", `"own": {"url": "https://a.example.com", "oauth": {"clientId": "c", "callbackPort": 8976}}, "any": {"url": "https://b.example.com", "oauth": {"callbackPort": 8976}}`)
	h.run()
	h.has(read(h.file("claude")), `"own"`, `!"any"`)
}

func TestThePlanListsWhatNamesAMovedTool(t *testing.T) {
	h := newHome(t)
	h.servers("claude", `"clock": {"command": "x"}`)
	write(filepath.Join(os.Getenv("HOME"), "settings.json"), `{"permissions": {"allow": ["mcp__clock", "mcp__clockwork__wind"]}}`)
	write(filepath.Join(h.Root, ".claude", "skills", "stamp", "SKILL.md"), "---\nname: stamp\nallowed-tools: mcp__clock__now\n---\nCall mcp__clock__now.\n")
	var got []string
	for _, use := range h.run().Sources[0].Servers[0].Uses {
		got = append(got, fmt.Sprint(filepath.Base(use.File), ":", use.Line, " ", use.Name, " ", use.Allows))
	}
	if want := "settings.json:1 mcp__clock true, SKILL.md:3 mcp__clock__now true, SKILL.md:5 mcp__clock__now false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestGuardsOfOtherProjectsAndOfPluginsCount(t *testing.T) {
	h, other, plugin := newHome(t), t.TempDir(), t.TempDir()
	write(h.file("claude"), fmt.Sprintf(`{"mcpServers": {"db": {"command": "x"}, "web": {"command": "y"}, "clock": {"command": "z"}}, "projects": {%q: {}}}`, other))
	write(filepath.Join(other, ".claude", "settings.json"), `{"permissions": {"deny": ["mcp__db__drop"]}}`)
	write(filepath.Join(os.Getenv("HOME"), "plugins", "installed_plugins.json"), fmt.Sprintf(`{"version": 2, "plugins": {"guard@market": [{"installPath": %q}]}}`, plugin))
	write(filepath.Join(plugin, "hooks", "hooks.json"), `{"hooks": {"PreToolUse": [{"matcher": "mcp__web__.*"}]}}`)
	h.run()
	h.has(read(h.file("claude")), `"db"`, `"web"`, `!"clock"`)
}
