// Package tooluse reads who uses a tool, and on what evidence. A use is a "uses"
// edge from a skill, rule, agent or chain. Its counts change with every call, so
// they are kept beside the edge as plain state, and this package joins the two.
package tooluse

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
)

// EdgeType is the type of the edge from a user to its tool.
const EdgeType = "uses"

// The kinds of evidence.
const (
	Observed = "observed" // the gateway saw the calls
	Declared = "declared" // a file names the tool
)

// Use is the evidence that an entity uses a tool. An edge that someone wrote by
// hand has none.
type Use struct {
	User     graph.ID `json:"-"`
	Evidence string   `json:"evidence,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	// AlsoLines are the file's other lines that name the tool.
	AlsoLines []int `json:"also_lines,omitempty"`
	// Pattern is the wildcard, such as mcp__github__*, if the file names the tool only by that.
	Pattern string `json:"pattern,omitempty"`
	// Arguments are those that were passed, or that are mentioned beside the
	// tool. Nil is unknown, and empty is a client that passes none.
	Arguments []string `json:"arguments,omitzero"`
	Step      int      `json:"step,omitempty"` // in a chain, from 1
	Count
}

// Count is how much a tool was used, within the retention of analytics.
type Count struct {
	Calls    int64     `json:"calls,omitempty"`
	LastUsed time.Time `json:"last_used,omitzero"`
	// Always are the arguments that no call left out.
	Always []string `json:"always,omitempty"`
}

const countsKey = "uses"

// Counts returns the plain state that holds a user's counts, by tool URN. With none it removes them.
func Counts(user string, counts map[string]Count) graph.State {
	state := graph.State{URN: user, Key: countsKey}
	if len(counts) > 0 {
		text, _ := json.Marshal(counts) // numbers, strings and times of the clock
		state.Value = string(text)
	}
	return state
}

// Place returns file:line, or as much of it as is known.
func (u Use) Place() string {
	if u.Line == 0 {
		return u.File
	}
	return u.File + ":" + strconv.Itoa(u.Line)
}

// Properties returns a use as the properties of its edge.
func (u Use) Properties() (p graph.Properties) {
	text, _ := json.Marshal(u) // numbers, strings and times of the clock
	_ = p.UnmarshalJSON(text)
	return p
}

// Of lists the uses of a tool, by their users' URNs.
func Of(g *graph.Graph, tool graph.ID) (all []Use) {
	for _, l := range g.Links(tool) {
		if l.Type == EdgeType && !l.Outgoing {
			all = append(all, read(g, l.Other, tool, l.Properties))
		}
	}
	slices.SortFunc(all, func(a, b Use) int { return g.Compare(a.User, b.User) })
	return all
}

// Between returns one entity's use of a tool, if it has one with evidence.
func Between(g *graph.Graph, user, tool graph.ID) (Use, bool) {
	if typ := g.Type(tool); typ != "tool" && typ != "backend" && typ != "operation" {
		return Use{}, false
	}
	for _, l := range g.Between(user, tool) {
		if l.Type == EdgeType && l.Outgoing {
			u := read(g, user, tool, l.Properties)
			return u, u.Evidence != ""
		}
	}
	return Use{}, false
}

// Copies lists each file's evidence for one entity's use of a tool, since
// skills of one name are one entity. It gives at least one use, which may have no evidence.
func Copies(g *graph.Graph, user, tool graph.ID) (all []Use) {
	merged, _ := Between(g, user, tool)
	if assertions := g.Assertions(user); merged.Evidence == Declared && len(assertions) > 1 {
		for _, a := range assertions {
			if a.Source != "agents" { // any other origin may be large
				continue
			}
			for _, facts := range g.Asserted(a.Stamp.Origin) {
				for _, e := range facts.Edges {
					if e.Type == EdgeType && g.Lookup(e.Source) == user && g.Lookup(e.Target) == tool {
						all = append(all, read(g, user, tool, e.Properties))
					}
				}
			}
		}
	}
	if len(all) == 0 {
		return []Use{merged}
	}
	return all
}

// OnlyPermits reports whether a user is a list of permissions, which calls nothing itself.
func OnlyPermits(g *graph.Graph, user graph.ID) bool {
	return g.Type(user) == graph.KindRule && strings.HasSuffix(g.Entity(user).Properties.Get("kind"), " permissions")
}

// Edge is [graph.Graph.Edge], with calls and last_used among the properties of an observed use.
func Edge(g *graph.Graph, id graph.ID, l graph.Link) graph.Edge {
	e := g.Edge(id, l)
	if l.Type == EdgeType && l.Properties.Get(graph.KeyEvidence) == Observed {
		e.Properties = read(g, g.Lookup(e.Source), g.Lookup(e.Target), l.Properties).Properties()
	}
	return e
}

func read(g *graph.Graph, user, tool graph.ID, p graph.Properties) Use {
	u := Use{User: user, Evidence: p.Get("evidence"), File: p.Get("file"), Pattern: p.Get("pattern")}
	u.Line, _ = strconv.Atoi(p.Get("line")) // none is 0
	u.Step, _ = strconv.Atoi(p.Get("step"))
	_ = json.Unmarshal([]byte(p.Get("also_lines")), &u.AlsoLines)
	if p.Get("arguments") != "" {
		u.Arguments = append([]string{}, p.List("arguments")...)
	}
	// Without a state, a hand-written edge may give its own counts.
	_ = json.Unmarshal([]byte(cmp.Or(gjson.Get(g.State(user, countsKey), gjson.Escape(g.Entity(tool).URN)).Raw, string(p))), &u.Count)
	return u
}
