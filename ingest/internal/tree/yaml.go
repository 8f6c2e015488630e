package tree

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/sextant/sextant/ingest/internal/reader"
)

// ParseAsPython returns the first document of some YAML, or nil. Of a key that is given twice it keeps the last, as PyYAML does.
func ParseAsPython(text []byte) (*Node, error) {
	docs, err := (&converter{lastWins: true}).parse(text)
	return append(docs, nil)[0], err
}

func parseYAML(text []byte) ([]*Node, error) { return new(converter).parse(text) }

func (c *converter) parse(text []byte) ([]*Node, error) {
	var docs []*Node
	c.anchored = map[*yaml.Node]subtree{}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var doc yaml.Node // a yaml.Node keeps aliases as references, so decoding expands nothing
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, syntaxError(err, text)
		}
		for _, content := range doc.Content {
			root, err := c.convert(content, 0)
			if err != nil {
				return nil, err
			}
			if root.Kind != Null {
				docs = append(docs, root.Node)
			}
		}
	}
}

func syntaxError(err error, text []byte) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err
	}
	line := fault.Mark.Line
	if fault.ContextMark.Line > 0 && !strings.Contains(fault.ContextMsg, "block") { // a quote or a bracket that was never closed
		line = fault.ContextMark.Line
	}
	line = min(line, 1+bytes.Count(bytes.TrimRight(text, "\r\n"), []byte("\n"))) // the end of the text lies past its last line
	switch {
	case strings.Contains(fault.Message, "max depth"):
		return tooDeep(line)
	case bytes.Contains(text, []byte("\n\t")):
		return reader.Errorf(fault.Mark.Line, "invalid YAML: %s; indent with spaces, not tabs", fault.Message)
	default:
		return reader.Errorf(line, "invalid YAML: %s", fault.Message)
	}
}

// subtree is a node with the size and height that it has when aliases are followed.
type subtree struct {
	*Node
	size, height int
}

type converter struct {
	anchored map[*yaml.Node]subtree
	aliased  int
	lastWins bool
}

func (c *converter) convert(y *yaml.Node, depth int) (subtree, error) {
	const bytesPerValue = 64
	if depth > maxDepth {
		return subtree{}, tooDeep(y.Line)
	}
	t := subtree{Node: &Node{Line: y.Line}, size: 1 + len(y.Value)/bytesPerValue}
	switch tag := y.ShortTag(); {
	case y.Kind == yaml.AliasNode:
		return c.alias(y, depth)
	case y.Kind != yaml.ScalarNode:
		if err := c.fill(&t, y, depth); err != nil {
			return subtree{}, err
		}
	case tag == "!!int" || tag == "!!float" || tag == "!!bool":
		t.Kind, t.Value = Literal, y.Value
	case tag != "!!null":
		t.Kind, t.Value = String, y.Value
	}
	if y.Anchor != "" {
		c.anchored[y] = t
	}
	return t, nil
}

func (c *converter) alias(y *yaml.Node, depth int) (subtree, error) {
	t, complete := c.anchored[y.Alias]
	switch c.aliased += t.size; {
	case !complete:
		return t, reader.Errorf(y.Line, "the alias *%s is inside the value that it stands for; remove the cycle", y.Value)
	case c.aliased > maxAliased:
		return t, reader.Errorf(y.Line, "aliases such as *%s expand to more than %d values, which is the limit", y.Value, maxAliased)
	case depth+t.height > maxDepth:
		return t, tooDeep(y.Line)
	}
	return t, nil
}

// fill converts the children of a list or map.
func (c *converter) fill(t *subtree, y *yaml.Node, depth int) error {
	children := make([]*Node, len(y.Content))
	for i, content := range y.Content {
		child, err := c.convert(content, depth+1)
		if err != nil {
			return err
		}
		children[i], t.size, t.height = child.Node, t.size+child.size, max(t.height, child.height+1)
	}
	if y.Kind == yaml.SequenceNode {
		t.Kind, t.Values = List, children
		return nil
	}
	t.Kind = Map
	var merged []*Node
	for i := 0; i+1 < len(children); i += 2 {
		if key := children[i]; y.Content[i].ShortTag() == "!!merge" {
			merged = append(merged, children[i+1].Items()...)
		} else if at := t.find(key.Value); at >= 0 && c.lastWins {
			t.Values[at] = children[i+1]
		} else if !t.Add(key.Value, children[i+1]) {
			return reader.Errorf(key.Line, "the key %.60q is given twice; is a \"-\" or \"---\" missing above it?", key.Value)
		} else if children[i+1].KeyLine == 0 { // an alias shares its node
			children[i+1].KeyLine = key.Line
		}
	}
	for _, base := range merged {
		for key, value := range base.Members() {
			t.Add(key, value)
		}
	}
	return nil
}
