package usage

import (
	"fmt"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/backend/tooluse"
)

func (p *process) pass(client, tool string, arguments ...string) {
	p.now = p.now.Add(time.Second)
	p.Called(activity.Call{Client: activity.Client{ID: client, Name: client}, Time: p.now, Server: "s", Tool: tool, Arguments: arguments, Outcome: activity.Succeeded})
	p.check(p.Flush(p.t.Context()))
}

func (p *process) users(tool string) (lines []string) {
	g := p.graph()
	for _, u := range tooluse.Of(g, g.Lookup("tool:s:"+tool)) {
		lines = append(lines, fmt.Sprintf("%s %s %d %#v always %v", g.Entity(u.User).URN, u.Evidence, u.Calls, u.Arguments, u.Always))
	}
	return lines
}

func TestClientsAreAgentsThatUseTools(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	p.pass("cursor", "read", "path")
	p.pass("cursor", "read", "path", "tail")
	p.pass("Visual Studio Code, #2", "read")
	p.end("", "read", activity.Invalid)
	p.end("refused", "read", activity.Denied)
	p.want("users", p.users("read"), []string{
		`agent:Visual-Studio-Code-2 observed 1 []string{} always []`,
		`agent:cursor observed 2 []string{"path", "tail"} always [path]`,
		`agent:unnamed observed 1 []string(nil) always []`,
	})

	p.check(p.Reset(t.Context()))
	p.want("after a reset", []any{p.users("read"), p.graph().StateOf("agent:cursor", "uses")}, "[[] ]")
}

func TestCallsMakeNoRevisions(t *testing.T) {
	dir := t.TempDir()
	p, other := open(t, dir, nil), open(t, dir, nil)
	p.pass("cursor", "read", "path")
	start := p.graph().Revision()
	for range 5 {
		other.pass("cursor", "read", "path")
		p.pass("cursor", "read")
	}
	g, err := other.catalog.Graph(t.Context())
	p.check(err)
	agent := g.Lookup("agent:cursor")
	p.want("revisions", g.Revision()-start, 0)
	p.want("the edge", tooluse.Edge(g, agent, g.Links(agent)[0]).Properties,
		`{"arguments":["path"],"calls":11,"evidence":"observed","last_used":"`+p.now.UTC().Format(time.RFC3339)+`"}`)
}

func TestMadeUpArgumentsStopMakingRevisions(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	var names []string
	for i := range maxArguments {
		names = append(names, fmt.Sprint("name", i))
	}
	p.pass("cursor", "read", names...)
	start := p.graph().Revision()
	p.pass("cursor", "read", "another")
	p.want("revisions", p.graph().Revision()-start, 0)
}
