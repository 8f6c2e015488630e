package routes

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// script reads the routes of Express, Hono and Koa, and those that are added to a Fastify application itself.
func (f *file) script() {
	t, pluginEnd := f.Tokens, 0
	for i := range t.Len() {
		if t.At(i).Kind != lex.Name || t.Is(i-1, ".") && !t.Is(i-2, "this") || t.Is(i-1, "new") {
			continue
		}
		f.served(t, i)
		r, end := f.madeAt(f.Module, t.From(i))
		if end == 0 && isRouterCall(t, i+1) {
			if r, end = f.receiver(t.Slice(i, i+1)), 1; r.key != "" && i < pluginEnd {
				r.kind = otherKind
			}
		} else if isPart(r.key) && r.prefix != "" {
			f.Prefixes = append(f.Prefixes, routerLine{r.key, int(t.At(i).Line)})
		}
		if r.key == "" {
			continue
		}
		if t.Is(i+end, ".", "register", "(") { // a plugin's argument often has the name of the application
			pluginEnd = max(pluginEnd, t.Next(i+end+2))
		}
		f.chain(t, i+end, r)
	}
}

// isRouterCall reports whether the call of a method at i could be about routes.
func isRouterCall(t lex.Span, i int) bool {
	if !t.Is(i, ".") || !t.Is(i+2, "(") {
		return false
	} else if word := t.Text(i + 1); word == "all" || word == "on" || slices.Contains(verbs, strings.ToUpper(word)) {
		return t.Inside(i+2).Index(",") > 0
	}
	return slices.Contains([]string{"use", "route", "basePath", "prefix", "register", "group", "openapi", "mount"}, t.Text(i+1))
}

// receiver returns the router whose method is called. One that is an argument or a field is known only by its name.
func (f *file) receiver(name lex.Span) scriptRouter {
	r, word := f.scriptRouter(f.Module, name, 0), name.Text(0)
	switch declared := f.Lookup(word, name.Line()).Value.Len() > 0; {
	case r.fromFactory && isPart(r.key): // each call makes another
		r.kind = otherKind
	case r.key != "" || word != "app" && word != "router" && word != "fastify":
	case word == "app" && !declared && !f.dependsOn("fastify", "hono", "elysia"):
		r = scriptRouter{key: f.key(word), kind: application}
	default:
		r = scriptRouter{key: f.key(word) + part, kind: otherKind}
	}
	return r
}

// dependsOn reports whether the file, or the package.json of its project, has one of some words.
func (f *file) dependsOn(words ...string) bool {
	manifest, _ := f.in.ReadFile(path.Join(f.Project, "package.json"), lex.MaxBytes) // it need not have one
	return hasAny(manifest, words...) || hasAny([]byte(f.Tokens.Slice(0, 200).Source()), words...)
}

// served mounts at the top a Hono router that is handed to a server at i, or that a runtime takes from its entry file.
func (f *file) served(t lex.Span, i int) {
	var value lex.Span
	switch {
	case (t.Is(i, "serve", "(") || t.Is(i, "handle", "(") || t.Is(i, "fire", "(")) && !t.Is(i+2, "{"):
		value = program.Expression(t, i+2)
	case t.Is(i+1, ".", "fetch") && !t.Is(i+3, "("), t.Is(i+1, ".", "fetch", "(") && f.isEntry(), t.Is(i+1, ".", "fire", "("):
		value = t.Slice(i, i+1)
	case t.Is(i, "export", "default") && f.isEntry():
		value = program.Expression(t, i+2)
	default:
		return
	}
	if r := f.scriptRouter(f.Module, value, 0); r.kind == hono {
		f.mount(mount{Router: r.key}, value.Line())
	}
}

// isEntry reports whether the file is where a runtime that serves a default export would start.
func (f *file) isEntry() bool {
	dir, name := path.Split(strings.TrimSuffix(f.notes.File, path.Ext(f.notes.File)))
	return slices.Contains([]string{f.Project, path.Join(f.Project, "src")}, path.Clean(dir)) &&
		slices.Contains([]string{"index", "main", "server", "worker"}, name) && f.dependsOn("wrangler", `"bun `, "/bun", "vercel", "@hono/vite")
}

