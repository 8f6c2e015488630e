package backend

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func accept(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error) {
	return &sdk.ElicitResult{Action: "accept"}, nil
}

func rootedAt(client, uri string) Hooks {
	//nolint:staticcheck // servers still ask
	return Hooks{Client: client, Abilities: Roots, Roots: func(context.Context) ([]*sdk.Root, error) { return []*sdk.Root{{URI: uri}}, nil }}
}

func TestHooks(t *testing.T) {
	t.Parallel()
	f := newFake(t, "")
	r := newRig(t, object{"f": f.entry(object{"tool_timeouts": object{"elicitation/create": 1}})})
	expect := func(tool string, hooks Hooks, want string) {
		t.Helper()
		if got, err := r.Call(t.Context(), "f", tool, nil, hooks); !strings.Contains(string(got), want) {
			t.Errorf("%s gave %s, %v; want %s", tool, got, err, want)
		}
	}
	var steps []float64
	expect("progress", Hooks{Progress: func(p *sdk.ProgressNotificationParams) { steps = append(steps, p.Progress) }}, "{}")
	if fmt.Sprint(steps) != "[0 1 2]" {
		t.Errorf("progress was %v", steps)
	}
	expect("roots/list", Hooks{}, `{"roots":[]}`)
	expect("roots/list", rootedAt("a", "file:///a"), "file:///a")
	expect("roots/list", rootedAt("b", "file:///b"), "file:///b")
	expect("sampling/createMessage", Hooks{}, "-32601")
	expect("elicitation/create", Hooks{}, "cannot put questions")
	expect("elicitation/create", Hooks{Elicit: func(_ context.Context, q *sdk.ElicitParams) (*sdk.ElicitResult, error) {
		time.Sleep(1500 * time.Millisecond) // longer than the call may take
		return &sdk.ElicitResult{Action: "accept", Content: object{"asked": q.Message}}, nil
	}}, `"asked":"Sure?"`)

	go r.Call(t.Context(), "f", "sleep", []byte(`{"n":60000}`), Hooks{Client: "a", Elicit: accept}) //nolint:errcheck // it ends with the test
	eventually(t, "a's call", func() bool { return len(f.logged("call sleep")) == 1 })
	expect("elicitation/create", Hooks{Client: "a", Elicit: accept}, "accept")
	expect("elicitation/create", Hooks{Client: "b", Elicit: accept}, "not clear which user")
}

func TestAPageToVisitHasAnIDForOlderClients(t *testing.T) {
	var id string
	c := &caller{t.Context(), &Hooks{Elicit: func(ctx context.Context, q *sdk.ElicitParams) (*sdk.ElicitResult, error) {
		id = q.ElicitationID
		return accept(ctx, q)
	}}}
	_, err := new(link).asked(t.Context(), "elicitation/create", []byte(`{"mode":"url","message":"Log in","url":"https://example.com"}`), []any{c})
	if err != nil || id == "" {
		t.Errorf("got the id %q and %v", id, err)
	}
}
