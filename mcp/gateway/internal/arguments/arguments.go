// Package arguments checks a call's arguments against its tool's JSON Schema.
// It repairs the near misses that models and clients make, such as "3" for 3,
// and refuses the rest with the path, what was wanted and an example. Numbers
// keep the digits that they arrived with.
package arguments

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// Checker checks the arguments of one tool. It is safe for concurrent use.
type Checker struct {
	text      string
	shape     *toolschema.Schema
	validator *jsonschema.Resolved // nil if the schema is broken
}

// New returns a checker for a schema. One for a broken schema lets everything through.
func New(schema string) *Checker {
	return &Checker{text: schema, shape: toolschema.Parse(schema), validator: compile(schema)}
}

// Refusal says why arguments cannot be used.
type Refusal struct {
	Faults []string
	// Example is arguments of the right shape, as JSON.
	Example string
}

func (r *Refusal) Error() string {
	return "- " + strings.Join(r.Faults, "\n- ") + "\nExample: " + md.Brief(r.Example, 1500)
}

// Object returns arguments as a JSON object. It takes nothing and null for an
// empty one, and an object inside a string for that object.
func Object(sent []byte) (json.RawMessage, error) {
	raw := bytes.TrimSpace(sent)
	for text := ""; len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &text) == nil; {
		raw = bytes.TrimSpace([]byte(text))
	}
	switch {
	case len(raw) == 0 || string(raw) == "null":
		return json.RawMessage("{}"), nil
	case raw[0] != '{' || !json.Valid(raw):
		return nil, fmt.Errorf("the arguments are %s, and must be a JSON object", md.Code(md.Clip(string(raw), 80)))
	}
	return raw, nil
}

// Check returns the arguments to send, which are the very bytes given unless
// they needed repair, or else a [*Refusal].
func (c *Checker) Check(object json.RawMessage) (json.RawMessage, error) {
	if c.validator == nil {
		return object, nil
	}
	value, err := Decode(object)
	if err != nil {
		return nil, err
	}
	if c.validator.Validate(plain(value)) == nil {
		return object, nil
	}
	r := repairer{steps: new(int)}
	value = r.repair(value, c.shape, nil)
	if err := c.validator.Validate(plain(value)); err != nil {
		if len(r.faults) == 0 {
			r.faults = []fault{c.explain(err)}
		}
		return nil, c.refusal(r.faults)
	}
	return Encode(value), nil
}

func (c *Checker) refusal(faults []fault) *Refusal {
	const few = 8
	r := &Refusal{}
	var named []string
	for _, f := range faults[:min(few, len(faults))] {
		where := "the arguments"
		if len(f.path) > 0 {
			where = md.Code(md.Clip(strings.TrimPrefix(strings.Join(f.path, ""), "."), 200))
			named = append(named, strings.TrimPrefix(f.path[0], "."))
		}
		r.Faults = append(r.Faults, where+" "+f.text)
	}
	if len(faults) > few {
		r.Faults = append(r.Faults, "and "+md.Number(len(faults)-few)+" more")
	}
	r.Example = c.shape.Example(named...)
	return r
}

// Decode reads one JSON value, with its numbers as [json.Number].
func Decode(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return value, nil
}

// Encode writes what [Decode] read, with keys in order.
func Encode(value any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return bytes.TrimSpace(b.Bytes())
}

// plain copies a value with Go's own numbers, since the validator takes a
// [json.Number] for a string.
func plain(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil && -1<<53 <= n && n <= 1<<53 {
			return n
		}
		// Rounded as the schema's own numbers are, so that equal ones stay equal.
		f, _ := v.Float64()
		return min(max(f, -1e308), 1e308)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = plain(item)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(v))
		for name, member := range v {
			members[name] = plain(member)
		}
		return members
	}
	return value
}
