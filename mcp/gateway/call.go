package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
	"github.com/sextant/sextant/mcp/gateway/internal/loop"
	"github.com/sextant/sextant/mcp/gateway/internal/relay"
	"github.com/sextant/sextant/mcp/gateway/internal/result"
)

// Request is a call of a backend's tool, as call_tool takes it.
type Request struct {
	// Server may be left out if Tool is server:tool, or is unique.
	Server, Tool string
	Args         json.RawMessage
	// Raw keeps the result from being shortened.
	Raw bool
	// Approved says that the user has asked for this very call, so that
	// write_tools "ask" need not. It does not outrank "deny".
	Approved bool

	beside   map[string]json.RawMessage // what a model put next to Args
	readOnly bool                       // only a tool that is marked read-only may run
	native   bool                       // the client has the tool in its own list
	meta     map[string]any
}

// Call runs a tool as call_tool would for a client of that name, and returns
// MCP's CallToolResult as JSON. Every failure is a result with isError.
func (g *Gateway) Call(ctx context.Context, clientName string, r Request) (json.RawMessage, activity.Outcome) {
	c := g.run(ctx, g.client(clientKey{name: clientName}), nil, r)
	encoded, _ := json.Marshal(c.result.SDK()) // its parts are JSON already
	return encoded, c.report.Outcome
}

func (g *Gateway) caller(readOnly bool) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		object, err := arguments.Object(req.Params.Arguments)
		if err != nil {
			return textResult(err.Error(), true), nil //nolint:nilerr // the model must see it
		}
		r := readRequest(object)
		r.readOnly = readOnly
		return g.serve(ctx, req, r)
	}
}

// readRequest also takes the tool's arguments under MCP's own name for them, or
// beside call_tool's, where models often put them.
func readRequest(object json.RawMessage) (r Request) {
	beside := map[string]json.RawMessage{}
	for key, value := range gjson.ParseBytes(object).ForEach {
		switch {
		case value.Type == gjson.Null:
		case key.Str == "server":
			r.Server = value.String()
		case key.Str == "tool":
			r.Tool = value.String()
		case key.Str == "raw":
			r.Raw = value.Bool()
		case key.Str == "args", key.Str == "arguments" && r.Args == nil:
			r.Args = json.RawMessage(value.Raw)
		default:
			beside[key.Str] = json.RawMessage(value.Raw)
		}
	}
	if r.Args == nil && len(beside) > 0 {
		r.Args = arguments.Encode(beside)
	} else {
		r.beside = beside
	}
	return r
}

