package toolsource

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// mostLoaded bounds the modules that are followed from a server's entry file.
const mostLoaded = 100

// isLeftOut reports whether the file is a script that adds tools to an imported server, and
// the entry files that start the server surely do not lead to it.
func (f *file) isLeftOut(server program.Decl) bool {
	if lex.For(f.File) == lex.Python || server.Module == f.Module || serverClass(server) == "" || starts(f.Module, server) {
		return false
	}
	var loaded []*program.Module
	root, _ := packageOf(f.in, server.Module.File)
	for _, entry := range entryFiles {
		if m := f.Open(path.Join(root, entry)); m != nil {
			loaded = append(loaded, m)
		}
	}
	if !slices.ContainsFunc(loaded, func(m *program.Module) bool { return starts(m, server) }) {
		return false
	}
	if f.mayBeLoaded(loaded) {
		return false
	}
	// Another transport may have an entry file of its own.
	for _, name := range f.neighbours(server.Module.File) {
		if strings.Contains(readIfThere(f.in, name), ".connect(") {
			if m := f.Open(name); m != nil && f.mayBeLoaded([]*program.Module{m}) {
				return false
			}
		}
	}
	return true
}

// mayBeLoaded reports whether the imports of some modules lead to the file, or cannot all be followed.
func (f *file) mayBeLoaded(loaded []*program.Module) bool {
	for i := 0; i < len(loaded); i++ {
		m := loaded[i]
		names, known := importsOf(m)
		// Comparing the paths first spares each file of tools the reading of all the others.
		if m == f.Module || !known || i > mostLoaded || slices.ContainsFunc(names, func(name string) bool { return bare(path.Join(path.Dir(m.File), name)) == bare(f.File) }) {
			return true
		}
		for _, name := range names {
			if other := m.Import(name); other != nil && !slices.Contains(loaded, other) {
				loaded = append(loaded, other)
			} else if other == nil && !strings.HasPrefix(name, ".") && mayAlias(name, f.File) {
				return true
			}
		}
	}
	return false
}

// mayAlias reports whether an import that is not relative, such as "#tools", has the name of a file or of one of its folders.
func mayAlias(name, file string) bool {
	return !strings.HasPrefix(name, "@modelcontextprotocol/") &&
		slices.ContainsFunc(strings.Split(bare(file), "/"), func(part string) bool {
			return slices.Contains(strings.Split(strings.TrimLeft(bare(name), "#@~$"), "/"), part)
		})
}

// importsOf lists the modules that a script imports, and reports whether those are all.
func importsOf(m *program.Module) (names []string, known bool) {
	s := m.Tokens
	for i := range s.Len() {
		isCall := s.Is(i, "import", "(") || s.Is(i, "require", "(")
		argument := s.Slice(i+1, i+2)
		if isCall {
			argument = s.Inside(i + 1)
		} else if !s.Is(i, "import") && !s.Is(i, "from") {
			continue
		}
		if name, ok := argument.Literal(); ok {
			names = append(names, name)
		} else if isCall || s.Is(i, "import", ".", "meta", ".", "glob") {
			return nil, false
		}
	}
	return names, true
}
