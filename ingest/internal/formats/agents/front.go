package agents

import (
	"regexp"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

var (
	frontMatter = regexp.MustCompile(`(?s)^\s*---[ \t]*\n(?:.*?\n)??---[ \t]*(?:\n|$)`)
	frontField  = regexp.MustCompile(`(?m)^([\w-]+)[ \t]*:(.*(?:\n(?:[ \t\[\]#].*|-[ \t].*|$))*)`)
	comment     = regexp.MustCompile(`(^|\s)#.*`)
	// listItem is a name with what follows it in brackets, as in Bash(git add:*).
	listItem = regexp.MustCompile(`[\w*][\w.:/*-]*(\([^)]*\)?)?`)
	cursors  = regexp.MustCompile(`(?i)^mcp\(\s*([\w.* -]+:[\w.*-]+)\s*\)$`)
)

// readInstructions reads a Markdown file. Each field of its front matter is read
// by itself, because editors take much that is not YAML, such as "globs: *.sql".
func readInstructions(text string) *file {
	f, front := &file{}, frontMatter.FindString(text)
	line, counted, hasList := 1, 0, false
	var own file // a subagent's servers
	for _, m := range frontField.FindAllStringSubmatchIndex(front, -1) {
		line, counted = line+strings.Count(front[counted:m[0]], "\n"), m[0]
		switch value := front[m[4]:m[5]]; naming.Key(front[m[2]:m[3]]) {
		case "name":
			f.name = prose(value)
		case "description":
			f.description, f.descriptionLine = prose(value), line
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
	body := strings.TrimLeft(text[len(front):], " \t\n")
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

func prose(value string) string {
	if node := parsed(value); node.Is(tree.String) {
		value = node.Text()
	}
	return redact.Text(strings.Join(strings.Fields(value), " "))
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
