package routes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// The kinds of router in Python.
const (
	fastAPIApp = "FastAPI"
	flaskApp   = "Flask"
	apiRouter  = "APIRouter"
	blueprint  = "Blueprint"
)

// pythonKind returns the kind of router that a call makes, or "". With it come the repository's own classes that lead to that kind, the called one first.
func pythonKind(m *program.Module, c lex.Call) (kind string, classes []program.Decl) {
	const deepest = 4
	if m == nil || c.Name == "" {
		return "", nil
	}
	var search func(m *program.Module, name string, line int, below []program.Decl) (string, []program.Decl)
	search = func(m *program.Module, name string, line int, below []program.Decl) (string, []program.Decl) {
		d := m.Lookup(name, line)
		if d.Class != nil && len(below) < deepest {
			bases := d.Bases()
			for _, base := range bases[:min(len(bases), deepest)] {
				name, _ := base.Value.Dotted(0)
				if kind, classes := search(d.Module, name, d.Line, append(slices.Clip(below), d)); kind != "" {
					return kind, classes
				}
			}
		}
		switch word := strings.ToLower(program.Last(cmp.Or(d.External, name))); {
		case word == "fastapi":
			return fastAPIApp, below
		case word == "flask" || word == "quart":
			return flaskApp, below
		case strings.HasSuffix(word, "router"):
			return apiRouter, below
		case strings.HasSuffix(word, "blueprint"):
			return blueprint, below
		}
		return "", nil
	}
	return search(m, c.Name, c.Line, nil)
}

// pythonRouter returns the key of the router that a name stands for, or "" if it is something else.
func (f *file) pythonRouter(name string, line int) string {
	d, key := f.Lookup(name, line), f.key(name)
	if d.Module != nil {
		key = d.Module.File + "#" + d.Name
	}
	c, _ := d.Value.CallAt(0)
	kind, _ := pythonKind(d.Module, c)
	if kind == "" && d.Module != nil && c.Name != "" { // its class may yet be written
		f.await(d.Module.Lookup(c.Name, c.Line).External)
	}
	switch own := program.Last(name); {
	case kind == fastAPIApp || kind == flaskApp:
		return key
	case kind != "":
		return key + part
	case d.External != "":
		f.await(d.External)
	case own == "app" || own == "application": // an argument, or a factory's result
		return key
	case slices.Contains([]string{"router", "bp", "blueprint"}, own):
		return key + part
	}
	return ""
}

// ownPrefix returns the prefix of the router that a call makes, as the constructors of its classes hand it on.
func (f *file) ownPrefix(c lex.Call) string {
	if own := program.Last(c.Name); own == "" || own[0] >= 'a' && c.Args.Get("prefix", -1).Len()+c.Args.Get("url_prefix", -1).Len() == 0 {
		return "" // a function; its module need not be opened
	}
	kind, classes := pythonKind(f.Module, c)
	keyword := map[string]string{apiRouter: "prefix", blueprint: "url_prefix"}[kind]
	if keyword == "" {
		return ""
	}
	given := c.Args.Get(keyword, -1)
	prefix, isSet := f.prefix(given), given.Len() > 0
	for _, class := range classes {
		at := slices.IndexFunc(class.Class.Body, func(st lex.Statement) bool { return st.Is(0, "def", "__init__") })
		if at < 0 {
			continue
		}
		constructor := class.Class.Body[at]
		for i, parameter := range constructor.Inside(2).Split(",") {
			if name, _, value := program.Assignment(parameter); name == keyword && !isSet && i > 0 {
				if prefix, _ = class.Module.Text(value); c.Args.Get("", i-1).Len() > 0 {
					prefix = f.prefix(c.Args.Get("", i-1))
				}
			}
		}
		var known bool
		if prefix, known = handedOn(class.Module, constructor.Body, keyword, prefix); !known {
			f.gap(computedPath, c.Line)
			return "/{prefix}"
		}
		isSet, c.Args = prefix != "", nil
	}
	return prefix
}

// handedOn returns the prefix that a constructor gives to that of its base, if it was itself given one.
func handedOn(m *program.Module, body []lex.Statement, keyword, given string) (prefix string, known bool) {
	var value lex.Span
	for _, st := range body {
		calls := program.Chain(st.Span)
		if len(calls) > 0 && calls[len(calls)-1].Last() == "__init__" {
			value = calls[len(calls)-1].Args.Get(keyword, -1)
		} else if st.At(0).Kind != lex.String && strings.Contains(st.Source(), keyword) {
			return "", false
		}
	}
	if value.Len() == 0 || value.Source() == keyword {
		return given, true
	}
	parts, isJoined := value.Joined()
	if !isJoined {
		return m.Text(value)
	}
	for _, p := range parts {
		if p.Hole && p.Code().Source() == keyword {
			p.Text = given
		} else if p.Hole {
			if p.Text, known = m.Text(p.Code()); !known {
				return "", false
			}
		}
		prefix += p.Text
	}
	return prefix, true
}
