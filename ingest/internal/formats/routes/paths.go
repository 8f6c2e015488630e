package routes

import (
	"path"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// maxOperands bounds the work on one path, since constants may refer to each other.
const maxOperands = 100

// computed works out a string of Go or Java from literals, constants, "+" and path.Join. An unknown part is written as "…".
func computed(m *program.Module, value lex.Span, budget *int) (text string, known bool) {
	if *budget--; *budget < 0 {
		return "", false
	}
	if lex.For(m.File) == lex.Java {
		value = javaConstant(m.Tokens, value)
	} else {
		m, value = m.Resolve(value)
	}
	operands, join := value.Split("+"), func(parts ...string) string { return strings.Join(parts, "") }
	if c, ok := value.Call(); ok && (c.Name == "path.Join" || c.Name == "filepath.Join") {
		operands, join = nil, path.Join
		for _, a := range c.Args {
			operands = append(operands, a.Value)
		}
	} else if len(operands) < 2 {
		return m.Text(value)
	}
	parts, known := make([]string, len(operands)), true
	for i, operand := range operands {
		var ok bool
		if parts[i], ok = computed(m, operand, budget); !ok && parts[i] == "" {
			parts[i] = "…"
		}
		known = known && ok
	}
	return join(parts...), known
}

// javaConstant returns the value of the file's constant that an expression names, or else the expression.
func javaConstant(t, value lex.Span) lex.Span {
	if value.Len() == 3 && value.Is(1, ".") && strings.Contains(t.Source(), "class "+value.Text(0)+" ") {
		value = value.From(2)
	}
	for i := 0; value.Len() == 1 && i < t.Len(); i++ {
		if t.Is(i, "String", value.Text(0), "=") {
			value, _, _ = t.From(i + 3).Cut(";")
			break
		}
	}
	return value
}
