package protobuf

import (
	"strings"

	"github.com/emicklei/proto"

	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/redact"
)

// routesOf reads an RPC's google.api.http option, which may be written whole or field by field.
func routesOf(rpc *proto.RPC) []apishape.Route {
	var rule proto.LiteralMap
	for _, element := range rpc.Elements {
		if option, ok := element.(*proto.Option); ok {
			if field, ok := strings.CutPrefix(option.Name, "(google.api.http)."); ok {
				rule = append(rule, &proto.NamedLiteral{Name: field, Literal: &option.Constant})
			} else if option.Name == "(google.api.http)" {
				rule = append(rule, option.Constant.OrderedMap...)
			}
		}
	}
	return routesIn(rule)
}

func routesIn(rule proto.LiteralMap) (routes []apishape.Route) {
	var r apishape.Route
	for _, field := range rule {
		switch field.Name {
		case "get", "post", "put", "patch", "delete":
			r.Method, r.Path = strings.ToUpper(field.Name), requested(field.Source)
		case "custom":
			kind, _ := field.OrderedMap.Get("kind")
			path, _ := field.OrderedMap.Get("path")
			r.Method, r.Path = strings.ToUpper(kind.Source), requested(path.Source)
		case "body":
			r.Body = field.Source
		case "response_body":
			r.ResponseBody = field.Source
		case "additional_bindings":
			routes = append(routes, routesIn(field.OrderedMap)...)
			for _, item := range field.Array {
				routes = append(routes, routesIn(item.OrderedMap)...)
			}
		}
	}
	if r.Path == "" {
		return routes
	}
	return append([]apishape.Route{r}, routes...)
}

var variable = lazyregexp.New(`\{[^={}]*=[^{}]*\}`)

// requested writes a path as a request has it.
func requested(path string) string {
	return redact.Text(variable.ReplaceAllStringFunc(path, func(v string) string {
		name, segments, _ := strings.Cut(strings.Trim(v, "{}"), "=")
		return strings.NewReplacer("**", "{"+name+"}", "*", "{"+name+"}").Replace(segments)
	}))
}
