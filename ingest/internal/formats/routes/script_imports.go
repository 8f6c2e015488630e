package routes

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/program"
)

// definition returns the module and the expression that define what a span starts by naming or requiring, and where the name ends.
func (f *file) definition(m *program.Module, value lex.Span) (home *program.Module, defined lex.Span, end int) {
	name, module, end := value.Text(0), "", 1
	switch d := m.Lookup(name, value.Line()); {
	case value.At(0).Kind != lex.Name:
		return nil, defined, 0
	case value.Is(0, "require", "("):
		module, _ = value.Inside(1).Literal()
		name, end = "default", value.Next(1)
	case d.Module != nil && !d.Value.Is(0, "require", "("), d.Module != nil && d.Value.Len() > d.Value.Next(1):
		return d.Module, d.Value, end
	default:
		if module, name = importOf(m.Tokens, name); module == "" {
			return m, exported(m, value.Text(0)), end
		}
	}
	if home = cmp.Or(m.Import(module), f.workspacePackage(m, module)); home == nil {
		if m == f.Module {
			f.await(module)
		}
		return nil, defined, 0
	}
	if name == "default" && value.Is(end, ".") && !value.Is(end+2, "(") { // a member of what it exports
		name, end = value.Text(end+1), end+2
	}
	if defined = exported(home, name); defined.Len() == 0 {
		if d := home.Lookup(name, 0); d.Module != nil {
			home, defined = d.Module, d.Value
		}
	}
	return home, defined, end
}

// exported returns a module's function of some name, or the value that it exports under the name without declaring it.
func exported(m *program.Module, name string) lex.Span {
	for t, i := m.Tokens, 0; i < t.Len(); i = t.Next(i) {
		switch {
		case name == "default" && (t.Is(i, "export", "default") || t.Is(i, "exports", "=")):
			return program.Expression(t, i+2)
		case t.Is(i, "exports", ".", name, "="):
			return program.Expression(t, i+4)
		case t.Is(i, "function", name):
			return program.Expression(t, i)
		case t.Is(i, "export", "{") && !t.Is(t.Next(i+1), "from"):
			for _, item := range t.Inside(i + 1).Split(",") {
				if item.Is(1, "as", name) {
					return item.Slice(0, 1)
				}
			}
		}
	}
	return lex.Span{}
}

// importOf returns the module from which an import or a require takes a name, and what that module calls it.
func importOf(t lex.Span, name string) (module, theirs string) {
	for i := range t.Outer() {
		if !t.Is(i, "import") && !t.Is(i, "const") && !t.Is(i, "var") && !t.Is(i, "let") {
			continue
		}
		at := i + 1
		for theirs = ""; at < t.Len() && at < i+200 && !slices.Contains([]string{"from", "=", ";"}, t.Text(at)) && t.At(at).Kind != lex.String; at = t.Next(at) {
			if t.Is(at, name) {
				theirs = "default"
			} else if t.Is(at, "{") {
				for _, item := range t.Inside(at).Split(",") {
					if item.Is(item.Len()-1, name) {
						theirs = item.Text(0)
					}
				}
			}
		}
		if t.Is(at, "=", "require", "(") {
			at += 2
		} else if !t.Is(at, "from") {
			continue
		}
		if module, ok := t.Slice(at+1, at+2).Literal(); ok && theirs != "" {
			return module, theirs
		}
	}
	return "", ""
}

// workspacePackage returns the main module of another package of the repository, if that lies in a usual folder.
func (f *file) workspacePackage(m *program.Module, name string) *program.Module {
	if !strings.HasPrefix(name, "@") || strings.Count(name, "/") != 1 || strings.HasPrefix(name, "@/") {
		return nil
	}
	for _, top := range program.Above(m.File) {
		for _, folder := range []string{"packages", "apps", "libs"} {
			dir := path.Join(top, folder, path.Base(name))
			if !naming.IsProject(f.in.FS, dir) {
				continue
			}
			var manifest struct{ Name, Main string }
			if text, err := f.in.ReadFile(dir+"/package.json", lex.MaxBytes); err == nil && json.Unmarshal(text, &manifest) == nil && manifest.Name == name {
				files := []string{path.Join(dir, cmp.Or(manifest.Main, "index.js")), dir + "/index.ts", dir + "/src/index.ts", dir + "/src/index.js"}
				for _, file := range files {
					f.in.Watch(file)
				}
				f.awaits = true
				return m.Open(files...)
			}
		}
	}
	return nil
}
