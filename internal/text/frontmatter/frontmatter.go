// Package frontmatter finds the block of settings at the top of a Markdown
// file. Its text must have "\n" for line endings.
package frontmatter

import (
	"iter"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	yamlBlock = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	tomlBlock = regexp.MustCompile(`(?s)\A\s*\+\+\+[ \t]*\n(?:.*?\n)??\+\+\+[ \t]*(?:\n|\z)`)
	tomlKey   = regexp.MustCompile(`^(\w+)[ \t]*=[ \t]*(["'\[].*["'\]])[ \t]*$`)
	field     = regexp.MustCompile(`(?m)^([\w-]+)[ \t]*:(.*(?:\n(?:[ \t\[\]#].*|-[ \t].*|$))*)`)
)

// Split returns a file's front matter as YAML, with each line where it was in
// the file, and the text after it. Of TOML it keeps the plain strings and
// lists, which YAML spells alike.
func Split(text string) (front, body string) {
	if block := yamlBlock.FindString(text); block != "" {
		front = strings.TrimRight(block, " \t\n")
		return front[:len(front)-len("---")], text[len(block):]
	}
	block := tomlBlock.FindString(text)
	var converted strings.Builder
	for line := range strings.Lines(block) {
		if m := tomlKey.FindStringSubmatch(strings.TrimSuffix(line, "\n")); m != nil {
			converted.WriteString(m[1] + ": " + m[2])
		}
		converted.WriteByte('\n')
	}
	return converted.String(), text[len(block):]
}

// Field is a key at the top level of front matter.
type Field struct {
	Key string
	// Value is all that follows the colon, as it is written.
	Value string
	Line  int
}

// Fields yields each field by itself, because editors take much that is not
// YAML, such as "globs: *.sql" or a description with a colon in it.
func Fields(front string) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		line, counted := 1, 0
		for _, m := range field.FindAllStringSubmatchIndex(front, -1) {
			line, counted = line+strings.Count(front[counted:m[0]], "\n"), m[0]
			if !yield(Field{front[m[2]:m[3]], front[m[4]:m[5]], line}) {
				return
			}
		}
	}
}

// Text returns the value on one line: as YAML reads it if it is a string there, and otherwise as it is written.
func (f Field) Text() string {
	var parsed struct{ Value string }
	if yaml.Unmarshal([]byte("value: "+f.Value), &parsed) != nil {
		parsed.Value = f.Value
	}
	return strings.Join(strings.Fields(parsed.Value), " ")
}
