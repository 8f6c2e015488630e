// Package toolsource reads the tools of an MCP server from its source, as the official
// Python, TypeScript and Go SDKs and FastMCP declare them. It starts nothing.
// The tools have the URNs that the running server's have, so the two are one entity.
package toolsource

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

const (
	source = "mcp-source"
	// deepest bounds the schemas inside a schema, of which one may hold itself, and mostSchemas those of one file.
	deepest, mostSchemas = 8, 20_000
)

// Format is a source file that declares tools. What a running server lists outranks it.
var Format = reader.Format{
	Name: source, Title: "the source of MCP servers", Version: 2, Rank: graph.RankInterface - 1, Contract: true, Shares: true,
	Recognize: func(name string, head []byte) bool {
		return finders[lex.For(name)] != nil && sourcefile.IsApplication(name) && (hasAny(head, signs) || hasAny(head, weakSigns) || lex.For(name) == lex.Python && hasAny(head, mountSigns))
	},
	Read:      read,
	Inference: &reader.Inference{Prepare: prepare, Concerned: concerned},
}

var (
	signs = []string{"modelcontextprotocol", "from mcp", "import mcp", "fastmcp", "mcp.tool", "mcp-go/", "McpServer"}
	// weakSigns are found with other frameworks too, so such a file's tools count only if they are on an MCP server.
	weakSigns = []string{".tool(", ".tool\n", ".tool\r", ".registerTool(", ".addTool("}
	finders   = map[*lex.Language]func(*file){lex.Python: findPython, lex.TypeScript: findScript, lex.JavaScript: findScript, lex.Go: findGo}
)

func hasAny(text []byte, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(text, []byte(sign)) })
}

// file is a module with what has been found in it.
type file struct {
	*program.Module
	in      *reader.Input
	server  string // the name of the first server that the file makes
	tools   []tool
	schemas int
}

type tool struct {
	name, title, description string
	line                     int
	input                    schema // nil if it is not known
	annotations              schema
	on                       program.Decl // the object that it is registered on; zero if that is not known
}

// schema is a JSON Schema, or any other JSON object.
type schema map[string]any

// object is the schema of an object while its properties are being added.
type object struct {
	properties schema
	required   []string
}

func (o *object) add(name string, s schema, required bool) {
	if o.properties == nil {
		o.properties = schema{}
	}
	if o.properties[name], o.required = s, slices.DeleteFunc(o.required, func(other string) bool { return other == name }); required {
		o.required = append(o.required, name)
	}
}

func (o *object) schema() schema {
	s := schema{"type": "object", "properties": schema{}}
	if o.properties != nil {
		s["properties"] = o.properties
	}
	if len(o.required) > 0 {
		s["required"] = o.required
	}
	return s
}

// exhausted reports whether a schema lies too deep, or the file has had too many.
func (f *file) exhausted(depth int) bool {
	f.schemas++
	return depth > deepest || f.schemas > mostSchemas
}

func read(in *reader.Input) (x reader.Extract, err error) {
	text, err := sourcefile.Text(in)
	if err != nil {
		return x, err
	} else if !bytes.Contains(text, []byte("ool")) && !hasAny(text, mountSigns) {
		return sourcefile.Nothing(in)
	}
	m, err := program.Parse(in, string(text))
	if err != nil && !hasAny(text, signs) {
		return sourcefile.Nothing(in)
	} else if err != nil {
		return x, err
	}
	f := &file{Module: m, in: in}
	if finders[lex.For(in.Name)](f); !hasAny(text, signs) {
		f.tools = slices.DeleteFunc(f.tools, func(t tool) bool { return serverClass(t.on) == "" })
	}
	f.noteMounts(&x)
	var backends []backend
	served := map[identity][]serving{}
	for _, t := range f.tools {
		ways, done := served[identityOf(t.on)]
		if !done {
			ways = f.servings(t.on)
			served[identityOf(t.on)] = ways
		}
		if len(ways) == 0 {
			x.Gap(graph.Gap{Code: graph.GapStatement, Name: "tool", Message: "the server does not import this file, so its tools are not served"}, "", t.line)
		}
		for _, way := range ways {
			server, name := way.names[0], way.toolName(t.name)
			if !t.write(&x, server, name) {
				continue
			}
			i := slices.IndexFunc(backends, func(b backend) bool { return b.Names[0] == server })
			if i < 0 {
				i, backends = len(backends), append(backends, backend{Names: way.names})
				x.Entities = append(x.Entities, graph.Entity{URN: backendURN(server), Type: graph.KindBackend, Name: server, Source: source})
				x.Define(backendURN(server), "", t.line)
			}
			backends[i].Tools = append(backends[i].Tools, name)
		}
	}
	if len(backends) > 0 {
		x.Rules = reader.JSON(backends)
	} else if len(x.Gaps) == 0 {
		return sourcefile.Nothing(in)
	}
	return x, nil
}

