package toolsource

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// FastMCP lets one server serve the tools of another, under a namespace.

const (
	// mostNeighbours is the size of a folder above which only its usual entry files are searched for mounts.
	mostNeighbours = 50
	// mostServings bounds the ways in which one server is served, since mounts may form a circle.
	mostServings = 50
)

var (
	mountSigns    = []string{".mount(", ".import_server("}
	pythonEntries = strings.Fields("main.py server.py app.py __init__.py __main__.py")
)

// mount is a call of mount or import_server.
type mount struct {
	outer, inner program.Decl
	line         int
	prefix       string // of the tools' names; it has "…" if they are not known
	renames      schema
}

// serving is one way in which clients reach the tools of a server object.
type serving struct {
	names   []string // what the outermost server may be called
	through []mount  // the innermost first
}

func (s serving) toolName(name string) string {
	for _, m := range s.through {
		renamed, _ := m.renames[name].(string)
		name = m.prefix + cmp.Or(renamed, name)
	}
	return name
}

// servings lists the ways in which the file's tools on an object are served. There is none if the file is never loaded.
func (f *file) servings(on program.Decl) (all []serving) {
	if f.isLeftOut(on) {
		return nil
	}
	budget := mostServings
	var climb func(program.Decl, []mount)
	climb = func(server program.Decl, through []mount) {
		mounts := f.mountsOf(server)
		if budget--; len(mounts) == 0 || starts(server.Module, server) {
			all = append(all, serving{f.serverNames(server), through})
		}
		for _, m := range mounts {
			if budget > 0 {
				climb(m.outer, append(slices.Clip(through), m))
			}
		}
	}
	climb(on, nil)
	return all
}

// mountsOf finds the calls that mount a server.
func (f *file) mountsOf(server program.Decl) (mounts []mount) {
	if server.Module == nil || lex.For(server.Module.File) != lex.Python || strings.HasPrefix(serverClass(server), "mcp.") { // the official SDK mounts nothing
		return nil
	}
	for _, name := range f.neighbours(server.Module.File) {
		if !hasAny([]byte(readIfThere(f.in, name)), mountSigns) {
			continue
		}
		if m := f.Open(name); m != nil {
			mounts = append(mounts, slices.DeleteFunc(f.mountsIn(m), func(m mount) bool { return identityOf(m.inner) != identityOf(server) })...)
		}
	}
	return mounts
}

// neighbours lists the modules in which the uses of a file's server are looked for: those beside it, and above it in its package.
func (f *file) neighbours(file string) []string {
	names := []string{file}
	root, _ := packageOf(f.in, file)
	isPackaged := slices.ContainsFunc(manifests, func(name string) bool { return readIfThere(f.in, path.Join(root, name)) != "" })
	for _, dir := range program.Above(file) {
		entries, _ := fs.ReadDir(f.in.FS, dir) // the import's own walk reports a folder that cannot be read
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); len(entries) <= mostNeighbours && lex.For(name) == lex.For(file) && sourcefile.IsApplication(name) {
				names = append(names, name)
			}
		}
		for _, entry := range pythonEntries {
			names = append(names, path.Join(dir, entry))
		}
		if dir == root && isPackaged {
			break
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *file) mountsIn(m *program.Module) (mounts []mount) {
	for call := range m.Tokens.Calls() {
		if call.Last() != "mount" && call.Last() != "import_server" || call.Name == call.Last() {
			continue
		}
		found := mount{outer: receiver(m, call), line: call.Line}
		inner, namespace := call.Args.Get("server", 0), cmp.Or(call.Args.Get("prefix", -1), call.Args.Get("namespace", 1))
		if _, isText := m.Text(inner); isText && serverClass(found.outer) == "" { // a web framework's path
			continue
		} else if isText { // before version 2.9 the prefix came first
			inner, namespace = namespace, inner
		}
		if name, end := inner.Dotted(0); end == inner.Len() {
			found.inner = m.Lookup(name, call.Line)
		}
		if name, known := m.Text(namespace); !known && namespace.Len() > 0 && !namespace.Is(0, "None") {
			found.prefix = "…"
		} else if name != "" {
			found.prefix = name + "_"
		}
		if renames := call.Args.Get("tool_names", -1); renames.Len() > 0 && !renames.Is(0, "None") {
			if found.renames = f.literalSchema(m, renames); found.renames == nil {
				found.prefix = "…"
			}
		}
		mounts = append(mounts, found)
	}
	return mounts
}

// noteMounts has the servers that the file mounts read again, and makes a gap of each mount that their own files cannot follow.
func (f *file) noteMounts(x *reader.Extract) {
	if lex.For(f.File) != lex.Python {
		return
	}
	for _, m := range f.mountsIn(f.Module) {
		isServer := serverClass(m.inner) != ""
		switch {
		case !isServer && serverClass(m.outer) == "":
		case !isServer || m.prefix == "…" || !slices.Contains(f.neighbours(m.inner.Module.File), f.File):
			x.Gap(graph.Gap{Code: graph.GapStatement, Name: "mount", Contract: true, Message: "a mount was not followed, so the names of its tools are known only once the server runs"}, "", m.line)
		case m.inner.Module != f.Module:
			f.in.Include(m.inner.Module.File, source)
		}
	}
}