// gather moves into Args the tool's arguments that stand beside them. Without
// its dry_run, say, a call would do what nobody asked for.
func (c *calling) gather() error {
	for _, name := range sortedKeys(c.beside) {
		if !gjson.GetBytes(c.tool.InputSchema, "properties."+gjson.Escape(name)).Exists() {
			continue
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal(c.Args, &members); err != nil {
			return err
		}
		if inside, ok := members[name]; ok && string(inside) != string(c.beside[name]) {
			return fmt.Errorf("%s has one value in args and another beside it; give it once, in args", md.Code(name))
		}
		members[name] = c.beside[name]
		c.Args = arguments.Encode(members)
	}
	return nil
}

func (g *Gateway) serve(ctx context.Context, req *sdk.CallToolRequest, r Request) (*sdk.CallToolResult, error) {
	r.meta = req.Params.Meta
	out, err := g.relay.Serve(ctx, req, func(ctx context.Context, back *relay.Call) *sdk.CallToolResult {
		done := g.run(ctx, g.clientOf(req), back, r).result
		if !relay.Stateless(req) {
			done.ForSessions()
		}
		return done.SDK()
	})
	if err != nil {
		return textResult(err.Error(), true), nil //nolint:nilerr // the model must see it
	}
	return out, nil
}

// calling is one call on its way through the gateway.
type calling struct {
	*Gateway
	Request
	ctx    context.Context
	config *config.Config
	client *client
	back   *relay.Call
	tool   tool
	result *result.Result
	report activity.Call
}

func (g *Gateway) run(ctx context.Context, from *client, back *relay.Call, r Request) *calling {
	c := &calling{Gateway: g, Request: r, ctx: ctx, config: g.pool.Config(), client: from, back: back}
	c.report = activity.Call{Client: from.Client, Time: time.Now(), Server: md.Brief(r.Server, 120), Tool: md.Brief(r.Tool, 120)}
	from.discoveries.Store(0)
	var err error
	if c.report.Outcome, err = c.attempt(); err != nil {
		c.result = result.Failure(err.Error())
	}
	if errors.Is(err, relay.ErrAsked) { // the call that counts is still to come
		return c
	}
	c.report.Duration, c.report.Bytes = time.Since(c.report.Time), c.result.Size()
	report := c.report
	g.audited(report)
	g.events.add(func(o activity.Observer) { o.Called(report) })
	return c
}

// attempt sets the result, or returns why the call was not made.
func (c *calling) attempt() (_ activity.Outcome, err error) {
	switch c.tool, err = c.find(c.ctx, c.Server, c.Tool); {
	case errors.Is(err, backend.ErrDenied):
		return activity.Denied, err
	case errors.Is(err, backend.ErrUnknown):
		return activity.Unknown, err
	case err != nil:
		return activity.Failed, err
	}
	c.report.Server, c.report.Tool = c.tool.server, c.tool.Name
	if err := c.pool.Held(c.ctx, c.tool.server, c.tool.Name); err != nil {
		return activity.Denied, err
	}
	if err := c.checkArguments(); err != nil {
		return activity.Invalid, fmt.Errorf("%s was not called, because of its arguments:\n%w", md.Code(c.tool.String()), err)
	}
	var identity uint64
	if c.config.LoopGuard {
		if identity = c.identity(); c.client.guard.Refuses(identity) {
			return activity.Looping, fmt.Errorf("the loop guard refused this call: %s has given the same result for these identical arguments %d times. "+
				"Use that result, change the arguments, or tell the user. If you are polling, wait %v between calls", md.Code(c.tool.String()), loop.RefuseAt-1, loop.Pause)
		}
	}
	if err := c.askFirst(); err != nil {
		return activity.Denied, err
	}

	outcome := c.send()
	repeats := 0
	if c.config.LoopGuard && c.ctx.Err() == nil {
		repeats = c.client.guard.Record(identity, c.result.Hash(c.seed), c.report.Time, outcome == activity.Succeeded && !c.tool.ReadOnly())
	}
	c.shorten()
	if repeats >= loop.WarnAt {
		c.result.Note(fmt.Sprintf("[Loop guard warning: this identical call has given the same result %d times, and the fifth will be refused. "+
			"Use the result, or do something else.]", repeats))
	}
	return outcome, nil
}

func (c *calling) checkArguments() (err error) {
	if c.Args, err = arguments.Object(c.Args); err != nil {
		return err
	}
	if err := c.gather(); err != nil {
		return err
	}
	if c.native {
		c.Args = arguments.Unpack(c.Args, c.tool.shape())
	}
	for name := range gjson.ParseBytes(c.Args).ForEach {
		if len(c.report.Arguments) < 100 {
			c.report.Arguments = append(c.report.Arguments, md.Brief(name.Str, 80))
		}
	}
	slices.Sort(c.report.Arguments)
	if !c.config.ValidateArgs {
		return nil
	}
	schema := string(c.tool.InputSchema)
	checker, ok := c.checkers.Get(schema)
	if !ok {
		checker = arguments.New(schema)
		c.checkers.Add(schema, checker)
	}
	c.Args, err = checker.Check(c.Args)
	return err
}

// identity is the same for calls that differ only in spacing and the order of keys.
func (c *calling) identity() uint64 {
	value, _ := arguments.Decode(c.Args) // they have been checked
	return maphash.Comparable(c.seed, [3]string{c.tool.server, c.tool.Name, string(arguments.Encode(value))})
}

func (c *calling) send() activity.Outcome {
	hooks, refused := c.client.hooks(c.back, c.meta), false
	hooks.Admit = func(t backend.Tool) error {
		err := c.approve(t)
		refused = err != nil
		return err
	}
	raw, err := c.pool.Call(c.ctx, c.tool.server, c.tool.Name, c.Args, hooks)
	if err != nil {
		if c.result = result.Failure(err.Error()); refused || errors.Is(err, backend.ErrHeld) {
			return activity.Denied
		}
		return activity.Failed
	}
	c.result = result.Parse(raw)
	for _, uri := range c.result.Links() {
		c.links.Add(uri, c.tool.server)
	}
	if c.result.IsError {
		return activity.ToolError
	}
	return activity.Succeeded
}
