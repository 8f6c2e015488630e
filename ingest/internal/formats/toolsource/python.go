package toolsource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

var (
	serverClasses = []string{"FastMCP", "MCPServer", "Server"}
	pythonTypes   = map[string]string{
		"str": "string", "int": "integer", "float": "number", "bool": "boolean", "None": "null", "bytes": "string",
		"list": "array", "List": "array", "Sequence": "array", "set": "array", "tuple": "array", "dict": "object", "Dict": "object",
		"Path": "string", "AnyUrl": "string", "HttpUrl": "string", "UUID": "string", "date": "string", "datetime": "string", "EmailStr": "string",
	}
	// fieldKeywords are those of Pydantic's Field, with what JSON Schema calls them.
	fieldKeywords = map[string]string{
		"description": "description", "ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum", "pattern": "pattern",
		"min_length": "minLength", "max_length": "maxLength", "default": "default",
	}
)

func findPython(f *file) {
	functions := map[string]*lex.Statement{}
	f.decorated(f.Statements, functions)
	for call := range f.Tokens.Calls() {
		switch from := f.Lookup(call.Name, call.Line).External; {
		case slices.Contains(serverClasses, call.Last()) && strings.Contains(from, "mcp"):
			f.server = cmp.Or(f.server, text(f.Module, call.Args.Get("name", 0)))
		case call.Last() == "Tool" && strings.HasPrefix(from, "mcp") && call.Args.Get("name", -1).Len() > 0:
			t := f.pythonTool(call)
			t.input = f.givenSchema(cmp.Or(call.Args.Get("inputSchema", -1), call.Args.Get("input_schema", -1)))
			f.tools = append(f.tools, t)
		case !strings.Contains(call.Name, ".") || f.Tokens.Is(call.Start-1, "@"):
		case call.Last() == "tool" && f.Tokens.Is(call.End, "("): // mcp.tool()(function)
			f.function(call, functions[f.Tokens.Inside(call.End).Source()])
		case call.Last() == "add_tool" || call.Last() == "tool" && len(call.Args) > 0:
			function := functions[call.Args.Get("fn", 0).Source()]
			call.Args = slices.DeleteFunc(call.Args, func(a lex.Arg) bool { return a.Name == "" })
			f.function(call, function)
		}
	}
}

// decorated finds the functions that a decorator makes tools of, and notes all functions by name.
func (f *file) decorated(statements []lex.Statement, functions map[string]*lex.Statement) {
	for i := range statements {
		st := &statements[i]
		if at := st.Index("def"); at == 0 || at == 1 {
			functions[st.Text(at+1)] = st
			for _, d := range st.Decorators {
				if call, _ := d.CallAt(0); call.Last() == "tool" && (call.Name != "tool" || strings.HasPrefix(f.Lookup("tool", 0).External, "fastmcp")) {
					f.function(call, st)
				}
			}
		}
		f.decorated(st.Body, functions)
	}
}

func (f *file) pythonTool(call lex.Call) tool {
	t := tool{
		name: text(f.Module, call.Args.Get("name", 0)), line: call.Line,
		title: text(f.Module, call.Args.Get("title", -1)), description: text(f.Module, call.Args.Get("description", -1)),
	}
	m, hints := f.Resolve(call.Args.Get("annotations", -1))
	members := hints.Members()
	if made, ok := hints.Call(); ok {
		members = made.Args
	}
	given, _ := f.members(m, members, 0)
	t.annotations = schema{}
	for key, value := range given {
		t.annotations[strings.NewReplacer("_only", "Only", "_world", "World", "_hint", "Hint").Replace(key)] = value
	}
	return t
}

// function adds the tool that a function is, given the call that registers it. The function is nil if it is not in this file.
func (f *file) function(call lex.Call, st *lex.Statement) {
	t := f.pythonTool(call)
	t.on = receiver(f.Module, call)
	if made, _ := t.on.Value.Call(); made.Last() == "Agent" { // another framework's, which may be a client of MCP
		return
	}
	if st != nil {
		if call.Args.Get("name", 0).Len() == 0 {
			t.name = st.Text(st.Index("def") + 1)
		}
		first, rest, _ := strings.Cut(program.Docstring(st), "\n")
		t.description = cmp.Or(t.description, strings.TrimSpace(first+"\n"+lex.Dedent(rest)))
		var o object
		for _, parameter := range st.Inside(st.Index("(")).Split(",") {
			f.parameter(&o, f.Module, parameter, 0)
		}
		t.input = o.schema()
	}
	f.tools = append(f.tools, t)
}

// givenSchema reads a dictionary, or Model.model_json_schema().
func (f *file) givenSchema(value lex.Span) schema {
	m, value := f.Resolve(value)
	if call, ok := value.Call(); ok && (call.Last() == "model_json_schema" || call.Last() == "schema") {
		if class := m.Lookup(strings.TrimSuffix(call.Name, "."+call.Last()), call.Line); class.Class != nil {
			return f.class(class, 0)
		}
	}
	return f.literalSchema(m, value)
}

