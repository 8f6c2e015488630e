package deploy

import (
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
)

// The limits on a file of variables, and on a value, which a chain of variables could double at each step.
const (
	maxVariableBytes = 1 << 20
	maxValueBytes    = 4 << 10
)

// variables are those that a Compose file may refer to.
type variables map[string]string

// load reads a file of KEY=value lines, in which a value may refer to those before it.
func (v variables) load(in *reader.Input, name string) (settings []setting, err error) {
	if !listed(in, name) {
		return nil, nil
	}
	text, err := in.ReadFile(name, maxVariableBytes)
	for n, line := range strings.Split(string(text), "\n") {
		key, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); !ok || strings.HasPrefix(key, "#") {
			continue
		}
		value, _, _ = strings.Cut(value, " #")
		v[key] = v.expand(strings.Trim(value, `"' `))
		settings = append(settings, setting{key, v[key], place{name, n + 1}})
	}
	return settings, err
}

// expand replaces $NAME, ${NAME} and ${NAME:-default} as Compose does.
func (v variables) expand(text string) string {
	if len(text) > maxValueBytes {
		return unknown
	}
	var b strings.Builder
	for b.Len() <= maxValueBytes {
		before, rest, found := strings.Cut(text, "$")
		if b.WriteString(before); !found {
			return b.String()
		}
		end := nameEnd(rest)
		reference := rest[:end]
		if strings.HasPrefix(rest, "{") {
			end = closing(rest)
			reference = strings.TrimSuffix(rest[1:end], "}")
		}
		if reference == "" {
			b.WriteByte('$')
			text = strings.TrimPrefix(rest[end:], "$")
			continue
		}
		b.WriteString(v.value(reference))
		text = rest[end:]
	}
	return unknown
}

func (v variables) value(reference string) string {
	end := nameEnd(reference)
	value, rule := v[reference[:end]], strings.TrimPrefix(reference[end:], ":")
	switch {
	case strings.HasPrefix(rule, "+") && value == "":
		return ""
	case strings.HasPrefix(rule, "+"), strings.HasPrefix(rule, "-") && value == "":
		return v.expand(rule[1:])
	case value == "":
		return unknown
	}
	return value
}

func nameEnd(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	}))
}

// closing returns the index after the brace that closes the one which opens a text.
func closing(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
