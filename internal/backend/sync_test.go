package backend

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/adrg/xdg"
	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/internal/workspace/config"
)

func TestToolsBecomeEntities(t *testing.T) {
	f := newFake(t, `{"tools":[{"name":"b","inputSchema":true},{"description":"nameless"},7,`+
		`{"name":"a","title":"A","description":"Adds.","inputSchema":{"type": "object","maximum":9007199254740993},`+
		`"outputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}`)
	r := newRig(t, object{"f": f.entry(object{"description": "Sums."})})
	r.sync()
	g := r.graph()
	want := `{"urn":"tool:f:a","type":"tool","name":"a","description":"Adds.","source":"mcp","aliases":["f:a"],"properties":{"annotations":{"readOnlyHint":true},` +
		`"input_schema":{"type":"object","maximum":9007199254740993},"output_schema":{"type":"object"},"server":"f","title":"A"}}`
	if got := encode(g.Entity(g.Lookup("f:a"))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if links := g.Links(g.Lookup("backend:f")); len(links) != 2 || links[0].Type != "contains" || links[0].Stamp.Origin != "backend:f" {
		t.Errorf("got the edges %v", links)
	}
	live, _ := r.Listing(t.Context(), "f")
	if diff := cmp.Diff(live, Stored(g, "f")); diff != "" || !live.Tools[0].ReadOnly() || live.Tools[1].ReadOnly() {
		t.Errorf("the stored listing differs, or the hints are wrong:\n%s", diff)
	}
	if r.sync(); r.graph().Revision() != g.Revision() {
		t.Error("an unchanged list made a revision")
	}
}

func TestSyncReportsChangesAndAFailureKeepsTools(t *testing.T) {
	f := newFake(t, "a b c")
	r := newRig(t, object{"f": f.entry()})
	r.sync()
	write(t, f.path("tools"), `{"tools":[{"name":"a"},{"name":"b","description":"Uses ."},{"name":"d"}]}`)
	if diff := cmp.Diff([]Synced{{"f", 3, []string{"d"}, []string{"a"}, []string{"c"}, ""}}, r.sync()); diff != "" {
		t.Error(diff)
	}
	write(t, f.path("broken"), "")
	backends := object{"f": f.entry(object{"args": []string{"-v"}, "deny_tools": []string{"d"}})}
	r.configure(backends)
	if got := r.sync()[0]; got.Tools != 2 || !strings.Contains(got.Error, "cannot connect") || !r.has("tool:f:a") || r.has("tool:f:d") {
		t.Errorf("got %+v", got)
	}
	later := openRig(t, r.data, r.file)
	if later.configure(backends); !strings.Contains(later.status().Error, "cannot connect") || later.tools("f") != "a b" {
		t.Errorf("another process sees %+v", later.status())
	}
}

func TestANewSessionStartsOnlyWhatItMust(t *testing.T) {
	for name, c := range map[string]struct {
		settings, entry object
		starts          int
	}{
		"by default":      {nil, nil, 0},
		"start-up check":  {object{"sync_check_on_startup": true}, nil, 1},
		"a changed entry": {object{"sync_check_on_startup": false}, object{"args": []string{"-v"}}, 1},
		"no auto_sync":    {object{"auto_sync": false, "sync_check_on_startup": true}, object{"args": []string{"-v"}}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, "a")
			first := newRig(t, object{"f": f.entry()})
			first.sync()
			first.Close()
			revision := first.graph().Revision()
			r := openRig(t, first.data, first.file)
			r.configure(object{"f": f.entry(c.entry)}, c.settings)
			if r.tools("f") != "a" || f.starts() != 1 {
				t.Fatalf("listed %q after %d starts", r.tools("f"), f.starts())
			}
			r.run()
			check(t, r.Ready(t.Context()))
			eventually(t, "the check", func() bool { return c.starts == 0 || r.status().State == Running })
			if time.Sleep(300 * time.Millisecond); f.starts() != 1+c.starts || r.graph().Revision() != revision {
				t.Errorf("%d starts, and revision %d after %d", f.starts(), r.graph().Revision(), revision)
			}
		})
	}
}

