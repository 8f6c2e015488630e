package toolsource

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// A client calls a server whatever its config says, which the source cannot know. So a file has
// several likely names for its server, and the linker picks the backend that fits them or its tools.

func backendURN(name string) string { return graph.KindBackend + ":" + name }

// stem makes one name of orders, Orders MCP and @acme/mcp-server-orders.
func stem(name string) string {
	words := strings.Split(naming.Slug(path.Base(name)), "-")
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "mcp" || word == "server" || word == "fastmcp" }), "-")
}

var (
	manifests   = []string{"package.json", "pyproject.toml", "go.mod"}
	packageName = regexp.MustCompile(`(?m)^\s*(?:\{\s*)?(?:"?name"?\s*[:=]\s*["']|module\s+)([^"'\s]+)`)
	// entryFiles are where a package usually makes its server.
	entryFiles = strings.Fields("index.ts server.ts src/index.ts src/server.ts server/index.ts index.js server.js main.go server.go")
	configs    = []string{".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"}
)

// serverNames lists what a server may be called, the most likely first. A server that is not known is taken to be the file's own.
func (f *file) serverNames(server program.Decl) []string {
	in, home, given := f.in, f.in.Name, givenName(server)
	if serverClass(server) != "" {
		home = server.Module.File
	} else {
		given = cmp.Or(f.server, given)
	}
	root, pkg := packageOf(in, home)
	for _, entry := range entryFiles {
		if given == "" && (lex.For(entry) == lex.Go) == (lex.For(home) == lex.Go) && lex.For(home) != lex.Python {
			if m := f.Open(path.Join(root, entry)); m != nil {
				other := &file{Module: m}
				finders[lex.For(entry)](other)
				given = other.server
			}
		}
	}
	own, packaged := stem(given), stem(pkg)
	names := []string{configured(in, home, root), own, packaged, stem(in.Place(root)), stem(bare(home)), "server"}
	// A package that is called filesystem is known by that, and not as secure-filesystem.
	if packaged != "" && strings.Contains(strings.ReplaceAll(own, "-", ""), strings.ReplaceAll(packaged, "-", "")) && strings.Contains(pkg, "server") {
		names[1], names[2] = packaged, own
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	return names[:max(1, len(names)-2)]
}

// packageOf returns the folder and the name of the package that a file is in.
func packageOf(in *reader.Input, file string) (dir, name string) {
	for _, dir := range program.Above(file) {
		for _, manifest := range manifests {
			if text := readIfThere(in, path.Join(dir, manifest)); text != "" {
				if m := packageName.FindStringSubmatch(text); m != nil {
					name = m[1]
				}
				return dir, name
			}
		}
	}
	return path.Dir(file), ""
}

func readIfThere(in *reader.Input, name string) string {
	in.Watch(name)
	text, _ := fs.ReadFile(in.FS, name) // most are not there
	return strings.TrimPrefix(string(text), "\uFEFF")
}

func bare(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// configured returns the name under which a client's config in the repository starts a file or its package, or "".
func configured(in *reader.Input, home, root string) (name string) {
	for _, dir := range program.Above(home) {
		for _, config := range configs {
			servers := gjson.Parse(readIfThere(in, path.Join(dir, config)))
			for _, section := range []string{"mcpServers", "servers"} {
				for key, entry := range servers.Get(section).ForEach {
					for _, arg := range entry.Get("args").Array() {
						_, relative, _ := strings.Cut(arg.Str, "}/") // after a variable such as ${workspaceFolder}
						started := path.Join(dir, cmp.Or(relative, arg.Str))
						switch {
						case strings.ContainsAny(key.Str, ":,#"):
						case bare(started) == bare(home):
							return key.Str
						case started == root && root != dir, slices.Contains([]string{path.Join(root, "dist"), path.Join(root, "build")}, path.Dir(started)):
							name = cmp.Or(name, key.Str)
						}
					}
				}
			}
		}
	}
	return name
}

// backend is a server of a file. Since the linker may rename it, it is recognised by the names of its tools.
type backend struct{ Names, Tools []string }

func (b backend) has(tools []graph.Entity) bool {
	return !slices.ContainsFunc(b.Tools, func(name string) bool {
		return !slices.ContainsFunc(tools, func(t graph.Entity) bool { return t.Name == name })
	})
}

// prepare returns the inference of which backend a file's tools are.
func prepare(g *graph.Graph) func(*reader.Extract) {
	return func(x *reader.Extract) {
		var backends []backend
		if json.Unmarshal([]byte(x.Rules), &backends) != nil { // it has only gaps
			return
		}
		now := map[string]string{}
		for i, e := range x.Entities {
			if e.Type == graph.KindBackend {
				tools := slices.DeleteFunc(slices.Clone(x.Entities), func(t graph.Entity) bool { return !strings.HasPrefix(t.URN, "tool:"+e.Name+":") })
				if k := slices.IndexFunc(backends, func(b backend) bool { return b.has(tools) }); k >= 0 {
					now[e.Name] = backendOf(g, backends[k].Names, tools)
					x.Entities[i].Name, backends = now[e.Name], slices.Delete(backends, k, k+1)
				}
			}
		}
		rename := func(urn *string) {
			if parts := strings.SplitN(*urn, ":", 3); len(parts) > 1 && now[parts[1]] != "" {
				parts[1] = now[parts[1]]
				*urn = strings.Join(parts, ":")
			}
		}
		for i := range x.Entities {
			rename(&x.Entities[i].URN)
		}
		for i := range x.Edges {
			rename(&x.Edges[i].Source)
			rename(&x.Edges[i].Target)
		}
		for i := range x.Sites {
			rename(&x.Sites[i].Subject)
		}
	}
}

// isConfigured reports whether anything but source describes an entity.
func isConfigured(g *graph.Graph, id graph.ID) bool {
	return slices.ContainsFunc(g.Assertions(id), func(a graph.Assertion) bool { return a.Source != source })
}

// backendOf returns the backend that has one of some names or else, if there is just one, that which lists most of the tools.
func backendOf(g *graph.Graph, names []string, entities []graph.Entity) string {
	backends := slices.DeleteFunc(slices.SortedFunc(g.OfType(graph.KindBackend), g.Compare), func(id graph.ID) bool { return !isConfigured(g, id) })
	for _, name := range names {
		if slices.Contains(backends, g.Lookup(backendURN(name))) {
			return name
		}
		for _, id := range backends {
			if strings.ReplaceAll(stem(g.Entity(id).Name), "-", "") == strings.ReplaceAll(name, "-", "") {
				return g.Entity(id).Name
			}
		}
	}
	backends = slices.DeleteFunc(backends, func(id graph.ID) bool {
		alike, tools := 0, len(entities)
		for _, e := range entities {
			// Many servers have a tool called search, so a name alone is too little.
			if slices.ContainsFunc(g.Assertions(g.Lookup("tool:"+g.Entity(id).Name+":"+e.Name)), func(a graph.Assertion) bool {
				return a.Source != source && a.Description != "" && slices.Equal(strings.Fields(a.Description), strings.Fields(e.Description))
			}) {
				alike++
			}
		}
		return 2*alike < tools
	})
	if len(backends) == 1 {
		return g.Entity(backends[0]).Name
	}
	return names[0]
}

// concerned makes every file due when a backend that is configured, or its list of tools, changes.
func concerned(c reader.Change) func(origin, rules string) bool {
	if !slices.ContainsFunc(c.Moved, func(id graph.ID) bool {
		return slices.ContainsFunc([]*graph.Graph{c.Before, c.Graph}, func(g *graph.Graph) bool {
			return (g.Type(id) == graph.KindBackend || g.Type(id) == graph.KindTool) && isConfigured(g, id)
		})
	}) {
		return nil
	}
	return func(string, string) bool { return true }
}
