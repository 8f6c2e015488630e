package routes

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// anyReceiver stands in a router's key for the type of a method, which a call does not show.
const anyReceiver = "(*)"

// goRouter is a router as a function sees it: the one that its callers give or take, and a prefix under that.
type goRouter struct{ key, prefix string }

// goScope has the routers that variables hold.
type goScope struct {
	function string
	routers  map[string]goRouter
}

// golang reads the routes of net/http, gorilla/mux, chi, gin, echo and fiber, function by function.
func (f *file) golang() {
	t := f.Tokens
	for i := range t.Outer() {
		if !t.Is(i, "func") || !t.At(i).First {
			continue
		}
		name, owner := i+1, path.Base(path.Dir(f.notes.File))
		if t.Is(name, "(") {
			name, owner = t.Next(name), anyReceiver
		}
		if body := t.From(name).Index("{"); body > 0 {
			f.goBlock(t.Inside(name+body), goScope{f.goKey(owner, t.Text(name)), map[string]goRouter{}})
		}
	}
}

func (f *file) goKey(owner, function string) string { return f.Project + "#" + owner + "." + function }

func (s goScope) router(name string) goRouter {
	if r, ok := s.routers[name]; ok {
		return r
	}
	return goRouter{key: s.function}
}

func (f *file) goBlock(t lex.Span, s goScope) {
	for i := 0; i < t.Len(); i++ {
		var calls []lex.Call
		if !t.Is(i-1, ".") { // else it is a later call of a chain
			calls = program.Chain(t.From(i))
		}
		if len(calls) == 0 {
			_, end := t.Dotted(i)
			i = max(i, end-1)
			continue
		}
		r, isRouter, entered := f.goChain(calls, s)
		if isRouter && (t.Is(i-1, ":=") || t.Is(i-1, "=")) {
			name := t.Text(i - 2)
			if t.Is(i-3, ".") {
				name = t.Text(i-4) + "." + name
			}
			s.routers[name] = r
		}
		if _, end := t.Dotted(i); entered {
			i += calls[len(calls)-1].End - 1
		} else {
			i = end - 1
		}
	}
}

// goChain follows a chain of calls. It returns the router that they give, if any, and whether their arguments have been read.
func (f *file) goChain(calls []lex.Call, s goScope) (r goRouter, isRouter, entered bool) {
	r = s.router(receiverOf(calls[0]))
	var methods []string // as gorilla/mux gives them
	for _, c := range calls {
		if c.Last() == "Methods" {
			for _, a := range c.Args {
				methods = append(methods, goMethod(a.Value))
			}
		}
	}
	for _, c := range calls {
		first, last := c.Args.Get("", 0), c.Args.Get("", len(c.Args)-1)
		switch word, verb := c.Last(), strings.ToUpper(c.Last()); {
		case word == "NewServeMux" || word == "NewRouter" || slices.Contains([]string{"gin.New", "gin.Default", "echo.New", "fiber.New"}, c.Name):
			r, isRouter = goRouter{key: s.function}, true
			if len(s.routers) > 0 { // a second one may be mounted on the first
				r.key += "@" + strconv.Itoa(len(s.routers))
			}
		case slices.Contains([]string{"Group", "Route", "PathPrefix", "Path"}, word) && c.Name != "slog.Group" && len(c.Args) > 0:
			if text, known := f.text(first); known || text != "" {
				r.prefix = joined(r.prefix, f.prefix(first))
			}
			isRouter, entered = true, f.goInner(last, r, s, word == "Route")
		case word == "Mount" && len(c.Args) == 2:
			f.goMount(last, goRouter{r.key, joined(r.prefix, f.prefix(first))}, s)
		case word == "StripPrefix" && len(c.Args) == 2:
			if prefix, known := f.text(first); known {
				f.goMount(last, goRouter{r.key, prefix}, s)
			}
		case (word == "HandlerFunc" || word == "Handler") && len(c.Args) == 1 && slices.ContainsFunc(calls, func(c lex.Call) bool { return c.Last() == "Path" }):
			f.goRoute(r, methods, "", last, c.Line)
		case len(c.Args) >= 3 && slices.Contains([]string{"Method", "MethodFunc", "Handle", "HandlerFunc", "Handler", "Add"}, word) && slices.Contains(verbs, goMethod(first)):
			f.goPattern(r, []string{goMethod(first)}, c.Args.Get("", 1), last, false, f.isSurelyRouter(calls[0], s))
		case len(c.Args) == 2 && (word == "Handle" || word == "HandleFunc"):
			f.goPattern(r, methods, first, last, word == "Handle", word == "HandleFunc" || f.isSurelyRouter(calls[0], s))
		case len(c.Args) >= 2 && (slices.Contains(verbs, verb) || word == "Any") && f.isGoRouter(calls[0], s, last):
			f.goPattern(r, []string{verb}, first, last, false, word == verb || f.isSurelyRouter(calls[0], s))
		case len(calls) == 1: // a function that is given a router adds to it
			for _, a := range c.Args {
				if given, ok := f.goArgument(a.Value, s); ok {
					f.mount(mount{Router: f.goCalled(c.Name), Parent: given.key, Prefix: given.prefix}, c.Line)
				}
			}
		}
	}
	return r, isRouter, entered
}

