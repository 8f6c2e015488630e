package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// key is one setting, described by its field's tags:
//
//	key      its name in the file; SEXTANT_ and that name in capitals is its variable
//	env      another variable, which yields to that one
//	default  its value when nothing sets it
//	range    the least and greatest number; others are clamped, with a warning
//	enum     the only words allowed, as the value or as a map's values
//	is       secret or url (redacted when shown), path or paths (made absolute), or
//	         lenient (a wrong value is a warning, and the default applies)
type key struct {
	name, fallback, is string
	variables, enum    []string
	limits             string
	field              reflect.Value
}

func (c *Config) keys() []key {
	var keys []key
	v := reflect.ValueOf(c).Elem()
	for _, f := range reflect.VisibleFields(v.Type()) {
		name := f.Tag.Get("key")
		if name == "" {
			continue
		}
		keys = append(keys, key{
			name: name, fallback: f.Tag.Get("default"), is: f.Tag.Get("is"), limits: f.Tag.Get("range"),
			variables: append([]string{"SEXTANT_" + strings.ToUpper(name)}, list(f.Tag.Get("env"))...),
			enum:      list(f.Tag.Get("enum")), field: v.FieldByIndex(f.Index),
		})
	}
	return keys
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// setJSON takes a value from the file, where "${PORT}" makes a string of a number.
func (k key) setJSON(value json.RawMessage) error {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return k.setText(text)
	}
	return k.decode(value)
}

// setText takes a value as a variable would hold it.
func (k key) setText(text string) error {
	var value any = json.RawMessage(strings.TrimSpace(text))
	switch k.field.Interface().(type) {
	case string, *string:
		value = text
	case []string:
		if !strings.HasPrefix(text, "[") {
			if value = list(text); k.is == "paths" {
				value = filepath.SplitList(text)
			}
		}
	case bool, *bool:
		if word := strings.ToLower(strings.TrimSpace(text)); slices.Contains(list("true,1,yes,on"), word) {
			value = true
		} else if slices.Contains(list("false,0,no,off"), word) {
			value = false
		}
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return k.wrong(fmt.Sprintf("%q", text))
	}
	return k.decode(encoded)
}

func (k key) decode(value json.RawMessage) error {
	fresh := reflect.New(k.field.Type())
	if json.Unmarshal(value, fresh.Interface()) != nil {
		return k.wrong(string(value))
	}
	k.field.Set(fresh.Elem())
	return nil
}

func (k key) wrong(found string) error {
	if k.is == "secret" || k.is == "url" || len(found) > 80 {
		return fmt.Errorf("must be %s", k.wanted())
	}
	return fmt.Errorf("must be %s, not %s", k.wanted(), found)
}

func (k key) wanted() string {
	switch k.field.Interface().(type) {
	case string, *string:
		if len(k.enum) > 0 {
			return "one of " + strings.Join(k.enum, ", ")
		}
		return "a string"
	case bool, *bool:
		return "true or false"
	case int:
		return "a whole number"
	case float64, *float64:
		return "a number"
	case []string:
		return "a list of strings"
	case map[string][]string:
		return "an object whose values are lists of strings"
	case []float64:
		return "a list of numbers from 0 to 600"
	case [][]string:
		return `a list of pairs of names, such as [["table:a", "table:b"]]`
	case map[string]string:
		if len(k.enum) > 0 {
			return "an object whose values are each one of " + strings.Join(k.enum, ", ")
		}
		return "an object whose values are strings"
	}
	return "an object"
}

// suggestion offers the key that name was probably meant to be.
func suggestion(name string, keys []key) string {
	name = strings.ToLower(name)
	best, least := "", len(name)/3+2
	for _, k := range keys {
		distance := levenshtein.ComputeDistance(name, k.name)
		if strings.Contains(k.name, name) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = k.name, distance
		}
	}
	if best == "" {
		return "; `sextant config show` lists the keys"
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
