package toolsource

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// The objects that tools are registered on, which another module may have made.

// identity tells one declared object from another.
type identity struct {
	module *program.Module
	name   string
	line   int
}

func identityOf(d program.Decl) identity { return identity{d.Module, d.Name, d.Line} }

// receiver returns the object whose method a call is.
func receiver(m *program.Module, call lex.Call) program.Decl {
	return m.Lookup(strings.TrimSuffix(call.Name, "."+call.Last()), call.Line)
}

// serverClass returns the SDK's class that an object is made from, from its package on, or "" if it is not known to be an MCP server.
func serverClass(d program.Decl) string {
	if !d.Value.Is(0, "new") {
		name, _ := d.Value.Dotted(0)
		return pythonClass(d.Module, name, d.Line, 0)
	}
	name, _ := d.Value.Dotted(1)
	if from := d.Module.Lookup(name, d.Line).External; slices.Contains(scriptClasses, program.Last(from)) && hasAny([]byte(from), signs) {
		return from
	}
	return ""
}

// pythonClass follows a class of the project's own to the SDK's.
func pythonClass(m *program.Module, name string, line, depth int) string {
	if name == "" || depth > deepest {
		return ""
	}
	class := m.Lookup(name, line)
	if slices.Contains(serverClasses, program.Last(class.External)) && strings.Contains(class.External, "mcp") {
		return class.External
	} else if class.Class == nil {
		return ""
	}
	for _, base := range class.Bases() {
		name, _ := base.Value.Dotted(0)
		if found := pythonClass(class.Module, name, class.Line, depth+1); found != "" {
			return found
		}
	}
	return ""
}

// givenName returns the name that a server is made with, or "".
func givenName(d program.Decl) string {
	if made, ok := d.Value.Call(); ok && lex.For(d.Module.File) == lex.Python {
		return text(d.Module, made.Args.Get("name", 0))
	} else if serverClass(d) == "" {
		return ""
	}
	made, _ := d.Value.CallAt(1)
	m, info := d.Module.Resolve(made.Args.Get("", 0))
	return text(m, member(info, "name"))
}

// starts reports whether a module has a server answer clients.
func starts(m *program.Module, server program.Decl) bool {
	for call := range m.Tokens.Calls() {
		if slices.Contains([]string{"run", "run_async", "connect", "start"}, call.Last()) && identityOf(receiver(m, call)) == identityOf(server) {
			return true
		}
	}
	return false
}
