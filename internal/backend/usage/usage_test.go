package usage

import (
	"context"
	"fmt"
	"hash/crc32"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/search"
)

// process is a recorder on a data folder that has the backend "s".
type process struct {
	*Recorder
	t        testing.TB
	settings *config.Config
	now      time.Time
}

func open(t testing.TB, dir string, embedder search.Embedder) *process {
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: dir, Search: search.Options{Embedder: embedder}})
	p := &process{t: t, now: time.Now().Add(-time.Hour), settings: &config.Config{}}
	p.check(err)
	t.Cleanup(func() { _ = c.Close() }) // some tests have closed it
	p.settings.DataDir, p.settings.Backends = dir, []config.Backend{{Name: "s"}}
	p.settings.Usage = config.Usage{Analytics: true, RetentionDays: 30, HotCacheSize: 2, ChainIndexing: true, ChainMinOccurrences: 3, TopChains: 5, LogCalls: true}
	p.Recorder = New(c, func() *config.Config { return p.settings }, slog.New(slog.DiscardHandler))
	var listing backend.Listing
	for _, name := range strings.Fields("read edit commit push deploy notify") {
		listing.Tools = append(listing.Tools, backend.Tool{Name: name, Description: "Does " + name + " on a project"})
	}
	_, err = c.Commit(t.Context(), ingest.Import{Batch: backend.Batch(&p.settings.Backends[0], listing)})
	p.check(err)
	return p
}

func (p *process) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) want(what string, got, want any) {
	p.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		p.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (p *process) end(client, tool string, outcome activity.Outcome) {
	p.now = p.now.Add(time.Second)
	p.Called(activity.Call{
		Client: activity.Client{ID: client, Name: client}, Time: p.now, Duration: 20 * time.Millisecond,
		Server: "s", Tool: tool, Arguments: []string{"path"}, Outcome: outcome,
	})
}

func (p *process) call(client, tools string) {
	for tool := range strings.FieldsSeq(tools) {
		p.end(client, tool, activity.Succeeded)
	}
}

func (p *process) search(query string, hits ...string) {
	p.Searched(activity.Search{Client: activity.Client{ID: "a", Name: "a"}, Time: p.now, Query: query, Hits: hits})
}

func (p *process) stats() *Stats {
	p.t.Helper()
	p.check(p.Flush(p.t.Context()))
	p.check(p.Tidy(p.t.Context()))
	s, err := p.Stats(p.t.Context(), 0)
	p.check(err)
	return s
}

func (p *process) graph() *graph.Graph {
	p.stats()
	g, err := p.catalog.Graph(p.t.Context())
	p.check(err)
	return g
}

func (p *process) best(query string) string {
	p.check(p.Flush(p.t.Context()))
	p.check(p.catalog.Embed(p.t.Context(), nil))
	results, err := p.catalog.Search(p.t.Context(), search.Query{Text: query, Types: []string{"tool"}})
	if p.check(err); len(results.Hits) == 0 {
		return ""
	}
	return results.Hits[0].URN
}

func TestProcessesShareTheirCounts(t *testing.T) {
	dir := t.TempDir()
	p, other := open(t, dir, nil), open(t, dir, nil)
	p.call("cursor", "read read edit")
	p.end("cursor", "made_up", activity.Unknown)
	p.search("anything")
	other.call("claude", "read push push")
	other.end("claude", "read", activity.ToolError)
	other.stats()
	s := p.stats()
	p.want("totals", []int64{s.Calls.Calls, s.Failures, s.Searches, s.EmptySearches}, []int{8, 2, 1, 1})
	p.want("tools", len(s.Tools), 3)
	p.want("hot", s.Hot, []string{"s:read", "s:push"})
	c := s.Tools[0].Clients[0]
	p.want("a client", []any{s.Tools[0].Name, c.Name, c.Calls, c.Arguments, c.LastUsed.Unix()}, []any{"s:read", "claude", 2, "map[path:2]", other.now.Unix()})
	if math.Abs(s.P95-20) > 2 {
		t.Errorf("p95 of calls of 20 ms is %v", s.P95)
	}
	p.settings.Backends[0].DenyTools = []string{"read"}
	p.want("hot, of those allowed", p.stats().Hot, []string{"s:push", "s:edit"})
}

func TestRetention(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	p.settings.RetentionDays, p.now = 0, time.Now().AddDate(0, 0, -40)
	p.call("a", "read edit read edit read edit")
	p.now = time.Now()
	p.call("a", "push")
	p.want("kept for ever", []any{p.stats().Calls.Calls, len(p.stats().Chains)}, "[7 1]")
	p.settings.RetentionDays = 30
	p.stats()
	p.settings.RetentionDays = 0
	p.want("deleted", []any{p.stats().Calls.Calls, p.graph().Lookup("chain:s:read+s:edit") == graph.None}, "[1 true]")
}

func TestNothingIsRecordedWhenOff(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	p.settings.Analytics = false
	p.search("ship it", "s:push")
	p.call("a", "push read push read push read")
	p.Bypassed("a", "s", "push", "log")
	p.settings.Analytics = true
	s := p.stats()
	_, err := os.Stat(p.settings.CallLogPath())
	p.want("recorded", []any{s.Calls.Calls, s.Searches, s.Bypasses, s.Lessons, len(s.Chains), err == nil}, "[0 0 0 0 0 false]")
}

func TestChains(t *testing.T) {
	for _, c := range []struct{ name, calls, want string }{
		{"too seldom", "read edit read edit", ""},
		{"only the whole, and no rotation", strings.Repeat("read edit commit ", 6), "s:read+s:edit+s:commit"},
		{"polling is one step", strings.Repeat("push deploy deploy deploy ", 3), "s:push+s:deploy"},
		{"one tool is no chain", strings.Repeat("read ", 9), ""},
		{"a part that is common alone", strings.Repeat("read edit commit | read edit | ", 3), "s:read+s:edit s:read+s:edit+s:commit"},
		{"a pause ends a run", strings.Repeat("read | edit | ", 4), ""},
		{"five at most", strings.Repeat("read edit commit push deploy notify | ", 3), "s:read+s:edit+s:commit+s:push+s:deploy s:edit+s:commit+s:push+s:deploy+s:notify"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := open(t, t.TempDir(), nil)
			for task := range strings.SplitSeq(c.calls, "|") {
				p.call("a", task)
				p.now = p.now.Add(sameTask + time.Second)
			}
			var got []string
			for _, chain := range p.stats().Chains {
				got = append(got, strings.TrimPrefix(chain.URN, "chain:"))
			}
			p.want("chains", strings.Join(got, " "), c.want)
		})
	}
}

