package agents

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const claudePrefix = "mcp__"

var (
	// Windsurf numbers its servers, and Cursor and VS Code join the names with one underscore.
	numbered = lazyregexp.New(`^mcp\d+_.`)
	// An identifier is spelt as no word of a sentence is.
	identifier = lazyregexp.New(`^[a-zA-Z][\w-]*(_[a-zA-Z0-9]|[a-z][A-Z])[\w-]*$|^[a-z]+(-[a-z]+){2,}$`)
	// builtIn are VS Code's own tools, which its lists name as it would a server or its tool.
	builtIn = []string{"agent", "edit", "execute", "fetch", "read", "search", "todo", "vscode", "web"}
)

// qualified reads a name that says which server it means. The tool's name may
// be a pattern. A tool that is not known is returned only if the spelling can be
// nothing else; in a list of tools, more can be nothing else than in a sentence.
func (b *toolbox) qualified(name string, inList bool) (tool, bool) {
	if rest, ok := strings.CutPrefix(name, claudePrefix); ok {
		return b.claudes(rest)
	}
	name = strings.TrimPrefix(name, "tool:")
	if rest, ok := strings.CutPrefix(name, "mcp_"); ok {
		if t, known := b.split(rest, "_"); known || t.server != "" && identifier.MatchString(t.name) && len(b.listed[t.server]) == 0 {
			return t, true
		}
	}
	for _, separator := range []string{":", "__", "/", "."} {
		t, known := b.split(name, separator)
		switch {
		case known:
			return t, true
		case t.server == "":
		case inList, separator == ":" && (t.name == "*" || identifier.MatchString(t.name)):
			return t, true
		}
	}
	server, rest, ok := strings.Cut(name, ":")
	return tool{server, rest}, inList && ok && server != "" && rest != "" && !isUs(server)
}

// split cuts a name after a server's. Of several ways, it prefers one that leaves a tool's name.
func (b *toolbox) split(name, separator string) (t tool, known bool) {
	for at := 1; at < len(name)-len(separator); at++ {
		if !strings.HasPrefix(name[at:], separator) {
			continue
		}
		if server := b.server(name[:at]); server != "" {
			if t, known = b.spelt(tool{server, name[at+len(separator):]}); known {
				break
			}
		}
	}
	return t, known
}

// claudes reads what follows mcp__: a server, and perhaps a tool.
func (b *toolbox) claudes(name string) (tool, bool) {
	if server := b.server(name); server != "" {
		return tool{server, "*"}, true
	}
	if t, _ := b.split(name, "__"); t.server != "" {
		return t, true
	}
	server, rest, _ := strings.Cut(name, "__")
	if isUs(server) { // the tools of an activated group are server__tool
		t, _ := b.split(rest, "__")
		return t, t.server != ""
	}
	// A plugin's server is plugin_PLUGIN_SERVER.
	for tail, more := strings.CutPrefix(server, "plugin_"); more; {
		if _, tail, more = strings.Cut(tail, "_"); b.server(tail) != "" {
			server, more = b.server(tail), false
		}
	}
	t, _ := b.spelt(tool{server, cmp.Or(rest, "*")})
	return t, server != "" && !strings.ContainsAny(name, ":/")
}

// listedAs reads an item of a list of tools.
func (b *toolbox) listedAs(name string) (tool, bool) {
	if first, _, _ := strings.Cut(name, "/"); slices.Contains(builtIn, first) && b.server(first) == "" {
		return tool{}, false
	}
	if t, ok := b.qualified(name, true); ok {
		return t, true
	}
	if t, ok := slashed(name); ok {
		return tool{cmp.Or(b.server(t.server), t.server), t.name}, true
	}
	if tools := b.named(name); len(tools) == 1 {
		return tools[0], true
	}
	return tool{b.server(name), "*"}, b.servers[name] != ""
}

// slashed reads Copilot's "server/tool", which may have the server's publisher in front. An extension's name has a dot, and is no server's.
func slashed(name string) (t tool, ok bool) {
	parts := strings.Split(name, "/")
	if len(parts) < 2 || slices.Contains(builtIn, parts[0]) || strings.Contains(name, ":") {
		return t, false
	}
	t = tool{parts[len(parts)-2], parts[len(parts)-1]}
	return t, t.server != "" && t.name != "" && !strings.ContainsAny(t.server, ".*") && !isUs(t.server)
}

// expand lists the tools that a name or pattern stands for. Until a server has
// been listed, a pattern stands for the server. One that names no server permits nothing.
func (b *toolbox) expand(t tool) (tools []tool) {
	switch {
	case strings.Contains(t.server, "*"):
		return nil
	case !strings.Contains(t.name, "*"):
		return []tool{t}
	case len(b.listed[t.server]) == 0:
		return []tool{{t.server, ""}}
	}
	for _, name := range b.listed[t.server] {
		if t.covers(tool{t.server, name}) {
			tools = append(tools, tool{t.server, name})
		}
	}
	return tools
}

// covers reports whether a name or pattern stands for a tool.
func (t tool) covers(other tool) bool {
	matches := func(pattern, name string) bool {
		ok, _ := path.Match(fold(pattern), fold(name)) // folding leaves nothing that could be malformed
		return ok
	}
	return matches(t.server, other.server) && matches(t.name, other.name)
}
