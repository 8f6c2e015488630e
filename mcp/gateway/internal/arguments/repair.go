package arguments

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	// maxDepth ends the wrapping of a value for a list that holds only such lists.
	maxDepth = 64
	// maxSteps bounds the search through nested unions.
	maxSteps = 1_000_000
)

// fault is something wrong at a path, whose steps are ".name" and "[3]".
type fault struct {
	path []string
	text string
}

// repairer brings a value closer to a schema, and notes what it cannot mend.
// It never changes the value that it is given.
type repairer struct {
	faults []fault
	steps  *int
}

func (r *repairer) fail(path []string, text string) {
	r.faults = append(r.faults, fault{slices.Clone(path), text})
}

func (r *repairer) repair(value any, s *toolschema.Schema, path []string) any {
	if *r.steps++; s == nil || len(path) > maxDepth || *r.steps > maxSteps {
		return value
	}
	// The value as it is goes before any reading of it, and among the branches
	// that take it, the one with the fewest faults wins.
	var best *repairer
	repaired := value
	for _, reading := range readings(value) {
		for _, b := range s.Branches() {
			if !fits(reading, b) {
				continue
			}
			try := repairer{steps: r.steps}
			if result := try.within(reading, b, path); len(try.faults) == 0 {
				return result
			} else if best == nil || len(try.faults) < len(best.faults) {
				best, repaired = &try, result
			}
		}
		if best != nil {
			r.faults = append(r.faults, best.faults...)
			return repaired
		}
	}
	r.fail(path, "is "+md.Brief(string(Encode(value)), 80)+", and must be "+wanted(s))
	return value
}

// readings lists what a value may have been meant as, the likeliest first.
func readings(value any) []any {
	all := []any{value}
	switch v := value.(type) {
	case nil, []any:
		return all
	case json.Number:
		all = append(all, v.String())
	case string:
		text := strings.TrimSpace(v)
		if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
			text = strings.ToLower(text)
		}
		if inner, err := Decode([]byte(text)); err == nil {
			if _, isList := inner.([]any); isList {
				return append(all, inner)
			}
			all = append(all, inner)
		}
	}
	return append(all, []any{value})
}

// fits reports whether a value has a type and a value that a branch allows.
func fits(value any, s *toolschema.Schema) bool {
	if s.Enum != nil {
		return slices.ContainsFunc(s.Enum, func(text string) bool {
			allowed, err := Decode([]byte(text))
			return err == nil && reflect.DeepEqual(plain(allowed), plain(value))
		})
	}
	has := func(name string) bool { return len(s.Types) == 0 || slices.Contains(s.Types, name) }
	switch v := value.(type) {
	case nil:
		return has("null")
	case bool:
		return has("boolean")
	case string:
		return has("string")
	case json.Number:
		f, _ := v.Float64()
		return has("number") || has("integer") && f == math.Trunc(f)
	case []any:
		return has("array")
	}
	return has("object")
}

// within repairs the items or members of a value.
func (r *repairer) within(value any, s *toolschema.Schema, path []string) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = r.repair(item, s.Item(i), append(path, "["+strconv.Itoa(i)+"]"))
		}
		return items
	case map[string]any:
		return r.members(v, s, path)
	}
	return value
}

func (r *repairer) members(given map[string]any, s *toolschema.Schema, path []string) map[string]any {
	all := s.Arguments()
	for _, name := range all.Required {
		if _, ok := given[name]; !ok {
			r.fail(append(path, "."+name), "is missing, and must be "+wanted(all.Property(name)))
		}
	}
	members := make(map[string]any, len(given))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, member := given[name], all.Property(name)
		switch {
		case member == nil && s.Closed:
			r.fail(append(path, "."+name), "is unknown; "+known(all))
		case member == nil:
			member = s.Others
		case value == nil && !all.Requires(name) && !slices.ContainsFunc(member.Branches(), func(b *toolschema.Schema) bool { return fits(nil, b) }):
			continue // clients send null for "not given"
		}
		members[name] = r.repair(value, member, append(path, "."+name))
	}
	return members
}

func wanted(s *toolschema.Schema) string {
	if s == nil || s.Type() == "any" {
		return "given"
	}
	return md.Brief(s.Type(), 600)
}

func known(s *toolschema.Schema) string {
	if len(s.Properties) == 0 {
		return "no key is allowed here"
	}
	names := make([]string, len(s.Properties))
	for i, p := range s.Properties {
		names[i] = md.Brief(p.Name, 60)
	}
	return "the keys are " + md.List(names, 40)
}
