// Package toolreach infers what each MCP server stands in front of: the database
// or API that its config connects to, the Backstage entity that describes it,
// and the tables that its tools can therefore read.
//
// Change travels from a database to its tables and never back, so a backend gets
// an edge from each table. That way one table leads to the tools, and not to the others.
package toolreach

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/backend/address"
)

const (
	// Origin asserts what is inferred.
	Origin = "inferred"
	// A plain state is set if there were any backends, and lists the databases whose tables were looked for.
	stateSubject, stateKey = Origin + ":", "backends"
	// annotation names, in Backstage, the backends that an entity describes.
	annotation = "sextant/backend"
)

// inference is one pass over a graph, blind to what the last one inferred.
type inference struct {
	g       *graph.Graph
	batch   graph.Batch
	servers []graph.ID // Backstage's entities that may describe a backend
	byHost  map[string][]graph.ID
	tables  func() map[string][]table
	sought  []string // databases
}

// Format reads no file.
var Format = reader.Format{Name: Origin, Version: 1, Derive: derive}

func derive(c reader.Change) (graph.Batch, bool) {
	hadBackends := c.Graph.StateOf(stateSubject, stateKey) != "" // until one comes, no other change matters
	for _, id := range c.Changed {
		for _, version := range [...]*graph.Graph{c.Before, c.Graph} {
			if version.Entity(id) == nil { // here it is at most another name of an entity, which has changed too
				continue
			}
			due := false
			switch version.Type(id) {
			case graph.KindTool, graph.KindBackend:
				due = true
			case graph.KindTable:
				due = hadBackends && c.Renamed(id) && concerns(version, c.Graph, id)
			case graph.KindDatabase, graph.KindSchema, graph.KindResource, graph.KindService, graph.KindAPI:
				due = hadBackends && concerns(version, c.Graph, id)
			}
			if due {
				return infer(c.Graph), true
			}
		}
	}
	return graph.Batch{}, false
}

// concerns reports whether a change to an entity, as it is in one version of a
// graph, can alter what was last inferred in g. It spares most writes a pass over the graph.
func concerns(version, g *graph.Graph, id graph.ID) bool {
	mayBeServer := func(id graph.ID) bool {
		p := version.Entity(id).Properties
		return isServer(p) || len(annotated(p)) > 0 || p.Get(graph.KeyServers) != "" || p.Get(graph.KeyRemotes) != ""
	}
	switch version.Type(id) {
	case "table": // one that edges put in a database changes that too
		_, database, ok := databaseOf(version.Entity(id).URN)
		return ok && strings.Contains(g.StateOf(stateSubject, stateKey), " "+naming.Slug(database)+" ")
	case "service", "api":
		return mayBeServer(id) || slices.ContainsFunc(version.Links(id), func(l graph.Link) bool {
			return l.Type == graph.EdgeProvides && l.Outgoing && mayBeServer(l.Other)
		})
	}
	return true
}

// infer returns all that can be inferred of a graph's backends, to replace what was before.
func infer(g *graph.Graph) graph.Batch {
	in := &inference{g: g, batch: graph.Batch{Origin: Origin}, byHost: map[string][]graph.ID{}, tables: tablesByDatabase(g)}
	backends := slices.SortedFunc(g.OfType(graph.KindBackend), g.Compare)
	if in.batch.States = []graph.State{{URN: stateSubject, Key: stateKey}}; len(backends) == 0 {
		return in.batch
	}
	for _, id := range slices.SortedFunc(g.OfType("api", "service", "resource"), g.Compare) {
		in.index(id)
	}
	for _, id := range backends {
		if !g.Placeholder(id) || len(in.neighbours(id, graph.AnyWay)) > 0 {
			in.backend(id)
		}
	}
	slices.Sort(in.sought)
	in.batch.States[0].Value = " " + strings.Join(slices.Compact(in.sought), " ") + " "
	return in.batch
}

