package graph

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Properties is a JSON object, held as compact text with its keys sorted, so
// that it is small, comparable and never rounds a number. The empty string is
// the empty object. Make one with [NewProperties] or by unmarshalling.
type Properties string

// NewProperties encodes values, leaving out those that are nil, "" or an
// empty list or object. It panics on a value that JSON cannot hold.
func NewProperties(values map[string]any) Properties {
	members := make(map[string]string, len(values))
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	for key, value := range values {
		b.Reset()
		if err := enc.Encode(value); err != nil {
			panic("graph: property cannot be JSON: " + err.Error())
		}
		switch text := strings.TrimSuffix(b.String(), "\n"); text {
		case "null", `""`, "[]", "{}":
		default:
			members[key] = text
		}
	}
	return join(members)
}

// Get returns a property as text: a string without its quotes, anything else
// as JSON, and "" if it is absent or null.
func (p Properties) Get(key string) string {
	for k, v := range p.All() {
		if k == key {
			return v
		}
	}
	return ""
}

// List returns the items of a list as text. Any other value is a list of one.
func (p Properties) List(key string) []string { return list(gjson.Get(string(p), gjson.Escape(key))) }

func list(value gjson.Result) []string {
	var items []string
	for _, item := range value.Array() {
		items = append(items, text(item))
	}
	return items
}

// All yields each key, in order, with its value as [Properties.Get] gives it.
func (p Properties) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		gjson.Parse(string(p)).ForEach(func(k, v gjson.Result) bool { return yield(k.Str, text(v)) })
	}
}

// MarshalJSON implements [json.Marshaler].
func (p Properties) MarshalJSON() ([]byte, error) {
	if p == "" {
		return []byte("{}"), nil
	}
	return []byte(p), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (p *Properties) UnmarshalJSON(data []byte) error {
	if s := string(data); s == "{}" || s == "null" {
		*p = ""
		return nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return err
	}
	if compact.Bytes()[0] != '{' {
		return errors.New(`properties must be an object, such as {"tier": 1}`)
	}
	*p = join(Properties(compact.String()).members())
	return nil
}

// over returns base with the properties of p written on top.
func (p Properties) over(base Properties) Properties {
	if p == "" || base == "" || p == base {
		return max(p, base)
	}
	members := base.members()
	maps.Copy(members, p.members())
	return join(members)
}

// withoutNulls drops the properties that are null, which is how a write removes one.
func (p Properties) withoutNulls() Properties {
	if !strings.Contains(string(p), ":null") {
		return p
	}
	members := p.members()
	maps.DeleteFunc(members, func(_, raw string) bool { return raw == "null" })
	return join(members)
}

func (p Properties) members() map[string]string {
	members := map[string]string{}
	gjson.Parse(string(p)).ForEach(func(k, v gjson.Result) bool {
		members[k.Str] = v.Raw
		return true
	})
	return members
}

func join(members map[string]string) Properties {
	if len(members) == 0 {
		return ""
	}
	var b []byte
	for _, key := range slices.Sorted(maps.Keys(members)) {
		b = gjson.AppendJSONString(append(b, ','), key)
		b = append(append(b, ':'), members[key]...)
	}
	b[0] = '{'
	return Properties(append(b, '}'))
}

func text(v gjson.Result) string {
	if v.Type == gjson.String || v.Type == gjson.Null {
		return v.Str
	}
	return v.Raw
}
