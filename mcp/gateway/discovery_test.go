package gateway_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/mcp/gateway/internal/gatewaytest"
)

func skillDir(t *testing.T) []string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, fstest.MapFS{"ship/SKILL.md": {Data: []byte("---\nname: deploy\ndescription: Ship a release.\n---\n" + log[:30_000])}}))
	return []string{dir}
}

func fakes(n int) settings {
	servers := settings{}
	for i := range n {
		servers[fmt.Sprint("s", i)] = gatewaytest.Entry()
	}
	return servers
}

func names(c *gatewaytest.Client) (all []string) {
	for _, name := range c.Request("tools/list", `{}`).Get("tools.#.name").Array() {
		all = append(all, name.Str)
	}
	return all
}

func TestTheToolListIsSmall(t *testing.T) {
	p := start(t, settings{"skill_dirs": skillDir(t)})
	list := p.Request("tools/list", `{}`).Get("tools")
	var six []string
	for _, tool := range list.Array() {
		checkPortable(t, tool)
		if regexp.MustCompile(`_capabilities|(call|describe)_tool$|_costs|_spill`).MatchString(tool.Get("name").Str) {
			six = append(six, tool.Raw)
		}
		if name := tool.Get("name").Str; name == "call_tool" && !tool.Get("annotations.destructiveHint").Bool() {
			t.Error("call_tool is not marked destructive")
		}
	}
	tools, tokens := len(list.Array()), tokenizer.Count(list.Raw)
	sixTokens := tokenizer.Count(strings.Join(six, ","))
	t.Logf("%d tools in %d tokens; the reference's six in %d", tools, tokens, sixTokens)
	if len(six) != 6 || sixTokens >= 900 || tools >= 20 || tokens >= 2500 {
		t.Error("the list is too long")
	}
}

func checkPortable(t *testing.T, tool gjson.Result) {
	t.Helper()
	schema := tool.Get("inputSchema")
	if name := "mcp__sextant__" + tool.Get("name").Str; !regexp.MustCompile(`^[\w-]{1,60}$`).MatchString(name) {
		t.Errorf("clients would drop %s", name)
	}
	if schema.Get("type").Str != "object" || tool.Get("outputSchema").Exists() || regexp.MustCompile(`Of"|\$ref|"type":\[|[^\\]":true`).MatchString(schema.Raw) {
		t.Errorf("clients would refuse %s", tool.Raw)
	}
}

func TestAToolIsListedOnlyWhenItCanBeUsed(t *testing.T) {
	p := start(t, settings{"mcpServers": settings{}, "skill_dirs": []string{t.TempDir()}})
	before := names(p.Client)
	if i := slices.IndexFunc(before, regexp.MustCompile(`search_capabilities|_tool|group|skill|spill`).MatchString); i >= 0 {
		t.Errorf("%s is listed", before[i])
	}
	p.expect("list_capabilities", `{}`, "no server is configured")
	p.pool.Configure(load(t, p.dir, settings{"ladder": false}))
	eventually(t, func() bool { return len(names(p.Client)) == len(before)+6 })
	p.expect("search_capabilities", `{"query":"screenshot"}`, "fake:media")
}

