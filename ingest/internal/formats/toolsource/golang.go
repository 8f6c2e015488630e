package toolsource

import (
	"cmp"
	"go/token"
	"reflect"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

func findGo(f *file) {
	for call := range f.Tokens.Calls() {
		switch name := call.Last(); {
		case name == "NewServer" && strings.Contains(call.Name, "mcp"):
			m, info := f.composite(call.Args.Get("", 0))
			f.server = cmp.Or(f.server, text(m, member(info, "Name")))
		case name == "NewMCPServer":
			f.server = cmp.Or(f.server, text(f.Module, call.Args.Get("", 0)))
		case name == "AddTool" && len(call.Args) == 3:
			f.typedTool(call)
		case call.Name == "mcp.NewTool":
			f.builtTool(call)
		}
	}
}

// composite returns the braces of a literal such as &mcp.Tool{}, which a name may stand for.
func (f *file) composite(value lex.Span) (*program.Module, lex.Span) {
	if value.Is(0, "&") {
		value = value.From(1)
	}
	m, value := f.Resolve(value)
	if at := value.Index("{"); at >= 0 {
		return m, value.From(at)
	}
	return m, lex.Span{}
}

// typedTool reads the official SDK's AddTool(server, tool, handler), whose parameters are the fields of the handler's last.
func (f *file) typedTool(call lex.Call) {
	m, fields := f.composite(call.Args[1].Value)
	t := tool{name: text(m, member(fields, "Name")), line: call.Line, title: text(m, member(fields, "Title")), description: text(m, member(fields, "Description"))}
	_, hints := f.composite(member(fields, "Annotations"))
	t.annotations = schema{}
	for _, hint := range hints.Members() {
		if source := hint.Value.Source(); strings.HasSuffix(hint.Name, "Hint") && strings.Contains(source, "true") != strings.Contains(source, "false") {
			t.annotations[strings.ToLower(hint.Name[:1])+hint.Name[1:]] = strings.Contains(source, "true")
		}
	}
	m, handler := f.Module, call.Args[2].Value
	if name, end := handler.Dotted(0); end == handler.Len() {
		d := f.Lookup(program.Last(name), 0)
		m, handler = d.Module, d.Value
	}
	if parameters := handler.Inside(handler.Index("(")).Split(","); len(parameters) == 3 && member(fields, "InputSchema").Len() == 0 {
		last := parameters[2]
		if last.Len() > 1 && last.At(0).Kind == lex.Name && !last.Is(0, "struct") && !last.Is(1, ".") {
			last = last.From(1)
		}
		if s := f.goType(m, last, 0); s["properties"] != nil {
			t.input = s
		} else if last.Is(0, "any") {
			t.input = new(object).schema()
		}
	}
	f.tools = append(f.tools, t)
}

func (f *file) goType(m *program.Module, typ lex.Span, depth int) schema {
	switch name := typ.Text(0); {
	case f.exhausted(depth):
	case name == "*":
		return f.goType(m, typ.From(1), depth+1)
	case name == "[":
		return schema{"type": "array", "items": f.goType(m, typ.From(typ.Next(0)), depth+1)}
	case name == "map":
		return schema{"type": "object"}
	case name == "string" || typ.Is(0, "time", ".", "Time"):
		return schema{"type": "string"}
	case name == "bool":
		return schema{"type": "boolean"}
	case strings.TrimRight(strings.TrimPrefix(name, "u"), "123468") == "int":
		return schema{"type": "integer"}
	case name == "float64" || name == "float32":
		return schema{"type": "number"}
	case name == "struct":
		return f.goStruct(m, typ.Inside(1), depth)
	case typ.Len() == 1:
		if d := m.Lookup(name, typ.Line()); d.Value.Is(0, "{") {
			return f.goStruct(d.Module, d.Value.Inside(0), depth)
		}
	}
	return schema{}
}

func (f *file) goStruct(m *program.Module, body lex.Span, depth int) schema {
	var o object
	for _, line := range body.Lines() {
		written, isTagged := line.From(line.Len() - 1).Literal()
		if isTagged {
			line = line.Slice(0, line.Len()-1)
		}
		tag := reflect.StructTag(written)
		name, options, _ := strings.Cut(tag.Get("json"), ",")
		if line.Len() == 1 { // it is embedded
			o.merge(f.goType(m, line, depth+1))
			continue
		}
		start := 1
		for line.Is(start, ",") {
			start += 2
		}
		for i := 0; i < start && name != "-"; i += 2 {
			property := f.goType(m, line.From(start), depth+1)
			if description := tag.Get("jsonschema"); description != "" {
				property["description"] = description
			}
			if token.IsExported(line.Text(i)) {
				o.add(cmp.Or(name, line.Text(i)), property, !strings.Contains(options, "omit"))
			}
		}
	}
	return o.schema()
}

// builtTool reads mcp-go's NewTool(name, options...).
func (f *file) builtTool(call lex.Call) {
	t, isKnown := tool{name: text(f.Module, call.Args.Get("", 0)), line: call.Line}, true
	var o object
	for _, arg := range call.Args[min(1, len(call.Args)):] {
		option, _ := arg.Value.Call()
		switch kind := strings.ToLower(strings.TrimPrefix(option.Name, "mcp.With")); kind {
		case "description":
			t.description = text(f.Module, option.Args.Get("", 0))
		case "string", "number", "boolean", "array", "object":
			property, required := schema{"type": kind}, false
			for inner := range arg.Value.Calls() {
				if required = required || inner.Last() == "Required"; inner.Last() == "Description" {
					property["description"] = text(f.Module, inner.Args.Get("", 0))
				}
			}
			o.add(text(f.Module, option.Args.Get("", 0)), property, required)
		default:
			isKnown = isKnown && (strings.HasSuffix(kind, "annotation") || strings.Contains(arg.Value.Source(), "OutputSchema"))
		}
	}
	if isKnown {
		t.input = o.schema()
	}
	f.tools = append(f.tools, t)
}
