package routes

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// method is one that a handler answers, with the line that says so.
type method struct {
	name string
	line int
}

// methodsTested lists the methods of a script's handler that is given every request, going by what it compares
// the request's method with. If it may also answer the others, the last is anyMethod, at the handler's own line.
func methodsTested(t lex.Span, line int) (methods []method) {
	refuses, last := false, -1
	add := func(i int) bool {
		name, _ := t.Slice(i, i+1).Literal()
		if name = strings.ToUpper(name); !slices.Contains(verbs, name) {
			return false
		}
		if !slices.ContainsFunc(methods, func(m method) bool { return m.name == name }) {
			methods = append(methods, method{name, int(t.At(i).Line)})
		}
		return true
	}
	for i := range t.Len() {
		switch {
		case t.Is(i, "405"):
			refuses = true
		case t.Is(i, "switch", "(") && endsInMethod(t, t.Next(i+1)-2):
			body := t.Next(i + 1)
			for k := body + 1; k < t.Next(body); k = t.Next(k) {
				if t.Is(k, "case") {
					add(k + 1)
				}
			}
			cases := t.Inside(body)
			at := cases.Index("default")
			refuses = refuses || at < 0 || rejects(cases, at)
		case !endsInMethod(t, i):
		case t.Is(i+1, "===") || t.Is(i+1, "=="):
			if add(i + 2) {
				last = i
			}
		case t.Is(i+1, "!==") || t.Is(i+1, "!="):
			refuses = add(i+2) && rejects(t, i+3) || refuses
		}
	}
	// A handler that only sees to preflight requests answers the rest all the same.
	answers := slices.ContainsFunc(methods, func(m method) bool { return m.name != "OPTIONS" && m.name != "HEAD" })
	if !answers || !refuses && (last < 0 || goesOn(t, last)) {
		methods = append(methods, method{anyMethod, line})
	}
	return methods
}

// endsInMethod reports whether the token at i ends req.method, or is a variable called method.
func endsInMethod(t lex.Span, i int) bool {
	return t.Is(i, "method") && (!t.Is(i-1, ".") && !t.Is(i-1, "?.") || strings.HasPrefix(strings.TrimPrefix(t.Text(i-2), "_"), "req"))
}

// rejects reports whether the code at i soon throws, or gives a status that blames the client.
func rejects(t lex.Span, i int) bool {
	const soon = 14 // tokens
	for k := i; k < i+soon; k++ {
		if text := t.Text(k); text == "throw" || t.At(k).Kind == lex.Number && len(text) == 3 && text[0] == '4' {
			return true
		}
	}
	return false
}

// goesOn reports whether a request that fails the test at i reaches code which may answer it.
func goesOn(t lex.Span, i int) bool {
	start := i
	for start >= 0 && !t.Is(start, "if", "(") {
		start--
	}
	end := t.Next(start + 1)
	if start < 0 || end <= i { // it is the test of no if
		return true
	}
	if t.Is(end, "{") {
		end = t.Next(end)
	} else {
		for end = t.Next(end); end < t.Len() && !t.At(end).First && !t.Is(end, "}") && !t.Is(end-1, ";"); {
			end = t.Next(end)
		}
	}
	return end < t.Len() && !t.Is(end, "}") && !rejects(t, end)
}
