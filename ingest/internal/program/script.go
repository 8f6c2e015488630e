package program

import (
	"io/fs"
	"path"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// Expression returns the expression that starts at a token, in a language with braces.
func Expression(s lex.Span, start int) lex.Span {
	end := start
	for ; end < s.Len(); end = s.Next(end) {
		t, text := s.At(end), s.Text(end)
		if t.Kind == lex.Close || text == ";" || text == "," || end > start && t.First && t.Kind != lex.Punct && s.At(end-1).Kind != lex.Punct {
			break
		}
	}
	return s.Slice(start, end)
}

// Chain lists the calls of an expression such as z.string().min(1).optional(). What follows the last is left out.
func Chain(s lex.Span) (calls []lex.Call) {
	for i := 0; ; i++ {
		c, ok := s.CallAt(i)
		if !ok && s.Is(c.End, "<") { // type arguments
			open := c.End
			for open < s.Len() && (!s.Is(open, "(") || !strings.HasSuffix(s.Text(open-1), ">")) {
				open = s.Next(open)
			}
			c.Args, c.End, ok = s.Inside(open).Args(), s.Next(open), open < s.Len()
		}
		if !ok {
			return calls
		}
		if calls, i = append(calls, c), c.End; !s.Is(i, ".") {
			return calls
		}
	}
}

// Constants lists the names that the module gives values to, in no fixed order.
func (m *Module) Constants() (all []Decl) {
	for _, decls := range m.declared {
		all = append(all, decls...)
	}
	return all
}

func (m *Module) declare(name int, value lex.Span, nested bool) {
	d := Decl{Module: m, Name: m.Tokens.Text(name), Line: int(m.Tokens.At(name).Line), Value: value, nested: nested}
	m.declared[d.Name] = append(m.declared[d.Name], d)
}

func (m *Module) declareScript() {
	const longestType = 40 // tokens
	s, depth := m.Tokens, 0
	for i := range s.Len() {
		switch kind, text := s.At(i).Kind, s.Text(i); {
		case kind == lex.Open:
			depth++
		case kind == lex.Close:
			depth--
		case kind != lex.Name:
		case text == "import" || text == "export" && (s.Is(i+1, "{") || s.Is(i+1, "*")):
			m.importFromScript(s.From(i + 1))
		case text == "enum" && s.Is(i+2, "{"):
			m.declare(i+1, s.Slice(i+2, s.Next(i+2)), depth > 0)
		case (text == "const" || text == "let" || text == "var") && s.At(i+1).Kind == lex.Name && (s.Is(i+2, "=") || s.Is(i+2, ":")):
			if at := s.Slice(i, i+longestType).Index("=", ";"); s.Is(i+at, "=") {
				m.declare(i+1, Expression(s, i+at+1), depth > 0)
			}
		}
	}
}

// importFromScript reads what follows the word import, or an export of another module's names.
func (m *Module) importFromScript(s lex.Span) {
	from := 0
	for n := 0; n < 6 && !s.Is(from, "from"); n++ {
		from = s.Next(from)
	}
	module, ok := s.Slice(from+1, from+2).Literal()
	switch braces := s.Slice(0, from).Index("{"); {
	case !ok || !s.Is(from, "from"):
	case s.Is(from-3, "*", "as"):
		m.imports[s.Text(from-1)] = imported{module: module}
	case s.Is(0, "*"):
		m.stars = append(m.stars, module)
	default:
		for _, item := range s.Inside(braces).Split(",") {
			m.imports[item.Text(item.Len()-1)] = imported{module, item.Text(0)}
		}
	}
}

// importScript finds a module by a relative path, or by one from the project's top, as in "@/db/schema".
func (m *Module) importScript(name string) *Module {
	var bases []string
	switch {
	case strings.HasPrefix(name, "."):
		bases = []string{path.Join(path.Dir(m.File), name)}
	case strings.HasPrefix(name, "@/") || strings.HasPrefix(name, "~/"):
		for _, dir := range Above(m.File) {
			bases = append(bases, path.Join(dir, name[2:]))
		}
	}
	for _, base := range bases {
		stem := strings.TrimSuffix(strings.TrimSuffix(base, ".js"), ".mjs")
		if other := m.Open(stem+".ts", stem+".mts", base, stem+".js", stem+"/index.ts", stem+"/index.js"); other != nil {
			return other
		}
	}
	return nil
}

func (m *Module) declareGo() {
	s := m.Tokens
	for i := range s.Len() {
		switch {
		case s.At(i).Kind != lex.Name:
		case s.Is(i+1, "struct", "{"):
			m.declare(i, s.Slice(i+2, s.Next(i+2)), false)
		case s.Is(i+1, ":=") || s.Is(i+1, "=") && !s.Is(i-1, "."):
			m.declare(i, Expression(s, i+2), s.Is(i+1, ":="))
		case s.Is(i, "func") && s.At(i).First && s.At(i).Indent == 0:
			name := i + 1
			if s.Is(name, "(") { // a method's receiver
				name = s.Next(name)
			}
			m.declare(name, s.Slice(name+1, s.Next(name+1)), false)
		}
	}
}

// inPackage looks for a name in the other files of a Go package.
func (m *Module) inPackage(name string) Decl {
	entries, _ := fs.ReadDir(m.in.FS, path.Dir(m.File)) // a stream has no folder
	for _, entry := range entries {
		if file := path.Join(path.Dir(m.File), entry.Name()); strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
			if other := m.Open(file); other != nil {
				if d, ok := other.own(name, 0); ok {
					return d
				}
			}
		}
	}
	return Decl{}
}