func TestAChainIsAnEntityThatMakesOneRevision(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	start := p.graph().Revision()
	for range 8 {
		for _, tool := range []string{"read", "edit", "commit"} {
			p.call("a", tool)
			p.call("b", "notify") // another client's calls are no part of it
			p.stats()
		}
		if p.stats().Calls.Calls == 18 {
			start = p.graph().Revision()
		}
	}
	g := p.graph()
	id := g.Lookup("chain:s:read+s:edit+s:commit")
	p.want("revisions since it was found", g.Revision()-start, 0)
	p.want("entity", []any{g.Type(id), len(g.Links(id)), g.Edge(id, g.Links(id)[0]).Type}, "[chain 3 uses]")

	suggested := func(hits ...string) int { return len(p.Suggest(activity.Search{Hits: hits})) }
	p.want("suggestions", []int{suggested("s:read"), suggested("s:push", "s:edit"), suggested("s:push"), suggested()}, "[1 1 0 0]")
	p.settings.TopChains = 0
	p.want("with no top chains", []int{suggested("s:read"), suggested("s:push", "s:edit")}, "[1 0]")

	_, err := p.catalog.Commit(t.Context(), ingest.Import{Batch: graph.Batch{Origin: backend.URN("s")}})
	p.check(err)
	p.want("entities once its tools have gone", p.graph().Counts().Entities, 0)
}

