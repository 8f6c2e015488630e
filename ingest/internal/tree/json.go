package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/ingest/internal/reader"
)

// parseJSON exists because the YAML parser is slower, and refuses some escapes of JSON's.
func parseJSON(text []byte) ([]*Node, error) {
	if !json.Valid(text) {
		err := json.Unmarshal(text, new(json.RawMessage))
		line := 0
		if e, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = 1 + bytes.Count(text[:e.Offset], []byte("\n"))
		}
		return nil, reader.Errorf(line, "invalid JSON: %w", err)
	}
	r := jsonReader{text: string(text), line: 1}
	root, err := r.node(gjson.Parse(r.text), 0)
	if err != nil {
		return nil, err
	}
	return []*Node{root}, nil
}

type jsonReader struct {
	text         string
	offset, line int // of the last value seen
}

func (r *jsonReader) node(v gjson.Result, depth int) (n *Node, err error) {
	if v.Index > r.offset {
		r.line += strings.Count(r.text[r.offset:v.Index], "\n")
		r.offset = v.Index
	}
	n = &Node{Line: r.line}
	switch {
	case depth > maxDepth:
		return nil, tooDeep(r.line)
	case v.Type == gjson.Null:
	case v.Type == gjson.String:
		n.Kind, n.Value = String, strings.Clone(v.Str) // so that no record holds on to the whole file
	case v.Type != gjson.JSON:
		n.Kind, n.Value = Literal, strings.Clone(v.Raw)
	default:
		if n.Kind = List; v.IsObject() {
			n.Kind = Map
		}
		v.ForEach(func(key, value gjson.Result) bool {
			var child *Node
			if child, err = r.node(value, depth+1); n.Kind == Map {
				n.Add(strings.Clone(key.Str), child)
			} else {
				n.Values = append(n.Values, child)
			}
			return err == nil
		})
	}
	return n, err
}

// literal returns a number or boolean as JSON, or as text if YAML spelt it as JSON does not.
func literal(key, text string) any {
	switch lower := strings.ToLower(text); {
	case lower == "true" || lower == "false":
		return lower == "true"
	case json.Valid([]byte(text)):
		return hidden(key, json.RawMessage(text))
	default:
		return hidden(key, text)
	}
}
