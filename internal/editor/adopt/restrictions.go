package adopt

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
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

// managedSettings returns the files of Claude Code's settings that an administrator keeps.
func managedSettings() []string {
	dir := "/etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/ClaudeCode"
	case "windows":
		dir = `C:\Program Files\ClaudeCode`
	}
	parts, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // the pattern is sound
	return append(parts, filepath.Join(dir, "managed-settings.json"))
}

// userFolder returns the folder of an editor's list of servers. Without a home there is none, and nothing is found.
func userFolder(name string) string {
	e, _ := editor.Lookup(name)
	file, _ := e.UserFile()
	return filepath.Dir(file)
}

// restriction is a limit that an editor puts on some servers. Behind Sextant it would no longer hold.
type restriction struct {
	// covers is given a server's name as it is written in a tool's.
	covers func(server string, e entry) bool
	reason string
}

func byName(pattern string) func(string, entry) bool {
	return func(server string, _ entry) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(server))
		return matched
	}
}

// restrictions lists them by editor.
type restrictions map[string][]restriction

// on says why a server must stay in its editor, or returns "".
func (r restrictions) on(editor, server string, e entry) string {
	for _, limit := range r[editor] {
		if limit.covers(inToolName(server), e) {
			return limit.reason
		}
	}
	return ""
}

func inToolName(server string) string { return notInName.ReplaceAllString(server, "_") }

func findRestrictions(root string, uses []Use) restrictions {
	settings, _ := ClaudeSettings()
	state := filepath.Join(userFolder("claude"), ".claude.json")
	files := slices.Concat(managedSettings(), []string{state, settings}, projectSettings(root), pluginHooks(filepath.Dir(settings)))
	for _, folder := range slices.Sorted(maps.Keys(readJSON(state).Get("projects").Map())) { // a user's servers run in each of them
		if resolved(folder) != resolved(root) {
			files = append(files, projectSettings(folder)...)
		}
	}
	claude := readRestrictions(root, files...)
	for _, use := range uses {
		if use.confines {
			claude = append(claude, restriction{byName(use.server), use.File + " gives or denies its tools by name, which would no longer work"})
		}
	}
	devin := readRestrictions(root, filepath.Join(userFolder("devin"), "config.json"),
		filepath.Join(root, ".devin", "config.json"), filepath.Join(root, ".devin", "config.local.json"),
		filepath.Join(userFolder("windsurf"), "hooks.json"), filepath.Join(root, ".windsurf", "hooks.json"))
	cursor := readRestrictions(root, filepath.Join(userFolder("cursor"), "cli-config.json"), filepath.Join(root, ".cursor", "cli.json"),
		filepath.Join(userFolder("cursor"), "hooks.json"), filepath.Join(root, ".cursor", "hooks.json"))
	return restrictions{"claude": claude, "cursor": cursor, "devin": devin, "windsurf": devin} // Devin runs Windsurf's servers too
}

func projectSettings(folder string) []string {
	return []string{filepath.Join(folder, ".claude", "settings.json"), filepath.Join(folder, ".claude", "settings.local.json")}
}

// pluginHooks lists the files that may hold the hooks of the plugins that Claude Code has installed.
func pluginHooks(claudeFolder string) (files []string) {
	for _, installs := range readJSON(filepath.Join(claudeFolder, "plugins", "installed_plugins.json")).Get("plugins").ForEach {
		for _, install := range installs.Array() {
			folder := install.Get("installPath").Str
			manifest := filepath.Join(folder, ".claude-plugin", "plugin.json")
			files = append(files, manifest, filepath.Join(folder, "hooks", "hooks.json"))
			for _, named := range readJSON(manifest).Get("hooks").Array() {
				if named.Type == gjson.String {
					files = append(files, filepath.Join(folder, named.Str))
				}
			}
		}
	}
	return files
}

// readJSON gives nothing for a file that cannot be read, since the editor cannot apply it either.
func readJSON(name string) gjson.Result {
	file, err := jsonc.Read(name)
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(compact(file.Bytes()))
}

func readRestrictions(root string, files ...string) (found []restriction) {
	for _, name := range files {
		whole := readJSON(name)
		off := whole.Get("disabledMcpjsonServers").Array()
		for folder, project := range whole.Get("projects").Map() {
			if off = append(off, project.Get("disabledMcpServers").Array()...); resolved(folder) == resolved(root) {
				off = append(off, project.Get("disabledMcpjsonServers").Array()...)
			}
		}
		for _, server := range off {
			found = append(found, restriction{byName(inToolName(server.Str)), "it is turned off for a project in Claude Code"})
		}
		for _, rule := range append(whole.Get("permissions.deny").Array(), whole.Get("permissions.ask").Array()...) {
			if servers := serversIn(rule.Str); servers != "" {
				found = append(found, restriction{byName(servers), "a deny or ask rule in " + name + " covers it, and would no longer apply"})
			}
		}
		for _, rule := range whole.Get("deniedMcpServers").Array() {
			found = append(found, restriction{deniedBy(rule), "deniedMcpServers in " + name + " blocks it, and would no longer apply"})
		}
		if whole.Get("allowedMcpServers").IsArray() {
			found = append(found, restriction{byName("*"), "allowedMcpServers in " + name + " decides which servers run, and would see only Sextant"})
		}
		found = append(found, hookRestrictions(name, whole.Get("hooks"))...)
	}
	return found
}

// deniedBy reads an item of deniedMcpServers, which gives a name, a whole command line or a pattern for a URL.
func deniedBy(rule gjson.Result) func(string, entry) bool {
	var command []string
	for _, word := range rule.Get("serverCommand").Array() {
		command = append(command, word.Str)
	}
	address := regexp.MustCompile("(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(rule.Get("serverUrl").Str, "")), `\*`, ".*"))
	return func(server string, e entry) bool {
		line := append([]string{e.Command}, e.arguments()...)
		// The editor compares after it has filled in variables, so an entry that has any may be the one.
		return server == inToolName(rule.Get("serverName").Str) ||
			command != nil && e.Command != "" && (slices.Equal(command, line) || reference.MatchString(strings.Join(slices.Concat(line, command), " "))) ||
			rule.Get("serverUrl").Exists() && e.URL != "" && (address.MatchString(e.URL) || reference.MatchString(e.URL+rule.Get("serverUrl").Str))
	}
}

var cursorRule = regexp.MustCompile(`(?i)^mcp\(\s*([^:)]*?)\s*[:)]`)

// serversIn returns a pattern for the servers whose tools a permission rule may match, or "" for none.
// Cursor writes Mcp(SERVER:TOOL). In Claude Code a star can stand for any part of mcp__SERVER__TOOL.
func serversIn(rule string) string {
	if m := cursorRule.FindStringSubmatch(rule); m != nil {
		parts := strings.Split(m[1], "*")
		for i := range parts {
			parts[i] = inToolName(parts[i])
		}
		return strings.Join(parts, "*")
	}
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
