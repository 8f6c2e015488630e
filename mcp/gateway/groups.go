package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
	"github.com/sextant/sextant/mcp/gateway/internal/groups"
	"github.com/sextant/sextant/mcp/gateway/internal/result"
)

// toolLimit returns the most tools that a client takes from its servers.
func (g *Gateway) toolLimit(client string) int {
	usual := 100
	if strings.Contains(strings.ToLower(client), "cursor") {
		usual = 40
	}
	return cmp.Or(g.pool.Config().MaxListedTools, usual)
}

// groups returns the tools of each group, empty ones included.
func (g *Gateway) groups(ctx context.Context) (map[string][]tool, error) {
	configured, servers := g.pool.Config().Groups, g.pool.Names()
	names := servers
	if len(configured) > 0 {
		names = sortedKeys(configured)
	}
	members := map[string][]tool{}
	if len(configured) == 0 || g.pool.hasAll() { // else an empty group may be of hidden backends
		for _, name := range names {
			members[name] = nil
		}
	}
	all, err := g.tools(ctx, servers...)
	for _, t := range all {
		for _, name := range groups.Of(configured, t.server, t.Name) {
			members[name] = append(members[name], t)
		}
	}
	return members, err
}

// native returns a tool as it is listed. It has no output schema, since a
// client would hold a shortened result to it.
func (t tool) native() *sdk.Tool {
	listed := &sdk.Tool{
		Name: groups.NativeName(t.server, t.Name), Title: t.Title, Description: t.Description, InputSchema: json.RawMessage(t.shape().Portable()),
	}
	if json.Unmarshal(t.Annotations, &listed.Annotations) != nil {
		listed.Annotations = nil
	}
	listed.Meta = result.Meta(gjson.ParseBytes(t.Meta))
	return listed
}

// cost returns the tokens that some tools add to a tool list.
func (g *Gateway) cost(tools []tool) (tokens int) {
	for _, t := range tools {
		tokens += g.tokenizer.Count(string(arguments.Encode(t.native())))
	}
	return tokens
}

func offerOf(earlier []string) string {
	if len(earlier) == 0 {
		return ""
	}
	return "Groups activated in an earlier run, which activate_group can restore: " + md.Brief(md.List(earlier, 10), 400) + "."
}

// offer names the last run's groups that are not active now.
func (g *Gateway) offer() string {
	active := g.activeGroups()
	return offerOf(slices.DeleteFunc(slices.Clone(g.earlier), func(name string) bool { return slices.Contains(active, name) }))
}

func (g *Gateway) activeGroups() []string {
	g.listed.mu.Lock()
	defer g.listed.mu.Unlock()
	return slices.Clone(g.listed.active)
}

func (a *asking) listGroups() (string, error) {
	statuses, err := a.statuses(a.ctx)
	if err != nil {
		return "", err
	}
	members, err := a.groups(a.ctx)
	if err != nil {
		return "", err
	}
	p, active := &assemble.Page{}, a.activeGroups()
	costs, total := map[string]int{}, 0 // a tool may be in several groups
	for _, name := range sortedKeys(members) {
		tokens := 0
		for _, t := range members[name] {
			if costs[t.String()] == 0 {
				costs[t.String()] = a.cost([]tool{t})
				total += costs[t.String()]
			}
			tokens += costs[t.String()]
		}
		line := fmt.Sprintf("- %s: %s, %s", md.Code(name), md.Count(len(members[name]), "tool"), md.Count(tokens, "token"))
		for _, s := range statuses {
			if s.Name == name && !s.Listed && len(a.config.Groups) == 0 {
				line = "- " + md.Code(name) + ": its tools are unknown"
			}
		}
		if slices.Contains(active, name) {
			line += " (active)"
		}
		p.Add(assemble.Item{Text: line, Kind: "group"})
	}
	p.Head = []string{
		fmt.Sprintf("# %s: %s, %s in all", md.Count(len(members), "group"), md.Count(len(costs), "tool"), md.Count(total, "token")),
		"An active group costs its tokens in every request. call_tool reaches any tool without that.",
	}
	if offer := a.offer(); offer != "" {
		a.note("%s", offer)
	}
	for _, line := range troubles(statuses) {
		a.note("%s", line)
	}
	return a.pack(p)
}

func (a *asking) activate() (string, error) {
	statuses, err := a.statuses(a.ctx)
	if err != nil {
		return "", err
	}
	a.listed.mu.Lock()
	defer a.listed.mu.Unlock()
	members, err := a.groups(a.ctx)
	if err != nil {
		return "", err
	}
	name, names := strings.TrimSpace(a.args.Group), sortedKeys(members)
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i < 0 {
		return "", notFound("group", name, names, "list_groups_with_costs lists them")
	} else if !slices.Contains(names, name) {
		name = names[i]
	}
	tools, limit := members[name], a.toolLimit(a.client.Name)
	room := max(0, limit-a.listed.otherTools-len(a.listed.own))
	switch {
	case len(tools) == 0:
		return "", fmt.Errorf("%s", strings.Join(append([]string{"no tool is known in the group " + md.Code(name)}, troubles(statuses)...), ". "))
	case len(tools) > room:
		return "", fmt.Errorf("%s has %s, and there is room for %d within the limit of %d tools. Run them with call_tool; "+
			"or the user can define smaller groups, or set max_listed_tools, in Sextant's config", md.Code(name), md.Count(len(tools), "tool"), room, limit)
	}

	active := append(slices.DeleteFunc(a.listed.active, func(n string) bool { return n == name }), name)
	for ; len(nativeTools(members, active)) > room; active = active[1:] {
		a.note("%s is no longer active, to keep within %d tools. call_tool still reaches its tools.", md.Code(active[0]), limit)
	}
	a.listed.active = active
	a.listNative(members)
	if err := a.memory().Remember(active); err != nil {
		a.note("it will not be offered in the next run: %s", md.Line(err.Error()))
	}
	p := &assemble.Page{Head: []string{
		fmt.Sprintf("# %s is active: %s, %s", md.Code(name), md.Count(len(tools), "tool"), md.Count(a.cost(tools), "token")),
		"If your tool list does not show these yet, use call_tool.",
	}}
	for _, t := range tools {
		p.Add(assemble.Item{Text: "- " + md.Code(groups.NativeName(t.server, t.Name)), Kind: "tool"})
	}
	return a.pack(p)
}

// nativeTools returns the tools of some groups, by the names that they are listed under.
func nativeTools(members map[string][]tool, active []string) map[string]tool {
	tools := map[string]tool{}
	for _, name := range active {
		for _, t := range members[name] {
			tools[groups.NativeName(t.server, t.Name)] = t
		}
	}
	return tools
}
