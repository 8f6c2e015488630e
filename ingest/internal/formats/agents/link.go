package agents

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/markdown"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/backend/tooluse"
)

// maxLines bounds the lines that are kept of a tool that a file names again and again.
const maxLines = 20

var inferred = graph.NewProperties(map[string]any{graph.KeyInferred: true})

// findings are the uses in one file.
type findings map[tool]*tooluse.Use

// add notes a name or a pattern. A tool's own name outranks a pattern that covers it.
func (f findings) add(b *toolbox, t tool, written string, line int) {
	pattern := ""
	if strings.Contains(t.name, "*") {
		pattern = written
	}
	for _, t := range b.expand(t) {
		switch u := f[t]; {
		case u == nil || u.Pattern != "" && pattern == "":
			f[t] = &tooluse.Use{Evidence: tooluse.Declared, Line: line, Pattern: pattern}
		case pattern == "" && line != u.Line && len(u.AlsoLines) < maxLines && !slices.Contains(u.AlsoLines, line):
			u.AlsoLines = append(u.AlsoLines, line)
		}
	}
}

func (f findings) argument(t tool, name string) {
	if u := f[t]; u != nil && !slices.Contains(u.Arguments, name) {
		u.Arguments = append(u.Arguments, name)
	}
}

// edges returns the uses that were found in a file.
func (b *toolbox) edges(e *graph.Entity, found findings) (edges []graph.Edge) {
	for _, t := range slices.SortedFunc(maps.Keys(found), func(x, y tool) int { return cmp.Compare(x.urn(), y.urn()) }) {
		u := found[t]
		u.File = e.Properties.Get(pathKey)
		slices.Sort(u.Arguments)
		edges = append(edges, graph.Edge{Source: e.URN, Target: t.urn(), Type: tooluse.EdgeType, Properties: u.Properties()})
		if t.name != "" && len(b.listed[t.server]) == 0 { // so that a server leads to its users before it has ever been started
			edges = append(edges, graph.Edge{Source: backendURN(t.server), Target: t.urn(), Type: graph.EdgeContains, Properties: inferred})
		}
	}
	return edges
}

func (b *toolbox) usedBy(e *graph.Entity, doc graph.Document) findings {
	found, allowed := findings{}, gjson.Parse(e.Properties.Get(allowedKey)).Map()
	byLine := func(x, y string) int {
		return cmp.Or(cmp.Compare(allowed[x].Int(), allowed[y].Int()), cmp.Compare(x, y))
	}
	for _, name := range slices.SortedFunc(maps.Keys(allowed), byLine) {
		if t, ok := b.listedAs(name); ok {
			found.add(b, t, name, int(allowed[name].Int()))
		}
	}
	number := func(key string) int {
		n, _ := strconv.Atoi(doc.Properties.Get(key)) // none is 0
		return n
	}
	b.scan(e.Description, number(descriptionLineKey), found)
	b.scan(doc.Body, number(lineKey), found)
	for _, name := range e.Properties.List(deniedKey) {
		if denied, ok := b.listedAs(name); ok || name == "*" {
			maps.DeleteFunc(found, func(t tool, _ *tooluse.Use) bool { return name == "*" || denied.covers(t) })
		}
	}
	return found
}

// prepare returns the inference of the tools that a file uses, and of what its text is about.
func prepare(g *graph.Graph) func(*reader.Extract) {
	b := toolsOf(g)
	return func(x *reader.Extract) {
		if len(x.Entities) != 1 { // it has been replaced by something that is no one file
			return
		}
		markdown.Infer(g, x)
		doc, _ := markdown.OwnDocument(x)
		setUses(x, b.edges(&x.Entities[0], b.usedBy(&x.Entities[0], doc)))
	}
}

// setUses replaces a file's edges to tools, and their sites.
func setUses(x *reader.Extract, uses []graph.Edge) {
	x.Edges = append(slices.DeleteFunc(x.Edges, func(e graph.Edge) bool { return e.Type != graph.EdgeDocuments }), uses...)
	x.Sites = slices.DeleteFunc(x.Sites, func(l graph.Located) bool { return l.Target != "" })
	for _, e := range uses {
		for _, text := range append(e.Properties.List(graph.KeyAlsoLines), e.Properties.Get(graph.KeyLine)) {
			if line, err := strconv.Atoi(text); err == nil && len(x.Sites) > 0 {
				site := x.Sites[0].Site
				site.Line = max(1, line)
				x.Sites = append(x.Sites, graph.Located{Subject: e.Source, Target: e.Target, Site: site})
			}
		}
	}
}

// concerned makes every file due when a tool changes, or a table that has a tool's name comes or goes.
func concerned(c reader.Change) func(origin, rules string) bool {
	if !toolsChanged(c) && !serversChanged(c) && !slices.ContainsFunc(c.Moved, func(id graph.ID) bool { return shadowsTool(c, id) }) {
		return nil
	}
	return func(string, string) bool { return true }
}

func toolsChanged(c reader.Change) bool {
	isTool := func(kind string) bool { return kind == graph.KindTool || kind == graph.KindBackend }
	return slices.ContainsFunc(c.Changed, func(id graph.ID) bool {
		return (isTool(c.Before.Type(id)) || isTool(c.Graph.Type(id))) && !slices.Equal(c.Before.Assertions(id), c.Graph.Assertions(id))
	})
}

func serversChanged(c reader.Change) bool {
	return slices.ContainsFunc(c.Changed, func(id graph.ID) bool {
		typ := cmp.Or(c.Graph.Type(id), c.Before.Type(id))
		return (typ == graph.KindAgent || typ == graph.KindSkill || typ == graph.KindRule) && !slices.Equal(listedServers(c.Before, id), listedServers(c.Graph, id))
	})
}

func shadowsTool(c reader.Change, id graph.ID) bool {
	return slices.ContainsFunc([]*graph.Graph{c.Before, c.Graph}, func(g *graph.Graph) bool {
		return g.Type(id) == graph.KindTable && g.Entity(id) != nil &&
			slices.ContainsFunc(c.Graph.Named(g.Entity(id).Name), func(other graph.ID) bool { return c.Graph.Type(other) == graph.KindTool })
	})
}
