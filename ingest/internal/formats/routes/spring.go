package routes

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// springClass is what the annotations of a class say of the mappings in it.
type springClass struct {
	prefixes, methods []string
	// A class that is neither a controller nor a client, such as an interface, leaves its paths to those that extend it.
	isController, isClient bool
}

// spring reads the mappings of Spring's controllers among the members of a file or a class.
func (f *file) spring(t lex.Span, class springClass) {
	var annotations []lex.Call
	for i := 0; i < t.Len(); i = t.Next(i) {
		switch {
		case t.Is(i, "@"):
			c, _ := t.CallAt(i + 1)
			annotations, i = append(annotations, c), c.End-1
		case (t.Is(i, "class") || t.Is(i, "interface") || t.Is(i, "record")) && !t.Is(i-1, ".") && t.At(i+1).Kind == lex.Name:
			if body := t.From(i).Index("{"); body > 0 {
				i += body
				f.spring(t.Inside(i), f.springClass(annotations))
			}
			annotations = nil
		case t.Is(i, "("):
			for _, c := range annotations {
				f.springRoute(c, class, t.Text(i-1))
			}
			annotations = nil
		}
	}
}

func (f *file) springClass(annotations []lex.Call) springClass {
	class := springClass{prefixes: []string{""}}
	for _, c := range annotations {
		class.isController = class.isController || strings.HasSuffix(c.Last(), "Controller")
		class.isClient = class.isClient || c.Last() == "FeignClient"
	}
	for _, c := range annotations {
		if c.Last() != "RequestMapping" || class.isClient {
			continue
		}
		if class.prefixes, class.methods = f.springPaths(c), springMethods(c); !class.isController {
			f.unreadRoute(outsideController, c.Line)
		}
	}
	return class
}

const outsideController = "Spring mappings outside a controller are not read"

func (f *file) springRoute(c lex.Call, class springClass, handler string) {
	verb, isMapping := strings.CutSuffix(strings.ToUpper(c.Last()), "MAPPING")
	methods := []string{verb}
	switch {
	case !isMapping || class.isClient || verb != "REQUEST" && !slices.Contains(verbs, verb):
		return
	case !class.isController:
		f.unreadRoute(outsideController, c.Line)
		return
	case class.prefixes == nil:
		f.unreadRoute(computedPath, c.Line)
		return
	case verb == "REQUEST":
		methods = springMethods(c)
	}
	if methods = append(methods, class.methods...); methods == nil {
		methods = []string{anyMethod}
	}
	for _, path := range f.springPaths(c) {
		for _, prefix := range class.prefixes {
			for _, method := range methods {
				f.addNamed("", method, joined(prefix, path), handler, c.Line)
			}
		}
	}
}

func springMethods(c lex.Call) (methods []string) {
	for _, item := range javaItems(c.Args.Get("method", -1)) {
		methods = append(methods, program.Last(item.Source()))
	}
	return methods
}

// springPaths lists the paths of a mapping. One that is not known is a gap.
func (f *file) springPaths(c lex.Call) (paths []string) {
	items := append(javaItems(c.Args.Get("value", 0)), javaItems(c.Args.Get("path", -1))...)
	if len(items) == 0 {
		return []string{""}
	}
	for _, item := range items {
		if path, known := f.text(item); known && !strings.Contains(path, "${") && !strings.Contains(path, "#{") {
			paths = append(paths, path)
		} else {
			f.unreadRoute(computedPath, c.Line)
		}
	}
	return paths
}

// javaItems lists the values of an annotation's argument, which is one value or several in braces.
func javaItems(value lex.Span) []lex.Span {
	if inside, ok := value.Enclosed("{"); ok {
		value = inside
	}
	return value.Split(",")
}
