package arguments

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sextant/sextant/internal/backend/toolschema"
)

// Unpack turns back the arguments of a tool that was listed with its portable schema, where
// a value of any type had to be written as JSON in a string. Others stay byte for byte.
func Unpack(object json.RawMessage, s *toolschema.Schema) json.RawMessage {
	value, err := Decode(object)
	changed := false
	if value = unpack(value, s, &changed); err != nil || !changed {
		return object
	}
	return Encode(value)
}

func unpack(value any, s *toolschema.Schema, changed *bool) any {
	switch v := value.(type) {
	case string:
		if inner, err := Decode([]byte(v)); err == nil && s.TakesAsJSON(toolschema.KindOf(strings.TrimSpace(v))) {
			*changed = true
			return inner
		}
	case []any:
		for _, b := range s.Branches() {
			if len(b.Types) > 0 && fits(v, b) {
				for i := range v {
					v[i] = unpack(v[i], cmp.Or(b.Item(i), &toolschema.Schema{}), changed)
				}
				break
			}
		}
	case map[string]any:
		members := s.Arguments()
		for name := range v {
			if member := members.Property(name); member != nil {
				v[name] = unpack(v[name], member, changed)
			}
		}
	}
	return value
}
