package program

import (
	"path"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// Assignment takes apart a Python statement or parameter of the form "name: type = value", in which either of the last two may be absent.
func Assignment(s lex.Span) (name string, annotation, value lex.Span) {
	if s.At(0).Kind != lex.Name || s.Len() > 1 && !s.Is(1, ":") && !s.Is(1, "=") {
		return "", annotation, value
	}
	head, value, _ := s.Cut("=")
	return s.Text(0), head.From(2), value
}

// Attribute returns the value that the statements of a Python class last give to a name.
func Attribute(body []lex.Statement, name string) (value lex.Span) {
	for _, st := range body {
		if assigned, _, v := Assignment(st.Span); assigned == name {
			value = v
		}
	}
	return value
}

// Bases returns the arguments of a Python class statement: its bases, and its keywords.
func (d Decl) Bases() lex.Args { return d.Class.Inside(d.Class.Index("(")).Args() }

// Classes lists the Python classes that the module declares outside functions.
func (m *Module) Classes() (classes []Decl) {
	var visit func([]lex.Statement)
	visit = func(statements []lex.Statement) {
		for i := range statements {
			switch st := &statements[i]; st.Text(0) {
			case "class":
				classes = append(classes, Decl{Module: m, Name: st.Text(1), Line: st.Line(), Class: st})
			case "if", "elif", "else", "try", "except", "with":
				visit(st.Body)
			}
		}
	}
	visit(m.Statements)
	return classes
}

// Docstring returns that of a Python class or function, as it was written.
func Docstring(st *lex.Statement) (text string) {
	if len(st.Body) > 0 {
		text, _ = st.Body[0].Literal()
	}
	return text
}

// Subscript takes apart a type such as typing.Optional[int], into the last part of its name and its arguments.
func Subscript(annotation lex.Span) (name string, arguments []lex.Span) {
	name, end := annotation.Dotted(0)
	if annotation.Is(end, "[") {
		arguments = annotation.Inside(end).Split(",")
	}
	return Last(name), arguments
}

// Last returns the part of a name after its last dot.
func Last(dotted string) string { return dotted[strings.LastIndexAny(dotted, ".:")+1:] }

func (m *Module) declarePython(statements []lex.Statement, nested bool) {
	for i := range statements {
		st := &statements[i]
		d := Decl{Module: m, Line: st.Line(), nested: nested}
		switch st.Text(0) {
		case "import":
			for _, item := range st.From(1).Split(",") {
				if module, end := item.Dotted(0); item.Is(end, "as") {
					m.imports[item.Text(end+1)] = imported{module: module}
				} else {
					m.imports[item.Text(0)] = imported{module: item.Text(0)}
				}
			}
		case "from":
			m.importFrom(st.Span)
		case "class":
			d.Name, d.Class = st.Text(1), st
		case "def", "async":
			m.declarePython(st.Body, true)
		default:
			d.Name, _, d.Value = Assignment(st.Span)
			m.declarePython(st.Body, nested)
		}
		if d.Class != nil || d.Value.Len() > 0 {
			m.declared[d.Name] = append(m.declared[d.Name], d)
		}
	}
}

func (m *Module) importFrom(st lex.Span) {
	from, names, _ := st.From(1).Cut("import")
	module := strings.Join(strings.Fields(from.Source()), "")
	if inside, ok := names.Enclosed("("); ok {
		names = inside
	}
	for _, item := range names.Split(",") {
		if item.Is(0, "*") {
			m.stars = append(m.stars, module)
		} else {
			m.imports[item.Text(item.Len()-1)] = imported{module, item.Text(0)}
		}
	}
}

// importPython looks for a module in each folder above this one, since any may be on Python's path.
func (m *Module) importPython(name string) *Module {
	rest := strings.TrimLeft(name, ".")
	dirs, stem := Above(m.File), strings.ReplaceAll(rest, ".", "/")
	if dots := len(name) - len(rest); dots > len(dirs) {
		return nil
	} else if dots > 0 {
		dirs = dirs[dots-1 : dots]
	}
	for _, dir := range dirs {
		for _, base := range []string{path.Join(dir, stem), path.Join(dir, "src", stem)} {
			if other := m.Open(path.Join(base, "__init__.py"), base+".py"); other != nil && other != m {
				return other
			}
		}
	}
	return nil
}
