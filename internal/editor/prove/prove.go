// Package prove tests whether a chat model can drive the gateway. It gives the
// model the gateway's real tools, in front of a stand-in backend, and judges it
// by what reaches that backend and by what it then tells the user.
package prove

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp/gateway"
)

// maxTurns is the number of requests that a model gets for a task.
const maxTurns = 10

// Report is how a model did.
type Report struct {
	Model  string   `json:"model"`
	Passed bool     `json:"passed"`
	Tasks  []Result `json:"tasks"`
}

// Result is how it did on one task.
type Result struct {
	Task   string `json:"task"`
	Passed bool   `json:"passed"`
	// Why says what it failed to do.
	Why      string   `json:"why,omitempty"`
	Requests int      `json:"requests"`
	Calls    []string `json:"calls"` // the gateway's tools, in order
}

// Run tests the model that a config names, with that config's way of showing
// tools and none of its backends or data. It tells of each task as it ends. An
// error is the endpoint's or ours, never the model's failing a task.
func Run(ctx context.Context, c *config.Config, done func(Result)) (report Report, err error) {
	m := &model{base: c.ProveURL, key: c.ProveKey, name: c.ProveModel}
	if err := m.choose(ctx); err != nil {
		return report, err
	}
	report = Report{Model: m.name, Passed: true}
	for _, t := range tasks {
		result, err := attempt(ctx, *c, m, t)
		if err != nil {
			return report, err
		}
		report.Tasks, report.Passed = append(report.Tasks, result), report.Passed && result.Passed
		done(result)
	}
	return report, nil
}

func attempt(ctx context.Context, c config.Config, m *model, t task) (r Result, err error) {
	d := &depot{code: rand.Text()[:6]}
	session, stop, err := start(ctx, &c, d)
	defer stop()
	if err != nil {
		return r, fmt.Errorf("starting the stand-in backend: %w", err)
	}
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		return r, err
	}
	r = Result{Task: t.name, Calls: []string{}, Why: fmt.Sprintf("it had not answered after %d requests", maxTurns)}
	messages := []message{
		{Role: "system", Content: "Use your tools to do what the user asks, then answer briefly." + session.InitializeResult().Instructions},
		{Role: "user", Content: t.prompt},
	}
	for r.Requests < maxTurns {
		reply, err := m.chat(ctx, messages, listed.Tools)
		if r.Requests++; err != nil {
			return r, err
		}
		if len(reply.ToolCalls) == 0 {
			if r.Why = t.judge(d, reply.Content); r.Why != "" && len(r.Calls) == 0 {
				r.Why = "it called no tool; check that the model and its server support tool calls"
			}
			r.Passed = r.Why == ""
			break
		}
		messages = append(messages, reply)
		for _, call := range reply.ToolCalls {
			r.Calls = append(r.Calls, md.Brief(call.Function.Name, 60))
			messages = append(messages, message{Role: "tool", ToolCallID: call.ID, Content: relay(ctx, session, call)})
		}
		if listed, err = session.ListTools(ctx, nil); err != nil { // it may have activated a group
			return r, err
		}
	}
	return r, nil
}

// relay makes a model's call, and returns what a client would show it.
func relay(ctx context.Context, session *sdk.ClientSession, call toolCall) string {
	arguments, ok := call.arguments()
	if !ok {
		return "Error: the arguments are not JSON."
	}
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: call.Function.Name, Arguments: arguments})
	if err != nil {
		return "Error: " + err.Error()
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// start puts a gateway, with a data folder of its own, in front of a depot. Call stop whatever the error.
func start(ctx context.Context, c *config.Config, d *depot) (_ *sdk.ClientSession, stop func(), err error) {
	var undo []func()
	stop = func() {
		for i := range undo {
			undo[len(undo)-1-i]()
		}
	}
	if c.DataDir, err = os.MkdirTemp("", "sextant-prove-"); err != nil {
		return nil, stop, err
	}
	undo = append(undo, func() { _ = os.RemoveAll(c.DataDir) })
	store, err := catalog.Open(ctx, catalog.Options{Dir: c.DataDir})
	if err != nil {
		return nil, stop, err
	}
	undo = append(undo, func() { _ = store.Close() })
	b, closeDepot, err := d.serve()
	if err != nil {
		return nil, stop, err
	}
	c.Backends, c.Groups, c.SkillDirs, c.SpillDir, c.RememberGroups, c.WriteTools = []config.Backend{b}, nil, nil, "", false, "allow"
	pool := backend.New(backend.Options{Catalog: store, LoginDir: c.DataDir})
	pool.Configure(c)
	undo = append(undo, closeDepot, pool.Close)
	if outcomes, err := pool.Sync(ctx); err != nil {
		return nil, stop, err
	} else if outcomes[0].Error != "" {
		return nil, stop, errors.New(outcomes[0].Error)
	}
	tokenizer, err := assemble.NewTokenizer(c.Tokenizer)
	if err != nil {
		return nil, stop, err
	}
	g, options := gateway.New(gateway.Options{Pool: pool, Catalog: store, Tokenizer: tokenizer}), &sdk.ServerOptions{}
	g.Prepare(options)
	server := sdk.NewServer(&sdk.Implementation{Name: "sextant"}, options)
	g.Attach(server, 0)
	undo = append(undo, g.Close)
	near, far := sdk.NewInMemoryTransports()
	if _, err := server.Connect(ctx, far, nil); err != nil {
		return nil, stop, err
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "sextant-prove"}, nil).Connect(ctx, near, nil)
	if err == nil {
		undo = append(undo, func() { _ = session.Close() })
	}
	return session, stop, err
}
