// Package program finds what a name in Python, TypeScript, JavaScript or Go source was declared as:
// a constant, a class or a function, in the same file or in one of the repository that it imports.
// It evaluates nothing. It is for the readers of declarations, such as a model's fields or a tool's parameters.
package program

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const (
	maxModules = 300 // that one file may lead to
	maxSteps   = 20  // from a name to what it stands for
)

// Module is a source file.
type Module struct {
	// File is its name in the input's FS.
	File   string
	Tokens lex.Span
	// Statements are set for Python.
	Statements []lex.Statement

	language *lex.Language
	in       *reader.Input
	loaded   map[string]*Module // all that the input has led to; nil for a file that cannot be read
	declared map[string][]Decl  // in the order of the source
	imports  map[string]imported
	stars    []string // the modules all of whose names it takes
}

// imported is a name of another module or, if name is empty, that module.
type imported struct{ module, name string }

// Decl is what a name stands for. It is zero if that is not known.
type Decl struct {
	Module *Module
	Name   string
	Line   int
	// Value is what was assigned. Of an enum or a struct it is the braces, and of a Go function the parameters.
	Value lex.Span
	// Class is set for a Python class.
	Class *lex.Statement
	// External is the dotted name, from its package on, of what is imported from outside the repository.
	External string

	nested bool
}

// Parse returns the input's module, given its text. A text that cannot be lexed is an error.
func Parse(in *reader.Input, text string) (*Module, error) {
	tokens, fault := lex.Scan(lex.For(in.Name), text)
	if fault != nil {
		return nil, reader.Errorf(fault.Line, "%s", fault.Message)
	}
	return (&Module{in: in, loaded: map[string]*Module{}}).add(in.Name, tokens), nil
}

func (m *Module) add(file string, tokens lex.Span) *Module {
	other := &Module{
		File: file, Tokens: tokens, language: lex.For(file), in: m.in, loaded: m.loaded,
		declared: map[string][]Decl{}, imports: map[string]imported{},
	}
	switch m.loaded[file] = other; other.language {
	case lex.Python:
		other.Statements = tokens.Statements()
		other.declarePython(other.Statements, false)
	case lex.Go:
		other.declareGo()
	default:
		other.declareScript()
	}
	return other
}

// Open returns the first of some other source files that is there and can be read, or nil.
func (m *Module) Open(files ...string) *Module {
	for _, file := range files {
		if other, tried := m.loaded[file]; other != nil {
			return other
		} else if tried || lex.For(file) == nil || len(m.loaded) >= maxModules {
			continue
		}
		if _, err := fs.Stat(m.in.FS, file); err != nil {
			continue
		}
		m.loaded[file] = nil
		if text, err := m.in.ReadFile(file, lex.MaxBytes); err == nil { // else its names stay unknown, and its own import says why
			tokens, _ := lex.Scan(lex.For(file), string(text))
			return m.add(file, tokens)
		}
	}
	return nil
}

// Above lists the folders that hold a file, the innermost first.
func Above(file string) (dirs []string) {
	for dir := file; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// Import returns the module that this one would import by a name, or nil.
func (m *Module) Import(name string) *Module {
	if m.language == lex.Python {
		return m.importPython(name)
	}
	return m.importScript(name)
}

// Lookup returns what a dotted name means at a line. The line 0 is the end of the file.
func (m *Module) Lookup(dotted string, line int) Decl {
	return m.lookup(dotted, line, map[visit]bool{})
}

type visit struct {
	module *Module
	name   string
}

func (m *Module) lookup(dotted string, line int, seen map[visit]bool) Decl {
	if dotted == "" || seen[visit{m, dotted}] || len(seen) > maxModules {
		return Decl{}
	}
	seen[visit{m, dotted}] = true
	first, rest, _ := strings.Cut(dotted, ".")
	from, isImported := m.imports[first]
	if d, ok := m.own(first, line); ok && (!isImported || !d.nested && (line == 0 || d.Line < line)) {
		return d.member(rest)
	} else if isImported {
		return m.lookupIn(from, rest, seen)
	}
	for _, star := range slices.Backward(m.stars) {
		if other := m.Import(star); other != nil {
			if d := other.lookup(dotted, 0, seen); d.Module != nil || d.External != "" {
				return d
			}
		}
	}
	if m.language == lex.Go && rest == "" {
		return m.inPackage(first)
	}
	return Decl{}
}

// own returns the last declaration of a name before a line or, if there is none, the last at the top level.
func (m *Module) own(name string, line int) (Decl, bool) {
	all := m.declared[name]
	if before, _ := slices.BinarySearchFunc(all, line, func(d Decl, line int) int { return d.Line - line }); before > 0 {
		return all[before-1], true
	}
	for _, d := range slices.Backward(all) {
		if !d.nested || d.Line == line {
			return d, true
		}
	}
	return Decl{}, false
}

func (m *Module) lookupIn(from imported, rest string, seen map[visit]bool) Decl {
	name := strings.Trim(from.name+"."+rest, ".")
	for module, inner := from.module, name; inner != ""; {
		if other := m.Import(module); other != nil {
			if d := other.lookup(inner, 0, seen); d.Module != nil || d.External != "" {
				return d
			}
		}
		if m.language != lex.Python {
			break
		}
		// The next part may be a module of the package.
		var part string
		if part, inner, _ = strings.Cut(inner, "."); !strings.HasSuffix(module, ".") {
			module += "."
		}
		module += part
	}
	return Decl{External: strings.TrimSuffix(from.module+"."+name, ".")}
}

// member returns a member, at any depth, of a class, an enum or an object.
func (d Decl) member(dotted string) Decl {
	if dotted == "" {
		return d
	}
	name, rest, _ := strings.Cut(dotted, ".")
	found := Decl{Module: d.Module, Name: name}
	if d.Class != nil {
		if rest == "value" { // of an enum's member
			rest = ""
		}
		found.Value = Attribute(d.Class.Body, name)
	} else {
		for _, item := range d.Value.Inside(0).Split(",") {
			if item.Is(0, name) && (item.Is(1, ":") || item.Is(1, "=")) {
				found.Value = item.From(2)
			}
		}
	}
	if found.Line = found.Value.Line(); found.Line == 0 {
		return Decl{}
	}
	return found.member(rest)
}

// Resolve follows an expression that is only a name to its value, which may lie in another module.
func (m *Module) Resolve(value lex.Span) (*Module, lex.Span) {
	for range maxSteps {
		if m.language != lex.Python && m.language != lex.Go {
			value, _, _ = value.Cut("as", "satisfies")
		}
		name, end := value.Dotted(0)
		if name == "" || end < value.Len() {
			break
		}
		d := m.Lookup(name, value.Line())
		if d.Value.Len() == 0 {
			break
		}
		m, value = d.Module, d.Value
	}
	return m, value
}

// Text returns the string that an expression stands for, and whether all of it is known. An unknown part is written as "…".
func (m *Module) Text(value lex.Span) (text string, known bool) {
	budget := 10 * maxSteps
	return m.text(value, &budget)
}

func (m *Module) text(value lex.Span, budget *int) (text string, known bool) {
	m, value = m.Resolve(value)
	if text, ok := value.Literal(); ok {
		return text, true
	}
	parts, known := value.Joined()
	if !known {
		return "", false
	}
	var b strings.Builder
	for _, p := range parts {
		if p.Hole {
			ok := false
			if *budget--; *budget > 0 {
				p.Text, ok = m.text(p.Code(), budget)
			}
			if !ok {
				p.Text, known = "…", false
			}
		}
		b.WriteString(p.Text)
	}
	return b.String(), known
}
