package routes

import (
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
			if prefix := c.Args.Get(map[string]string{"APIRouter": "prefix", "Blueprint": "url_prefix"}[c.Last()], -1); prefix.Len() > 0 {
				f.mount(mount{Router: f.key(name), Prefix: f.prefix(prefix), Own: true}, c.Line)
			}
		}
		if c, ok := st.Call(); ok {
			f.pythonCall(c)
		}
		f.django(st.Span)
		f.pythonBlock(st.Body)
	}
}

// pythonRouter returns the key of the router that a name stands for, or "" if it is something else.
func (f *file) pythonRouter(name string, line int) string {
	d := f.Lookup(name, line)
	c, _ := d.Value.CallAt(0)
	switch made := strings.ToLower(c.Last()); {
	case d.Module != nil && (slices.Contains([]string{"fastapi", "flask", "quart"}, made) || strings.HasSuffix(made, "router") || strings.HasSuffix(made, "blueprint")):
		return d.Module.File + "#" + d.Name
	case d.External == "" && slices.Contains([]string{"app", "router", "bp", "blueprint"}, program.Last(name)): // an argument, or a factory's result
		return f.key(name)
	}
	f.await(d.External)
	return ""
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
		for _, method := range methods {
			f.addNamed(router, method, path, function, c.Line)
		}
	}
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
		child, m.Prefix = c.Args.Get("app", 1), f.prefix(c.Args.Get("path", 0))
	default:
		return
	}
	if name, end := child.Dotted(0); end == child.Len() {
		m.Router, m.Parent = f.pythonRouter(name, c.Line), f.pythonRouter(receiverOf(c), c.Line)
		f.mount(m, c.Line)
	}
}
