package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend/internal/wire"
)

// Call calls a tool with a JSON object of arguments (none is {}), and returns
// MCP's CallToolResult as the backend sent it. A result with isError is a result,
// though with the backend's secrets taken out. Filters are enforced, and so is
// pin_tools, without which a tool need not be listed. The timeout runs from when the backend is ready, and stops
// while the user is asked something. When ctx ends, the backend is told to cancel.
func (p *Pool) Call(ctx context.Context, name, tool string, args json.RawMessage, hooks Hooks) (json.RawMessage, error) {
	s, err := p.server(name)
	if err != nil {
		return nil, err
	}
	if err := s.permit(tool); err != nil {
		return nil, err
	}
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	result, err := s.request(ctx, tool, &hooks, wire.Request{
		Method: "tools/call", Params: map[string]any{"name": tool, "arguments": args}, Timeout: s.config().Timeout(tool),
	})
	if err == nil && gjson.GetBytes(result, "isError").Type == gjson.True {
		result = s.secrets.JSON(result)
	}
	return result, err
}

// ReadResource returns MCP's ReadResourceResult as the backend sent it.
func (p *Pool) ReadResource(ctx context.Context, name, uri string, hooks Hooks) (json.RawMessage, error) {
	return p.fetch(ctx, name, &hooks, "resources/read", map[string]any{"uri": uri})
}

// GetPrompt returns MCP's GetPromptResult as the backend sent it.
func (p *Pool) GetPrompt(ctx context.Context, name, prompt string, args map[string]string, hooks Hooks) (json.RawMessage, error) {
	params := map[string]any{"name": prompt}
	if args != nil {
		params["arguments"] = args
	}
	return p.fetch(ctx, name, &hooks, "prompts/get", params)
}

func (p *Pool) fetch(ctx context.Context, name string, hooks *Hooks, method string, params map[string]any) (json.RawMessage, error) {
	s, err := p.server(name)
	if err != nil {
		return nil, err
	}
	return s.request(ctx, method, hooks, wire.Request{Method: method, Params: params, Timeout: s.config().CallTimeout})
}

// request sends a request, which errors call what, on a second connection if it certainly did not get through on the first.
func (s *server) request(ctx context.Context, what string, hooks *Hooks, r wire.Request) (json.RawMessage, error) {
	ctx, cancel := context.WithCancel(ctx) // a question to the user ends with its call
	defer cancel()
	r.Caller, r.Progress, r.Meta, r.Capabilities = &caller{ctx, hooks}, hooks.progress(), hooks.Meta, hooks.Abilities.capabilities()
	for again := true; ; again = false {
		l, err := s.acquire(ctx, purpose{hooks: hooks})
		if err != nil {
			return nil, err
		}
		call := l.Call
		if r.Method == "tools/call" {
			err := s.admit(ctx, l, what)
			tool, listed := l.tools.Load().Tool(what)
			if err == nil && listed && hooks.Admit != nil {
				err = hooks.Admit(tool)
			}
			if err != nil {
				if s.release(l); again && errors.Is(err, wire.ErrStale) {
					continue
				}
				return nil, err
			}
			if r.Schema = tool.InputSchema; tool.NeedsTask() && !l.Stateless() {
				call = l.callAsTask
			}
		}
		l.offerRoots(ctx, hooks)
		result, err := call(ctx, r)
		if err != nil && ctx.Err() == nil {
			s.troubled(l, err)
		}
		s.release(l)
		if err == nil {
			return result, nil
		}
		if !again || !errors.Is(err, wire.ErrStale) || ctx.Err() != nil {
			return nil, s.explain(describe(what, r.Method, err))
		}
	}
}

// describe says what a request's failure means for its caller.
func describe(what, method string, err error) error {
	own, answered := errors.AsType[*jsonrpc.Error](err)
	if answered && len(own.Data) > 0 && string(own.Data) != "null" { // often the only word on what was wrong
		err = fmt.Errorf("%w: %s", err, own.Data)
	}
	if status, ok := errors.AsType[*wire.StatusError](err); ok && status.Code < 500 {
		answered = true
	}
	advice := ""
	if errors.Is(err, ErrTimeout) {
		advice = "; default_timeout or tool_timeouts in the backend's config allows longer"
	}
	if answered || method != "tools/call" || errors.Is(err, wire.ErrUnsent) || errors.Is(err, ErrLogin) {
		return fmt.Errorf("%s failed: %w%s", what, err, advice)
	}
	return fmt.Errorf("%s failed (%w, and was not sent again): %w%s", what, ErrMayHaveRun, err, advice)
}