// isGoRouter tells r.Get("/a", handler) from a client's Get("/a", &result).
func (f *file) isGoRouter(c lex.Call, s goScope, handler lex.Span) bool {
	_, known := s.routers[receiverOf(c)]
	name := strings.ToLower(receiverOf(c))
	return known || name != "http" && !strings.Contains(name, "client") && handler.At(0).Kind == lex.Name && !handler.Is(0, "nil") &&
		hasAny([]byte(f.Tokens.Slice(0, 200).Source()), "go-chi/chi", "gin-gonic/gin", "labstack/echo", "gofiber/fiber", "httprouter")
}

var routerTypes = []string{"chi.Router", "chi.Mux", "mux.Router", "http.ServeMux", "fiber.App", "fiber.Router", "echo.Echo", "echo.Group", "gin.Engine", "gin.RouterGroup"}

// isSurelyRouter reports whether the receiver of a call was made as a router, or is declared as one.
func (f *file) isSurelyRouter(c lex.Call, s goScope) bool {
	_, made := s.routers[receiverOf(c)]
	name, source := program.Last(receiverOf(c)), f.Tokens.Source()
	return made || name == "http" || name != "" && slices.ContainsFunc(routerTypes, func(t string) bool {
		return strings.Contains(source, "("+name+" "+t) || strings.Contains(source, "("+name+" *"+t) || strings.Contains(source, " "+name+" "+t) || strings.Contains(source, " "+name+" *"+t)
	})
}

func (f *file) goArgument(value lex.Span, s goScope) (goRouter, bool) {
	if calls := program.Chain(value); len(calls) > 0 && slices.Contains([]string{"Group", "Subrouter"}, calls[len(calls)-1].Last()) {
		r, ok, _ := f.goChain(calls, s)
		return r, ok
	}
	r, ok := s.routers[value.Source()]
	return r, ok && (r.prefix != "" || r.key != s.function || !strings.HasSuffix(s.function, ".main"))
}

// goInner reads the function that chi's Route and Group are given.
func (f *file) goInner(function lex.Span, r goRouter, s goScope, named bool) bool {
	if !function.Is(0, "func", "(") || !strings.Contains(function.Inside(1).Source(), "Router") {
		if named {
			f.goMount(function, r, s)
		}
		return false
	}
	s.routers = maps.Clone(s.routers)
	s.routers[function.Text(2)] = r
	f.goBlock(function.Inside(function.Index("{")), s)
	return true
}

// goMount mounts a variable's router, or the one that a function makes.
func (f *file) goMount(value lex.Span, at goRouter, s goScope) {
	name, _ := value.Dotted(0)
	key := f.goCalled(name)
	if calls := program.Chain(value); len(calls) > 1 || value.Is(1, "{") {
		key = f.goKey(anyReceiver, value.Text(value.Len()-3))
	}
	if r, ok := s.routers[name]; ok {
		key = r.key
	}
	if key == s.function { // the first router of a function is taken to be the one that it gives
		return
	}
	if strings.HasPrefix(at.key, key+"@") {
		at.key = ""
	}
	f.mount(mount{Router: key, Parent: at.key, Prefix: at.prefix}, value.Line())
}

// goCalled returns the key of a function, given the name by which it is called.
func (f *file) goCalled(name string) string {
	owner, function := path.Base(path.Dir(f.notes.File)), program.Last(name)
	if function == name {
		return f.goKey(owner, name)
	}
	owner = strings.TrimSuffix(name, "."+function)
	for t, i := f.Tokens, 0; i < t.Len() && !t.Is(i, "func"); i++ {
		if module, ok := t.Slice(i, i+1).Literal(); ok && (path.Base(module) == owner || t.Is(i-1, owner)) {
			return f.goKey(path.Base(module), function)
		}
	}
	return f.goKey(anyReceiver, function)
}

func goMethod(value lex.Span) string {
	if text, ok := value.Literal(); ok {
		return strings.ToUpper(text)
	}
	return strings.ToUpper(strings.TrimPrefix(value.Source(), "http.Method"))
}

// goPattern adds a route, whose pattern may start with its method. A handler for a whole subtree is no route.
// A pattern of which nothing is known is a gap only if the call is sure to add a route.
func (f *file) goPattern(r goRouter, methods []string, value, handler lex.Span, mayBeTree, sure bool) {
	pattern, known := f.text(value)
	if !known && strings.HasPrefix(pattern, "…/") { // under a base path that is a setting, and mostly empty
		pattern = strings.TrimPrefix(pattern, "…")
	}
	if method, rest, ok := strings.Cut(pattern, " "); ok && slices.Contains(verbs, method) {
		methods, pattern = []string{method}, strings.TrimSpace(rest)
	}
	switch {
	case strings.Contains(pattern, "…") && strings.Contains(pattern, "/"):
		f.path(value)
	case mayBeTree && methods == nil && strings.HasSuffix(pattern, "/"):
	case strings.HasPrefix(pattern, "/") || known && pattern == "":
		f.goRoute(r, methods, pattern, handler, value.Line())
	case !known && sure:
		f.unreadRoute(computedPath, value.Line())
	}
}

func (f *file) goRoute(r goRouter, methods []string, pattern string, handler lex.Span, line int) {
	if methods == nil {
		methods = []string{anyMethod}
	}
	for depth := 0; depth < 4; depth++ { // through middleware
		if c, ok := handler.Call(); ok && len(c.Args) > 0 {
			handler = c.Args[len(c.Args)-1].Value
		}
	}
	for _, method := range methods {
		f.add(r.key, method, joined(r.prefix, pattern), handler, line)
	}
}
