package query

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/text/md"
)

// maxArgument bounds an argument, in bytes. It leaves room for a pasted stack trace.
const maxArgument = 64 << 10

// arguments are checked values, each of its parameter's kind.
type arguments map[string]any

func (a arguments) text(name string) string   { v, _ := a[name].(string); return v }
func (a arguments) integer(name string) int   { v, _ := a[name].(int); return v }
func (a arguments) list(name string) []string { v, _ := a[name].([]string); return v }

// coerce checks what a client sent and fills in defaults. The notes tell of
// what it had to change or ignore.
func coerce(params []Param, sent map[string]any) (args arguments, notes []string, err error) {
	args = arguments{}
	ignored := unknownArgument(params, sent)
	for _, p := range params {
		value, err := p.read(sent[p.Name])
		if err != nil {
			return nil, nil, err
		}
		if n, isInteger := value.(int); isInteger {
			if p.Name == budgetParam.Name && n < assemble.MinBudget {
				return nil, nil, fail(InvalidArgument, "token_budget is %d, and must be at least %d", n, assemble.MinBudget)
			}
			if value = min(max(n, p.least), p.most); value != n {
				notes = append(notes, fmt.Sprintf("%s %d is out of range and was clamped to %d.", p.Name, n, value))
			}
		}
		switch {
		case value != nil:
			args[p.Name] = value
		case p.Required && !strings.EqualFold(fmt.Sprint(sent[p.unless]), "true"):
			if ignored != "" {
				return nil, nil, fail(InvalidArgument, "%s is required. %s", p.Name, ignored)
			}
			return nil, nil, fail(InvalidArgument, "%s is required: %s", p.Name, p.Description)
		default:
			args[p.Name] = p.Default
		}
	}
	if ignored != "" {
		notes = append(notes, ignored)
	}
	return args, notes, nil
}

// unknownArgument tells of the first argument that is no parameter, if there is one.
func unknownArgument(params []Param, sent map[string]any) string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		if !slices.Contains(names, name) && sent[name] != nil {
			return fmt.Sprintf("%s was ignored; the parameters are %s.", md.Code(md.Clip(name, 40)), strings.Join(names, ", "))
		}
	}
	return ""
}

// read converts a value to the parameter's kind. It gives nil for one that says nothing.
func (p Param) read(value any) (any, error) {
	text, isText := value.(string)
	if !isText {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, fail(InvalidArgument, "%s: %v", p.Name, err)
		}
		text = string(encoded)
	}
	if len(text) > maxArgument {
		return nil, fail(InvalidArgument, "%s is %s bytes long, and the limit is %s", p.Name, md.Number(len(text)), md.Number(maxArgument))
	}
	if text = strings.TrimSpace(text); text == "" || text == "null" && (!isText || !p.Required) {
		return nil, nil
	}
	wrong := func(wanted string) (any, error) {
		return nil, fail(InvalidArgument, "%s is %s, and must be %s", p.Name, md.Code(md.Clip(text, 60)), wanted)
	}
	switch p.Kind {
	case Integer, Number:
		n, err := strconv.ParseFloat(text, 64)
		switch {
		case p.Kind == Number && (err != nil || !(n >= 0 && n <= 1)):
			return wrong("a number from 0 to 1")
		case p.Kind == Number:
			return n, nil
		case err != nil || n != math.Trunc(n):
			return wrong("a whole number")
		}
		return int(min(max(n, math.MinInt32), math.MaxInt32)), nil
	case Bool:
		b, err := strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			return wrong("true or false")
		}
		return b, nil
	case List:
		items, ok := splitList(text)
		if !ok {
			return wrong("a comma-separated list or an array of strings")
		}
		return items, nil
	}
	if p.isJSON {
		return text, nil
	}
	var only []string
	if !isText && json.Unmarshal([]byte(text), &only) == nil && len(only) == 1 {
		return p.read(only[0])
	}
	switch {
	case !isText && strings.ContainsAny(text[:1], "[{"):
		return wrong("text")
	case p.Enum == nil:
		return text, nil
	case !slices.Contains(p.Enum, strings.ToLower(text)):
		return wrong("one of " + strings.Join(p.Enum, ", "))
	}
	return strings.ToLower(text), nil
}

// splitList reads a JSON array, whose items may hold commas, or a comma-separated list.
func splitList(text string) (items []string, ok bool) {
	if !strings.ContainsAny(text[:1], "[{") {
		items = strings.Split(text, ",")
	} else if json.Unmarshal([]byte(text), &items) != nil {
		return nil, false
	}
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(s string) bool { return s == "" }), true
}

// types returns the types filter, in lower case.
func (a arguments) types() typeFilter {
	var types typeFilter
	for _, item := range a.list("types") {
		for t := range strings.SplitSeq(item, ",") {
			types = append(types, strings.ToLower(strings.TrimSpace(t)))
		}
	}
	return types
}

// typeFilter keeps the types that it lists, or all if it lists none.
type typeFilter []string

func (f typeFilter) names(typ string) bool {
	return slices.ContainsFunc(f, func(t string) bool { return strings.EqualFold(t, typ) })
}

func (f typeFilter) keeps(typ string) bool { return len(f) == 0 || f.names(typ) }
