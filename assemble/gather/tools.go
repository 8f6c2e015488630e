package gather

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/search"
)

const (
	fewTools = 3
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
	matches, err := a.search(search.Query{Text: a.task.Query, Mode: "hybrid", Types: []string{graph.KindTool}, Prefixes: prefixes, Size: 5 * fewTools})
	matches = slices.DeleteFunc(matches, func(m match) bool { return !allowed(m.hit.URN) })
	if a.debugs() { // finding a cause takes no tool that writes
		matches = slices.DeleteFunc(matches, func(m match) bool { return a.writes(m.id) })
	}
	for _, m := range span(matches, 0, fewTools) {
		if m.score >= toolShare*matches[0].score {
			a.tools = append(a.tools, m.id)
			if c := a.candidate(m.id); !a.isRelevant(c) {
				c.score, c.basis = essential*m.score/2, byTool
			}
		}
	}
	// Other tools that merely match are weaker, or cannot be run from here.
	a.candidates = slices.DeleteFunc(a.candidates, func(c *candidate) bool {
		return !c.seed && c.distance == 0 && a.Entity(c.id).Source == "mcp" && a.Type(c.id) == graph.KindTool && !slices.Contains(a.tools, c.id)
	})
	return err
}

// writingVerb matches the names of tools that change something.
var writingVerb = lazyregexp.New(`\b(add|apply|cancel|checkout|commit|create|delete|deploy|drop|edit|insert|merge|move|patch|post|push|put|remove|reset|restart|send|set|update|upload|write)\b`)

// writes reports whether a tool says that it changes something or, if it does not say, is named so.
func (a *assembly) writes(tool graph.ID) bool {
	e := a.Entity(tool)
	if hint := gjson.Get(e.Properties.Get(graph.KeyAnnotations), "readOnlyHint"); hint.Exists() {
		return !hint.Bool()
	}
	return writingVerb.MatchString(keywords.Spaced(e.Name))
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
