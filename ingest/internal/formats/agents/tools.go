package agents

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/toolreach"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// everListedKey is the plain state of a backend that names every tool it has had,
// so that a bare name still means something once its tool has gone.
const everListedKey = "tools_ever_listed"

// tool is a tool that may or may not exist. Without a name it is its whole server.
type tool struct{ server, name string }

func (t tool) urn() string {
	if t.name == "" {
		return backendURN(t.server)
	}
	return "tool:" + strings.TrimPrefix(t.server+":"+t.name, ":")
}

// toolbox is the servers and tools of a graph, by the names that files call them.
type toolbox struct {
	g       *graph.Graph
	servers map[string]string   // by their own and their folded names
	listed  map[string][]string // each server's tools, in order
	bare    map[string][]tool
	former  map[string][]tool
	schemas map[tool]*toolschema.Schema
	// inFullOnly is set for text that is no instruction, in which a tool counts only with its server's name.
	inFullOnly bool
}

func toolsOf(g *graph.Graph) *toolbox {
	b := &toolbox{g: g, servers: map[string]string{}, listed: map[string][]string{}, bare: map[string][]tool{}, former: map[string][]tool{}, schemas: map[tool]*toolschema.Schema{}}
	var servers []string
	for id := range g.OfType("tool", "backend") {
		for _, a := range g.Assertions(id) {
			if server, ok := strings.CutPrefix(a.URN, backendURN("")); ok {
				servers = append(servers, server)
			} else if rest, ok := strings.CutPrefix(a.URN, "tool:"); ok {
				server, name, qualified := strings.Cut(rest, ":")
				if !qualified {
					server, name = "", rest
				}
				servers, b.listed[server] = append(servers, server), append(b.listed[server], name)
			}
		}
	}
	for id := range g.OfType(graph.KindAgent, graph.KindSkill, graph.KindRule) {
		servers = append(servers, listedServers(g, id)...)
	}
	slices.Sort(servers)
	for _, server := range slices.Compact(servers) {
		b.add(server)
	}
	delete(b.servers, "")
	return b
}

// listedServers lists the servers that a file's list of tools names as "server/tool", which shows that there is such a server.
func listedServers(g *graph.Graph, id graph.ID) (servers []string) {
	for _, a := range g.Assertions(id) {
		if a.Source != source {
			continue
		}
		for name := range gjson.Parse(a.Properties.Get(allowedKey)).ForEach {
			if t, ok := slashed(name.Str); ok {
				servers = append(servers, t.server)
			}
		}
	}
	return servers
}

func (b *toolbox) add(server string) {
	b.servers[fold(server)] = cmp.Or(b.servers[fold(server)], server)
	b.servers[server] = server
	if len(b.listed[server]) == 0 {
		return
	}
	b.listed[server] = slices.Compact(slices.Sorted(slices.Values(b.listed[server])))
	for _, name := range b.everListed(server) {
		if t := (tool{server, name}); b.exists(t) {
			b.bare[name] = append(b.bare[name], t)
		} else {
			b.former[name] = append(b.former[name], t)
		}
	}
}

func (b *toolbox) everListed(server string) (names []string) {
	_ = json.Unmarshal([]byte(b.g.StateOf(backendURN(server), everListedKey)), &names) // none is empty
	return slices.Compact(slices.Sorted(slices.Values(append(names, b.listed[server]...))))
}

// remember adds a graph's tools to those ever listed, where that is news.
func remember(c reader.Change) (graph.Batch, bool) {
	if !toolsChanged(c) {
		return graph.Batch{}, false
	}
	var states []graph.State
	b := toolsOf(c.Graph)
	for _, server := range slices.Sorted(maps.Keys(b.listed)) {
		names, _ := json.Marshal(b.everListed(server)) // strings always marshal
		if urn := backendURN(server); b.g.StateOf(urn, everListedKey) != string(names) {
			states = append(states, graph.State{URN: urn, Key: everListedKey, Value: string(names)})
		}
	}
	return graph.Batch{Origin: toolreach.Origin, Partial: true, States: states}, len(states) > 0
}

var notInName = lazyregexp.New(`[^a-zA-Z0-9_*]`)

// fold makes one name of those that editors make of it, by replacing what a model's API refuses.
func fold(name string) string { return strings.ToLower(notInName.ReplaceAllString(name, "_")) }

// server returns the server that a name means, or "".
func (b *toolbox) server(name string) string {
	if server, ok := b.servers[name]; ok {
		return server
	}
	return b.servers[fold(name)]
}

func (b *toolbox) exists(t tool) bool {
	_, found := slices.BinarySearch(b.listed[t.server], t.name)
	return found
}

// spelt returns a tool under the name that its server gives it, and whether it has or had it.
func (b *toolbox) spelt(t tool) (tool, bool) {
	if b.exists(t) || slices.Contains(b.former[t.name], t) {
		return t, true
	}
	replaced := strings.NewReplacer(".", "_", "/", "_", " ", "_")
	for _, name := range b.listed[t.server] {
		if len(name) == len(t.name) && replaced.Replace(name) == t.name {
			return tool{t.server, name}, true
		}
	}
	return t, false
}

// named lists the tools that have a bare name or, if none has, that had it.
func (b *toolbox) named(name string) []tool {
	if tools := b.bare[name]; len(tools) > 0 {
		return tools
	}
	return b.former[name]
}

func (b *toolbox) takes(t tool, argument string) bool {
	if !b.exists(t) {
		return false
	}
	if b.schemas[t] == nil {
		b.schemas[t] = toolschema.Parse(b.g.Entity(b.g.Lookup(t.urn())).Properties.Get(graph.KeyInputSchema)).Arguments()
	}
	return b.schemas[t].Property(argument) != nil
}
