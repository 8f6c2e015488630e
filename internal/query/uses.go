package query

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	fewArguments = 8
	fewUses      = 4
)

// useText words the evidence that one entity uses a tool, or is "" if there is none.
func (v view) useText(user, tool graph.ID) string {
	u, ok := tooluse.Between(v.Graph, user, tool)
	if !ok {
		return ""
	}
	if v.Past {
		u.Count = tooluse.Count{}
	}
	text, verb := md.Brief(u.Evidence, 40), "passes"
	if u.File != "" {
		text, verb = text+" in "+md.Code(md.Clip(u.Place(), briefBytes)), "mentions"
	}
	if len(u.AlsoLines) > 0 {
		lines := make([]string, len(u.AlsoLines))
		for i, line := range u.AlsoLines {
			lines[i] = strconv.Itoa(line)
		}
		text += " and at " + md.List(lines, fewUses)
	}
	if u.Pattern != "" {
		text += " by the wildcard " + quoted(u.Pattern)
	}
	switch {
	case u.Step > 0 && u.Calls > 0:
		text += " " + md.Count(int(u.Calls), "time") + " with it as step " + strconv.Itoa(u.Step)
	case u.Calls > 0:
		text += ", " + md.Count(int(u.Calls), "call")
	}
	if !u.LastUsed.IsZero() {
		text += ", last at " + md.Time(u.LastUsed)
	}
	names := make([]string, len(u.Arguments))
	for i, name := range u.Arguments {
		names[i] = quoted(name)
	}
	if u.Arguments != nil {
		text += "; " + verb + " " + cmp.Or(md.List(names, fewArguments), "no arguments")
	}
	var namesakes []string
	for _, other := range tooluse.Copies(v.Graph, user, tool) {
		if other.File != u.File {
			namesakes = append(namesakes, md.Code(md.Clip(other.Place(), briefBytes)))
		}
	}
	if len(namesakes) > 0 {
		text += "; also in " + md.List(namesakes, fewUses)
	}
	return text
}

func usesTools(typ string) bool {
	return typ == "skill" || typ == "rule" || typ == "agent" || typ == "chain"
}

// toolsUsed lists the tools, among those that a change starts at or reaches, that an entity has evidence of using.
func (v view) toolsUsed(s *impact.Reach, start, user graph.ID) (tools []graph.ID) {
	if !usesTools(v.Type(user)) {
		return nil
	}
	for tool := range v.Neighbors(user, graph.Upstream) {
		if _, ok := tooluse.Between(v.Graph, user, tool); ok && (tool == start || s.Distance(tool) > 0) {
			tools = append(tools, tool)
		}
	}
	return v.Sorted(tools)
}

// usesClause ends an entity's line with the evidence for the use by which it was reached.
func (r impactResult) usesClause(id graph.ID, label func(graph.ID) string) string {
	user, tool := id, r.reach.Via(id)
	if r.upstream {
		user, tool = tool, user
	}
	if text := r.useText(user, tool); text != "" {
		return ": " + text + r.otherUses(id, label)
	}
	return ""
}

// otherUses names the affected tools that an entity uses, beside the one by which it was reached.
func (r impactResult) otherUses(id graph.ID, label func(graph.ID) string) string {
	tools := slices.DeleteFunc(r.toolsUsed(r.reach, r.id, id), func(tool graph.ID) bool { return tool == r.reach.Via(id) })
	if len(tools) == 0 || r.upstream {
		return ""
	}
	names := make([]string, len(tools))
	for i, tool := range tools[:min(len(tools), fewUses)] {
		names[i] = label(tool)
		if u, _ := tooluse.Between(r.Graph, id, tool); u.Calls > 0 && u.Step == 0 && !r.Past {
			names[i] += " (" + md.Count(int(u.Calls), "call") + ")"
		} else if u.Line > 0 {
			names[i] += " (line " + strconv.Itoa(u.Line) + ")"
		}
	}
	return "; also uses " + md.List(names, fewUses)
}

// useJSON is the evidence that an affected entity uses an affected tool.
type useJSON struct {
	Tool string `json:"tool"`
	tooluse.Use
}

func (r impactResult) usesJSON(id graph.ID) (all []useJSON) {
	for _, tool := range r.toolsUsed(r.reach, r.id, id) {
		u, _ := tooluse.Between(r.Graph, id, tool)
		if r.Past {
			u.Count = tooluse.Count{}
		}
		all = append(all, useJSON{r.Entity(tool).URN, u})
	}
	return all
}
