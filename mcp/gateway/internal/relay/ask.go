package relay

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Capabilities are those that the client has declared.
func (c *Call) Capabilities() *sdk.ClientCapabilities {
	if c != nil {
		if capabilities := c.turn.Load().req.ClientCapabilities(); capabilities != nil {
			return capabilities
		}
	}
	return &sdk.ClientCapabilities{}
}

// CanElicit reports whether the client can put a question to its user.
func (c *Call) CanElicit() bool { return c.Capabilities().Elicitation != nil }

// HasRoots reports whether the client can say which folders it has open.
func (c *Call) HasRoots() bool { return c.Capabilities().RootsV2 != nil } //nolint:staticcheck // servers still ask

// Resumable reports whether the client is asked by answering its request, and so only during the call.
func (c *Call) Resumable() bool { return c != nil && c.questions != nil }

// WantsProgress reports whether the client asked to be told of progress.
func (c *Call) WantsProgress() bool {
	return c != nil && c.turn.Load().req.Params.GetProgressToken() != nil
}

// Progress tells the client, under its own token, how far the call has come.
func (c *Call) Progress(p *sdk.ProgressNotificationParams) {
	if t := c.turn.Load(); t.ctx.Err() == nil {
		if p.ProgressToken = t.req.Params.GetProgressToken(); p.ProgressToken != nil {
			_ = t.req.Session.NotifyProgress(t.ctx, p) // a client that has gone cancels the call
		}
	}
}

// Elicit puts a question to the client's user.
func (c *Call) Elicit(ctx context.Context, p *sdk.ElicitParams) (*sdk.ElicitResult, error) {
	if !c.CanElicit() {
		return nil, errors.New("the client does not support elicitation")
	}
	return ask(ctx, c, p, (*sdk.ServerSession).Elicit)
}

// Roots are the folders that a client has open.
type Roots = []*sdk.Root //nolint:staticcheck // servers still ask

// Roots asks the client for them. A client that has a session can be asked after the call, too.
//
//nolint:staticcheck // servers still ask
func (c *Call) Roots(ctx context.Context) (Roots, error) {
	result, err := ask(ctx, c, &sdk.ListRootsParams{}, (*sdk.ServerSession).ListRoots)
	if err != nil {
		return nil, err
	}
	return result.Roots, nil
}

func ask[P sdk.InputRequest, R sdk.InputResponse](
	ctx context.Context, c *Call, params P, direct func(*sdk.ServerSession, context.Context, P) (R, error),
) (none R, err error) {
	if !c.Resumable() {
		// The request's own context routes the question to the stream that the client is reading.
		t := c.turn.Load()
		if t.ctx.Err() != nil {
			return direct(t.req.Session, ctx, params)
		}
		within, cancel := context.WithCancel(t.ctx)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		return direct(t.req.Session, within, params)
	}
	q := question{params, make(chan sdk.InputResponse, 1)}
	for questions := c.questions; ; questions = nil {
		select {
		case questions <- q:
		case reply := <-q.reply:
			if reply, ok := reply.(R); ok {
				return reply, nil
			}
			return none, errors.New("the client sent no reply to the question")
		case <-c.ended:
			return none, errors.New("the call has ended")
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}
