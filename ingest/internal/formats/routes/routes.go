// Package routes reads the HTTP routes that programs declare, with FastAPI, Flask,
// Django, Express, Hono, Koa, Next.js, Rails, Spring and Go's usual routers. Each is an operation of
// its project's API, and is one with the same operation of an OpenAPI description.
//
// A route's whole path depends on where its router is mounted, which is mostly in
// another file. So each file is read twice: [Mounts] puts in the graph what is mounted
// where, and [Format] keeps the routes, whose paths the linker works out from that.
// The routes of a router that no application is seen to serve have no known path, and are a gap.
package routes

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/redact"
)

// Mounts is a file that puts routers under prefixes.
var Mounts = reader.Format{
	Name: "routers", Title: "the prefixes of HTTP routes", Version: 3, Rank: graph.RankInterface, Local: true, Shares: true, Recognize: recognize,
	Read: func(in *reader.Input) (x reader.Extract, _ error) {
		f, err := read(in)
		if err != nil || len(f.mounts) == 0 && !f.awaits { // Format reports the fault
			return sourcefile.Nothing(in)
		} else if len(f.mounts) == 0 {
			return x, nil
		}
		api := f.api()
		api.Properties = graph.NewProperties(map[string]any{graph.KeyShape: f.mounts})
		x.Entities = append(x.Entities, api)
		x.Define(api.URN, "", f.firstMount)
		return x, nil
	},
}

// Format is a file that declares routes.
var Format = reader.Format{
	Name: apishape.Routes, Title: "HTTP routes in code", Version: 4, Rank: graph.RankInterface, Contract: true, Local: true, Shares: true,
	Recognize: func(name string, head []byte) bool {
		return recognize(name, head) || hasUnreadRoutes(name, head, len(head) == reader.HeadSize)
	},
	Inference: &reader.Inference{Prepare: prepare, Concerned: concerned},
	Read: func(in *reader.Input) (reader.Extract, error) {
		f, err := read(in)
		if err != nil {
			return reader.Extract{}, err
		} else if len(f.Routes)+len(f.Prefixes)+len(f.x.Gaps) == 0 && !f.awaits {
			return sourcefile.Nothing(in)
		}
		f.x.Rules = reader.JSON(f.notes)
		return f.x, nil
	},
}

// anyMethod is the method of a route whose handler takes them all.
const anyMethod = "ANY"

// part ends the key of a router that answers only where it is mounted, as an application need not be.
const part = "(part)"

func isPart(router string) bool { return strings.HasSuffix(router, part) }

var verbs = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

// notes are all that is kept of a file's routes.
type notes struct {
	File    string  `json:"file"`
	Project string  `json:"project"`
	Routes  []route `json:"routes"`
	// Prefixes are the lines that give a [part] its prefix, or mount another router on it.
	Prefixes []routerLine `json:"prefixes,omitempty"`
}

type routerLine struct {
	Router string `json:"router"`
	Line   int    `json:"line"`
}

type route struct {
	// Router is a key that is the same wherever the router is named, such as "app/users.py#router".
	Router  string `json:"router,omitempty"`
	Method  string `json:"method"`
	Path    string `json:"path"`
	Handler string `json:"handler,omitempty"`
	Line    int    `json:"line"`
	// Name is what code calls it in place of its path: "polls:detail" in Django, "auth.login" in Flask, "sign_in_path" in Rails.
	Name string `json:"name,omitempty"`
}

