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

// serverNames lists what a file's server may be called, the most likely first.
func serverNames(in *reader.Input, f *file) []string {
	root, pkg := packageOf(in)
	for _, entry := range entryFiles {
		if f.server == "" && (lex.For(entry) == lex.Go) == (lex.For(in.Name) == lex.Go) && lex.For(in.Name) != lex.Python {
			if m := f.Open(path.Join(root, entry)); m != nil {
				other := &file{Module: m}
				finders[lex.For(entry)](other)
				f.server = other.server
			}
		}
	}
	own, packaged := stem(f.server), stem(pkg)
	names := []string{configured(in, root), own, packaged, stem(in.Place(root)), stem(strings.TrimSuffix(in.Name, path.Ext(in.Name))), "server"}
	// A package that is called filesystem is known by that, and not as secure-filesystem.
	if packaged != "" && strings.Contains(strings.ReplaceAll(own, "-", ""), strings.ReplaceAll(packaged, "-", "")) && strings.Contains(pkg, "server") {
		names[1], names[2] = packaged, own
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	return names[:max(1, len(names)-2)]
}

// packageOf returns the folder and the name of the package that the input is in.
func packageOf(in *reader.Input) (dir, name string) {
	for _, dir := range program.Above(in.Name) {
		for _, manifest := range manifests {
			if text := readIfThere(in, path.Join(dir, manifest)); text != "" {
				if m := packageName.FindStringSubmatch(text); m != nil {
					name = m[1]
				}
				return dir, name
			}
		}
	}
	return path.Dir(in.Name), ""
}

func readIfThere(in *reader.Input, name string) string {
	in.Watch(name)
	text, _ := fs.ReadFile(in.FS, name) // most are not there
	return strings.TrimPrefix(string(text), "\uFEFF")
}

// configured returns the name under which a client's config in the repository starts the input or its package, or "".
func configured(in *reader.Input, root string) (name string) {
	bare := func(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
	for _, dir := range program.Above(in.Name) {
		for _, config := range configs {
			servers := gjson.Parse(readIfThere(in, path.Join(dir, config)))
			for _, section := range []string{"mcpServers", "servers"} {
				for key, entry := range servers.Get(section).ForEach {
					for _, arg := range entry.Get("args").Array() {
						_, relative, _ := strings.Cut(arg.Str, "}/") // after a variable such as ${workspaceFolder}
						started := path.Join(dir, cmp.Or(relative, arg.Str))
						switch {
						case strings.ContainsAny(key.Str, ":,#"):
						case bare(started) == bare(in.Name):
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

// prepare returns the inference of which backend a file's tools are.
func prepare(g *graph.Graph) func(*reader.Extract) {
	return func(x *reader.Extract) {
		var names []string
		i := slices.IndexFunc(x.Entities, func(e graph.Entity) bool { return e.Type == graph.KindBackend })
		if json.Unmarshal([]byte(x.Rules), &names) != nil || i < 0 { // it has only gaps
			return
		}
		was, now := x.Entities[i].Name, backendOf(g, names, x.Entities)
		rename := func(urn *string) {
			if tool, ok := strings.CutPrefix(*urn, "tool:"+was+":"); ok {
				*urn = "tool:" + now + ":" + tool
			} else if *urn == backendURN(was) {
				*urn = backendURN(now)
			}
		}
		x.Entities[i].Name = now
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
		alike, tools := 0, len(entities)-1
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
