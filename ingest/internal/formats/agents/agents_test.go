package agents_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

var (
	github = ingesttest.Listing("github", "create_issue repo title body", "get_issue repo number", "delete_repo repo", "list_items", "search query")
	notes  = ingesttest.Listing("my.notes", "list_items", "query text", "get-note id", "pages.read")
)

// toolUses words each use in the graph: the tool, the line, any wildcard and any arguments.
func toolUses(w *ingesttest.World) (all []string) {
	for id := range w.All() {
		for _, u := range tooluse.Of(w.Graph, id) {
			urn := strings.TrimPrefix(w.Entity(id).URN, "tool:")
			all = append(all, strings.Join(strings.Fields(fmt.Sprint(urn, " ", u.Line, " ", u.Pattern, " ", strings.Join(u.Arguments, ","))), " "))
		}
	}
	slices.Sort(all)
	return all
}

func TestWhatIsAUse(t *testing.T) {
	const issue = "github:create_issue 1"
	for text, want := range map[string]string{
		"Call mcp__github__create_issue.":               issue,
		"Call **github:create_issue**, then stop.":      issue,
		"Call GitHub:create\\_issue":                    issue,
		"Use create_issue.":                             issue,
		"使用create_issue工具":                              issue,
		"Use #tool:github/create_issue":                 issue,
		"`github.create_issue()`":                       issue,
		"mcp_github_create_issue":                       issue,
		"mcp2_create_issue":                             issue,
		"mcp__plugin_dev_kit_github__create_issue":      issue,
		"mcp__sextant__github__create_issue":            issue,
		"mcp__my_notes__pages_read":                     "my.notes:pages.read 1",
		"Use `get-note`":                                "my.notes:get-note 1",
		"Use the `search` tool.":                        "github:search 1",
		`call_tool(server="github", tool="search")`:     "github:search 1",
		"On GitHub, use list_items.":                    "github:list_items 1",
		"mcp__github__close_issue":                      "github:close_issue 1",
		"github:close_issue":                            "github:close_issue 1",
		"mcp__linear__get_issue":                        "linear:get_issue 1",
		"Never call create_issue without a `title`.":    issue + " title",
		"Pass `repo` to create_issue. The title is up.": issue + " repo",

		"# A\ncreate_issue:\n```json\n{\"title\": 1}\n```\nget_issue with number=4 in `repo`\n# B\n`body`": "github:create_issue 2 title|github:get_issue 6 number,repo",
		"Call github:search with `query`":                                                   "github:search 1 query",
		"\n\n-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\ncreate_issue":     "github:create_issue 6",
		"Do not use:\n- delete_repo\n- get_issue\n\nInstead:\n- create_issue":               "github:create_issue 6",
		"Never use `delete_repo` or `get_issue`; use create_issue.":                         issue,
		"---\ndescription: Files: by create_issue\nglobs: *.sql\n---\nText":                 "github:create_issue 2",
		"---\ntools: Read, Bash(git add:*, create_issue), mcp__github__get_issue\n---\nHi.": "github:get_issue 2",
		"---\nallowed-tools:\n  - Read\n  # - delete_repo\n  - create_issue\n---\nHi.":      "github:create_issue 5",
		"---\ntools: ['search', 'search/codebase', 'github/get_*']\n---\nHi.":               "github:get_issue 2 github/get_*",
		"---\ntools: mcp__github\ndisallowedTools: mcp__github__*e*e*\n---\nsearch":         "github:list_items 2 mcp__github|github:search 2 mcp__github",
		"---\nmcpServers:\n  - linear:\n      command: x\n---\nHi.":                         "backend:linear 2 linear:*",

		"Search the code, then query it. Run `search` or `query`.": "",
		"Use list_items.": "",
		"See src/create_issue.py, os.get_issue and my_create_issue.":   "",
		"Install github:acme/tools, image github:latest, github.com.":  "",
		"Ask mcp__sextant__impact, or any mcp__* tool; a get-note too": "",
	} {
		w := ingesttest.NewWorld(t)
		w.Graph = ingesttest.Stored(w.Graph, github, notes)
		w.ImportFiles(ingesttest.Files{"a/SKILL.md": text})
		if got := strings.Join(toolUses(w), "|"); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestWhereEditorsKeepTheirFiles(t *testing.T) {
	places := map[string]string{
		".claude/skills/triage/SKILL.md":         "skill:triage",
		".claude/agents/team/reviewer.md":        "agent:reviewer",
		".claude/commands/git/pr.md":             "skill:git/pr",
		".claude/rules/sql.md":                   "rule:repo/.claude/rules/sql.md",
		".cursor/rules/db/sql.mdc":               "rule:repo/.cursor/rules/db/sql.mdc",
		".cursor/commands/ship.md":               "skill:ship",
		".cursorrules":                           "rule:repo/.cursorrules",
		".windsurf/rules/a.md":                   "rule:repo/.windsurf/rules/a.md",
		".windsurf/workflows/deploy.md":          "skill:deploy",
		".windsurfrules":                         "rule:repo/.windsurfrules",
		".github/agents/plan.agent.md":           "agent:plan",
		".github/prompts/fix.prompt.md":          "skill:fix",
		".github/instructions/a.instructions.md": "rule:repo/.github/instructions/a.instructions.md",
		"CLAUDE.md":                              "rule:repo/CLAUDE.md",
		"api/AGENTS.md":                          "rule:api/AGENTS.md",
	}
	f := ingesttest.Files{"docs/agents.md": "Use create_issue."}
	for name := range places {
		f[name] = "\ufeff# Title\r\n\r\nUse create_issue.\r\n"
	}
	w, dir := ingesttest.NewWorld(t), f.Dir(t)
	w.Graph = ingesttest.Stored(w.Graph, github)
	w.ImportPath(dir)
	got := map[string]string{}
	for _, u := range tooluse.Of(w.Graph, w.ID("tool:github:create_issue")) {
		got[strings.TrimSuffix(u.Place(), ":3")] = w.Entity(u.User).URN
	}
	if diff := cmp.Diff(places, got); diff != "" {
		t.Error(diff)
	}
	w.UnchangedBy(func() {
		w.ImportPath(filepath.Join(dir, ".claude"))
		for name := range places {
			w.ImportPath(filepath.Join(dir, name))
		}
	})
}

func TestPermissionLists(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		".claude/settings.json": {`{ // ours
			"env": {"TOKEN": "hunter2"},
			"permissions": {
				"allow": ["Bash(curl -u me:hunter2)", "mcp__github__*",
					"mcp__github__get_issue", "mcp__*"],
				"ask": ["mcp__my_notes__query"],
				"deny": ["mcp__github__delete_repo", "mcp__*__list_items", "mcp__github__create_*"],
			}}`, "github:get_issue 5|github:search 4 mcp__github__*|my.notes:query 6"},
		".claude/settings.local.json": {`{"permissions": {"allow": ["mcp__github__get_issue"], "deny": ["mcp__github"]}}`, ""},
		".cursor/cli.json":            {`{"permissions": {"allow": ["Mcp(github:*_issue)", "Shell(ls)"], "deny": ["Mcp(*:create*)"]}}`, "github:get_issue 1 github:*_issue"},
		".cursor/permissions.json":    {`{"mcpAllowlist": ["github:search"], "terminalAllowlist": ["npm:test"]}`, "github:search 1"},
	} {
		w := ingesttest.NewWorld(t)
		w.Graph = ingesttest.Stored(w.Graph, github, notes)
		w.ImportFiles(ingesttest.Files{name: c.text})
		if got := strings.Join(toolUses(w), "|"); got != c.want || strings.Contains(fmt.Sprint(ingesttest.Everything(w.Graph)), "hunter2") {
			t.Errorf("%s:\n got %s\nwant %s, and no secret", name, got, c.want)
		}
	}
}

func TestUsesFollowTheListing(t *testing.T) {
	w, f := ingesttest.NewWorld(t), ingesttest.Files{"a/SKILL.md": "---\nallowed-tools: mcp__github__list*\n---\nget_issue, with `number`\nmcp__github__search"}
	w.ImportFiles(f)
	ingesttest.WantList(t, "before it is listed", toolUses(w), "backend:github 2 mcp__github__list*", "github:search 5")
	w.Graph = ingesttest.Stored(w.Graph, github)
	ingesttest.WantList(t, "once it is", toolUses(w), "github:get_issue 4 number", "github:list_items 2 mcp__github__list*", "github:search 5")
	w.Graph = ingesttest.Stored(w.Graph, ingesttest.Listing("github", "read_issue number", "search number"))
	ingesttest.WantList(t, "once tools have gone", toolUses(w), "github:get_issue 4", "github:search 5")
	if !w.Placeholder(w.Lookup("tool:github:get_issue")) {
		t.Error("the tool that has gone is still described")
	}
	w.UnchangedBy(func() { w.ImportFiles(f) })
}

func TestInstructionsAreDocumentsToo(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"CLAUDE.md": "---\ntables: payroll\n---\nRebuild fct_sales, and file it with create_issue."})
	w.ImportFiles(ingesttest.Files{"w.jsonl": ingesttest.Warehouse})
	w.Graph = ingesttest.Stored(w.Graph, github)
	ingesttest.WantList(t, "attached to", w.Attached("CLAUDE.md"), "CLAUDE.md", "fct_sales?", "payroll")
}