func (in *inference) index(id graph.ID) {
	p := in.g.Entity(id).Properties
	urls := p.List(graph.KeyServers)
	for _, remote := range gjson.Get(p.Get(graph.KeyRemotes), "#.url").Array() {
		urls = append(urls, remote.Str)
	}
	for _, url := range urls {
		if a, ok := address.Parse(url); ok && !slices.Contains(in.byHost[a.Host], id) {
			in.byHost[a.Host] = append(in.byHost[a.Host], id)
		}
	}
	if isServer(p) || len(annotated(p)) > 0 {
		in.servers = append(in.servers, id)
	}
}

func isServer(p graph.Properties) bool {
	return strings.HasPrefix(strings.ToLower(p.Get("type")), "mcp")
}

func annotated(p graph.Properties) []string {
	return strings.FieldsFunc(gjson.Get(p.Get(graph.KeyAnnotations), gjson.Escape(annotation)).Str, func(r rune) bool { return r == ',' || r == ' ' })
}

var affixes = regexp.MustCompile(`^mcp-(server-)?|(-mcp)?(-server)?$`)

// stem makes one name of orders, orders-mcp and mcp-server-orders.
func stem(name string) string { return affixes.ReplaceAllString(naming.Slug(name), "") }

func (in *inference) backend(id graph.ID) {
	g, name := in.g, in.g.Entity(id).Name
	var selves []graph.ID // what else stands for it
	for _, server := range in.servers {
		e := g.Entity(server)
		if names := annotated(e.Properties); slices.Contains(names, name) || len(names) == 0 && stem(e.Name) == stem(name) {
			selves = append(selves, server)
			in.edge(id, graph.EdgeDependsOn, e.URN, len(names) == 0)
		}
	}
	var tables []graph.ID
	for _, a := range addressesOf(g, id) {
		// A host that several APIs share does not say which is meant.
		if apis := in.byHost[a.Host]; a.Platform == address.Web && len(apis) == 1 {
			if in.edge(id, graph.EdgeDependsOn, g.Entity(apis[0]).URN, true); isServer(g.Entity(apis[0]).Properties) {
				selves = append(selves, apis[0])
			}
		} else if a.Platform != address.Web {
			tables = append(tables, in.connect(id, a)...)
		}
	}
	for _, self := range slices.Clone(selves) {
		for _, l := range g.Links(self) {
			if l.Type == graph.EdgeProvides && !l.Outgoing {
				selves = append(selves, l.Other)
			} else if l.Type == graph.EdgeOwnedBy && l.Outgoing {
				in.edge(id, l.Type, g.Entity(l.Other).URN, true)
			}
		}
	}
	for _, self := range append(selves, id) {
		tables = append(tables, in.tablesBehind(self)...)
	}
	in.read(id, tables)
}

func addressesOf(g *graph.Graph, backend graph.ID) (all []address.Address) {
	for _, assertion := range g.Assertions(backend) {
		for _, text := range assertion.Properties.List(address.Property) {
			if a, ok := address.Parse(text); ok {
				all = append(all, a)
			}
		}
	}
	return all
}

func (in *inference) edge(source graph.ID, typ, target string, guess bool) {
	e := graph.Edge{Source: in.g.Entity(source).URN, Target: target, Type: typ}
	if guess {
		e.Properties = inferred
	}
	in.batch.Edges = append(in.batch.Edges, e)
}

var inferred = graph.NewProperties(map[string]any{graph.KeyInferred: true})

// neighbours lists, by URN, what other origins' edges join an entity to.
func (in *inference) neighbours(id graph.ID, d graph.Direction) (ids []graph.ID) {
	for _, l := range in.g.Links(id) {
		if l.Direction&d != 0 && l.Stamp.Origin != Origin {
			ids = append(ids, l.Other)
		}
	}
	slices.SortFunc(ids, in.g.Compare)
	return slices.Compact(ids)
}

// described returns the first of some URNs that another origin describes, or None.
func (in *inference) described(urns ...string) (found graph.ID) {
	for _, urn := range urns {
		id := in.g.Lookup(urn)
		if slices.ContainsFunc(in.g.Assertions(id), func(a graph.Assertion) bool { return a.Stamp.Origin != Origin }) {
			found = cmp.Or(found, id)
		}
	}
	return found
}
