package backend

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend/internal/wire"
)

// callAsTask runs a tool that takes no plain call, as revision 2025-11-25 describes, and waits for its result.
func (l *link) callAsTask(ctx context.Context, r wire.Request) (json.RawMessage, error) {
	r.Params = maps.Clone(r.Params)
	r.Params["task"] = map[string]any{}
	created, err := l.Call(ctx, r)
	id := gjson.GetBytes(created, "task.taskId")
	if err != nil || !id.Exists() {
		return created, err
	}
	r.Method, r.Params, r.Schema = "tasks/result", map[string]any{"taskId": id.Str}, nil // which waits until the task has ended
	result, err := l.Call(ctx, r)
	if ctx.Err() != nil || errors.Is(err, ErrTimeout) {
		_, _ = l.Call(l.ctx, wire.Request{Method: "tasks/cancel", Params: r.Params, Timeout: 2 * time.Second}) // it may have ended
	}
	if errors.Is(err, wire.ErrUnsent) {
		return nil, errors.New(err.Error()) // the task was started, so the call must not be sent again
	}
	return result, err
}
