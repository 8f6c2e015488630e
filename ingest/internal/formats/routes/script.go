package routes

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

var nextSegment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[+(?:\.\.\.)?([\w-]+)\]+`) })

// nextPath returns the path at which Next.js would serve a file, if it is a route handler or an API route.
func nextPath(file string) (string, bool) {
	stem := "/" + strings.TrimSuffix(file, path.Ext(file))
	_, route, ok := strings.Cut(stem, "/pages/api/")
	if route = strings.TrimSuffix("api/"+route, "/index"); !ok {
		if _, route, ok = strings.Cut(strings.Replace(stem, "/app/src/app/", "/app/", 1), "/app/"); !ok || path.Base(route) != "route" {
			return "", false
		}
		route = path.Dir(route)
	}
	segments := slices.DeleteFunc(strings.Split(route, "/"), func(s string) bool { return s == "." || strings.HasPrefix(s, "(") || strings.HasPrefix(s, "@") })
	return "/" + nextSegment().ReplaceAllString(strings.Join(segments, "/"), "{$1}"), true
}

// isNextRoute allows for a path such as /api/test, whose folder would otherwise be taken for one of tests.
func isNextRoute(file string) bool {
	top, _, _ := strings.Cut("/"+file, "/app/")
	_, ok := nextPath(file)
	return ok && strings.HasPrefix(path.Base(file), "route.") && sourcefile.IsApplication(path.Join(top, path.Base(file)))
}

// next reads the handlers that a Next.js route exports.
func (f *file) next() {
	route, ok := nextPath(f.notes.File)
	for t, i := f.Tokens, 0; ok && i < t.Len(); i = t.Next(i) {
		if !t.Is(i, "export") {
			continue
		}
		line, names := int(t.At(i).Line), []string{t.Text(i + 2), t.Text(i + 3)}
		if t.Is(i+1, "default") && strings.Contains("/"+f.notes.File, "/pages/api/") {
			for _, m := range methodsTested(t, line) {
				f.addNamed("", m.name, route, "", m.line)
			}
		}
		if braces := t.Slice(i, i+3).Index("{"); braces > 0 {
			names = nil
			for _, item := range t.Inside(i + braces).Split(",") {
				names = append(names, item.Text(item.Len()-1))
			}
		}
		for _, name := range names {
			if slices.Contains(verbs, name) {
				f.addNamed("", name, route, "", line)
			}
		}
	}
}

// express reads routes in Express's manner, which Koa, Fastify and Hono share.
func (f *file) express() {
	t, routers, exported := f.Tokens, f.scriptRouters(), false
	for i := range t.Len() {
		name := t.Text(i)
		if (t.Is(i-2, "export", "default") || t.Is(i-2, "exports", "=")) && makesRouter(t.From(i)) {
			exported = true
			f.chain(t, t.Next(i+t.From(i).Index("(")), f.key("default"))
		}
		if !routers[name] && name != "app" && name != "router" && name != "fastify" || t.Is(i-1, ".") && !t.Is(i-2, "this") {
			continue
		}
		if declared := f.Lookup(name, int(t.At(i).Line)); !routers[name] && declared.Value.Len() > 0 {
			continue // it is something else, such as a client
		}
		f.chain(t, i+1, f.key(name))
	}
	for _, name := range slices.Sorted(maps.Keys(routers)) {
		for i := 0; i < t.Len() && !exported && len(f.Routes)+len(f.mounts) > 0; i++ {
			if len(routers) == 1 || t.Is(i, "default", name) || t.Is(i, "exports", "=", name) {
				f.mount(mount{Router: f.key(name), Parent: f.key("default"), Exported: true}, f.Lookup(name, 0).Line)
				break
			}
		}
	}
}

func makesRouter(value lex.Span) bool {
	if value.Is(0, "require") {
		return strings.Contains(value.Text(2), "express") && (value.Is(4, "(") || value.Is(4, ".", "Router", "("))
	} else if value.Is(0, "new") {
		value = value.From(1)
	}
	name, end := value.Dotted(0)
	return (value.Is(end, "(") || value.Is(end, "<")) && slices.Contains([]string{"Router", "express", "Hono", "fastify", "Fastify"}, program.Last(name))
}

// scriptRouters finds the variables that hold routers, and reads the routes that are chained to their making.
func (f *file) scriptRouters() map[string]bool {
	routers := map[string]bool{}
	constants := f.Constants()
	slices.SortFunc(constants, func(a, b program.Decl) int { return int(a.Value.At(0).Start - b.Value.At(0).Start) })
	for _, d := range constants {
		if makesRouter(d.Value) {
			routers[d.Name] = true
			f.chain(d.Value, d.Value.Next(d.Value.Index("(")), f.key(d.Name))
		}
	}
	return routers
}

// chain reads the calls that follow a router, such as .route("/a").get(list).post(create).
func (f *file) chain(t lex.Span, i int, router string) {
	at := ""
	for ; t.Is(i, ".") && t.Is(i+2, "("); i = t.Next(i + 2) {
		verb, args, line := strings.ToUpper(t.Text(i+1)), t.Inside(i+2).Split(","), int(t.At(i+1).Line)
		if verb == "ALL" {
			verb = anyMethod
		}
		switch {
		case len(args) == 0:
		case verb == "ROUTE" && len(args) == 1:
			at, _ = f.text(args[0])
		case verb == "USE" || verb == "ROUTE":
			f.use(router, args)
		case verb != anyMethod && !slices.Contains(verbs, verb):
		case at != "":
			f.add(router, verb, at, args[len(args)-1], line)
		case len(args) > 1:
			paths := args[:1]
			if list, ok := args[0].Enclosed("["); ok {
				paths = list.Split(",")
			}
			for _, value := range paths {
				if path, ok := f.path(value); ok && strings.HasPrefix(path, "/") {
					if path == "/" {
						path = ""
					}
					f.add(router, verb, path, args[len(args)-1], line)
				}
			}
		}
	}
}

// use reads app.use("/prefix", middleware, router).
func (f *file) use(parent string, args []lex.Span) {
	prefix := ""
	if text, known := f.text(args[0]); known || text != "" {
		prefix, args = f.prefix(args[0]), args[1:]
	}
	for _, arg := range args {
		f.mount(mount{Router: f.scriptRouter(arg), Parent: parent, Prefix: prefix}, arg.Line())
	}
}

// scriptRouter returns the key of the router that an expression names, imports or has a function make, or "".
func (f *file) scriptRouter(value lex.Span) string {
	name, _ := value.Dotted(0)
	if d := f.Lookup(strings.TrimSuffix(name, ".routes"), value.Line()); makesRouter(d.Value) {
		return d.Module.File + "#" + d.Name
	}
	from := value
	if !value.Is(0, "require") {
		from = f.importOf(value.Text(0))
	}
	for i := range from.Len() {
		if module, ok := from.Slice(i, i+1).Literal(); ok {
			if other := f.Import(module); other != nil && strings.Contains(other.Tokens.Source(), "Router") {
				return other.File + "#default"
			} else if other == nil {
				f.await(module)
			}
			break
		}
	}
	return ""
}

// importOf returns the start of the import or the require that declares a name.
func (f *file) importOf(name string) lex.Span {
	const longest = 30 // tokens
	t := f.Tokens
	for i := range t.Len() {
		if t.Is(i, name) {
			if rest := t.Slice(i, i+longest); rest.Index("from", "require") > 0 {
				return rest
			}
			break
		}
	}
	return lex.Span{}
}
