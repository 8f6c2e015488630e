package routes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// django reads a statement that makes or extends a list of URL patterns.
func (f *file) django(st lex.Span) {
	_, value, assigns := st.Cut("=", "+=")
	if st.Is(1, ".", "append", "(") || st.Is(1, ".", "extend", "(") {
		value, assigns = st.Inside(3), true
	}
	if assigns && st.At(0).Kind == lex.Name {
		f.patterns(value, f.key(st.Text(0)), "", st.Is(0, "urlpatterns"))
	}
}

// patterns reads the patterns in an expression. If it is surely a list of them, so is each list that it names.
func (f *file) patterns(list lex.Span, router, prefix string, sure bool) {
	for _, item := range list.Split(",", "+", "*") {
		c, isCall := item.Call()
		inside, isList := item.Enclosed("[(")
		switch name, end := item.Dotted(0); {
		case isList:
			f.patterns(inside, router, prefix, sure)
		case isCall && slices.Contains([]string{"path", "re_path", "url"}, c.Last()) && strings.HasPrefix(f.Lookup(c.Name, c.Line).External, "django."):
			f.pattern(c, router, prefix)
		case isCall && sure && strings.HasSuffix(c.Last(), "_patterns"): // such as i18n_patterns
			f.patterns(item.Inside(item.Index("(")), router, prefix, sure)
		case sure && end == item.Len():
			d := f.Lookup(name, item.Line())
			if owner, ok := strings.CutSuffix(name, ".urls"); ok && d.Module == nil {
				if d = f.Lookup(name+".urlpatterns", 0); d.Module == nil {
					d = f.Lookup(owner, item.Line())
				}
			} else if d.Module == nil {
				d = f.Lookup(name+".urlpatterns", 0)
			}
			if d.Module != nil {
				f.mount(mount{Router: d.Module.File + "#" + d.Name, Parent: router, Prefix: prefix}, item.Line())
			}
		}
	}
}

func (f *file) pattern(c lex.Call, router, prefix string) {
	view := c.Args.Get("view", 1)
	include, isCall := view.Call()
	if strings.HasSuffix(view.Source(), "site.urls") { // Django's own pages
		return
	}
	path, ok := f.path(c.Args.Get("route", 0))
	if c.Last() != "path" {
		path = fromRegexp(path)
	}
	switch included := include.Args.Get("", 0); {
	case !ok:
	case strings.HasSuffix(view.Source(), ".urls"):
		f.patterns(view, router, prefix+path, true)
	case isCall && include.Last() == "include":
		if pair, ok := included.Enclosed("("); ok { // with the name of its application
			included, _, _ = pair.Cut(",")
		}
		if module, named := included.Literal(); !named {
			f.patterns(included, router, prefix+path, true)
		} else if other := f.Import(module); other != nil {
			f.mount(mount{Router: other.File + "#urlpatterns", Parent: router, Prefix: prefix + path}, c.Line)
		} else {
			f.await(module)
		}
	default:
		f.add(router, anyMethod, prefix+path, view, c.Line)
		if name, known := f.Text(c.Args.Get("name", 3)); known && name != "" {
			f.name(len(f.Routes)-1, f.inApplication(name))
		}
	}
}

// inApplication puts the name of the file's application, if it gives one, before that of a pattern.
func (f *file) inApplication(name string) string {
	if app, ok := f.Lookup("app_name", 0).Value.Literal(); ok {
		name = app + ":" + name
	}
	return name
}

var group = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)`)
})

// fromRegexp writes a pattern as a path, as far as it is one.
func fromRegexp(pattern string) string {
	pattern = group().ReplaceAllString(strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$"), "{$1}")
	return strings.NewReplacer(`\.`, ".", `\-`, "-", `\/`, "/", "/?", "/", ".*", "{rest}", ".+", "{rest}").Replace(pattern)
}

// action is a route that Django REST framework makes of a view set's method.
type action struct {
	name, mixin, method string
	detail              bool
}

var actions = []action{
	{"list", "ListModelMixin", "GET", false}, {"create", "CreateModelMixin", "POST", false}, {"retrieve", "RetrieveModelMixin", "GET", true},
	{"update", "UpdateModelMixin", "PUT", true}, {"partial_update", "UpdateModelMixin", "PATCH", true}, {"destroy", "DestroyModelMixin", "DELETE", true},
}

// viewSet reads router.register(prefix, ViewSet).
func (f *file) viewSet(c lex.Call) {
	router := strings.TrimSuffix(f.pythonRouter(receiverOf(c), c.Line), part) // as [file.patterns] knows it
	if router == "" || len(c.Args) < 2 {
		return
	}
	prefix, ok := f.path(c.Args.Get("prefix", 0))
	class, _ := c.Args.Get("viewset", 1).Dotted(0)
	bases, body := ancestry(f.Lookup(class, c.Line), 0)
	lookup, _ := program.Attribute(body, "lookup_field").Literal()
	basename, known := f.Text(c.Args.Get("basename", 2))
	if queryset := program.Attribute(body, "queryset"); c.Args.Get("basename", 2).Len() == 0 {
		source, _ := queryset.Dotted(0)
		model, _, found := strings.Cut(source, ".objects")
		basename, known = strings.ToLower(program.Last(model)), found
	}
	add := func(method, name, suffix, urlName string, detail bool) {
		path := fromRegexp(prefix) + "/"
		if detail {
			path += "{" + cmp.Or(lookup, "pk") + "}/"
		}
		if ok {
			f.addNamed(router, method, path+suffix, program.Last(class)+"."+name, c.Line)
		}
		if ok && known {
			f.name(len(f.Routes)-1, f.inApplication(basename+"-"+urlName))
		}
	}
	for _, a := range actions {
		if slices.Contains(bases, a.mixin) || slices.Contains(bases, "ModelViewSet") || a.method == "GET" && slices.Contains(bases, "ReadOnlyModelViewSet") ||
			slices.ContainsFunc(body, func(st lex.Statement) bool { return st.Is(0, "def", a.name) }) {
			add(a.method, a.name, "", map[bool]string{false: "list", true: "detail"}[a.detail], a.detail)
		}
	}
	for _, st := range body {
		for _, decorator := range st.Decorators {
			if extra, isCall := decorator.Call(); isCall && extra.Last() == "action" {
				suffix, _ := extra.Args.Get("url_path", -1).Literal()
				urlName := cmp.Or(literal(extra.Args, "url_name"), strings.ReplaceAll(st.Text(1), "_", "-"))
				methods := extra.Args.Get("methods", 0).Literals()
				if len(methods) == 0 {
					methods = []string{"GET"}
				}
				for _, method := range methods {
					add(method, st.Text(1), fromRegexp(cmp.Or(suffix, st.Text(1)))+"/", urlName, extra.Args.Get("detail", -1).Is(0, "True"))
				}
			}
		}
	}
}

// ancestry returns the names of a class's bases, and the statements of those in sight and of its own.
func ancestry(d program.Decl, depth int) (bases []string, body []lex.Statement) {
	const deepest = 4
	if d.Class == nil || depth > deepest {
		return nil, nil
	}
	for _, base := range d.Bases() {
		name, _ := base.Value.Dotted(0)
		above, inherited := ancestry(d.Module.Lookup(name, d.Line), depth+1)
		bases, body = append(append(bases, program.Last(name)), above...), append(body, inherited...)
	}
	return bases, append(body, d.Class.Body...)
}
