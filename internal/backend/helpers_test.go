package backend

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/config"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv("FAKE"); dir != "" {
		runFake(dir)
		return
	}
	if file := os.Getenv("FAKE_GATEWAY"); file != "" {
		runGateway(file)
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Unsetenv(childVariable)
	os.Exit(m.Run())
}

// runGateway is a process with a backend and a grandchild, which waits to be killed.
func runGateway(file string) {
	ctx := context.Background()
	c, err := config.Load(file)
	if err != nil {
		panic(err)
	}
	store, err := catalog.Open(ctx, catalog.Options{Dir: filepath.Dir(file)})
	if err != nil {
		panic(err)
	}
	p := New(Options{Catalog: store})
	p.Configure(c)
	if _, err := p.Call(ctx, "f", "spawn", nil, Hooks{}); err != nil {
		panic(err)
	}
	go p.Call(ctx, "f", "freeze", nil, Hooks{}) //nolint:errcheck // so that closing its input does not end it
	time.Sleep(200 * time.Millisecond)
	fmt.Println("ready")
	time.Sleep(time.Minute)
}

type object = map[string]any

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("want an error with %q, got %v", part, err)
		}
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.WriteFile(path+".new", []byte(text), 0o600))
	check(t, os.Rename(path+".new", path))
}

// folder is a fake backend's.
type folder string

func newFake(t testing.TB, tools string) folder {
	f := folder(t.TempDir())
	write(t, f.path("tools"), tools)
	return f
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) entry(more ...object) object {
	self, _ := os.Executable()
	env := object{"FAKE": string(f)}
	entry := object{"command": self}
	for _, m := range more {
		maps.Copy(entry, m)
	}
	if extra, ok := entry["env"].(object); ok {
		maps.Copy(env, extra)
	}
	entry["env"] = env
	return entry
}

// logged returns the rest of each line of the log that has a prefix.
func (f folder) logged(prefix string) (found []string) {
	text, _ := os.ReadFile(f.path("log"))
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			found = append(found, strings.TrimSpace(rest))
		}
	}
	return found
}

func (f folder) starts() int { return len(f.logged("start")) }

// rig is a pool with a real catalog and config file.
type rig struct {
	*Pool
	t          testing.TB
	data, file string
}

func newRig(t testing.TB, backends object, settings ...object) *rig {
	r := openRig(t, t.TempDir(), filepath.Join(t.TempDir(), "config.json"))
	r.configure(backends, settings...)
	return r
}

func openRig(t testing.TB, data, file string) *rig {
	store, err := catalog.Open(t.Context(), catalog.Options{Dir: data})
	check(t, err)
	p := New(Options{Catalog: store, LoginDir: filepath.Join(data, "logins"), Reload: func() (*config.Config, error) { return config.Load(file) }})
	p.timing.tick = 10 * time.Millisecond
	t.Cleanup(func() {
		p.Close()
		check(t, store.Close())
	})
	return &rig{p, t, data, file}
}

func (r *rig) save(backends object, settings ...object) {
	all := object{"backends": backends}
	for _, s := range settings {
		maps.Copy(all, s)
	}
	write(r.t, r.file, encode(all))
}

func (r *rig) configure(backends object, settings ...object) {
	r.save(backends, settings...)
	c, err := config.Load(r.file)
	check(r.t, err)
	r.Configure(c)
}

func (r *rig) run() { r.spawn(func() { r.Run(context.Background()) }) }

func (r *rig) try(name, tool, args string) (string, error) {
	result, err := r.Call(r.t.Context(), name, tool, json.RawMessage(args), Hooks{Abilities: allAbilities})
	return string(result), err
}

func (r *rig) call(name, tool, args string) string {
	r.t.Helper()
	result, err := r.try(name, tool, args)
	check(r.t, err)
	return result
}

func (r *rig) sync() []Synced {
	r.t.Helper()
	outcomes, err := r.Sync(r.t.Context())
	check(r.t, err)
	return outcomes
}

// status returns the first backend's.
func (r *rig) status() Status {
	statuses, err := r.Statuses(r.t.Context())
	check(r.t, err)
	return statuses[0]
}

func (r *rig) tools(name string) string {
	tools, _ := r.Tools(r.t.Context(), name)
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (r *rig) graph() *graph.Graph {
	g, err := r.options.Catalog.Graph(r.t.Context())
	check(r.t, err)
	return g
}

func (r *rig) has(urn string) bool { return r.graph().Lookup(urn) != graph.None }
