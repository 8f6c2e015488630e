package agents

import (
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/frontmatter"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/redact"
)

var (
	comment = lazyregexp.New(`(^|\s)#.*`)
	// listItem is a name with what follows it in brackets, as in Bash(git add:*).
	listItem = lazyregexp.New(`[\w*][\w.:/*-]*(\([^)]*\)?)?`)
	cursors  = lazyregexp.New(`(?i)^mcp\(\s*([\w.* -]+:[\w.*-]+)\s*\)$`)
)

// readInstructions reads a Markdown file.
func readInstructions(text string) *file {
	front, rest := frontmatter.Split(text)
	f, hasList := &file{}, false
	var own file // a subagent's servers
	for field := range frontmatter.Fields(front) {
		switch value, line := field.Value, field.Line; naming.Key(field.Key) {
		case "name":
			f.name = redact.Text(field.Text()) // which becomes a URN
		case "description":
			f.description, f.descriptionLine = field.Text(), line
		case "tools", "allowed_tools":
			hasList = true
			eachListed(value, line, f.allow)
		case "disallowed_tools":
			eachListed(value, line, func(name string, _ int) { f.denied = append(f.denied, name) })
		case "mcp_servers":
			for _, server := range servers(parsed(value)) {
				own.allow(server+":*", line)
			}
		}
	}
	if !hasList { // which would narrow them
		f.allowed = own.allowed
	}
	body := strings.TrimLeft(rest, " \t\n")
	f.bodyLine = 1 + strings.Count(text[:len(text)-len(body)], "\n")
	f.body = strings.TrimRight(body, " \t\n")
	if f.body == "" { // the description stands in for it
		f.bodyLine = f.descriptionLine
	}
	return f
}

// parsed returns a field's value as YAML has it, or nil.
func parsed(value string) *tree.Node {
	docs, _ := tree.Parse([]byte("value: " + value)) // the caller has the text
	return append(docs, nil)[0].Get("value")
}

// eachListed finds the names in a list, which may be YAML's or be separated by commas or spaces.
func eachListed(value string, line int, found func(name string, line int)) {
	for text := range strings.Lines(value) {
		for _, item := range listItem.FindAllString(comment.ReplaceAllString(text, ""), -1) {
			if name := ruleName(item); name != "" {
				found(name, line)
			}
		}
		line++
	}
}

// ruleName returns the tool or pattern of a permission rule, or "" for a rule
// about a command or a path, which may hold a secret.
func ruleName(rule string) string {
	if m := cursors.FindStringSubmatch(rule); m != nil {
		return m[1]
	}
	if strings.Contains(rule, "(") {
		return ""
	}
	return redact.Text(rule)
}

// servers lists a subagent's own servers, each a name or a map from its name to its entry.
func servers(list *tree.Node) (names []string) {
	for _, item := range list.Items() {
		if item.Is(tree.String) {
			names = append(names, item.Prose())
		}
		names = append(names, item.Keys...)
	}
	return names
}
