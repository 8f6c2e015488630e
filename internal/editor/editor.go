// Package editor knows where MCP clients keep their lists of servers and how
// each spells an entry, and edits those files without disturbing the rest.
package editor

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// Editor is an MCP client.
type Editor struct {
	// Name is how commands call it, and Title how its makers do.
	Name, Title string

	section     string // the key that holds the servers
	userDir     func() (string, error)
	userFile    string
	projectFile string // empty if it reads none
	urlKey      string // empty if its file takes no remote servers
	typed       bool   // whether an entry states its transport
	variable    string // how it refers to the environment variable NAME
	project     string // how an entry refers to the open project, if the editor starts servers elsewhere
}

// All lists the editors that Sextant knows.
var All = []Editor{
	{
		Name: "cursor", Title: "Cursor", section: "mcpServers", urlKey: "url", variable: "${env:NAME}",
		userDir: os.UserHomeDir, userFile: ".cursor/mcp.json", projectFile: ".cursor/mcp.json", project: "${workspaceFolder}",
	},
	{
		Name: "windsurf", Title: "Windsurf", section: "mcpServers", urlKey: "serverUrl", variable: "${env:NAME}",
		userDir: os.UserHomeDir, userFile: ".codeium/windsurf/mcp_config.json",
	},
	{
		Name: "claude", Title: "Claude Code", section: "mcpServers", urlKey: "url", typed: true, variable: "${NAME}",
		userDir: claudeDir, userFile: ".claude.json", projectFile: ".mcp.json",
	},
	{
		Name: "vscode", Title: "VS Code", section: "servers", urlKey: "url", typed: true, variable: "${env:NAME}",
		userDir: os.UserConfigDir, userFile: "Code/User/mcp.json", projectFile: ".vscode/mcp.json",
	},
	{
		Name: "claude-desktop", Title: "Claude Desktop", section: "mcpServers",
		userDir: os.UserConfigDir, userFile: "Claude/claude_desktop_config.json",
	},
	{ // Windsurf's successor, which keeps the servers that are added to it in files of its own
		Name: "devin", Title: "Devin Desktop", section: "mcpServers", urlKey: "url", variable: "${env:NAME}",
		userDir: dotConfig, userFile: "devin/mcp_config.json", projectFile: ".devin/mcp_config.json",
	},
}

// dotConfig is the settings folder of a program that uses ~/.config on macOS too.
func dotConfig() (string, error) {
	if runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config"), err
}

func claudeDir() (string, error) {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir, nil
	}
	return os.UserHomeDir()
}

// Lookup finds an editor by its name or title.
func Lookup(name string) (Editor, bool) {
	name = strings.ReplaceAll(name, "-", " ")
	for _, e := range All {
		if strings.EqualFold(name, e.Name) || strings.EqualFold(name, e.Title) {
			return e, true
		}
	}
	return Editor{}, false
}

// Names lists the editors' names.
func Names() []string {
	names := make([]string, len(All))
	for i, e := range All {
		names[i] = e.Name
	}
	return names
}

// UserFile returns the file whose servers the editor offers in every project.
func (e Editor) UserFile() (string, error) {
	dir, err := e.userDir()
	return filepath.Join(dir, e.userFile), err
}

// ProjectFile returns the editor's file in a project, if it reads one.
func (e Editor) ProjectFile(root string) (string, bool) {
	return filepath.Join(root, e.projectFile), e.projectFile != ""
}

// Section returns the key under which the editor's files hold their servers.
func (e Editor) Section() string { return e.section }

// Typed reports whether an entry states its transport.
func (e Editor) Typed() bool { return e.typed }

// TakesURL reports whether the editor's file can name a remote server.
func (e Editor) TakesURL() bool { return e.urlKey != "" }

// Variable returns the text that the editor replaces by an environment variable.
func (e Editor) Variable(name string) string { return strings.Replace(e.variable, "NAME", name, 1) }

// ProjectVariable returns the text that the editor replaces by the open project's
// folder. It is "" if there is none, or the editor starts its servers in that folder.
func (e Editor) ProjectVariable() string { return e.project }

// Snippet returns a whole file that holds only the given server.
func (e Editor) Snippet(s Server) ([]byte, error) {
	empty, err := jsonc.Parse("", nil)
	if err != nil {
		return nil, err
	}
	f := File{editor: e, text: empty}
	err = f.Set(s)
	return empty.Bytes(), err
}

// Server is an entry: a command to start, or a URL. Its values are as written,
// with the editor's variables unexpanded.
type Server struct {
	Name    string            `json:"-"`
	Type    string            `json:"type"` // as read; [File.Set] chooses its own
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"-"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	// Raw is the whole entry as read, with the fields that are not modelled here.
	Raw json.RawMessage `json:"-"`
	// Err says why an entry could not be understood. The others are still read.
	Err error `json:"-"`
}

func parseServer(m jsonc.Member) (Server, error) {
	var entry struct {
		Server
		ServerURL string                     `json:"serverUrl"`
		Env       map[string]json.RawMessage `json:"env"` // VS Code allows numbers
	}
	err := json.Unmarshal(m.Value, &entry)
	s := entry.Server
	s.Name, s.Raw, s.URL = m.Name, m.Value, cmp.Or(s.URL, entry.ServerURL)
	for name, value := range entry.Env {
		if string(value) == "null" {
			continue
		}
		text := string(value)
		_ = json.Unmarshal(value, &text) // a number stays as it was written
		if s.Env == nil {
			s.Env = map[string]string{}
		}
		s.Env[name] = text
	}
	return s, err
}
