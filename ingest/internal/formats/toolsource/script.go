package toolsource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

var scriptClasses = []string{"McpServer", "Server", "FastMCP"}

func findScript(f *file) {
	s := f.Tokens
	for call := range s.Calls() {
		first, second := call.Args.Get("", 0), call.Args.Get("", 1)
		switch name := call.Last(); {
		case s.Is(call.Start-1, "new") && slices.Contains(scriptClasses, name):
			m, info := f.Resolve(first)
			f.server = cmp.Or(f.server, text(m, member(info, "name")))
		case call.Name == name && !s.Is(call.Start-1, "."):
		case (name == "registerTool" || name == "registerToolTask") && len(call.Args) >= 2:
			m, config := f.Resolve(second)
			f.scriptTool(tool{name: text(f.Module, first), line: call.Line, on: receiver(f.Module, call)}, m, config)
		case name == "tool" && len(call.Args) >= 2:
			f.positionalTool(call)
		}
	}
	// A server that answers tools/list itself writes each tool as an object, and so does one that uses FastMCP.
	lists := len(f.tools) == 0
	for i := range s.Len() {
		if !s.Is(i, "{") {
			continue
		}
		object := s.Slice(i, s.Next(i))
		if s.Is(i-2, "addTool", "(") || lists && object.Inside(0).Index("inputSchema") >= 0 && member(object, "name").Len() > 0 {
			if name, known := f.Text(member(object, "name")); known || s.Is(i-2, "addTool") { // else it is a type, or a client's copy
				t := tool{name: name, line: object.Line()}
				if s.Is(i-3, ".", "addTool") {
					t.on = f.Lookup(s.Text(i-4), t.line)
				}
				f.scriptTool(t, f.Module, object)
			}
		}
	}
}

// member returns a member of an object, which may be written by its name alone.
func member(object lex.Span, name string) lex.Span {
	for _, m := range object.Members() {
		if m.Name == name || m.Name == "" && m.Value.Len() == 1 && m.Value.Is(0, name) {
			return m.Value
		}
	}
	return lex.Span{}
}

func (f *file) scriptTool(t tool, m *program.Module, config lex.Span) {
	t.title, t.description = text(m, member(config, "title")), text(m, member(config, "description"))
	t.annotations = f.literalSchema(m, member(config, "annotations"))
	if input := cmp.Or(member(config, "inputSchema"), member(config, "parameters")); input.Len() > 0 {
		t.input = f.input(m, input)
	} else if config.Is(0, "{") && config.Inside(0).Index("...") < 0 {
		t.input = new(object).schema()
	}
	f.tools = append(f.tools, t)
}

// positionalTool reads server.tool(name, description, parameters, annotations, callback), of which the middle three may be left out.
func (f *file) positionalTool(call lex.Call) {
	t := tool{name: text(f.Module, call.Args[0].Value), line: call.Line, input: new(object).schema(), on: receiver(f.Module, call)}
	for _, arg := range call.Args[1 : len(call.Args)-1] {
		if description := text(f.Module, arg.Value); description != "" {
			t.description = description
		} else if _, value := f.Resolve(arg.Value); slices.ContainsFunc(value.Members(), func(m lex.Arg) bool { return strings.HasSuffix(m.Name, "Hint") }) {
			t.annotations = f.literalSchema(f.Module, arg.Value)
		} else {
			t.input = f.input(f.Module, arg.Value)
		}
	}
	f.tools = append(f.tools, t)
}

// input reads a tool's parameters: JSON Schema, a Zod object, or such an object's shape. It returns nil if they are not known.
func (f *file) input(m *program.Module, value lex.Span) schema {
	m, value = m.Resolve(value)
	if call, ok := value.Call(); ok && strings.HasSuffix(strings.ToLower(call.Last()), "tojsonschema") {
		m, value = m.Resolve(call.Args.Get("", 0))
	}
	if text(m, member(value, "type")) == "object" {
		return f.literalSchema(m, value)
	}
	var o object
	if !f.shape(&o, m, value, 0) {
		return nil
	}
	return o.schema()
}