func TestLessons(t *testing.T) {
	dir := t.TempDir()
	p := open(t, dir, nil)
	const query = "project: make it live"
	p.call("a", "deploy edit read") // a client's first call of a tool is a revision
	p.call("b", "read")
	revision := p.graph().Revision()
	p.search(query, "s:read", "s:deploy")
	p.end("a", "read", activity.ToolError)
	p.call("b", "read")
	p.want("lessons from a failure or another client", p.stats().Lessons, 0)
	p.call("a", "deploy edit")
	p.want("learned", []any{p.best(query), p.best("going live"), p.stats().Lessons, p.graph().Revision()}, []any{"tool:s:deploy", "", 1, revision})
	p.want("in another process", open(t, dir, nil).best("make live"), "tool:s:deploy")

	for _, want := range []string{"", "tool:s:notify"} { // a tool that was not offered takes two times
		p.search("ping everybody")
		p.call("a", "notify")
		p.want("a guess", p.best("ping everybody"), want)
	}
	p.check(p.Reset(t.Context()))
	p.want("after a reset", []any{p.best("make live"), p.stats().Calls.Calls}, "[ 0]")
}

func TestAPopularToolKeepsToItsShare(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	for i := range 200 {
		p.search(fmt.Sprint("project thing ", i), "s:read")
		p.call("a", "read")
	}
	p.want("lessons", p.stats().Lessons, 32)
	p.want("another tool", p.best("commit the project"), "tool:s:commit")
}

// synonyms is a model that knows that two words mean the same.
type synonyms struct {
	dimensions int
	queries    atomic.Int64
}

func (s *synonyms) ID() string                    { return fmt.Sprint("synonyms", s.dimensions) }
func (s *synonyms) Prepare(context.Context) error { return nil }
func (s *synonyms) Ready() bool                   { return true }

func (s *synonyms) Query(ctx context.Context, text string) ([]float32, error) {
	s.queries.Add(1)
	vectors, err := s.Documents(ctx, []string{text})
	return vectors[0], err
}

func (s *synonyms) Documents(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vector := make([]float32, s.dimensions)
		for word := range strings.FieldsSeq(strings.ReplaceAll(text, "launch", "rollout")) {
			vector[crc32.ChecksumIEEE([]byte(word))%uint32(s.dimensions)]++
		}
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func TestLessonsOutliveARestartAndAModel(t *testing.T) {
	dir := t.TempDir()
	for i, run := range []struct{ dimensions, embedded int }{{256, 1}, {256, 0}, {384, 1}} {
		model := &synonyms{dimensions: run.dimensions}
		p := open(t, dir, model)
		if i == 0 {
			p.want("before", p.best("launch"), "")
			model.queries.Store(0)
			p.search("rollout", "s:deploy")
			p.call("a", "deploy")
		}
		p.want(fmt.Sprint("run ", i), []any{p.best("launch"), model.queries.Load() - 1}, []any{"tool:s:deploy", run.embedded})
		p.check(p.catalog.Close())
	}
}

func TestValuesInAQueryAreNotKept(t *testing.T) {
	got := teachable("mail ops@example.com the s3 log at https://example.com/x with sk-4f9a77c1d2e3 token=abc")
	if got != "mail the s3 log at with" {
		t.Errorf("kept %q", got)
	}
}

func TestTheLogRotates(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	p.settings.CallLog = filepath.Join(t.TempDir(), "log")
	p.check(os.WriteFile(p.settings.CallLog, nil, 0o600))
	p.check(os.Truncate(p.settings.CallLog, maxLog))
	p.search("private words", "s:read")
	p.call("a", "read")
	p.stats()
	text, err := os.ReadFile(p.settings.CallLog)
	p.check(err)
	lines := slices.Collect(strings.Lines(string(text)))
	if _, err := os.Stat(p.settings.CallLog + ".1"); err != nil || len(lines) != 2 ||
		strings.Contains(lines[0], "private") || !strings.Contains(lines[1], `"tool":"read","arguments":["path"],"outcome":"ok"`) {
		t.Errorf("%v\n%s", err, text)
	}
}

// BenchmarkCalled includes each call's share of the flushes.
func BenchmarkCalled(b *testing.B) {
	p := open(b, b.TempDir(), nil)
	for b.Loop() {
		p.call("a", "read")
	}
}
