package backend

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/sextant/sextant/internal/backend/internal/wire"
)

func TestJSONIsUntouchedBothWays(t *testing.T) {
	r := newRig(t, object{"f": newFake(t, "echo").entry()})
	got := r.call("f", "echo", "{\"z\": 9007199254740993,\n \"a\": 1.10, \"html\": \"<é>\"}")
	if want := `{"z":9007199254740993,"a":1.10,"html":"<é>"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := r.try("f", "echo", "{"); err == nil || errors.Is(err, ErrMayHaveRun) {
		t.Errorf("arguments that are not JSON gave %v", err)
	}
}

func TestBadAnswersHarmOnlyTheirCall(t *testing.T) {
	f := newFake(t, "")
	r := newRig(t, object{"f": f.entry(object{"default_timeout": 300})})
	if got := r.call("f", "junk", `{"n":1}`); got != `{"n":1}` {
		t.Errorf("after junk, got %s", got)
	}
	for _, size := range []int{64<<10 + 1, 1<<20 + 1, 50 << 20} {
		if got := r.call("f", "big", fmt.Sprintf(`{"n":%d}`, size)); len(got) != size+len(`{"text":""}`) {
			t.Errorf("got %d bytes for a text of %d", len(got), size)
		}
	}
	if long := fmt.Sprintf(`{"s":%q}`, strings.Repeat("y", 2<<20)); r.call("f", "echo", long) != long {
		t.Error("long arguments did not survive")
	}
	_, err := r.try("f", "big", fmt.Sprintf(`{"n":%d}`, wire.MaxMessage+1<<20))
	wantError(t, err, "backend f: big failed", "limit of 128 MB")
	_, err = r.try("f", "invalid", "")
	wantError(t, err, "not valid JSON")
	_, err = r.try("f", "refuse", "")
	if own, ok := errors.AsType[*jsonrpc.Error](err); !ok || own.Code != -32602 || errors.Is(err, ErrMayHaveRun) {
		t.Errorf("a refusal gave %v", err)
	}
	if r.call("f", "echo", ""); f.starts() != 1 {
		t.Errorf("it was started %d times", f.starts())
	}
}

func TestCallsShareOneProcessAndDoNotWaitForEachOther(t *testing.T) {
	f := newFake(t, "")
	r := newRig(t, object{"f": f.entry(object{"default_timeout": 300})})
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() {
			if _, err := r.Call(ctx, "f", "sleep", []byte(`{"n":600000}`), Hooks{Abilities: allAbilities}); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled call gave %v", err)
			}
		})
	}
	eventually(t, "16 calls at once", func() bool { return len(f.logged("call sleep")) == 16 })
	r.call("f", "echo", "")
	cancel()
	calls.Wait()
	eventually(t, "16 cancellations", func() bool { return len(f.logged("notifications/cancelled")) == 16 })
	if f.starts() != 1 {
		t.Errorf("it was started %d times", f.starts())
	}
}

func TestASlowCallIsNotAHungBackend(t *testing.T) {
	t.Parallel()
	f := newFake(t, "")
	r := newRig(t, object{"f": f.entry(object{"tool_timeouts": object{"sleep": 1}})})
	_, err := r.try("f", "sleep", `{"n":60000}`)
	if wantError(t, err, "no answer within 1s", "tool_timeouts"); !errors.Is(err, ErrTimeout) || !errors.Is(err, ErrMayHaveRun) {
		t.Errorf("got %v", err)
	}
	if r.call("f", "echo", ""); f.starts() != 1 || len(f.logged("call sleep")) != 1 {
		t.Errorf("%d starts and %d calls", f.starts(), len(f.logged("call sleep")))
	}
}

func TestAHungBackendIsReplacedWithoutEndingItsOtherCalls(t *testing.T) {
	t.Parallel()
	f := newFake(t, "")
	r := newRig(t, object{"f": f.entry(object{"tool_timeouts": object{"freeze": 1}})})
	r.timing.ping = 100 * time.Millisecond
	other := make(chan error)
	go func() {
		_, err := r.try("f", "sleep", `{"n":3000}`)
		other <- err
	}()
	eventually(t, "the other call", func() bool { return len(f.logged("call sleep")) == 1 })
	if _, err := r.try("f", "freeze", ""); !errors.Is(err, ErrTimeout) {
		t.Fatalf("got %v", err)
	}
	if r.call("f", "echo", ""); f.starts() != 2 {
		t.Errorf("it was started %d times", f.starts())
	}
	check(t, <-other)
}

func TestDeathRestartDownAndRecovery(t *testing.T) {
	t.Parallel()
	f := newFake(t, "die")
	r := newRig(t, object{"f": f.entry()})
	r.timing.backoff = 2 * time.Second
	_, err := r.try("f", "die", "")
	wantError(t, err, "may have run", "exit status 7", "out of memory")
	if s := r.status(); s.State != Idle || !strings.Contains(s.Error, "out of memory") || len(f.logged("call die")) != 1 {
		t.Fatalf("after one death: %+v, and %d calls", s, len(f.logged("call die")))
	}
	if r.call("f", "echo", ""); r.status().State != Running || r.status().Error != "" {
		t.Fatalf("after a restart: %+v", r.status())
	}
	_, _ = r.try("f", "die", "")
	_, err = r.try("f", "echo", "")
	if wantError(t, err, "DOWN", "out of memory"); !errors.Is(err, ErrDown) || r.status().State != Down || f.starts() != 2 || r.tools("f") != "die" {
		t.Fatalf("after two deaths: %+v, and %d starts", r.status(), f.starts())
	}
	r.run()
	eventually(t, "recovery", func() bool { return r.status().State == Running })
}

func TestBackoffDoublesAndIsForgotten(t *testing.T) {
	s := &server{pool: New(Options{})}
	var waits []time.Duration
	for range 9 {
		s.failedLocked(errors.New("no"))
		waits = append(waits, s.retryAt.Sub(s.failedAt))
	}
	if got := fmt.Sprint(waits[1:]); got != "[5s 10s 20s 40s 1m20s 2m40s 5m0s 5m0s]" {
		t.Errorf("got %s", got)
	}
	s.failedAt, s.retryAt = time.Now().Add(-time.Hour), time.Now().Add(-61*time.Second)
	if s.failedLocked(errors.New("no")); s.down {
		t.Error("a failure after a good minute made it DOWN")
	}
}

func TestFailuresToStartNameTheirCause(t *testing.T) {
	t.Parallel()
	exits, silent := newFake(t, ""), newFake(t, "")
	write(t, exits.path("broken"), "")
	write(t, silent.path("broken"), "silent")
	r := newRig(t, object{
		"exits": exits.entry(), "absent": object{"command": "no-such-program -y"}, "unset": object{"command": "${NO_SUCH}"},
		"self":    object{"command": "/usr/bin/sextant"},
		"nowhere": exits.entry(object{"cwd": "no-such-folder"}), "circle": newFake(t, `{"tools":[],"nextCursor":"a"}`).entry(),
	})
	for name, want := range map[string][]string{
		"exits":   {"could not start", "exit status 3", "\n  cannot connect with"},
		"absent":  {`"no-such-program -y" was not found`},
		"unset":   {"config.json:1", "${NO_SUCH}"},
		"self":    {"Sextant itself"},
		"nowhere": {"its folder", "no-such-folder"},
		"circle":  {"circle"},
		"other":   {`no backend "other"`, "absent, circle"},
	} {
		_, err := r.try(name, "echo", "")
		if wantError(t, err, want...); errors.Is(err, ErrMayHaveRun) {
			t.Errorf("%v", err)
		}
	}
	r.configure(object{"silent": silent.entry()}, object{"start_timeout": 2})
	_, err := r.try("silent", "echo", "")
	wantError(t, err, "no answer within 2s (start_timeout)")
}

func TestFiltersHoldForCalls(t *testing.T) {
	f := newFake(t, "read_a read_secret write_a")
	r := newRig(t, object{"f": f.entry(object{"allow_tools": []string{"read_*"}, "deny_tools": []string{"*secret*"}})})
	for _, tool := range []string{"read_secret", "write_a"} {
		if _, err := r.try("f", tool, ""); !errors.Is(err, ErrDenied) || f.starts() != 0 {
			t.Errorf("%s gave %v", tool, err)
		}
	}
	if tool, err := r.Tool(t.Context(), "f", "read_a"); err != nil || tool.Name != "read_a" {
		t.Errorf("got %v, %v", tool, err)
	}
	if _, err := r.Tool(t.Context(), "f", "read_b"); !errors.Is(err, ErrUnknown) {
		t.Errorf("got %v", err)
	}
	if r.tools("f") != "read_a" || r.has("tool:f:write_a") {
		t.Errorf("listed %s", r.tools("f"))
	}
}

func TestSecretsReachNothing(t *testing.T) {
	t.Setenv("SEXTANT_GATEWAY_AUTH_TOKEN", "hush-own")
	f := newFake(t, "echo")
	backends := object{"f": f.entry(object{
		"env": object{"API_TOKEN": "hush-env-1"}, "args": []string{"--api-key", "hush-arg-2", "postgres://app:hush-url-3@db/shop"},
	})}
	r := newRig(t, backends)
	log := &strings.Builder{}
	r.options.Log = slog.New(slog.NewTextHandler(log, nil))
	_, refusal := r.try("f", "refuse", "")
	own, _ := errors.AsType[*jsonrpc.Error](refusal)
	shown := []any{refusal, own, r.call("f", "complain", ""), Show(&r.Config().Backends[0])}
	if env := r.call("f", "env", ""); strings.Contains(env, "hush-own") || !strings.Contains(env, "hush-env-1") {
		t.Error("the backend has our token, or lacks its own")
	}
	write(t, f.path("broken"), "")
	_, _ = r.try("f", "die", "")
	_, err := r.try("f", "echo", "")
	wantError(t, err, `cannot connect with REDACTED and ["--api-key" "REDACTED" "postgres://app:REDACTED@db/shop"]`)
	g := r.graph()
	shown = append(shown, r.status(), log, encode(g.Asserted("backend:f")), noteOf(g, "f"))
	if text := fmt.Sprint(shown...); strings.Contains(text, "hush") {
		t.Error(text)
	}
}

func BenchmarkCall(b *testing.B) {
	r := newRig(b, object{"f": newFake(b, "echo").entry()})
	r.call("f", "echo", "")
	b.ReportAllocs()
	for b.Loop() {
		r.call("f", "echo", `{"text":"hello"}`)
	}
}
