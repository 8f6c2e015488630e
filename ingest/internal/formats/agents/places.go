package agents

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/text/frontmatter"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// location is where an editor looks for one kind of file.
type location struct {
	typ, kind string
	// pattern matches the end of a path. Its group, if it has one, names the file.
	pattern string
}

// locations are tried in order.
var locations = []location{
	{"skill", "skill", `(?:\.\w+/skills/)?([^/]+)/SKILL\.md`},

	{"agent", "Claude Code subagent", `\.claude/agents/(?:.+/)?([^/]+)\.md`},
	{"skill", "Claude Code command", `\.claude/commands/(.+)\.md`},
	{"rule", "Claude Code rule", `\.claude/rules/(.+)\.md`},
	{"rule", "Claude Code permissions", `\.claude/settings(?:\.local)?\.json`},

	{"rule", "Cursor rule", `\.cursor/rules/(.+)\.mdc?`},
	{"rule", "Cursor rule", `\.cursorrules`},
	{"skill", "Cursor command", `\.cursor/commands/(.+)\.md`},
	{"agent", "Cursor subagent", `\.cursor/agents/([^/]+)\.md`},
	{"rule", "Cursor permissions", `\.cursor/(?:cli|cli-config|permissions)\.json`},

	{"rule", "Windsurf rule", `\.(?:windsurf|devin)/rules/(.+)\.md`},
	{"rule", "Windsurf rule", `\.windsurfrules`},
	{"rule", "Windsurf rule", `\.codeium/windsurf/memories/(global_rules)\.md`},
	{"skill", "Windsurf workflow", `\.(?:windsurf|devin)/workflows/(.+)\.md`},

	{"rule", "Copilot instructions", `\.github/(copilot-instructions)\.md`},
	{"rule", "Copilot instructions", `\.github/instructions/(.+)\.instructions\.md`},
	{"skill", "Copilot prompt", `\.github/prompts/(.+)\.prompt\.md`},
	{"agent", "Copilot agent", `\.github/agents/([^/]+?)(?:\.agent)?\.md`},

	// A plugin, or a collection, has its editor's folders without the dot.
	{"agent", "Copilot agent", `agents/(?:.+/)?([^/]+)\.agent\.md`},
	{"agent", "Copilot chat mode", `chatmodes/([^/]+)\.chatmode\.md`},
	{"rule", "Copilot instructions", `instructions/(.+)\.instructions\.md`},
	{"skill", "Copilot prompt", `prompts/(.+)\.prompt\.md`},

	// In capitals only, since docs/agents.md is a page of a manual.
	{"rule", "project instructions", `(?-i:(?:\.claude/)?(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?|GEMINI)\.md)`},
}

var (
	patterns = sync.OnceValue(func() (compiled []*lazyregexp.Regexp) {
		for _, l := range locations {
			compiled = append(compiled, lazyregexp.New(`(?i)(?:^|/)(`+l.pattern+`)$`))
		}
		return compiled
	})
	pluginFile = sync.OnceValue(func() *lazyregexp.Regexp { return lazyregexp.New(`(?:^|/)((agents|commands)/(?:[^/]+/)?([^/]+)\.md)$`) })
	// Nearly every file of a repository fails this, which spares it the patterns.
	endings = []string{".md", ".mdc", ".json", "rules"}
)

// place is what a file's path says of it.
type place struct {
	location
	project   string // the name of the folder that holds it, or its editor's folder
	inProject string // its path from there
	stem      string
}

func (p *place) isJSON() bool { return strings.EqualFold(path.Ext(p.inProject), ".json") }

// pluginPlace returns the place of a plugin's agent or command, or nil. A manual may have
// folders of the same names, so the file must also have the front matter of one.
func pluginPlace(file string, head []byte) *place {
	if !strings.HasSuffix(file, ".md") || !strings.Contains(file, "agents/") && !strings.Contains(file, "commands/") {
		return nil
	}
	front, _ := frontmatter.Split(strings.ReplaceAll(string(head), "\r\n", "\n"))
	has := map[string]bool{}
	for field := range frontmatter.Fields(front) {
		has[naming.Key(field.Key)] = true
	}
	m := pluginFile().FindStringSubmatch(file)
	if m == nil || has["title"] || !has["description"] && !has["tools"] && !has["allowed_tools"] {
		return nil
	}
	at := location{typ: "skill", kind: "plugin command"}
	if m[2] == "agents" {
		at = location{typ: "agent", kind: "plugin agent"}
	}
	return &place{at, strings.Trim(path.Base(strings.TrimSuffix(file, m[1])), "/."), m[1], m[3]}
}

// placeOf returns nil for a path that is none of an agent's files.
func placeOf(file string) *place {
	lower := strings.ToLower(file)
	if !slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(lower, ending) }) {
		return nil
	}
	for i, pattern := range patterns() {
		if m := pattern.FindStringSubmatch(file); m != nil {
			project := strings.Trim(path.Base(strings.TrimSuffix(file, m[1])), "/.")
			return &place{locations[i], project, m[1], strings.Join(m[2:], "")}
		}
	}
	return nil
}
