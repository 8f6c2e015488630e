package routes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
)

// railsScope is where a line of routes.rb stands.
type railsScope struct {
	router, prefix string
	// In the block of a resource: the paths of one and of all, and its controller.
	member, collection, controller string
	// shallow is set where the members of a nested resource lie under top, and not under their parent.
	shallow  bool
	top      string
	concerns map[string][]lex.Statement
	names    railsNames
}

func railsRouter(file string) string { return file + "#routes" }

// The actions of a resource, with their methods and what follows the path of one member or, after "*", of all.
var railsActions = [][3]string{
	{"index", "GET", "*"}, {"create", "POST", "*"}, {"new", "GET", "*new"}, {"edit", "GET", "edit"},
	{"show", "GET", ""}, {"update", "PATCH", ""}, {"update", "PUT", ""}, {"destroy", "DELETE", ""},
}

func (f *file) rails(statements []lex.Statement, s railsScope) {
	if s.concerns == nil {
		s.concerns = map[string][]lex.Statement{}
	}
	for _, st := range statements {
		line, _, _ := st.From(1).Cut("do", "if", "unless")
		if inside, ok := line.Enclosed("("); ok {
			line = inside
		}
		args, inner := line.Args(), s
		first, _ := args.Get("", 0).Literal()
		own, hasPath := args.Get("path", -1).Literal()
		switch word := st.Text(0); word {
		case "root":
			f.addNamed(s.router, "GET", s.prefix, cmp.Or(literal(args, "to"), first), st.Line())
			f.name(len(f.Routes)-1, s.names.root(cmp.Or(literal(args, "as"), "root")))
		case "get", "post", "put", "patch", "delete", "options", "match":
			f.railsRoute(word, args, s, st.Line())
		case "resources", "resource":
			for _, a := range args {
				if name, ok := a.Value.Literal(); ok && a.Name == "" {
					f.resource(name, word == "resources", args, st, s)
				}
			}
			continue
		case "namespace", "scope":
			if !hasPath {
				own = first
			}
			if inner.prefix = joined(s.prefix, own); s.member == "" {
				inner.top = inner.prefix
			}
			if inner.names = s.names.under(literal(args, "as")); word == "namespace" {
				inner.names = s.names.nested().under(cmp.Or(literal(args, "as"), first))
			}
		case "member":
			inner.prefix, inner.names = s.member, s.names.on(word)
		case "collection":
			inner.prefix, inner.names = s.collection, s.names.on(word)
		case "shallow":
			inner.shallow = true
		case "concern":
			s.concerns[first] = st.Body
			continue
		case "concerns":
			for _, a := range args {
				f.concerns(a.Value.Literals(), s)
			}
		case "draw":
			top, _, _ := strings.Cut(f.notes.File, "config/routes")
			drawn := path.Join(top, "config/routes", first+".rb")
			if f.mount(mount{Router: railsRouter(drawn), Parent: s.router, Prefix: s.prefix}, st.Line()); f.drawnAs != nil {
				f.drawnAs[drawn] = s.names.nested().prefix
			}
		}
		f.rails(st.Body, inner)
	}
}

// concerns reads named groups of routes. None is entered from itself, and the work is bounded.
func (f *file) concerns(names []string, s railsScope) {
	const most = 50_000
	for _, name := range names {
		if body := s.concerns[name]; body != nil && f.concernsRead < most {
			f.concernsRead += len(body)
			delete(s.concerns, name)
			f.rails(body, s)
			s.concerns[name] = body
		}
	}
}

func literal(args lex.Args, name string) string {
	text, _ := args.Get(name, -1).Literal()
	return text
}

func (f *file) railsRoute(word string, args lex.Args, s railsScope, line int) {
	if len(args) == 0 {
		return
	}
	route, handler := args[0].Name, literal(args, "to")
	if route != "" { // "/path" => "controller#action"
		handler, _ = args[0].Value.Literal()
	} else if text, known := f.path(args[0].Value); known {
		route = text
	} else {
		return
	}
	if handler == "" && s.controller != "" && args.Get("to", -1).Len() == 0 {
		handler = s.controller + "#" + cmp.Or(literal(args, "action"), route)
	}
	prefix := cmp.Or(map[string]string{"member": s.member, "collection": s.collection}[literal(args, "on")], s.prefix)
	methods, since, name := []string{word}, len(f.Routes), s.names.on(literal(args, "on")).route(args.Get("as", -1), route)
	if word == "match" {
		methods = args.Get("via", -1).Literals()
	}
	for _, method := range methods {
		if method == "all" {
			method = anyMethod
		}
		route := strings.TrimSuffix(strings.TrimSuffix(cmp.Or(literal(args, "path"), route), "(.:format)"), "/")
		f.addNamed(s.router, method, joined(prefix, route), handler, line)
	}
	f.name(since, name)
}

func (f *file) resource(name string, many bool, args lex.Args, st lex.Statement, s railsScope) {
	own, hasPath := args.Get("path", -1).Literal()
	if !hasPath {
		own = name
	}
	s.shallow = s.shallow || args.Get("shallow", -1).Is(0, "true")
	s.names = s.names.resource(cmp.Or(literal(args, "as"), name), many, s.shallow)
	s.controller, s.collection = cmp.Or(literal(args, "controller"), name), joined(s.prefix, own)
	s.member, s.prefix = s.collection, s.collection
	if param, base := cmp.Or(literal(args, "param"), "id"), s.collection; many {
		if s.shallow {
			base = joined(s.top, own)
		}
		s.member, s.prefix = joined(base, ":"+param), joined(base, ":"+naming.Singular(name)+"_"+param)
	}
	only, except := args.Get("only", -1), args.Get("except", -1).Literals()
	for _, a := range railsActions {
		if only.Len() > 0 && !slices.Contains(only.Literals(), a[0]) || slices.Contains(except, a[0]) || !many && a[0] == "index" {
			continue
		}
		base := s.member
		suffix, ofAll := strings.CutPrefix(a[2], "*")
		if ofAll {
			base = s.collection
		}
		f.addNamed(s.router, a[1], joined(base, suffix), s.controller+"#"+a[0], st.Line())
		f.name(len(f.Routes)-1, s.names.action(suffix, ofAll))
	}
	f.concerns(args.Get("concerns", -1).Literals(), s)
	f.rails(st.Body, s)
}
