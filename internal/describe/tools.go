package describe

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/text/md"
)

// UseText words the evidence that one entity uses a tool, or is "" if there is none.
func (v View) UseText(user, tool graph.ID) string {
	u, ok := tooluse.Between(v.Graph, user, tool)
	if !ok {
		return ""
	}
	if v.Past {
		u.Count = tooluse.Count{}
	}
	text, verb := md.Brief(u.Evidence, 40), "passes"
	if u.File != "" {
		text, verb = text+" in "+md.Code(md.Clip(u.Place(), BriefBytes)), "mentions"
	}
	if len(u.AlsoLines) > 0 {
		lines := make([]string, len(u.AlsoLines))
		for i, line := range u.AlsoLines {
			lines[i] = strconv.Itoa(line)
		}
		text += " and at " + md.List(lines, FewUses)
	}
	if u.Pattern != "" {
		text += " by the wildcard " + Quoted(u.Pattern)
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
		names[i] = Quoted(name)
	}
	if u.Arguments != nil {
		text += "; " + verb + " " + cmp.Or(md.List(names, fewArguments), "no arguments")
	}
	var namesakes []string
	for _, other := range tooluse.Copies(v.Graph, user, tool) {
		if other.File != u.File {
			namesakes = append(namesakes, md.Code(md.Clip(other.Place(), BriefBytes)))
		}
	}
	if len(namesakes) > 0 {
		text += "; also in " + md.List(namesakes, FewUses)
	}
	return text
}

// Schema reads a tool's input schema.
func (v View) Schema(id graph.ID) *toolschema.Schema {
	return toolschema.Parse(v.Entity(id).Properties.Get(graph.KeyInputSchema))
}

// Signature writes a tool as call_tool takes it: server:tool(arguments).
func (v View) Signature(id graph.ID) string {
	return md.Code(strings.TrimPrefix(v.Entity(id).URN, "tool:") + v.Schema(id).Signature())
}

// SignatureLine is "" for anything but a tool whose schema is known.
func (v View) SignatureLine(id graph.ID) string {
	if v.Entity(id).Properties.Get(graph.KeyInputSchema) == "" {
		return ""
	}
	if gjson.Get(v.Entity(id).Properties.Get(graph.KeyAnnotations), "readOnlyHint").Bool() {
		return "Signature: " + v.Signature(id) + " (read-only)"
	}
	return "Signature: " + v.Signature(id)
}