func TestTheOrderOfImportsDoesNotChangeUses(t *testing.T) {
	f := ingesttest.Files{
		"a/SKILL.md":            "Use create_issue with `title`, list_items, my.notes:get_page and the `query` tool.",
		".claude/settings.json": `{"permissions": {"allow": ["mcp__my_notes", "mcp__github__*"], "deny": ["mcp__github__search"]}}`,
	}
	maps.Copy(f, ingesttest.Served)
	names := append(slices.Sorted(maps.Keys(f)), "github", "notes", "db")
	build := func(order []string) []string {
		w := ingesttest.NewWorld(t)
		for _, name := range order {
			if b, ok := map[string]graph.Batch{"github": github, "notes": notes, "db": ingesttest.Listing("db", "run_sql")}[name]; ok {
				w.Graph = ingesttest.Stored(w.Graph, b)
			} else {
				w.ImportFiles(ingesttest.Files{name: f[name]})
			}
		}
		return ingesttest.Everything(w.Graph)
	}
	want := build(names)
	graphtest.Check(t, func(t *rapid.T) {
		if diff := cmp.Diff(want, build(rapid.Permutation(names).Draw(t, "order"))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzAgentFiles(f *testing.F) {
	f.Add("---\ntools: [mcp__github__*, a:b]\nmcpServers: [a]\n---\n**create_issue** `title` * _ mcp__")
	f.Add(`{"permissions":{"allow":["mcp__a"]},"mcpServers":{"a":{"command":"b","args":["postgres://c/d"]}}}`)
	g := ingesttest.Stored(graph.New(graph.Rules{}), github, notes)
	f.Fuzz(func(t *testing.T, text string) {
		r, _ := ingest.FS(t.Context(), ingesttest.Files{"a/SKILL.md": text, ".claude/settings.json": text, ".mcp.json": text}.FS(), "repo", ingest.Options{Graph: g})
		for _, imp := range r.Imports {
			if next := ingesttest.Stored(g, imp.Batch); imp.Format == "agents" && next.Revision() > g.Revision()+1 {
				t.Errorf("relinking disagrees with reading: %q", ingesttest.Everything(next))
			}
		}
	})
}

func BenchmarkRelinkAThousandSkills(b *testing.B) {
	f := ingesttest.Files{}
	for i := range 1000 {
		f[fmt.Sprintf("s%d/SKILL.md", i)] = strings.Repeat("## A step\n\nRead docs/guide.md first. Then call create_issue with a `title`, and say what came of it.\n\n", 50)
	}
	r, err := ingest.FS(b.Context(), f.FS(), "repo", ingest.Options{})
	ingesttest.Must(b, err)
	g := graph.New(graph.Rules{})
	for _, imp := range r.Imports {
		g = g.With(time.Time{}, imp.Batch)
	}
	for b.Loop() {
		ingesttest.Stored(g, github)
	}
}
