package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

const (
	toolsSection = "Tools for this task (run with call_tool)"
	fewTools     = 3
	// toolShare is the part of the best tool's score that another needs to be offered.
	toolShare = 0.75
)

// Callable says which tools this process can run: those whose URN starts with
// one of the prefixes, and that are allowed.
type Callable func() (prefixes []string, allowed func(urn string) bool)

// WithTools returns an engine whose assembled answers offer callable tools.
func (e *Engine) WithTools(callable Callable) *Engine {
	with := *e
	with.callable = callable
	return &with
}

// findTools searches for the tools that fit the task. They are ranked apart
// from the entities, so that neither crowds out the other.
func (a *assembly) findTools() error {
	prefixes, allowed := a.allBackends()
	if a.callable != nil {
		prefixes, allowed = a.callable()
	}
	if len(prefixes) == 0 {
		return nil
	}
	results, err := a.catalog.SearchIn(a.ctx, a.current, search.Query{
		Text: a.args.text("query"), Mode: "hybrid", Types: []string{"tool"}, Prefixes: prefixes, Size: 3 * fewTools,
	})
	for _, h := range results.Hits {
		id := a.Lookup(h.URN)
		if id == graph.None || !allowed(h.URN) || len(a.tools) == fewTools || h.Score < toolShare*results.Hits[0].Score {
			continue
		}
		a.tools = append(a.tools, id)
		if !slices.ContainsFunc(a.candidates, func(c *candidate) bool { return c.id == id }) {
			a.candidates = append(a.candidates, &candidate{id: id, basis: byTool, score: essential * h.Score / results.Hits[0].Score / 2})
		}
	}
	// Other tools that merely match are weaker, or cannot be run from here.
	a.candidates = slices.DeleteFunc(a.candidates, func(c *candidate) bool {
		return !c.seed && c.distance == 0 && a.Entity(c.id).Source == "mcp" && a.Type(c.id) == graph.KindTool && !slices.Contains(a.tools, c.id)
	})
	return err
}

// allBackends is the [Callable] of a process that runs no gateway.
func (v view) allBackends() (prefixes []string, allowed func(string) bool) {
	for _, origin := range v.Origins() {
		if name, ok := strings.CutPrefix(origin, "backend:"); ok {
			prefixes = append(prefixes, "tool:"+name+":")
		}
	}
	return prefixes, func(string) bool { return true }
}

// addTools offers the tools from one place in the ranking up to another.
func (l *layout) addTools(from, to int) {
	for _, id := range l.tools[min(from, len(l.tools)):min(to, len(l.tools))] {
		text := "- " + l.signature(id)
		if l.lines[id] == nil {
			text += l.brief(id)
		}
		item := l.page.Add(assemble.Item{Section: toolsSection, Text: text, Kind: "tool", Needs: []*assemble.Item{l.lastLine}})
		l.lines[id] = cmp.Or(l.lines[id], item)
	}
}

func (v view) schema(id graph.ID) *toolschema.Schema {
	return toolschema.Parse(v.Entity(id).Properties.Get(graph.KeyInputSchema))
}

// signature writes a tool as call_tool takes it: server:tool(arguments).
func (v view) signature(id graph.ID) string {
	return md.Code(strings.TrimPrefix(v.Entity(id).URN, "tool:") + v.schema(id).Signature())
}

// signatureLine is "" for anything but a tool whose schema is known.
func (v view) signatureLine(id graph.ID) string {
	if v.Entity(id).Properties.Get(graph.KeyInputSchema) == "" {
		return ""
	}
	if gjson.Get(v.Entity(id).Properties.Get(graph.KeyAnnotations), "readOnlyHint").Bool() {
		return "Signature: " + v.signature(id) + " (read-only)"
	}
	return "Signature: " + v.signature(id)
}

// addArguments offers a tool's signature, and a line for each of its arguments.
func (r contextResult) addArguments(p *assemble.Page) {
	p.Add(assemble.Item{Text: r.signatureLine(r.id), Kind: "signature"})
	for _, line := range r.schema(r.id).Parameters() {
		p.Add(assemble.Item{Section: "Arguments", Text: line, Kind: "argument", Elastic: true})
	}
	if output := r.Entity(r.id).Properties.Get(graph.KeyOutputSchema); output != "" {
		p.Add(assemble.Item{Text: "Returns: " + md.Code(toolschema.Parse(output).Signature()), Kind: "output schema"})
	}
}