// mount puts a router under another.
type mount struct {
	Router string `json:"router"`
	Parent string `json:"parent,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	// Own is set for the prefix that a router was made with, and Replaces for a mount that overrides it.
	Own      bool `json:"own,omitempty"`
	Replaces bool `json:"replaces,omitempty"`
}

// file gathers what one file declares.
type file struct {
	notes
	*program.Module
	x            reader.Extract
	mounts       []mount
	in           *reader.Input
	awaits       bool // it names a module that may yet be written
	firstMount   int
	concernsRead int // the statements of Rails concerns so far
	// drawnAs has, for each file of Rails routes that this one draws, what the names of its routes start with.
	drawnAs map[string]string
	makers  map[*program.Module][]int32 // see [file.madeAt]
}

func hasAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

var routeDecorator = lazyregexp.New(`(?m)^\s*@[\w.]+\.(get|post|put|patch|delete)\(\s*["'][/"']`)

func recognize(name string, head []byte) bool {
	var may bool
	switch lex.For(name) {
	case lex.Python:
		may = hasAny(head, "APIRouter", "FastAPI", "Flask", "Blueprint", "_router(", "_blueprint(", ".route(", "@router.", "@app.", "urlpatterns", "import routers", ".routers import") ||
			hasAny(head, "Router(", `prefix="/`, `prefix='/`) || path.Base(name) == "urls.py" || hasAny(head, "@") && routeDecorator.Match(head)
	case lex.Go:
		may = hasAny(head, "HandleFunc(", "ServeMux", "http.Handle(", "go-chi/chi", "gin-gonic/gin", "gorilla/mux", "labstack/echo", "gofiber/fiber", "httprouter") ||
			hasAny(head, `"net/http"`) && (len(head) == reader.HeadSize || hasAny(head, ".Handle("))
	case lex.Ruby:
		may = isRailsRoutes(name)
	case lex.Java:
		may = hasAny(head, "web.bind.annotation")
	case lex.TypeScript, lex.JavaScript:
		_, may = nextPath(name)
		may = may || hasAny(head, `express"`, `express'`, "router.", "Router(", "app.get(", "app.post(", "app.route(", "app.use(", "fastify", "Hono", `hono"`, `hono'`, "hono/", "Koa", "Elysia", ".serve(")
	}
	return may && sourcefile.IsApplication(name) && !sourcefile.SaysGenerated(head) || isNextRoute(name)
}

func isRailsRoutes(name string) bool {
	return strings.HasSuffix(name, "config/routes.rb") || strings.Contains(name, "config/routes/")
}

func read(in *reader.Input) (*file, error) {
	text, err := reader.ReadText(in, lex.MaxBytes)
	if err != nil {
		return nil, err
	}
	f := &file{in: in, notes: notes{File: in.Name, Project: naming.Project(in.FS, in.Name)}}
	if f.noteUnreadRoutes(text); lex.For(in.Name) == nil || frameworksOf(in.Name, text) != nil && !recognize(in.Name, text) {
		return f, nil
	}
	if f.Module, err = program.Parse(in, string(text)); err != nil {
		return nil, err
	}
	switch lex.For(in.Name) {
	case lex.Python:
		f.python()
	case lex.Go:
		f.golang()
	case lex.Java:
		f.spring(f.Tokens, springClass{})
	case lex.Ruby:
		f.rails(f.Tokens.Statements(), railsScope{router: railsRouter(in.Name), names: f.drawnNames()})
	default:
		f.next()
		f.script()
	}
	return f, nil
}

// api returns the API of the file's project, which is named after its folder.
func (n notes) api() graph.Entity {
	e := graph.Entity{URN: graph.KindAPI + ":http", Type: graph.KindAPI, Name: "HTTP routes", Source: apishape.Routes}
	if n.Project != "." {
		folders := strings.Split(n.Project, "/")
		if len(folders) > 1 && slices.Contains([]string{"src", "services", "apps", "packages"}, folders[0]) {
			folders = folders[1:]
		}
		name := naming.Slug(strings.Join(folders, "-"))
		e.URN, e.Name = graph.KindAPI+":"+name+"-http", name+" HTTP routes"
	}
	return e
}

// key names a router that this file declares.
func (f *file) key(name string) string { return f.notes.File + "#" + name }

func (f *file) add(router, method, route string, handler lex.Span, line int) {
	name, _ := handler.Dotted(0)
	name = strings.TrimSuffix(name, ".as_view")
	if slices.Contains([]string{"async", "function", "func", "lambda"}, name) {
		name = ""
	}
	f.addNamed(router, method, route, name, line)
}

func (f *file) addNamed(router, method, path, handler string, line int) {
	f.Routes = append(f.Routes, route{Router: router, Method: strings.ToUpper(method), Path: redact.Text(template(path)), Handler: handler, Line: line})
}

func (f *file) mount(m mount, line int) {
	if m.Router != "" && m.Router != m.Parent {
		if m.Prefix = template(m.Prefix); f.firstMount == 0 {
			f.firstMount = line
		}
		f.mounts = append(f.mounts, m)
		if router := cmp.Or(m.Parent, m.Router); isPart(router) && (m.Own || m.Parent != "") {
			f.Prefixes = append(f.Prefixes, routerLine{router, line})
		}
	}
}

// name gives a name to the routes that were added since there were so many.
func (f *file) name(since int, name string) {
	for i := range f.Routes[since:] {
		f.Routes[since+i].Name = redact.Text(name)
	}
}

// The reasons for which a statement is not understood.
const (
	computedPath   = "the path of a route is put together as the program runs"
	unknownMounted = "the routes that are mounted here were not found"
	unknownRouter  = "routes are added to a router of a kind that is not read"
	notMounted     = "no application was seen to mount this router, so the paths of its routes are not known"
)

func (f *file) gap(reason string, line int) {
	f.x.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: reason}, "", line)
}

// await has the file read again when a module that it imports, and that the repository lacks, is written.
func (f *file) await(module string) {
	var stems []string
	endings := []string{".py", "/__init__.py"}
	if parts := strings.Split(strings.TrimLeft(module, "."), "."); lex.For(f.notes.File) == lex.Python && module != "" {
		for _, dir := range program.Above(f.notes.File) { // the last part may be a name in the module
			stems = append(stems, path.Join(dir, path.Join(parts...)), path.Join(dir, path.Join(parts[:len(parts)-1]...)))
		}
	} else if strings.HasPrefix(module, ".") {
		stems, endings = []string{path.Join(path.Dir(f.notes.File), strings.TrimSuffix(module, ".js"))}, []string{".ts", ".js", "/index.ts", "/index.js"}
	}
	for _, stem := range stems {
		for _, ending := range endings {
			f.awaits = true
			f.in.Watch(stem + ending)
		}
	}
}

// text works out a string. It also knows the default of a settings object's attribute.
func (f *file) text(value lex.Span) (string, bool) {
	if language, budget := lex.For(f.notes.File), maxOperands; language == lex.Go || language == lex.Java {
		return computed(f.Module, value, &budget)
	}
	text, known := f.Text(value)
	if name, end := value.Dotted(0); !known && end == 3 && value.Len() == 3 {
		if object := f.Lookup(value.Text(0), value.Line()); object.Module != nil {
			class, _ := object.Value.CallAt(0)
			if d := object.Module.Lookup(class.Name+"."+program.Last(name), 0); d.Module != nil {
				return d.Module.Text(d.Value)
			}
		} else {
			f.await(object.External)
		}
	}
	return text, known
}

// prefix is like text, but a part that is not known is a gap, and is written as a parameter.
func (f *file) prefix(value lex.Span) string {
	text, known := f.path(value)
	if !known && text == "" && value.Len() > 0 {
		return "/{prefix}"
	}
	return strings.ReplaceAll(text, "…", "{prefix}")
}

// path is like text, but a path that is not known is a gap.
func (f *file) path(value lex.Span) (string, bool) {
	text, known := f.text(value)
	if !known && value.Len() > 0 {
		f.gap(computedPath, value.Line())
	}
	return text, known
}

var parameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{(\w+)(?:\.\.\.|:(?:[^{}]|\{[^{}]*\})*)?\}|<(?:\w+(?:\([^)]*\))?:)?(\w+)>|(^|[/(.~@-])[:*]([A-Za-z_]\w*)\??`)
})

// template writes the parameters of a path as OpenAPI does.
func template(path string) string {
	return parameter().ReplaceAllString(strings.TrimSuffix(path, "{$}"), "$3{$1$2$4}")
}

// joined puts a path under a prefix.
func joined(prefix, path string) string {
	if path == "" {
		return prefix
	} else if strings.HasPrefix(path, "(/") {
		return strings.TrimSuffix(prefix, "/") + path
	}
	return strings.TrimSuffix(prefix, "/") + "/" + strings.TrimPrefix(path, "/")
}
