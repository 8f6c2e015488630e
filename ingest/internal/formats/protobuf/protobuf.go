// Package protobuf reads .proto files: each service is an API, each RPC an
// operation, and each message or enum a schema. All are named by their package,
// as they are on the wire, so the copies that programs vendor are one definition.
package protobuf

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/emicklei/proto"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/apishape"
)

// Format is a .proto file.
var Format = reader.Format{
	Name: apishape.Protobuf, Title: "Protobuf and gRPC", Version: 2, Rank: graph.RankInterface, Contract: true, Extensions: []string{".proto"},
	Defines: isProto, Recognize: func(name string, _ []byte) bool { return isProto(name) },
	Read: read,
}

func isProto(name string) bool {
	return strings.EqualFold(path.Ext(name), ".proto") && !strings.Contains("/"+name, "/testdata/")
}

// standard are the packages that come with protobuf, gRPC and their tools.
var standard = strings.Fields("google.protobuf google.api google.rpc google.type grpc.health grpc.reflection grpc.gateway validate buf.validate gogoproto")

var scalars = strings.Fields("double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string bytes")

func isStandard(name string) bool {
	return slices.ContainsFunc(standard, func(pkg string) bool { return strings.HasPrefix(name+".", pkg+".") })
}

type file struct {
	reader.Extract
	pkg      string
	declared map[string]bool // the full names of its messages and enums
}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, lex.MaxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	definition, err := parse(text)
	if err != nil {
		return reader.Extract{}, err
	}
	f := &file{declared: map[string]bool{}}
	for _, e := range definition.Elements {
		if p, ok := e.(*proto.Package); ok {
			f.pkg = p.Name
		}
	}
	if isStandard(f.pkg) {
		return reader.Extract{}, reader.Unusable("it is a copy of the standard package " + f.pkg)
	}
	f.declare(f.pkg, definition.Elements)
	f.add(f.pkg, definition.Elements)
	return f.Extract, nil
}

// parse has the lexer look first, since the parser neither bounds nesting nor minds a file that is cut short.
func parse(text []byte) (*proto.Proto, error) {
	if _, fault := lex.Scan(lex.Java, string(text)); fault != nil {
		return nil, reader.Errorf(fault.Line, "%s; is the file half-written?", fault.Message)
	}
	definition, err := proto.NewParser(bytes.NewReader(text)).Parse()
	if err != nil {
		line := 1
		if m := regexp.MustCompile(`:(\d+):\d+`).FindStringSubmatch(err.Error()); m != nil {
			line, _ = strconv.Atoi(m[1])
		}
		_, message, _ := strings.Cut(err.Error(), ": ")
		return nil, reader.Errorf(line, "invalid protobuf: %.200s", message)
	}
	return definition, nil
}

func join(scope, name string) string { return strings.TrimPrefix(scope+"."+name, ".") }

func schemaURN(name string) string { return graph.KindSchema + ":" + name }

func (f *file) declare(scope string, elements []proto.Visitee) {
	for _, element := range elements {
		switch e := element.(type) {
		case *proto.Message:
			f.declared[join(scope, e.Name)] = !e.IsExtend
			f.declare(join(scope, e.Name), e.Elements)
		case *proto.Enum:
			f.declared[join(scope, e.Name)] = true
		}
	}
}

// resolve returns the full name of a type, looking from the innermost scope outwards.
func (f *file) resolve(scope, name string) string {
	if full, absolute := strings.CutPrefix(name, "."); absolute || slices.Contains(scalars, name) {
		return full
	}
	for ; scope != ""; scope = scope[:max(0, strings.LastIndexByte(scope, '.'))] {
		if f.declared[join(scope, name)] {
			return join(scope, name)
		}
	}
	first, _, qualified := strings.Cut(name, ".")
	if !qualified || first != strings.ToLower(first) { // it is in another file of the package
		return join(f.pkg, name)
	}
	parts := strings.Split(f.pkg, ".")
	if i := slices.Index(parts, first); i > 0 {
		return join(strings.Join(parts[:i], "."), name)
	}
	return name
}

func (f *file) add(scope string, elements []proto.Visitee) {
	for _, element := range elements {
		switch e := element.(type) {
		case *proto.Message:
			if name := join(scope, e.Name); !e.IsExtend {
				f.schema(name, apishape.Object, e.Elements, e.Comment, e.Position.Line)
				f.add(name, e.Elements)
			}
		case *proto.Enum:
			f.schema(join(scope, e.Name), apishape.Enum, e.Elements, e.Comment, e.Position.Line)
		case *proto.Service:
			f.service(e)
		}
	}
}

