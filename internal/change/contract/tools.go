package contract

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// Tool is a server's tool. Its JSON is that of MCP.
type Tool struct {
	Name         string          `json:"name"` // bare
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema"` // not checked: it may be broken
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  json.RawMessage `json:"annotations,omitempty"`
	Execution    json.RawMessage `json:"execution,omitempty"`
	Meta         json.RawMessage `json:"_meta,omitempty"`
}

// ToolOf returns the tool that an entity records.
func ToolOf(e *graph.Entity) Tool {
	raw := func(key string) json.RawMessage { return json.RawMessage(e.Properties.Get(key)) }
	return Tool{e.Name, e.Properties.Get("title"), e.Description, raw("input_schema"), raw("output_schema"), raw("annotations"), raw("execution"), raw("meta")}
}

// NeedsPerson reports whether the server wants a person to approve each call, by Claude Code's mark for that.
func (t Tool) NeedsPerson() bool {
	return gjson.GetBytes(t.Meta, "anthropic/requiresUserInteraction").Type == gjson.True
}

// NeedsTask reports whether the tool can only be called as a task.
func (t Tool) NeedsTask() bool { return gjson.GetBytes(t.Execution, "taskSupport").Str == "required" }

// ReadOnly reports whether the server says that the tool changes nothing.
func (t Tool) ReadOnly() bool { return t.hint("readOnlyHint", false) }

func (t Tool) hint(name string, absent bool) bool {
	if value := gjson.GetBytes(t.Annotations, name); value.IsBool() {
		return value.Bool()
	}
	return absent
}

// effects are what a tool may do to its surroundings, the mildest first.
var effects = []string{"read-only", "additive", "destructive"}

// effect indexes effects. MCP takes a tool that gives no hints to be destructive.
func (t Tool) effect() int {
	switch {
	case t.ReadOnly():
		return 0
	case !t.hint("destructiveHint", true):
		return 1
	}
	return 2
}

func (t Tool) title() string { return cmp.Or(t.Title, gjson.GetBytes(t.Annotations, "title").Str) }

// Tools compares two lists of one server's tools.
func Tools(before, after []Tool) (changes []Change) {
	came := make(map[string]*Tool, len(after))
	for i := range after {
		came[after[i].Name] = &after[i]
	}
	var removed, added []*Tool
	for i, was := range before {
		if now := came[was.Name]; now != nil {
			changes = append(changes, OneTool(was, *now)...)
			delete(came, was.Name)
		} else {
			removed = append(removed, &before[i])
		}
	}
	for _, t := range came {
		added = append(added, t)
	}
	successors := pairOff(removed, added,
		func(t *Tool) string { return folded(t.Name) },
		func(t *Tool) string { return md.Line(t.Description) },
		(*Tool).likeness)
	for _, was := range removed {
		now := successors[was]
		if now == nil {
			changes = append(changes, Change{Subject: was.Name, Kind: ToolRemoved, Verdict: Breaks, Text: "tool removed"})
			continue
		}
		delete(came, now.Name)
		changes = append(append(changes, OneTool(*was, *now)...), Change{Subject: was.Name, NewName: now.Name, Kind: ToolRenamed, Verdict: Breaks,
			Text: "tool removed and " + md.Code(now.Name) + " added in its place, so probably renamed"})
	}
	for name := range came {
		changes = append(changes, Change{Subject: name, Kind: ToolAdded, Text: "tool added"})
	}
	return sorted(changes)
}

// likeness is shared by tools with the same effect and parameters, if those are enough to tell by.
func (t *Tool) likeness() string {
	var parameters []string
	for _, p := range toolschema.Parse(string(t.InputSchema)).Arguments().Properties {
		parameters = append(parameters, p.Name)
	}
	if len(parameters) < 2 {
		return ""
	}
	slices.Sort(parameters)
	return effects[t.effect()] + " " + strings.Join(parameters, " ")
}

// OneTool compares two versions of a tool, whatever their names.
func OneTool(was, now Tool) []Change {
	changes := slices.Concat(hints(was, now), schemas(Input, was.InputSchema, now.InputSchema))
	switch had, has := gjson.ParseBytes(was.OutputSchema).IsObject(), gjson.ParseBytes(now.OutputSchema).IsObject(); {
	case had && has:
		changes = append(changes, schemas(Output, was.OutputSchema, now.OutputSchema)...)
	case had:
		changes = append(changes, Change{Side: Output, Kind: OutputRemoved, Verdict: Breaks, Text: "output schema removed, so a structured result is no longer promised"})
	case has:
		changes = append(changes, Change{Side: Output, Kind: OutputAdded, Text: "output schema added"})
	}
	for _, text := range [][4]string{{"description", was.Description, now.Description, DescriptionChanged}, {"title", was.title(), now.title(), TitleChanged}} {
		if !sameWords(text[1], text[2]) {
			changes = append(changes, Change{Kind: text[3], Text: text[0] + " " + happened(text[1], text[2]), Was: text[1], Now: text[2]})
		}
	}
	for i := range changes {
		changes[i].Subject = was.Name
	}
	return sorted(changes)
}

func hints(was, now Tool) (changes []Change) {
	if from, to := was.effect(), now.effect(); from != to {
		c := Change{Kind: HintChanged, Text: "was " + effects[from] + " and is now " + effects[to]}
		if to > from {
			c.Kind, c.Verdict = ToolWrites, Breaks
		}
		if from == 2 && !was.hint("destructiveHint", false) {
			c.Text = "is now marked " + effects[to]
		} else if to == 2 && !now.hint("destructiveHint", false) {
			c.Text += ", as MCP takes a tool to be unless its hints say otherwise"
		}
		changes = append(changes, c)
	}
	flag := func(name, quality string, absent bool) {
		if is := now.hint(name, absent); is != was.hint(name, absent) {
			changes = append(changes, Change{Kind: HintChanged, Text: map[bool]string{true: "is now ", false: "is no longer "}[is] + quality})
		}
	}
	flag("openWorldHint", "taken to reach the outside world", true)
	if !was.ReadOnly() && !now.ReadOnly() { // only then does the hint mean anything
		flag("idempotentHint", "marked safe to repeat", false)
	}
	return changes
}

func sameWords(a, b string) bool { return a == b || slices.Equal(strings.Fields(a), strings.Fields(b)) }

func happened(was, now string) string {
	switch {
	case was == "":
		return "added"
	case now == "":
		return "removed"
	}
	return "changed"
}
