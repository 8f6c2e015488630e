package adopt

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/frontmatter"
)

// maxUseBytes is the size of the largest skill or rule that is searched.
const maxUseBytes = 2 << 20

// Use is a place where a skill, rule or setting spells a server's tool as its editor does.
type Use struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Name string `json:"name"`
	// Allows is set in a list of tools that run unasked, which cannot reach through Sextant.
	Allows bool `json:"allows,omitempty"`

	server string
	// confines is set where the name decides which tools a subagent has.
	confines bool
}

var (
	toolName = regexp.MustCompile(`\bmcp__([\w-]+?)(?:__[\w*-]+|[^\w-]|$)|\bMcp\(([\w-]+):[\w*-]+\)`)
	topKey   = regexp.MustCompile(`^([\w-]+):`)
)

// findUses searches what the user and the project keep for their agents.
func findUses(root string) (uses []Use) {
	settings, _ := ClaudeSettings() // without a home, nothing is found there
	var places []string
	for _, dir := range []string{filepath.Dir(settings), filepath.Join(root, ".claude"), userFolder("cursor"), filepath.Join(root, ".cursor"), filepath.Join(root, ".windsurf"), filepath.Join(root, ".agents")} {
		for _, name := range strings.Fields("skills agents commands rules workflows CLAUDE.md settings.json settings.local.json cli-config.json cli.json") {
			places = append(places, filepath.Join(dir, name))
		}
	}
	for _, name := range strings.Fields("CLAUDE.md CLAUDE.local.md AGENTS.md .cursorrules .windsurfrules") {
		places = append(places, filepath.Join(root, name))
	}
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		// What the editor cannot read either has no effect.
		_ = filepath.WalkDir(resolved(place), func(file string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= maxUseBytes {
				text, _ := os.ReadFile(file)
				uses = append(uses, usesIn(file, string(text), filepath.Base(place) == "agents")...)
			}
			return nil
		})
	}
	return uses
}

func usesIn(file, text string, subagent bool) (uses []Use) {
	front, _ := frontmatter.Split(text)
	frontLines, key := strings.Count(front, "\n")+2, ""
	for n, line := range strings.Split(text, "\n") {
		if m := topKey.FindStringSubmatch(line); front == "" || n >= frontLines || n > 0 && strings.HasPrefix(line, "---") {
			key, front = "", ""
		} else if m != nil {
			key = strings.ToLower(strings.ReplaceAll(m[1], "-", ""))
		}
		for _, m := range toolName.FindAllStringSubmatch(line, -1) {
			name := m[0]
			if m[1] != "" && !strings.HasPrefix(name, "mcp__"+m[1]+"__") {
				name = "mcp__" + m[1]
			}
			uses = append(uses, Use{
				File: file, Line: n + 1, Name: name, server: m[1] + m[2],
				Allows:   key == "allowedtools" || strings.HasSuffix(file, ".json"),
				confines: key == "disallowedtools" || subagent && key == "tools",
			})
		}
	}
	return uses
}
