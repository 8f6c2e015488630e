package gateway

import (
	"context"
	"regexp"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
)

const (
	// listTokens is the most that the whole tool list may take, activated groups aside.
	listTokens = 2500
	// descriptionBytes is where Claude Code cuts a tool's description.
	descriptionBytes = 2000
	// menuTools is more tools than could be named in that room.
	menuTools = 150
	// menuWait is how long the tool list waits for a graph that is still loading.
	menuWait = time.Second
)

// menu names the backends' tools, so that a user who has few needs no search. Its keys are the tools that run them.
type menu map[string]string

var plainName = regexp.MustCompile(`^[\w.-]{1,64}$`)

// detail is how much a menu says of each tool.
type detail int

const (
	namesAlone detail = iota
	requiredArguments
	allArguments
)

func menuOf(tools []tool, details map[string]detail) menu {
	m, last := menu{}, map[string]string{}
	for _, t := range tools {
		if !plainName.MatchString(t.Name) { // a server's free text has no place in our own descriptions
			continue
		}
		runner, separator := callTool, " "
		if t.ReadOnly() {
			runner = callReadOnlyTool
		}
		if last[runner] != t.server {
			separator, last[runner] = "\n"+t.server+": ", t.server
		}
		m[runner] += separator + t.Name + t.argumentNames(details[t.server])
	}
	return m
}

func (t tool) argumentNames(d detail) string {
	if d == namesAlone {
		return ""
	}
	var names []string
	shape := t.shape().Arguments()
	for _, p := range shape.Properties {
		switch {
		case !plainName.MatchString(p.Name):
		case shape.Requires(p.Name):
			names = append(names, p.Name)
		case d == allArguments:
			names = append(names, p.Name+"?")
		}
	}
	return "(" + strings.Join(names, ",") + ")"
}

// fittingMenu returns the fullest menu that takes at most some tokens, or none.
func (g *Gateway) fittingMenu(ctx context.Context, room int) menu {
	ctx, cancel := context.WithTimeout(ctx, menuWait)
	defer cancel()
	tools, err := g.tools(ctx, g.pool.Names()...)
	if err != nil || len(tools) > menuTools { // search still finds them, or tells of the error
		return nil
	}
	details := map[string]detail{}
	fits := func() bool {
		const ownWords = 250
		m := menuOf(tools, details)
		return max(len(m[callTool]), len(m[callReadOnlyTool])) <= descriptionBytes-ownWords &&
			g.tokenizer.Count(string(arguments.Encode(m[callTool]+m[callReadOnlyTool]))) < room
	}
	if !fits() {
		return nil
	}
	for _, more := range []detail{requiredArguments, allArguments} {
		for _, server := range g.pool.Names() {
			less := details[server]
			if details[server] = more; !fits() {
				details[server] = less
			}
		}
	}
	return menuOf(tools, details)
}

// addMenu puts the menu in a tool list, in the room that the list leaves.
func (g *Gateway) addMenu(ctx context.Context, list *sdk.ListToolsResult) {
	l := &g.listed
	l.mu.Lock()
	var always []*sdk.Tool
	for _, t := range list.Tools {
		if _, native := l.native[t.Name]; !native {
			always = append(always, t)
		}
	}
	_, runs := l.own[callTool]
	l.mu.Unlock()
	if !runs {
		return
	}
	const margin = 10 // for the joins
	room := listTokens - margin - g.tokenizer.Count(string(arguments.Encode(always)))
	m := g.fittingMenu(ctx, room)
	for i, t := range list.Tools {
		if m[t.Name] != "" {
			named := *t
			named.Description += m[t.Name]
			list.Tools[i] = &named
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.menu, l.menuRoom = m, room
}

// refreshMenu tells clients to list the tools again, if the menu that they were given is out of date.
func (g *Gateway) refreshMenu(ctx context.Context) {
	l := &g.listed
	l.mu.Lock()
	room := l.menuRoom
	l.mu.Unlock()
	if room <= 0 {
		return
	}
	m := g.fittingMenu(ctx, room)
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, runs := l.own[callTool]; runs && (m[callTool] != l.menu[callTool] || m[callReadOnlyTool] != l.menu[callReadOnlyTool]) {
		l.menu, l.own[callTool] = m, "outdated"
	}
}
