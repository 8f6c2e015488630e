package adopt

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// toolEvents are the events of hooks that have a matcher for the tool's name.
	toolEvents = []string{"PreToolUse", "PermissionRequest", "PostToolUse", "preToolUse", "postToolUse"}
	// mcpEvents are those of Cursor and Windsurf that come before each call of an MCP tool.
	mcpEvents = []string{"beforeMCPExecution", "pre_mcp_tool_use"}

	exactNames = regexp.MustCompile(`^[\w |,-]*$`)
)

// hookRestrictions finds the hooks that go by a tool's name. They would see only Sextant's.
func hookRestrictions(file string, hooks gjson.Result) (found []restriction) {
	for event, list := range hooks.ForEach {
		reason := "a " + event.Str + " hook in " + file + " watches its tools, and would no longer see their names"
		for _, hook := range list.Array() {
			switch matcher := hook.Get("matcher").Str; {
			case slices.Contains(mcpEvents, event.Str), slices.Contains(toolEvents, event.Str) && strings.Contains(matcher, "MCP"):
				found = append(found, restriction{byName("*"), reason})
			case slices.Contains(toolEvents, event.Str):
				found = append(found, restriction{func(server string, _ entry) bool {
					return strings.Contains(hook.Raw, "mcp__"+server+"__") || mayMatch(matcher, server)
				}, reason})
			}
		}
	}
	return found
}

// mayMatch reports whether a matcher could pick out a tool of a server, whatever that tool is called.
// One that takes every tool goes on to take Sextant's.
func mayMatch(matcher, server string) bool {
	if matcher == "*" || matcher == ".*" || exactNames.MatchString(matcher) {
		return false
	}
	parsed, err := syntax.Parse(matcher, syntax.Perl)
	if err != nil { // JavaScript has look-ahead
		return strings.Contains(matcher, "mcp") || strings.Contains(matcher, server)
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return true
	}
	// A matcher is not anchored. It may start at the name, at the server, or at the tool, whose name seldom has a capital.
	starts := []string{"mcp__" + server + "__", "__" + server + "__", server + "__"}
	if !strings.HasPrefix(matcher, "^") {
		for letter := 'a'; letter <= 'z'; letter++ {
			if letter != 'm' && !strings.Contains(matcher, "__") {
				starts = append(starts, string(letter))
			}
		}
	}
	return slices.ContainsFunc(starts, func(start string) bool { return goesOn(program, start) })
}

// goesOn reports whether a regular expression matches some text that has a given start.
func goesOn(program *syntax.Prog, start string) bool {
	type state struct {
		pc uint32
		at int
	}
	seen := map[state]bool{}
	var from func(s state) bool
	from = func(s state) bool {
		if seen[s] || s.at == len(start) {
			return s.at == len(start)
		}
		seen[s] = true
		switch step := &program.Inst[s.pc]; step.Op {
		case syntax.InstMatch:
			return s.at > 0
		case syntax.InstFail:
			return false
		case syntax.InstAlt, syntax.InstAltMatch:
			return from(state{step.Out, s.at}) || from(state{step.Arg, s.at})
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			return from(state{step.Out, s.at})
		default:
			return step.MatchRune(rune(start[s.at])) && from(state{step.Out, s.at + 1})
		}
	}
	return from(state{uint32(program.Start), 0})
}
