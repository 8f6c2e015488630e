package query

import (
	"slices"
	"strconv"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

func usesTools(typ string) bool {
	return typ == graph.KindSkill || typ == graph.KindRule || typ == graph.KindAgent || typ == graph.KindChain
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
	if text := r.UseText(user, tool); text != "" {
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
	for i, tool := range tools[:min(len(tools), describe.FewUses)] {
		names[i] = label(tool)
		if u, _ := tooluse.Between(r.Graph, id, tool); u.Calls > 0 && u.Step == 0 && !r.Past {
			names[i] += " (" + md.Count(int(u.Calls), "call") + ")"
		} else if u.Line > 0 {
			names[i] += " (line " + strconv.Itoa(u.Line) + ")"
		}
	}
	return "; also uses " + md.List(names, describe.FewUses)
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
