package gateway_test

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp"
	"github.com/sextant/sextant/mcp/gateway"
	"github.com/sextant/sextant/mcp/gateway/internal/gatewaytest"
)

func TestMain(m *testing.M) {
	gatewaytest.ServeIfAsked()
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

var tokenizer, _ = assemble.NewTokenizer("")

type settings = map[string]any

// process is one Sextant, wired as the command wires it.
type process struct {
	testing.TB
	*gatewaytest.Client
	dir     string
	pool    *backend.Pool
	gateway *gateway.Gateway
	server  *mcp.Server
	heard   *recorder
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load reads a config that, unless told otherwise, has one backend, "fake".
func load(t testing.TB, dir string, s settings) *config.Config {
	all := settings{"index_dir": dir, "mcpServers": settings{"fake": gatewaytest.Entry()}}
	maps.Copy(all, s)
	text, _ := json.Marshal(all)
	file := filepath.Join(t.TempDir(), "config.json")
	must(t, os.WriteFile(file, text, 0o600))
	c, err := config.Load(file)
	must(t, err)
	return c
}

func start(t *testing.T, s settings) *process {
	t.Parallel()
	return startIn(t, t.TempDir(), s)
}

func startIn(t testing.TB, dir string, s settings) *process {
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: dir})
	must(t, err)
	p := &process{TB: t, dir: dir, pool: backend.New(backend.Options{Catalog: c}), heard: &recorder{}}
	p.pool.Configure(load(t, dir, s))
	_, err = p.pool.Sync(t.Context()) // so that no test depends on how fast they start
	must(t, err)
	p.gateway = gateway.New(gateway.Options{Pool: p.pool, Catalog: c, Tokenizer: tokenizer, Observer: p.heard})
	p.server = mcp.New(query.New(c, tokenizer).WithTools(p.gateway.Callable), mcp.Options{Gateway: p.gateway})
	t.Cleanup(func() {
		p.server.Close()
		p.gateway.Close()
		p.pool.Close()
		must(t, c.Close())
	})
	p.Client = p.connect("test")
	return p
}

func (p *process) pipes() (io.WriteCloser, io.ReadCloser) {
	serverIn, to := io.Pipe()
	from, serverOut := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = p.server.ServeStdio(context.Background(), serverIn, serverOut)
		serverOut.Close()
	})
	p.Cleanup(func() {
		to.Close()
		serving.Wait()
	})
	return to, from
}

func (p *process) connect(name string) *gatewaytest.Client {
	to, from := p.pipes()
	return gatewaytest.Connect(p.TB, name, to, from)
}

// expect calls a tool, whose text must match each pattern but those that start with "!".
func (p *process) expect(tool, args string, patterns ...string) string {
	p.Helper()
	text := p.Ask(tool, args)
	for _, pattern := range patterns {
		wanted := pattern[0] != '!'
		if !wanted {
			pattern = pattern[1:]
		}
		if regexp.MustCompile("(?s)"+pattern).MatchString(text) != wanted {
			p.Errorf("%s %.200s: matching %q is not %v in:\n%.3000s", tool, args, pattern, wanted, text)
		}
	}
	return text
}

type recorder struct {
	searches []activity.Search
	calls    []activity.Call
}

func (r *recorder) Searched(s activity.Search) { r.searches = append(r.searches, s) }
func (r *recorder) Called(c activity.Call)     { r.calls = append(r.calls, c) }

func (r *recorder) Hot() []string { return nil }

func (r *recorder) Suggest(s activity.Search) []string {
	if s.Query == "ledger" {
		return []string{"Often followed by echo."}
	}
	return nil
}