func TestSearch(t *testing.T) {
	allowed := gatewaytest.Entry()
	allowed["deny_tools"] = []string{"write"}
	p := start(t, settings{"mcpServers": settings{"a": gatewaytest.Entry(), "b": allowed, "gone": settings{"command": "no-such-program"}}, "discovery_limit": 0})
	startIn(t, p.dir, settings{"mcpServers": settings{"theirs": gatewaytest.Entry(), "b": gatewaytest.Entry()}})

	p.expect("search_capabilities", `{"query":"write to the ledger"}`, "^# 1 tool found", "`a:write\\(\\)`: Count one", "`gone` .*no-such-program", "!theirs|b:write")
	p.expect("search_capabilities", `{"query":"repeat arguments","server":"b"}`, `b:echo\(id:integer, tags\?:string\[\], where\?:object, mode\?:"fast"\|"slow"\)`, "!a:echo|gone")
	for _, exact := range []string{"b:sleep", "b.sleep"} {
		p.expect("search_capabilities", `{"query":"`+exact+`"}`, "\n\n- `b:sleep")
	}
	p.expect("search_capabilities", `{"query":"harpsichord"}`, "No tool matches", "!ERROR")
	p.expect("search_capabilities", `{"query":" "}`, "^ERROR: query is empty")
	p.expect("search_capabilities", `{"query":"x","token_budget":99}`, "^ERROR.*at least 100")
	p.expect("call_tool", `{"server":"b","tool":"write"}`, "^ERROR.*deny_tools")
	p.expect("call_tool", `{"tool":"echo"}`, "^ERROR: several servers.*`a:echo`, `b:echo`$")
	p.expect("call_tool", `{"server":"gone","tool":"x"}`, "^ERROR.*no-such-program")
	p.expect("list_capabilities", `{}`, "^# 15 tools on 3 servers", "## `gone` [^(].*no-such-program", "`b:echo`: Repeat", "Truncated: no")

	const offered = "## Tools for this task[^\n]*\n- `a:write\\(\\)`"
	p.expect("assemble_context", `{"query":"write to the ledger"}`, offered)
	p.expect("assemble_context", `{"query":"write to the ledger","seed_urns":"tool:a:media","depth":1}`, offered, "!theirs|b:write")
	p.expect("get_context", `{"urn":"a:echo"}`, "Signature: `a:echo\\(id:integer.*read-only", "- `id` integer, required", "!input_schema")
}

func TestASearchWithNoGoodMatchOffersTheServerThatFits(t *testing.T) {
	p := start(t, settings{"mcpServers": settings{"memory": gatewaytest.Entry(), "other": gatewaytest.Entry()}})
	p.expect("search_capabilities", `{"query":"keep a harpsichord in my memories"}`, "No tool matches .* well", "- `memory:.*weak match", "!other:")
}

func TestASearchIsSmallerThanTheToolsItFinds(t *testing.T) {
	p := start(t, nil)
	answer := p.expect("search_capabilities", `{"query":"count the arguments, seconds and revenue","limit":100}`, "fake:")
	p.expect("activate_group", `{"group":"fake"}`, "!ERROR")
	if listed := p.Request("tools/list", `{}`).Get(`tools.#(name%"fake__*")#`).Raw; tokenizer.Count(answer) > tokenizer.Count(listed)/2 {
		t.Errorf("%s\nis not much smaller than\n%s", answer, listed)
	}
}

func TestDiscoverySettings(t *testing.T) {
	p := start(t, settings{"preset": "small", "catalogue_chars": 100, "default_top_k": 1, "progressive_disclosure": false, "describe_detail": "full", "discovery_limit": 3})
	p.expect("list_capabilities", `{}`, `\[\+\d more tools not shown`, `Left out: \d tools`)
	p.expect("search_capabilities", `{"query":"screenshot"}`, "desktop,…\n  {\"type\":\"object\"}")
	p.expect("search_capabilities", `{"query":"count"}`, "Left out: 1 tool", "!look-ups")
	p.expect("describe_tool", `{"server":"fake","tool":"echo"}`, `"additionalProperties":false`, "after 3 look-ups")
	p.Ask("call_tool", `{"tool":"media"}`)
	p.expect("describe_tool", `{"tool":"fake:echo","detail":"compact"}`, "- `mode` \"fast\"", `Example args: {"id":1}`, "!look-ups")
	p.expect("describe_tool", `{"tool":"echo","detail":"long"}`, `^ERROR.*"compact"\|"full"`)
}

