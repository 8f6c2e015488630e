package routes

import (
	"slices"
	"strconv"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// scriptKind is a kind of router in TypeScript or JavaScript.
type scriptKind int

const (
	application  scriptKind = iota + 1 // of Express, Koa or Fastify
	koaOrExpress                       // a Router, to be mounted
	hono                               // an application, or a part of one
	otherKind                          // its routes are a gap
)

var scriptKinds = map[string]scriptKind{
	"express": application, "Koa": application, "fastify": application, "Fastify": application,
	"Router": koaOrExpress, "KoaRouter": koaOrExpress, "Hono": hono, "OpenAPIHono": hono,
	"Elysia": otherKind, "AutoRouter": otherKind, "polka": otherKind,
}

// honoPattern is a parameter with what it must match, as in ":id{[0-9]+}".
var honoPattern = lazyregexp.New(`(:\w+)\{(?:[^{}]|\{[^{}]*\})*\}`)

// scriptRouter is what an expression gives: a router, and the prefix of the routes that are added through the expression.
type scriptRouter struct {
	key, prefix string
	kind        scriptKind
	fromFactory bool
}

// maker returns the kind of router that an expression starts by making, and the index of the bracket of that call.
func maker(value lex.Span) (kind scriptKind, open int) {
	start := 0
	if value.Is(0, "new") {
		start = 1
	}
	name, open := value.Dotted(start)
	if name == "require" {
		module, _ := value.Inside(open).Literal()
		name, open = map[string]string{"express": "express", "fastify": "fastify", "koa-router": "Router", "@koa/router": "Router"}[module], value.Next(open)
		if name != "" && value.Is(open, ".") {
			name, open = value.Text(open+1), open+2
		}
	}
	const longestType = 200 // tokens
	if kind = scriptKinds[program.Last(name)]; kind != 0 && value.Is(open, "<") {
		open += value.Slice(open, open+longestType).Index("(")
	}
	if kind == 0 || !value.Is(open, "(") {
		return 0, 0
	}
	return kind, open
}

// madeAt returns the router that an expression starts by making, and where that call ends.
// Many routers have no name, so each is known by its place among those that its file makes.
func (f *file) madeAt(m *program.Module, value lex.Span) (r scriptRouter, end int) {
	kind, open := maker(value)
	if kind == 0 {
		return r, 0
	}
	if f.makers == nil {
		f.makers = map[*program.Module][]int32{}
	}
	if f.makers[m] == nil {
		for t, i := m.Tokens, 0; i < t.Len(); i++ {
			if t.At(i).Kind == lex.Name && !t.Is(i-1, ".") && !t.Is(i-1, "new") {
				if kind, _ := maker(t.From(i)); kind != 0 {
					f.makers[m] = append(f.makers[m], t.At(i).Start)
				}
			}
		}
	}
	n, _ := slices.BinarySearch(f.makers[m], value.At(0).Start)
	if r = (scriptRouter{key: m.File + "#" + strconv.Itoa(n), kind: kind}); kind != application {
		r.key += part
	}
	r.prefix = f.prefixIn(m, value.Inside(open).Members().Get("prefix", -1))
	return r, value.Next(open)
}

// prefixIn is [file.prefix] for any module. Only that module's own reading makes a gap.
func (f *file) prefixIn(m *program.Module, value lex.Span) string {
	if m == f.Module {
		return f.prefix(value)
	}
	return (&file{in: f.in, Module: m, notes: notes{File: m.File}}).prefix(value)
}

// scriptRouter returns the router that an expression makes, names, imports or has a function make. It is zero for anything else.
func (f *file) scriptRouter(m *program.Module, value lex.Span, depth int) scriptRouter {
	const deepest = 8
	if value.Is(0, "await") {
		value = value.From(1)
	}
	r, end := f.madeAt(m, value)
	if end == 0 && depth < deepest {
		var defined lex.Span
		var home *program.Module
		if home, defined, end = f.definition(m, value); home == nil {
			return r
		}
		if result := returned(defined); value.Is(end, "(") && result.Len() > 0 {
			r, end = f.scriptRouter(home, result, depth+1), value.Next(end)
			r.fromFactory = true
		} else if value.Is(end, "(") && defined.Len() == 1 { // another name of the function
			home, defined, _ = f.definition(home, defined)
			if home != nil {
				r, end = f.scriptRouter(home, returned(defined), depth+1), value.Next(end)
				r.fromFactory = true
			}
		} else {
			r = f.scriptRouter(home, defined, depth+1)
		}
	}
	for ; r.key != "" && value.Is(end, ".") && value.Is(end+2, "("); end = value.Next(end + 2) {
		if value.Is(end+1, "basePath") {
			r.prefix = joined(r.prefix, f.prefixIn(m, value.Inside(end+2)))
		}
	}
	return r
}

// returned gives what a function returns, if the span is a function.
func returned(function lex.Span) lex.Span {
	_, body, isArrow := function.Cut("=>")
	if !isArrow && function.Slice(0, 2).Index("function") < 0 {
		return lex.Span{}
	} else if isArrow && !body.Is(0, "{") {
		return body
	} else if !isArrow {
		body = function.From(max(0, function.Index("{")))
	}
	if body = body.Inside(0); body.Index("return") < 0 {
		return lex.Span{}
	}
	return program.Expression(body, body.Index("return")+1)
}
