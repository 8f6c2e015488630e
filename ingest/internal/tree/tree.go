// Package tree reads YAML and JSON into one kind of tree whose nodes know their
// line. A tree that it returns is safe to walk: it has no cycles, and is of
// bounded depth and size even when its aliases are followed.
package tree

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/redact"
)

// The limits on a file.
const (
	MaxBytes   = 64 << 20
	maxDepth   = 200
	maxValues  = 5_000_000 // each takes a few hundred bytes of memory, however few it is written in
	maxAliased = 1_000_000 // the values that aliases may add, counting long text as several
)

// Kind is what a node holds.
type Kind uint8

// The kinds of node.
const (
	Null    Kind = iota
	String       // text
	Literal      // a number or a boolean, as it was written
	List
	Map
)

// Node is a value. Its methods accept nil, which stands for one that is absent.
type Node struct {
	Kind    Kind
	Line    int
	KeyLine int // of its key, if it is a member of a map in YAML
	Value   string
	Keys    []string // of a Map, in the file's order
	Values  []*Node  // of a Map or a List

	index map[string]int // of Keys, if they are many
}

// Read returns the documents of a YAML or JSON file, without the empty ones.
func Read(in *reader.Input) ([]*Node, error) {
	text, err := reader.ReadText(in, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Parse is [Read] for text that is at hand.
func Parse(text []byte) ([]*Node, error) {
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	if max(count(","), count("\n"), count("\r"), count("- "), count("? "), count("[")+count("{")) > maxValues {
		return nil, reader.Errorf(0, "it has more than %d values or lines, which is the limit; split it", maxValues)
	}
	if start := bytes.TrimSpace(text); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return parseYAML(text)
	}
	docs, err := parseJSON(text)
	if err != nil { // YAML can open with a bracket too
		if docs, yamlErr := parseYAML(text); yamlErr == nil {
			return docs, nil
		}
	}
	return docs, err
}

// Is reports whether a node is present and of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Get follows keys down through maps.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.find(key)
		if i < 0 {
			return nil
		}
		n = n.Values[i]
	}
	return n
}

func (n *Node) find(key string) int {
	if n == nil {
		return -1
	} else if n.index == nil {
		return slices.Index(n.Keys, key)
	}
	return n.index[key] - 1
}

// Field returns a member of a map whose key is name in any letter case.
func (n *Node) Field(name string) *Node {
	for key, value := range n.Members() {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return nil
}

// Add adds a member to a map, and reports whether its key is new.
func (n *Node) Add(key string, value *Node) bool {
	const many = 16
	if n.find(key) >= 0 {
		return false
	}
	n.Keys, n.Values = append(n.Keys, key), append(n.Values, value)
	if len(n.Keys) == many {
		n.index = map[string]int{}
	}
	for i := len(n.index); n.index != nil && i < len(n.Keys); i++ {
		n.index[n.Keys[i]] = i + 1
	}
	return true
}

// Members yields the keys and values of a map.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; n != nil && i < len(n.Keys); i++ {
			if !yield(n.Keys[i], n.Values[i]) {
				return
			}
		}
	}
}

// Items returns the items of a list. Any other value is a list of one.
func (n *Node) Items() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		return n.Values
	default:
		return []*Node{n}
	}
}

// Text returns a scalar without the space around it, and "" for anything else.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return strings.TrimSpace(n.Value)
}

// Prose returns a scalar as text for a record, without secrets.
func (n *Node) Prose() string { return redact.Text(strings.ReplaceAll(n.Text(), "\r\n", "\n")) }

// Texts returns the scalars of a list as [Node.Prose] does.
func (n *Node) Texts() []string {
	var texts []string
	for _, item := range n.Items() {
		if text := item.Prose(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Property returns the value of a key as JSON can hold it, without secrets.
func (n *Node) Property(key string) any {
	key = key[max(0, len(key)-64):] // only its end tells of a secret, and it is read again for each member
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == Map:
		object := map[string]any{}
		for member, value := range n.Members() {
			object[member] = value.Property(key + "/" + member)
		}
		return hidden(key, object)
	case n.Kind == List:
		list := make([]any, len(n.Values))
		for i, item := range n.Values {
			list[i] = item.Property(key)
		}
		return list
	case n.Kind == Literal:
		return literal(key, n.Value)
	default:
		return redact.Named(key, n.Text())
	}
}

// hidden returns a value, unless its key says that it is a secret.
func hidden(key string, value any) any {
	if mark := redact.Named(key, "-"); mark != "-" {
		return mark
	}
	return value
}

func tooDeep(line int) error {
	return reader.Errorf(line, "values are nested more than %d deep, which is the limit", maxDepth)
}
