package adopt

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/text/jsonc"
)

// ClaudeSettings returns the file of Claude Code's settings for the user.
func ClaudeSettings() (string, error) {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return filepath.Join(dir, "settings.json"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".claude", "settings.json"), err
}

// restriction is a limit that an editor puts on servers by name. Behind Sextant it would no longer hold.
type restriction struct {
	servers string // a pattern for their names, as they are written in a tool's
	reason  string
}

// restrictions lists them by editor.
type restrictions map[string][]restriction

// on says why a server must stay in its editor, or returns "".
func (r restrictions) on(editor, server string) string {
	for _, limit := range r[editor] {
		if matched, _ := path.Match(limit.servers, inToolName(server)); matched {
			return limit.reason
		}
	}
	return ""
}

func inToolName(server string) string { return notInName.ReplaceAllString(server, "_") }

func findRestrictions(root string) restrictions {
	userFile := func(name string) string {
		e, _ := editor.Lookup(name)
		file, _ := e.UserFile() // without a home there are no such files
		return file
	}
	settings, _ := ClaudeSettings()
	claude := readRestrictions(root, userFile("claude"), settings,
		filepath.Join(root, ".claude", "settings.json"), filepath.Join(root, ".claude", "settings.local.json"))
	devin := readRestrictions(root, filepath.Join(filepath.Dir(userFile("devin")), "config.json"),
		filepath.Join(root, ".devin", "config.json"), filepath.Join(root, ".devin", "config.local.json"))
	return restrictions{"claude": claude, "devin": devin, "windsurf": devin} // Devin runs Windsurf's servers too
}

func readRestrictions(root string, files ...string) (found []restriction) {
	for _, name := range files {
		file, err := jsonc.Read(name)
		if err != nil {
			continue // the editor cannot apply it either
		}
		whole := gjson.ParseBytes(compact(file.Bytes()))
		off := whole.Get("disabledMcpjsonServers").Array()
		for folder, project := range whole.Get("projects").Map() {
			if off = append(off, project.Get("disabledMcpServers").Array()...); resolved(folder) == resolved(root) {
				off = append(off, project.Get("disabledMcpjsonServers").Array()...)
			}
		}
		for _, server := range off {
			found = append(found, restriction{inToolName(server.Str), "it is turned off for a project in Claude Code"})
		}
		for _, rule := range append(whole.Get("permissions.deny").Array(), whole.Get("permissions.ask").Array()...) {
			if servers := serversIn(rule.Str); servers != "" {
				found = append(found, restriction{servers, "a deny or ask rule in " + name + " covers it, and would no longer apply"})
			}
		}
	}
	return found
}

// serversIn returns a pattern for the servers whose tools a permission rule may
// match, or "" for none. A star in a rule can stand for any part of mcp__SERVER__TOOL.
func serversIn(rule string) string {
	rest, named := strings.CutPrefix(rule, "mcp__")
	if !named && !strings.HasPrefix(rule, "*") || strings.Trim(rest, "*_") == "" { // a rule for all tools covers Sextant's too
		return ""
	}
	if server, _, ok := strings.Cut(rest, "__"); ok && named {
		return server
	}
	if start, _, ok := strings.Cut(rest, "*"); ok {
		return start + "*"
	}
	return rest
}
