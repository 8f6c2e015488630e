package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
	"github.com/sextant/sextant/mcp/gateway/internal/window"
)

const (
	defaultBudget = 4000
	maxBudget     = 1_000_000
)

// ownTool is one of the gateway's tools. Every word of its definition is paid
// for in every conversation, so a parameter whose name says it all has no description.
type ownTool struct {
	name, description string
	// params are each "name:type", with "?" after an optional name, then any description.
	// An enum's type is its values, between bars.
	params      []string
	annotations *sdk.ToolAnnotations
	needs       need
	discovers   bool
	answer      func(*asking) (string, error) // nil for those that run a backend's tool
}

// need is what must be there for a tool to be of use.
type need int

const (
	needsBackends need = iota
	needsLadder
	needsSkills
	needsNothing
)

// The tools that run a backend's.
const callTool, callReadOnlyTool = "call_tool", "call_readonly_tool"

const budgetParam = "token_budget?:integer"

var reads = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}

func ownTools() []ownTool {
	return []ownTool{{
		name: "search_capabilities", answer: (*asking).search, annotations: reads, discovers: true,
		description: "Find a tool on the connected MCP servers by what it does. Hits have signatures, ready for call_tool.",
		params:      []string{"query:string What the tool should do, or its name", "server?:string Only this server", "limit?:integer Max hits", budgetParam},
	}, {
		name: "list_capabilities", answer: (*asking).list, annotations: reads, discovers: true, needs: needsNothing,
		description: "List the connected MCP servers, with their tools or errors. search_capabilities is cheaper.",
		params:      []string{"server?:string", "offset?:integer", budgetParam},
	}, {
		name: "describe_tool", answer: (*asking).describe, annotations: reads, discovers: true,
		description: "Explain one server tool's arguments, when its signature is not enough.",
		params:      []string{"server:string", "tool:string", "detail?:compact|full", budgetParam},
	}, {
		name: callReadOnlyTool, annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		description: "Run a server's read-only tool; refuses others. Prefer it to call_tool.",
		params:      []string{"server:string", "tool:string", "args?:object", "raw?:boolean"},
	}, {
		name: callTool, annotations: &sdk.ToolAnnotations{DestructiveHint: new(true)},
		description: "Run any tool of a connected server. Only this answers the user: a search just finds server:tool.",
		params:      []string{"server:string", "tool:string", "args?:object The tool's arguments", "raw?:boolean Never shorten the result"},
	}, {
		name: "retrieve_spill", answer: (*asking).retrieveSpill, annotations: reads, needs: needsLadder,
		description: "Read a shortened result's original, by the id in its notice.",
		params:      []string{"id:string", "grep?:string Regular expression, any case", "start_line?:integer", "start_char?:integer", "max_lines?:integer", budgetParam},
	}, {
		name: "list_groups_with_costs", answer: (*asking).listGroups, annotations: reads, discovers: true,
		description: "List tool groups and the tokens each costs to activate.",
		params:      []string{budgetParam},
	}, {
		name: "activate_group", answer: (*asking).activate, annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
		description: "Add a group's tools to your own tool list, if you will use them often.",
		params:      []string{"group:string"},
	}, {
		name: "list_skills", answer: (*asking).listSkills, annotations: reads, needs: needsSkills,
		description: "List skills: instructions for particular tasks.",
		params:      []string{budgetParam},
	}, {
		name: "read_skill", answer: (*asking).readSkill, annotations: reads, needs: needsSkills,
		description: "Read a skill, before doing the task that it covers.",
		params:      []string{"name:string", "start_line?:integer", budgetParam},
	}}
}