// chain reads the calls that follow a router, such as .route("/a").get(list).post(create).
func (f *file) chain(t lex.Span, i int, r scriptRouter) {
	at := "" // the path of a call that gives none
	for ; t.Is(i, ".") && t.Is(i+2, "("); i = t.Next(i + 2) {
		word, args, line := t.Text(i+1), t.Inside(i+2).Split(","), int(t.At(i+1).Line)
		methods := []string{strings.ToUpper(word)}
		if word == "on" && r.kind == hono && len(args) > 2 {
			word, methods, args = "get", args[0].Literals(), args[1:]
		} else if word == "all" {
			word, methods = "get", []string{anyMethod}
		}
		switch isVerb := slices.Contains(verbs, strings.ToUpper(word)); {
		case len(args) == 0:
		case r.kind == otherKind:
			// A client's last argument is an object, and a server's is a handler or a router.
			if text, _ := f.text(args[0]); strings.HasPrefix(text, "/") && len(args) > 1 && !args[len(args)-1].Is(0, "{") || !isVerb && word != "use" && isRouterCall(t, i) {
				f.gap(unknownRouter, line)
			}
		case word == "basePath":
			r.prefix = joined(r.prefix, f.prefix(args[0]))
		case word == "prefix":
			f.mount(mount{Router: r.key, Prefix: f.prefix(args[0]), Own: true}, line)
		case word == "route" && len(args) == 1 && !args[0].Is(0, "{"):
			if at = f.prefix(args[0]); r.kind == hono {
				at = ""
			}
		case word == "route" && len(args) == 2, word == "use" && r.kind != hono:
			f.use(r, args, line)
		case word == "route" || word == "openapi" || word == "mount" || word == "register" && (len(args) > 1 && strings.Contains(args[1].Source(), "prefix")):
			f.gap(unknownMounted, line)
		case !isVerb:
		case at != "" && (r.kind != hono || len(args) == 1 || !f.isPath(args[0])):
			f.scriptRoute(r, methods, at, args, line)
		case len(args) > 1:
			paths := args[:1]
			if list, ok := args[0].Enclosed("["); ok {
				paths = list.Split(",")
			}
			for _, value := range paths {
				if path, ok := f.path(value); ok && (strings.HasPrefix(path, "/") || r.kind == hono && path != "*") {
					if f.scriptRoute(r, methods, path, args, line); r.kind == hono {
						at = path
					}
				}
			}
		}
	}
}

var pathSetting = lazyregexp.New(`(?i)(path|prefix|base|url|root)$`)

// isPath tells a path from middleware. One that cannot be worked out is known by its name, as config.basePath is.
func (f *file) isPath(value lex.Span) bool {
	text, known := f.text(value)
	return known || text != "" || value.Is(0, "[") || pathSetting.MatchString(value.Source()) && f.scriptRouter(f.Module, value, 0).key == ""
}

func (f *file) scriptRoute(r scriptRouter, methods []string, path string, args []lex.Span, line int) {
	if path == "/" {
		path = ""
	}
	for _, method := range methods {
		f.add(r.key, method, joined(r.prefix, honoPattern.ReplaceAllString(path, "$1")), args[len(args)-1], line)
	}
}

// use reads app.use("/prefix", middleware, router), and Hono's app.route("/prefix", router).
func (f *file) use(parent scriptRouter, args []lex.Span, line int) {
	prefixes, found := []string{""}, false
	if list, ok := args[0].Enclosed("["); ok && len(list.Split(",")) == len(args[0].Literals()) {
		prefixes, args = args[0].Literals(), args[1:]
	} else if !args[0].Is(0, "[") && (f.isPath(args[0]) || parent.kind == hono) {
		prefixes, args = []string{f.prefix(args[0])}, args[1:]
	}
	for _, arg := range args {
		if r := f.scriptRouter(f.Module, arg, 0); r.key != "" && r.kind != otherKind {
			for _, prefix := range prefixes {
				f.mount(mount{Router: r.key, Parent: parent.key, Prefix: strings.TrimSuffix(joined(parent.prefix, prefix), "/")}, arg.Line())
			}
			found = true
		}
	}
	if !found && len(prefixes) > 0 && strings.Trim(prefixes[0], "/*") != "" || !found && parent.kind == hono {
		f.gap(unknownMounted, line)
	}
}