// parameter adds a function's parameter or a class's field, unless the server supplies it.
func (f *file) parameter(o *object, m *program.Module, s lex.Span, depth int) {
	name, annotation, value := program.Assignment(s)
	outer, _ := program.Subscript(annotation)
	call, _ := value.Call()
	if name == "" || name == "self" || name == "cls" || outer == "ClassVar" || strings.HasSuffix(outer, "Context") && m.Lookup(outer, 0).Class == nil || call.Last() == "Depends" {
		return
	}
	property := f.pythonType(m, annotation, depth)
	optional := value.Len() > 0 || outer == "NotRequired"
	if call.Last() == "Field" {
		optional = f.field(property, m, call)
		name = cmp.Or(text(m, call.Args.Get("alias", -1)), name)
	} else if v, ok := f.constant(m, value, 0); ok {
		property["default"] = v
	}
	_, hasDefault := property["default"]
	o.add(name, property, !optional && !hasDefault)
}

// field adds what a call of Field says to a schema, and reports whether it gives a default.
func (f *file) field(s schema, m *program.Module, call lex.Call) (hasDefault bool) {
	for _, arg := range call.Args {
		key := cmp.Or(arg.Name, "default")
		hasDefault = hasDefault || strings.HasPrefix(key, "default") && !arg.Value.Is(0, "...")
		if v, ok := f.constant(m, arg.Value, 0); ok && fieldKeywords[key] != "" {
			if key = fieldKeywords[key]; s["type"] == "array" {
				key = strings.Replace(key, "Length", "Items", 1)
			}
			s[key] = v
		}
	}
	return hasDefault
}

// pythonType returns the schema of a type. That of one which is not known allows anything.
func (f *file) pythonType(m *program.Module, annotation lex.Span, depth int) schema {
	m, annotation = m.Resolve(annotation)
	name, arguments := program.Subscript(annotation)
	choices := annotation.Split("|")
	switch {
	case f.exhausted(depth):
		return schema{}
	case len(choices) == 1 && (name == "Union" || name == "Optional"):
		choices = arguments
		fallthrough
	case len(choices) > 1:
		var all []schema
		for _, choice := range choices {
			all = append(all, f.pythonType(m, choice, depth+1))
		}
		if name == "Optional" {
			all = append(all, schema{"type": "null"})
		}
		return schema{"anyOf": all}
	case len(arguments) > 0 && (name == "Annotated" || name == "Required" || name == "NotRequired"):
		s := f.pythonType(m, arguments[0], depth+1)
		for _, extra := range arguments[1:] {
			if call, ok := extra.Call(); ok && call.Last() == "Field" {
				f.field(s, m, call)
			} else if description, ok := extra.Literal(); ok {
				s["description"] = description
			}
		}
		return s
	case name == "Literal":
		return f.enum(m, arguments)
	case pythonTypes[name] == "array" && len(arguments) == 1:
		return schema{"type": "array", "items": f.pythonType(m, arguments[0], depth+1)}
	case pythonTypes[name] != "":
		return schema{"type": pythonTypes[name]}
	}
	dotted, _ := annotation.Dotted(0)
	if class := m.Lookup(dotted, 0); class.Class != nil {
		return f.class(class, depth+1)
	}
	return schema{}
}

// enum returns the schema that allows some values, or anything if one is not known.
func (f *file) enum(m *program.Module, items []lex.Span) schema {
	var values []any
	s := schema{"type": "string"}
	for _, item := range items {
		v, ok := f.constant(m, item, 0)
		if _, isText := v.(string); !ok {
			return schema{}
		} else if !isText {
			delete(s, "type")
		}
		values = append(values, v)
	}
	if len(values) > 0 {
		s["enum"] = values
	}
	return s
}

// class returns the schema of a Pydantic model, a dataclass, a TypedDict or an Enum.
func (f *file) class(class program.Decl, depth int) schema {
	var o object
	for _, base := range class.Bases() {
		name, _ := base.Value.Dotted(0)
		if strings.HasSuffix(name, "Enum") {
			var values []lex.Span
			for _, st := range class.Class.Body {
				if _, _, value := program.Assignment(st.Span); value.Len() > 0 {
					values = append(values, value)
				}
			}
			return f.enum(class.Module, values)
		}
		if parent := class.Module.Lookup(name, class.Line); parent.Class != nil && !f.exhausted(depth) {
			o.merge(f.class(parent, depth+1))
		}
	}
	for _, st := range class.Class.Body {
		if st.Is(1, ":") && !strings.HasPrefix(st.Text(0), "_") {
			f.parameter(&o, class.Module, st.Span, depth)
		}
	}
	return o.schema()
}
