package toolschema

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// Set is schemas that refer to each other by name, as in {"$ref":"Pet"}. Each
// is read once, when first needed. It is not safe for concurrent use.
type Set struct {
	texts  map[string]json.RawMessage
	nodes  map[string]gjson.Result
	parser parser
	length int // of the texts that have been placed
}

// NewSet returns the set of some JSON Schemas, by name.
func NewSet(texts map[string]json.RawMessage) *Set {
	s := &Set{texts: texts, nodes: map[string]gjson.Result{}}
	s.parser = parser{follow: s.follow, parsed: map[int]*Schema{}, room: maxNodes}
	return s
}

// Parse reads a schema that may refer to those of the set. It never returns nil.
func (s *Set) Parse(text string) *Schema { return s.parser.schema(s.place(text)) }

func (s *Set) follow(name string) gjson.Result {
	if text, ok := s.texts[name]; ok && !s.nodes[name].Exists() {
		if len(text) == 0 {
			text = json.RawMessage("{}")
		}
		s.nodes[name] = s.place(string(text))
	}
	return s.nodes[name]
}

// place sets a text after the others, since the parser knows a node by its position.
func (s *Set) place(text string) gjson.Result {
	node := gjson.Parse(text)
	node.Index = s.length + 1
	s.length += len(text) + 1
	s.parser.room += len(text)
	return node
}
