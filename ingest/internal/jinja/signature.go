package jinja

import (
	"fmt"
	"slices"
)

// Refusal is a call whose arguments do not fit its macro.
type Refusal struct {
	Macro  *Macro
	Caller *Macro // nil for the template itself
	Reason string
}

// Refuses says why Jinja would not call a macro with some arguments, or returns "".
// An argument that is missing is no reason, since its parameter is only undefined.
func (m *Macro) Refuses(a Args) string {
	if len(a.List) > len(m.parameters) && !m.varargs {
		return fmt.Sprintf("the macro %s is given %d arguments, and takes at most %d", m.Name, len(a.List), len(m.parameters))
	}
	for key := range a.Named.All() {
		name := Text(key)
		switch i := slices.IndexFunc(m.parameters, func(p parameter) bool { return p.name == name }); {
		case m.kwargs || name == "caller" || name == "*" || name == "**": // the last two stand for arguments that are not known
		case i < 0:
			return fmt.Sprintf("the macro %s is given %s, and has no such parameter", m.Name, name)
		case i < len(a.List):
			return fmt.Sprintf("the macro %s is given %s both by position and by name", m.Name, name)
		}
	}
	return ""
}
