package routes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// python reads FastAPI's and Flask's routes, and Django's.
func (f *file) python() { f.pythonBlock(f.Statements) }

func (f *file) pythonBlock(statements []lex.Statement) {
	for _, st := range statements {
		for _, decorator := range st.Decorators {
			if c, ok := decorator.Call(); ok {
				f.decorated(c, st.Text(st.Index("(")-1))
			}
		}
		name, _, value := program.Assignment(st.Span)
		if c, ok := value.Call(); ok {
			if prefix := f.ownPrefix(c); prefix != "" {
				f.mount(mount{Router: f.key(name) + part, Prefix: prefix, Own: true}, c.Line)
			}
		}
		if c, ok := st.Call(); ok {
			f.pythonCall(c)
		}
		f.django(st.Span)
		f.pythonBlock(st.Body)
	}
}

func receiverOf(c lex.Call) string {
	return strings.TrimSuffix(strings.TrimSuffix(c.Name, c.Last()), ".")
}

func (f *file) decorated(c lex.Call, function string) {
	methods := []string{strings.ToUpper(c.Last())}
	switch c.Last() {
	case "route", "api_route", "add_api_route", "add_url_rule":
		if methods = c.Args.Get("methods", -1).Literals(); len(methods) == 0 {
			methods = []string{"GET"}
		}
	case "websocket":
		methods = []string{"GET"}
	default:
		if !slices.Contains(verbs, methods[0]) {
			return
		}
	}
	router := f.pythonRouter(receiverOf(c), c.Line)
	if router == "" {
		return
	}
	value := c.Args.Get("path", 0)
	if value.Len() == 0 {
		value = c.Args.Get("rule", -1)
	}
	if path, ok := f.path(value); ok {
		since := len(f.Routes)
		for _, method := range methods {
			f.addNamed(router, method, path, function, c.Line)
		}
		f.name(since, f.endpoint(c, function))
	}
}

// endpoint returns the name by which Flask's url_for knows a route, or "".
func (f *file) endpoint(c lex.Call, function string) string {
	if c.Last() == "add_url_rule" {
		view, _ := c.Args.Get("view_func", 2).Dotted(0)
		function = strings.TrimSuffix(program.Last(view), "as_view")
	}
	own, _ := c.Args.Get("endpoint", 1).Literal()
	own = cmp.Or(own, function)
	d := f.Lookup(receiverOf(c), c.Line)
	made, _ := d.Value.CallAt(0)
	switch kind, _ := pythonKind(d.Module, made); {
	case own != "" && kind == flaskApp:
		return own
	case own != "" && kind == blueprint:
		if name, known := d.Module.Text(made.Args.Get("name", 0)); known {
			return name + "." + own
		}
	}
	return ""
}

func (f *file) pythonCall(c lex.Call) {
	child, m := c.Args.Get("router", 0), mount{}
	switch c.Last() {
	case "add_api_route", "add_url_rule":
		f.decorated(c, "")
		return
	case "register":
		f.viewSet(c)
		return
	case "include_router":
		m.Prefix = f.prefix(c.Args.Get("prefix", -1))
	case "register_blueprint":
		prefix := c.Args.Get("url_prefix", -1)
		m.Prefix, m.Replaces = f.prefix(prefix), prefix.Len() > 0
	case "mount":
		child = c.Args.Get("app", 1)
		if name, _ := child.Dotted(0); f.pythonRouter(name, c.Line) == "" { // static files, or an HTTP client's adapter
			return
		}
		m.Prefix = f.prefix(c.Args.Get("path", 0))
	default:
		return
	}
	if name, end := child.Dotted(0); end == child.Len() {
		m.Router = f.pythonRouter(name, c.Line)
	}
	m.Parent = f.pythonRouter(receiverOf(c), c.Line)
	switch {
	case m.Router != "" && m.Parent != "":
		f.mount(m, c.Line)
	case m.Router != "":
		f.gap(unknownRouter, c.Line)
	default:
		f.gap(unknownMounted, c.Line)
	}
}