func TestChangesAreNoticed(t *testing.T) {
	t.Parallel()
	f := newFake(t, "a")
	r := newRig(t, object{"f": f.entry()})
	if check(t, r.Ready(t.Context())); !r.has("tool:f:a") {
		t.Fatal("Ready returned before the tools were stored")
	}
	var seen atomic.Value
	defer r.OnChange(func() { seen.Store(r.tools("f")) })()
	write(t, f.path("tools"), "b")
	r.call("f", "announce", "")
	eventually(t, "list_changed", func() bool { return seen.Load() == "b" && !r.has("tool:f:a") })

	r.configure(object{"f": f.entry()}, object{"sync_polling_interval": 1})
	r.run()
	for _, tools := range []string{"c", "d"} {
		write(t, f.path("tools"), tools)
		eventually(t, "polling", func() bool { return seen.Load() == tools })
	}
	if f.starts() != 1 {
		t.Errorf("it was started %d times", f.starts())
	}
}

func TestABackendThatWasOnlyListedStops(t *testing.T) {
	r := newRig(t, object{"f": newFake(t, "a").entry()})
	r.timing.linger = 200 * time.Millisecond
	r.sync()
	eventually(t, "its stopping", func() bool { return r.status().State == Idle })
	r.call("f", "echo", "")
	if time.Sleep(400 * time.Millisecond); r.status().State != Running {
		t.Errorf("one that was called is %s", r.status().State)
	}
}

func TestConfigsThatShareAFolderKeepEachOthersBackends(t *testing.T) {
	both := newFake(t, "x")
	a := newRig(t, object{"a": newFake(t, "x").entry(), "both": both.entry(), "db": newFake(t, "ours").entry()})
	b := openRig(t, a.data, filepath.Join(t.TempDir(), "b.json"))
	b.configure(object{"b": newFake(t, "x").entry(), "both": both.entry(), "db": newFake(t, "theirs").entry()})
	a.sync()
	b.sync()
	if a.tools("db") != "ours" || b.tools("db") != "theirs" {
		t.Errorf("two backends of one name have %q and %q", a.tools("db"), b.tools("db"))
	}
	a.configure(object{})
	if a.sync(); a.has("backend:a") || a.has("tool:a:x") || !a.has("tool:b:x") || !a.has("tool:both:x") {
		t.Errorf("the origins are %v", a.graph().Origins())
	}
	check(t, os.Remove(b.file))
	if a.sync(); len(a.graph().Origins()) != 0 {
		t.Errorf("a deleted config left %v", a.graph().Origins())
	}
}

func TestReloadRestartsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	same, changed, added := newFake(t, "a b"), newFake(t, "a"), newFake(t, "a")
	r := newRig(t, object{"same": same.entry(), "changed": changed.entry(), "gone": newFake(t, "a").entry()})
	r.sync()
	r.run()
	underWay := make(chan error)
	go func() {
		_, err := r.try("changed", "sleep", `{"n":1000}`)
		underWay <- err
	}()
	eventually(t, "the call", func() bool { return len(changed.logged("call")) == 1 })
	r.save(object{"same": same.entry(object{"deny_tools": []string{"b"}}), "changed": changed.entry(object{"args": []string{"-v"}}), "added": added.entry()})
	eventually(t, "the reload", func() bool {
		return r.has("tool:added:a") && !r.has("tool:gone:a") && !r.has("tool:same:b") && changed.starts() == 2
	})
	check(t, <-underWay)
	write(t, r.file, "{ not JSON")
	if time.Sleep(200 * time.Millisecond); same.starts() != 1 || len(r.Names()) != 3 {
		t.Errorf("%d starts, and the backends %v", same.starts(), r.Names())
	}
}

func TestReloadWaitsForTrust(t *testing.T) {
	t.Cleanup(xdg.Reload)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	xdg.Reload()
	t.Chdir(t.TempDir())
	r := openRig(t, t.TempDir(), "sextant.json")
	r.options.Reload = func() (*config.Config, error) { return config.Load("") }
	r.run()
	for i, name := range []string{"first", "second"} {
		f := newFake(t, "a")
		r.save(object{name: f.entry()})
		if time.Sleep(300 * time.Millisecond); f.starts() != 0 || len(r.Names()) != i {
			t.Fatalf("before trust: %d starts, and the backends %v", f.starts(), r.Names())
		}
		_, err := config.Trust()
		check(t, err)
		eventually(t, "the reload", func() bool { return r.tools(name) == "a" })
	}
}