// schema is flat, with one type to a parameter, because some clients drop every
// tool of a server for anything more. It does not require the parameter named.
func (t ownTool) schema(lenient string) string {
	var properties, required []string
	for _, param := range t.params {
		param, description, _ := strings.Cut(param, " ")
		name, kind, _ := strings.Cut(param, ":")
		name, optional := strings.CutSuffix(name, "?")
		property := fmt.Sprintf(`"type":%q`, kind)
		if strings.Contains(kind, "|") {
			property = `"type":"string","enum":["` + strings.ReplaceAll(kind, "|", `","`) + `"]`
		}
		if description != "" {
			property += fmt.Sprintf(`,"description":%q`, description)
		}
		if properties = append(properties, fmt.Sprintf("%q:{%s}", name, property)); !optional && name != lenient {
			required = append(required, fmt.Sprintf("%q", name))
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}"
	if required != nil {
		schema += `,"required":[` + strings.Join(required, ",") + "]"
	}
	return schema + "}"
}

// asking is one use of a tool that answers in Markdown.
type asking struct {
	*Gateway
	ctx    context.Context
	config *config.Config
	client *client
	args   askingArgs
	notes  []string
}

// askingArgs holds the parameters of all those tools.
type askingArgs struct {
	Query, Server, Tool, Detail, Group, Name, ID, Grep string

	Limit, Offset whole
	StartLine     whole  `json:"start_line"`
	StartChar     whole  `json:"start_char"`
	MaxLines      whole  `json:"max_lines"`
	Budget        *whole `json:"token_budget"`
}

// whole is an integer, which JSON may write as 3.0 or 1e9.
type whole int

func (w *whole) UnmarshalJSON(text []byte) error {
	var f float64
	err := json.Unmarshal(text, &f)
	*w = whole(min(max(f, -1<<30), 1<<30))
	return err
}

// handler makes every failure a result, so that the model sees it.
func (g *Gateway) handler(t ownTool) sdk.ToolHandler {
	if t.answer == nil {
		return g.caller(t.name == callReadOnlyTool)
	}
	checker := sync.OnceValue(func() *arguments.Checker { return arguments.New(t.schema("server")) })
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		a := &asking{Gateway: g, ctx: ctx, config: g.pool.Config(), client: g.clientOf(req)}
		if err := a.read(checker(), req.Params.Arguments); err != nil {
			return textResult(fmt.Sprintf("%s cannot use these arguments:\n%v", t.name, err), true), nil
		}
		if limit := int64(a.config.DiscoveryLimit); t.discovers && a.client.discoveries.Add(1) > limit && limit > 0 {
			a.note("after %d look-ups you have run no tool. Run the best match with call_tool now, or tell the user that none fits.", limit)
		}
		text, err := t.answer(a)
		if err != nil {
			return textResult(err.Error(), true), nil //nolint:nilerr // the model must see it
		}
		return textResult(text, false), nil
	}
}

func (a *asking) read(checker *arguments.Checker, sent json.RawMessage) error {
	object, err := arguments.Object(sent)
	if err == nil {
		object, err = checker.Check(object)
	}
	if err == nil {
		err = json.Unmarshal(object, &a.args)
	}
	if err == nil && a.budget(defaultBudget) < assemble.MinBudget {
		err = errors.New("token_budget must be at least 100")
	}
	return err
}

func textResult(text string, isError bool) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: isError}
}

func (a *asking) budget(usual whole) int { return min(int(*cmp.Or(a.args.Budget, &usual)), maxBudget) }

// mostLines is more lines than the budget can hold, so that thousands of tools
// are counted but not written out only to be dropped.
func (a *asking) mostLines() int { return a.budget(defaultBudget)/4 + 1 }

func (a *asking) window(usualBudget whole) window.Request {
	return window.Request{
		Grep: a.args.Grep, StartLine: int(a.args.StartLine), StartChar: int(a.args.StartChar),
		MaxLines: int(a.args.MaxLines), Budget: a.budget(usualBudget),
	}
}

func (a *asking) note(format string, args ...any) {
	a.notes = append(a.notes, "Note: "+fmt.Sprintf(format, args...))
}

// pack renders a page, with the notes after its head.
func (a *asking) pack(p *assemble.Page) (string, error) {
	p.Head = append(p.Head, a.notes...)
	return a.tokenizer.Pack(p, a.budget(defaultBudget)).Text, nil
}