func (f *file) entity(urn, kind, name string, comment *proto.Comment, line int, properties map[string]any, aliases ...string) {
	e := graph.Entity{URN: urn, Type: kind, Name: name, Source: apishape.Protobuf, Aliases: aliases, Properties: graph.NewProperties(properties)}
	if comment != nil {
		e.Description = strings.TrimSpace(lex.Dedent(strings.ReplaceAll(strings.Join(comment.Lines, "\n"), "\r", "")))
	}
	f.Entities = append(f.Entities, e)
	f.Define(urn, "", line)
}

// use resolves the name of a type, and links a user to it.
func (f *file) use(user, scope, name string, line int) string {
	if name = f.resolve(scope, name); !slices.Contains(scalars, name) && !isStandard(name) && schemaURN(name) != user {
		f.Edges = append(f.Edges, graph.Edge{Source: user, Target: schemaURN(name), Type: graph.EdgeUses})
		f.Locate(user, schemaURN(name), "", line)
	}
	return name
}

func (f *file) schema(name string, kind apishape.Kind, elements []proto.Visitee, comment *proto.Comment, line int) {
	shape := apishape.Shape{Kind: kind}
	f.fields(name, &shape, elements)
	f.entity(schemaURN(name), graph.KindSchema, strings.TrimPrefix(name, f.pkg+"."), comment, line, map[string]any{graph.KeyShape: shape, graph.KeyFields: shape.Names()})
}

func (f *file) fields(message string, shape *apishape.Shape, elements []proto.Visitee) {
	add := func(field *proto.Field, form string, required bool) {
		typ := strings.Replace(form, "T", f.use(schemaURN(message), message, field.Type, field.Position.Line), 1)
		shape.Fields = append(shape.Fields, apishape.Field{Name: field.Name, Type: typ, Number: field.Sequence, Required: required})
	}
	for _, element := range elements {
		switch e := element.(type) {
		case *proto.NormalField:
			add(e.Field, map[bool]string{true: "repeated T", false: "T"}[e.Repeated], e.Required)
		case *proto.OneOfField:
			add(e.Field, "T", false)
		case *proto.MapField:
			add(e.Field, "map<"+e.KeyType+", T>", false)
		case *proto.Oneof:
			f.fields(message, shape, e.Elements)
		case *proto.EnumField:
			shape.Fields = append(shape.Fields, apishape.Field{Name: e.Name, Number: e.Integer})
		case *proto.Reserved:
			for _, r := range e.Ranges {
				if r.Max {
					r.To = math.MaxInt32
				}
				shape.Reserved = append(shape.Reserved, [2]int{r.From, max(r.From, r.To)})
			}
		}
	}
}

func (f *file) service(s *proto.Service) {
	full := join(f.pkg, s.Name)
	api := naming.Mint(graph.KindAPI, full)
	f.entity(api, graph.KindAPI, s.Name, s.Comment, s.Position.Line, map[string]any{graph.KeyProtocol: "grpc", "package": f.pkg}, full)
	for _, element := range s.Elements {
		rpc, ok := element.(*proto.RPC)
		if !ok {
			continue
		}
		urn, line := graph.KindOperation+":"+full+"/"+rpc.Name, rpc.Position.Line
		message := func(name string, streams bool) string {
			if rest, ok := strings.CutPrefix(name, "stream."); ok && !f.declared[name] { // the parser joins "stream" to a name that starts with a dot
				name, streams = "."+rest, true
			}
			if name = f.use(urn, f.pkg, name, line); streams {
				return "stream " + name
			}
			return name
		}
		request, response := message(rpc.RequestType, rpc.StreamsRequest), message(rpc.ReturnsType, rpc.StreamsReturns)
		f.entity(urn, graph.KindOperation, s.Name+"/"+rpc.Name, cmp.Or(rpc.Comment, rpc.InlineComment), line, map[string]any{
			graph.KeyProtocol: "grpc", "request": request, "response": response,
			graph.KeyShape: apishape.Shape{Kind: apishape.RPC, Routes: routesOf(rpc), Fields: []apishape.Field{{Name: "request", Type: request}, {Name: "response", Type: response}}},
		}, full+"/"+rpc.Name, s.Name+"."+rpc.Name, rpc.Name)
		f.Edges = append(f.Edges, graph.Edge{Source: api, Target: urn, Type: graph.EdgeContains})
	}
}
