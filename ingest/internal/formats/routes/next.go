package routes

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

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