// write adds a tool to a backend under a name, and reports whether the name is known.
func (t tool) write(x *reader.Extract, backend, name string) bool {
	gap := graph.Gap{Code: graph.GapStatement, Name: name, Contract: true}
	if t.name == "" || name == "" || strings.ContainsAny(name, "…:,# ") {
		gap.Name, gap.Message = "tool", "a tool's name is not a constant, so the tool is known only once its server runs"
		x.Gap(gap, "", t.line)
		return false
	} else if t.input == nil {
		gap.Message = "the parameters of the tool " + name + " are made by code that was not followed"
		x.Gap(gap, "", t.line)
	}
	urn := "tool:" + backend + ":" + name
	x.Entities = append(x.Entities, graph.Entity{
		URN: urn, Type: graph.KindTool, Name: name, Description: t.description, Source: source,
		Properties: graph.NewProperties(map[string]any{"title": t.title, graph.KeyInputSchema: t.input, graph.KeyAnnotations: t.annotations}),
	})
	x.Edges = append(x.Edges, graph.Edge{Source: backendURN(backend), Target: urn, Type: graph.EdgeContains})
	x.Define(urn, "", t.line)
	return true
}

// text returns a string, with "…" for any part that is not known.
func text(m *program.Module, value lex.Span) string {
	s, _ := m.Text(value)
	return s
}

// constant returns the JSON value of a literal, and whether that is known.
func (f *file) constant(m *program.Module, value lex.Span, depth int) (_ any, known bool) {
	m, value = m.Resolve(value)
	switch source := value.Source(); {
	case value.Len() == 0 || f.exhausted(depth/2):
	case value.Len() == 1 && slices.Contains([]string{"true", "True", "false", "False"}, source):
		return strings.EqualFold(source, "true"), true
	case source == "None" || source == "null":
		return nil, true
	case value.At(value.Len()-1).Kind == lex.Number && value.Len() <= 2:
		number := json.RawMessage(strings.ReplaceAll(source, "_", ""))
		return number, json.Valid(number)
	case value.Is(0, "[") && value.Next(0) == value.Len():
		items := []any{}
		for _, item := range value.Inside(0).Split(",") {
			v, ok := f.constant(m, item, depth+1)
			if items = append(items, v); !ok {
				return nil, false
			}
		}
		return items, true
	case value.Is(0, "{") && value.Next(0) == value.Len():
		return f.members(m, value.Members(), depth)
	default:
		s, whole := m.Text(value)
		return s, whole || s != ""
	}
	return nil, false
}

func (f *file) members(m *program.Module, members lex.Args, depth int) (_ schema, known bool) {
	s := schema{}
	for _, member := range members {
		if member.Name != "" {
			if v, ok := f.constant(m, member.Value, depth+1); ok {
				s[member.Name] = v
			} else if member.Name == "properties" || member.Name == "required" {
				return nil, false
			} else if depth%2 == 1 { // a property whose schema is not known is a property still
				s[member.Name] = schema{}
			}
			continue
		}
		spread, _ := f.constant(m, member.Value.From(1), depth+2)
		more, isObject := spread.(schema)
		if !isObject || more == nil {
			return nil, false
		}
		for key, v := range more {
			s[key] = v
		}
	}
	return s, true
}

// literalSchema returns an object that is written out, or nil.
func (f *file) literalSchema(m *program.Module, value lex.Span) schema {
	v, _ := f.constant(m, value, 0)
	s, _ := v.(schema)
	return s
}
