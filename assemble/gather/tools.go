package gather

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search"
)

const (
	toolsSection = "Tools for this task (run with call_tool)"
	fewTools     = 3
	// toolShare is the part of the best tool's score that another needs to be offered.
	toolShare = 0.75
)

// findTools searches for the tools that fit the task. They are ranked apart
// from the entities, so that neither crowds out the other.
func (a *assembly) findTools() error {
	prefixes, allowed := a.allBackends()
	if a.task.Callable != nil {
		prefixes, allowed = a.task.Callable()
	}
	if len(prefixes) == 0 {
		return nil
	}
	results, err := a.sources.Search(search.Query{
		Text: a.task.Query, Mode: "hybrid", Types: []string{"tool"}, Prefixes: prefixes, Size: 3 * fewTools,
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

// allBackends is the [Task.Callable] of a process that runs no gateway.
func (a *assembly) allBackends() (prefixes []string, allowed func(string) bool) {
	for _, origin := range a.Origins() {
		if name, ok := strings.CutPrefix(origin, "backend:"); ok {
			prefixes = append(prefixes, "tool:"+name+":")
		}
	}
	return prefixes, func(string) bool { return true }
}

// addTools offers the tools from one place in the ranking up to another.
func (l *layout) addTools(from, to int) {
	for _, id := range l.tools[min(from, len(l.tools)):min(to, len(l.tools))] {
		text := "- " + l.Signature(id)
		if l.lines[id] == nil {
			text += l.Brief(id)
		}
		item := l.page.Add(assemble.Item{Section: toolsSection, Text: text, Kind: "tool", Needs: []*assemble.Item{l.lastLine}})
		l.lines[id] = cmp.Or(l.lines[id], item)
	}
}
