package query

import "github.com/sextant/sextant/internal/impact"

// Question is something that can be asked, with its name at each entry point.
type Question struct {
	Tool        string // the MCP tool
	Command     string // the command
	Route       string // the path of the GET route
	Description string
	Params      []Param
	// Writes is set if asking changes the graph. Its route then takes a POST.
	Writes bool

	answer func(*call) (result, error)
}

// Kind is the type of a parameter.
type Kind int

// The kinds of parameter.
const (
	Text Kind = iota
	Integer
	Number
	List // comma-separated text
	Bool
)

// Param is a parameter of a question.
type Param struct {
	Name        string
	Kind        Kind
	Description string
	Required    bool
	Default     any // a string or an int; nil for none
	Enum        []string

	isJSON      bool   // it is text, which a client may also send as the JSON that it holds
	unless      string // another parameter, with which this one is not required after all
	least, most int    // a whole number outside them is clamped
}

const defaultBudget = 4000

var (
	urnParam    = Param{Name: "urn", Required: true, Description: "URN or name; table#column for a column"}
	typesParam  = Param{Name: "types", Kind: List, Description: "Types to keep, e.g. table,topic"}
	offsetParam = Param{Name: "offset", Kind: Integer, Description: "Results to skip", most: 1 << 30}
	budgetParam = Param{Name: "token_budget", Kind: Integer, Default: defaultBudget, Description: "Max tokens in the answer", most: 1_000_000}
	asOfParam   = Param{Name: "as_of", Description: "Answer as of a revision or a time"}
	depthParam  = Param{Name: "depth", Kind: Integer, Default: 2, Description: "Steps to walk, 1-5", least: 1, most: 5}
)

// Questions lists every question.
var Questions = []Question{
	{
		Tool: "assemble_context", Command: "assemble", Route: "/v1/assemble", answer: askAssemble,
		Description: "Start here. Gathers what a task or a pasted error needs: the files and lines, likely causes, lineage, owners and runbooks, or what a change would break.",
		Params: []Param{
			{Name: "query", Required: true, Description: "What you are trying to do"},
			{Name: "seed_urns", Kind: List, Description: "Comma-separated entities to start from; else they are searched for"},
			{Name: "intent", Default: "general", Enum: []string{"debug", "build", "analyze", "govern", "general"},
				Description: "Favours failures and upstream (debug), consumers (build), metrics and dashboards (analyze), or owners and policies (govern)"},
			{Name: "change", Description: "A change to follow, e.g. make total an integer"},
			budgetParam, depthParam,
		},
	},
	{
		Tool: "search_entities", Command: "search", Route: "/v1/search", answer: askSearch,
		Description: "Find tables, jobs, dashboards, services and other entities by name, column, description or document.",
		Params: []Param{
			{Name: "text", Required: true, Description: "Search query"},
			typesParam,
			{Name: "source", Description: "Source system to keep, e.g. dbt"},
			{Name: "mode", Default: "keyword", Enum: []string{"keyword", "semantic", "hybrid"}, Description: "Use hybrid for a question in plain words"},
			{Name: "size", Kind: Integer, Default: 10, Description: "Max results", least: 1, most: 10_000},
			{Name: "min_confidence", Kind: Number, Description: "Least confidence of a hit, 0-1"},
			offsetParam, budgetParam,
		},
	},
	{
		Tool: "get_context", Command: "context", Route: "/v1/context", answer: askContext,
		Description: "Describe one entity: columns, owners, health, SQL, and its neighbours with their edges.",
		Params:      []Param{urnParam, depthParam, typesParam, asOfParam, offsetParam, budgetParam},
	},
	{
		Tool: "impact", Command: "impact", Route: "/v1/impact", answer: askImpact,
		Description: "List what is affected if an entity or column changes, with paths and the owners to tell; or, upstream, what it depends on.",
		Params: []Param{
			urnParam,
			{Name: "depth", Kind: Integer, Default: 3, Description: "Steps to walk, 1-100", least: 1, most: impact.MaxDepth},
			{Name: "direction", Default: "downstream", Enum: []string{"downstream", "upstream"}, Description: "Which way to walk"},
			{Name: "to", Description: "Another entity: explain the path to it instead"},
			{Name: "change", Description: "One change to judge: remove NAME, rename NAME (a column or parameter) or require NAME"},
			typesParam, asOfParam, offsetParam, budgetParam,
		},
	},
	{
		Tool: "get_documents", Command: "documents", Route: "/v1/documents", answer: askDocuments,
		Description: "Read the runbooks, notes and decisions attached to an entity.",
		Params:      []Param{urnParam, offsetParam, budgetParam},
	},
	{
		Tool: "what_changed", Command: "changes", Route: "/v1/changes", answer: askChanges,
		Description: "List changes, newest first, to an entity and all upstream of it: edits, commits, columns, types, SQL, edges, owners, run status, tool schemas.",
		Params: []Param{
			{Name: "urn", Description: "Entity URN, alias or name; omit for the whole graph"},
			{Name: "since", Description: "A revision, a time or a duration such as 24h or 7d"},
			offsetParam, budgetParam,
		},
	},
	{
		Tool: "check_changes", Route: "/v1/check/changes", answer: askCheck,
		Description: "Call after editing a schema, model, API or tool. Says what the checkout's edits break, with the files and lines to mend.",
		Params: []Param{
			{Name: "base", Description: "Git revision to compare with; else the merge base with the default branch"},
			budgetParam,
		},
	},
	{
		Tool: "query_graph", Command: "query", Route: "/v1/query", answer: askSteps,
		Description: "Select entities by structure, for what the other tools do not ask.",
		Params: []Param{
			{Name: "steps", Required: true, isJSON: true, Description: `JSON list applied in turn, from all entities: {"start":URNs} {"type":T} ` +
				`{"has"|"lacks":KEY or {KEY:VALUE}} {"out"|"in":EDGE_TYPE} {"follow":"downstream"|"upstream"|{"out"|"in":EDGE_TYPE},"depth":N} ` +
				`{"intersect"|"except"|"union":[steps]} {"count":true}. E.g. [{"type":"table"},{"has":{"tags":"pii"}},{"lacks":"owner"}]`},
			offsetParam, budgetParam,
		},
	},
	{
		Tool: "remember", Command: "remember", Route: "/v1/remember", Writes: true, answer: askRemember,
		Description: "Attach a finding to an entity, for later sessions and teammates. The same title corrects your own.",
		Params: []Param{
			{Name: "urn", Required: true, Description: "Entity URN, alias or name"},
			{Name: "title", Required: true, Description: "Short title"},
			{Name: "body", Required: true, unless: "delete", Description: "The finding, in Markdown"},
			{Name: "author", Description: "Who found it"},
			{Name: "delete", Kind: Bool, Description: "Remove the note with this title"},
		},
	},
}