func TestListsKeepToTheirBudget(t *testing.T) {
	p := start(t, settings{"mcpServers": fakes(4), "discovery_limit": 0, "skill_dirs": skillDir(t)})
	seen := 0
	for offset := "0"; offset != "" && seen < 100; {
		text := p.expect("list_capabilities", `{"token_budget":200,"offset":`+offset+`}`, "^# 32 tools on 4 servers")
		seen += strings.Count(text, "\n- ")
		offset = strings.TrimPrefix(regexp.MustCompile(`offset=\d+`).FindString(text), "offset=")
	}
	if seen != 32 {
		t.Errorf("the pages have %d tools", seen)
	}
	for _, tool := range []string{"search_capabilities", "list_capabilities", "describe_tool", "list_groups_with_costs", "list_skills", "read_skill"} {
		if text := p.expect(tool, `{"query":"count","tool":"s0:echo","name":"deploy","token_budget":100}`, "Truncated: "); tokenizer.Count(text) > 100 {
			t.Errorf("over 100 tokens: %s", text)
		}
	}
}

func TestSkills(t *testing.T) {
	p := start(t, settings{"mcpServers": settings{}, "skill_dirs": skillDir(t)})
	p.expect("list_skills", `{}`, "- `deploy`: Ship a release.")
	if text := p.expect("read_skill", `{"name":"Deploy"}`, "SKILL.md", "Truncated: no"); !strings.Contains(text, log[:30_000]) {
		t.Error("the skill is not whole")
	}
	p.expect("read_skill", `{"name":"../deploy"}`, "^ERROR.*Nearest: `deploy`")
}

func TestAnActiveGroupIsListedSafely(t *testing.T) {
	p := start(t, nil)
	before := p.Request("tools/list", `{}`).Get("tools").Raw
	var cost int
	_, err := fmt.Sscanf(p.Ask("list_groups_with_costs", `{}`), "# 1 group: 8 tools, %d tokens", &cost)
	must(t, err)
	long := regexp.MustCompile(`fake__reports\w+`).FindString(p.expect("activate_group", `{"group":"fake"}`, "8 tools", "fake__echo"))
	after := p.Request("tools/list", `{}`).Get("tools")
	for _, tool := range after.Array() {
		checkPortable(t, tool)
	}
	if grown := tokenizer.Count(after.Raw) - tokenizer.Count(before); cost < grown*95/100 || cost > grown*105/100 {
		t.Errorf("it was to cost %d tokens, and cost %d", cost, grown)
	}
	p.expect("fake__echo", `{"id":"9007199254740993"}`, `^{"id":9007199254740993}$`)
	p.expect(long, `{"year":"2026"}`, `^{"year":2026}$`)
	p.expect("activate_group", `{"group":"fak"}`, "^ERROR.*Nearest: `fake`")

	next := startIn(t, p.dir, nil)
	if !strings.Contains(next.Greeting.Get("instructions").Str, "earlier run") || slices.Contains(names(next.Client), "fake__echo") {
		t.Error("the next run does not offer the group, or loads it unasked")
	}
	next.expect("list_groups_with_costs", `{}`, "earlier run.*: fake")
	startIn(t, p.dir, settings{"remember_groups": false}).expect("list_groups_with_costs", `{}`, "!earlier run")
}

func TestEditorsToolLimitsAreKept(t *testing.T) {
	p := start(t, settings{"mcpServers": fakes(5), "groups": settings{"all": []string{"s?"}, "a": []string{"s0", "s1"}, "b": []string{"s2", "s3.*"}}})
	p.expect("activate_group", `{"group":"all"}`, "40 tools", "!ERROR")
	p.Client = p.connect("cursor-vscode")
	if listed := names(p.Client); len(listed) != 40 || !slices.Contains(listed, "search_entities") {
		t.Errorf("Cursor is given %d tools", len(listed))
	}
	p.expect("activate_group", `{"group":"all"}`, "^ERROR.*limit of 40")
	p.expect("activate_group", `{"group":"a"}`, "`all` is no longer active")
	p.expect("activate_group", `{"group":"b"}`, "`a` is no longer active")
	if listed := names(p.Client); slices.Contains(listed, "s0__echo") || !slices.Contains(listed, "s3__echo") {
		t.Errorf("it lists %v", listed)
	}
}
