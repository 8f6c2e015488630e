package agents

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
)

// maxLines bounds the lines that are kept of a tool that a file names again and again.
const maxLines = 20

var inferred = graph.NewProperties(map[string]any{"inferred": true})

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

// edges returns the uses that follow from a file's entity and text.
func (b *toolbox) edges(e *graph.Entity, doc graph.Document) (edges []graph.Edge) {
	found := b.usedBy(e, doc)
	for _, t := range slices.SortedFunc(maps.Keys(found), func(x, y tool) int { return cmp.Compare(x.urn(), y.urn()) }) {
		u := found[t]
		u.File = e.Properties.Get(pathKey)
		slices.Sort(u.Arguments)
		edges = append(edges, graph.Edge{Source: e.URN, Target: t.urn(), Type: tooluse.EdgeType, Properties: u.Properties()})
		if t.name != "" && len(b.listed[t.server]) == 0 { // so that a server leads to its users before it has ever been started
			edges = append(edges, graph.Edge{Source: backendURN(t.server), Target: t.urn(), Type: "contains", Properties: inferred})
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

// Relink returns a partial batch for each stored file whose edges are no longer
// those that reading it would give.
func Relink(g *graph.Graph) (batches []graph.Batch) {
	origins := map[string]bool{}
	for id := range g.OfType("skill", "rule", "agent") {
		for _, a := range g.Assertions(id) {
			origins[a.Stamp.Origin] = origins[a.Stamp.Origin] || a.Source == source
		}
	}
	b := toolsOf(g)
	for _, origin := range slices.Sorted(maps.Keys(origins)) {
		if !origins[origin] {
			continue
		}
		batch := b.relink(origin)
		if change, _ := g.Plan(batch, time.Time{}); !change.Empty() {
			batches = append(batches, batch)
		}
	}
	return batches
}

func (b *toolbox) relink(origin string) graph.Batch {
	var was graph.Records
	for _, facts := range b.g.Asserted(origin) {
		was.Entities, was.Edges, was.Documents = append(was.Entities, facts.Entities...), append(was.Edges, facts.Edges...), append(was.Documents, facts.Documents...)
	}
	if len(was.Entities) != 1 { // an export that was imported again, which is no one file
		return graph.Batch{}
	}
	e, own := &was.Entities[0], graph.Document{}
	if i := slices.IndexFunc(was.Documents, func(d graph.Document) bool { return d.Entity == e.URN }); i >= 0 {
		own = was.Documents[i]
	}
	batch := graph.Batch{Origin: origin, Partial: true}
	batch.Edges, batch.Remove.Edges = b.edges(e, own), slices.DeleteFunc(was.Edges, func(e graph.Edge) bool { return e.Type == "documents" })
	return batch
}
