// Package jsonc reads and edits files of JSON with comments and trailing
// commas, as editors' and Sextant's own settings are written. An edit changes
// only the member it names: comments, order and indentation stay.
package jsonc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Claude Code keeps its history in its settings, which makes them large.
const (
	maxSize  = 64 << 20
	maxDepth = 10_000
)

// File is a parsed file whose top level is an object.
type File struct {
	path string
	text []byte
	root hujson.Value
}

// Member is one key of an object.
type Member struct {
	Name string
	// Value is standard JSON.
	Value json.RawMessage
	// Line is where the key stood when the file was read.
	Line int
}

// Read parses the file at path. An error names the file and, if it can, the line.
func Read(path string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s is over %d MB, too large for a settings file", path, maxSize>>20)
	}
	return Parse(path, data)
}

var position = regexp.MustCompile(`^hujson: line (\d+), column (\d+): `)

// Parse is [Read] for text that is in memory. No text is an empty object.
func Parse(path string, data []byte) (*File, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}")
	}
	// The parser wants a newline to end a comment on the last line.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, newline(text)...)
	}
	if tooDeep(text) {
		return nil, fmt.Errorf("%s is nested more than %d deep, too much for a settings file", path, maxDepth)
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%s; correct the JSON there", path, position.ReplaceAllString(err.Error(), "$1:$2: "))
	}
	f := &File{path: path, text: text, root: root}
	if root.Value.Kind() != '{' {
		return nil, fmt.Errorf(`%s:%d: settings must be a JSON object, such as {"key": "value"}`, path, f.line(root))
	}
	return f, nil
}

// tooDeep guards the parser's stack. Brackets in strings and comments do not count.
func tooDeep(text []byte) bool {
	for depth := 0; len(text) > 0; {
		c := text[0]
		switch text = text[1:]; c {
		case '"':
			end := 0
			for ; end < len(text) && text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			text = text[min(end+1, len(text)):]
		case '/':
			if comment, isBlock := bytes.CutPrefix(text, []byte("*")); isBlock {
				_, text, _ = bytes.Cut(comment, []byte("*/"))
			} else {
				_, text, _ = bytes.Cut(text, []byte("\n"))
			}
		case '[', '{':
			if depth++; depth > maxDepth {
				return true
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}

// Bytes returns the file's text, with any edits, as UTF-8.
func (f *File) Bytes() []byte { return f.root.Pack() }

// Members returns, in order, the members of the object that a path of keys
// leads to. A missing or null object has none.
func (f *File) Members(path ...string) ([]Member, error) {
	object, err := f.object(path)
	if object == nil {
		return nil, err
	}
	members := make([]Member, len(object.Members))
	line, counted := 1, 0
	for i, m := range object.Members {
		if at := m.Name.StartOffset; at > counted {
			line += bytes.Count(f.text[counted:at], []byte("\n"))
			counted = at
		}
		value := m.Value.Clone()
		value.Minimize()
		members[i] = Member{Name: name(m), Value: value.Pack(), Line: line}
	}
	return members, nil
}

func (f *File) object(path []string) (*hujson.Object, error) {
	object := f.root.Value.(*hujson.Object)
	for _, key := range path {
		i := index(object, key)
		if i < 0 || object.Members[i].Value.Value.Kind() == 'n' {
			return nil, nil
		}
		value := object.Members[i].Value
		var ok bool
		if object, ok = value.Value.(*hujson.Object); !ok {
			return nil, fmt.Errorf("%s:%d: %q must be a JSON object", f.path, f.line(value), key)
		}
	}
	return object, nil
}

func (f *File) line(v hujson.Value) int {
	return 1 + bytes.Count(f.text[:v.StartOffset], []byte("\n"))
}

func name(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// index finds the last member of a name, which is the one that readers obey.
func index(object *hujson.Object, key string) int {
	for i := len(object.Members) - 1; i >= 0; i-- {
		if name(object.Members[i]) == key {
			return i
		}
	}
	return -1
}

func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
