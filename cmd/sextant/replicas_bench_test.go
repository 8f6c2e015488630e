package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/testkit"
)

var callRate = flag.Int("rate", 500, "calls a second in BenchmarkSessions")

// generated returns a file of 100,000 entities.
func generated(b *testing.B) string {
	out, err := exec.Command(testkit.Program(b, "python3"), testkit.Shared(b, "tools", "gen_graph.py"), "100000", "1").Output()
	path := filepath.Join(b.TempDir(), "catalogue.jsonl")
	if err == nil {
		err = os.WriteFile(path, out, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
	return path
}

func reportTimes(b *testing.B, name string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"p50-ms")
	b.ReportMetric(times[len(times)*95/100].Seconds()*1000, name+"p95-ms")
}

// BenchmarkLoad times the whole ingest command, indexing included, on each engine.
func BenchmarkLoad(b *testing.B) {
	file := generated(b)
	took := func(args ...string) float64 {
		began := time.Now()
		newUser(b).run("", append(args, "ingest", file)...)
		return time.Since(began).Seconds()
	}
	for b.Loop() {
		sqlite, postgres := took(), took("--database", testkit.NewCluster(b).URL)
		b.ReportMetric(sqlite, "sqlite-s")
		b.ReportMetric(postgres, "postgres-s")
		b.ReportMetric(postgres/sqlite, "ratio")
	}
}

// BenchmarkVisibility times a write from its being sent to one replica until a
// search finds it on both of the others, at 100,000 entities.
func BenchmarkVisibility(b *testing.B) {
	file, f := generated(b), newFleet(b)
	f.run("", "ingest", file, "--data", f.replicas[0].data)
	var times []time.Duration
	write := func(i int) time.Duration {
		tag, began := fmt.Sprint("written", i), time.Now()
		if r := f.send(nil, "POST", "http://"+f.replicas[i%3].address+"/v1/batch", chain(tag, 2)); r.status != 200 {
			b.Fatal(r)
		}
		for _, other := range []replica{f.replicas[(i+1)%3], f.replicas[(i+2)%3]} {
			for !strings.Contains(f.send(nil, "GET", "http://"+other.address+"/v1/search?text="+tag, "").body, `"table:`+tag+`/0"`) {
				if time.Sleep(2 * time.Millisecond); time.Since(began) > 5*time.Minute {
					b.Fatal("the write never arrived")
				}
			}
		}
		return time.Since(began)
	}
	write(0) // all three have indexed the catalogue after this
	for i := 1; b.Loop(); i++ {
		times = append(times, write(i))
	}
	reportTimes(b, "", times)
}

// sseSession is the least of an MCP client, so that the cores are left to the server.
type sseSession struct {
	sync.Mutex
	client   *http.Client
	endpoint string
	events   *bufio.Reader
}

func (s *sseSession) next() (string, error) {
	for {
		line, err := s.events.ReadString('\n')
		if data, ok := strings.CutPrefix(line, "data: "); ok || err != nil {
			return strings.TrimSpace(data), err
		}
	}
}

func (s *sseSession) send(message string) error {
	r, err := s.client.Post(s.endpoint, "application/json", strings.NewReader(`{"jsonrpc":"2.0",`+message+`}`))
	if err != nil {
		return err
	}
	if r.StatusCode != http.StatusAccepted {
		err = fmt.Errorf("the status is %s", r.Status)
	}
	r.Body.Close()
	return err
}

func (s *sseSession) call(method string, params any) error {
	s.Lock()
	defer s.Unlock()
	encoded, _ := json.Marshal(params)
	if err := s.send(fmt.Sprintf(`"id":1,"method":%q,"params":%s`, method, encoded)); err != nil {
		return err
	}
	for {
		data, err := s.next()
		switch {
		case err != nil:
			return err
		case strings.Contains(data, `"isError":true`) || gjson.Get(data, "error").Exists():
			return fmt.Errorf("%s gave %s", encoded, data)
		case gjson.Get(data, "id").Exists():
			return nil
		}
	}
}

func openSSE(u *user, client *http.Client, url string) *sseSession {
	stream, err := client.Get(url + "/mcp") //nolint:bodyclose // by the cleanup
	u.check(err)
	u.t.Cleanup(func() { stream.Body.Close() })
	s := &sseSession{client: client, events: bufio.NewReader(stream.Body)}
	path, err := s.next()
	u.check(err)
	s.endpoint = url + path
	u.check(s.call("initialize", json.RawMessage(`{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)))
	u.check(s.send(`"method":"notifications/initialized"`))
	return s
}

// mixedCall picks a call about an entity. Of a hundred, 25 are get_context, 20
// each search, impact and get_documents, 14 assemble_context and one a write.
func mixedCall(random *rand.Rand, e gjson.Result) (tool string, args map[string]any) {
	urn, name := e.Get("urn").Str, strings.ReplaceAll(e.Get("name").Str, "_", " ")
	switch n := random.IntN(100); {
	case n < 25:
		return "get_context", map[string]any{"urn": urn}
	case n < 45:
		return "search_entities", map[string]any{"text": name}
	case n < 65:
		return "impact", map[string]any{"urn": urn}
	case n < 85:
		return "get_documents", map[string]any{"urn": urn}
	case n < 99:
		return "assemble_context", map[string]any{"query": "why is " + name + " stale", "intent": "debug"}
	}
	return "remember", map[string]any{"urn": urn, "title": "Checked", "body": fmt.Sprint("Reading ", random.Int())}
}

// BenchmarkSessions spreads calls over 1,000 SSE sessions of one replica, at
// 100,000 entities. They start on a schedule, and are timed from when they were due.
func BenchmarkSessions(b *testing.B) {
	file, u := generated(b), newUser(b)
	u.env = append(u.env, "SEXTANT_DATABASE="+testkit.NewCluster(b).URL)
	u.run("", "ingest", file)
	text, err := os.ReadFile(file)
	u.check(err)
	var entities []gjson.Result
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, `{"kind":"entity"`) && !slices.Contains([]string{"team", "policy"}, gjson.Get(line, "type").Str) {
			entities = append(entities, gjson.Parse(line))
		}
	}
	server, url := u.serve()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}
	b.Cleanup(client.CloseIdleConnections)
	sessions := make([]*sseSession, 1000)
	for i := range sessions {
		sessions[i] = openSSE(u, client, url)
	}
	u.check(sessions[0].call("tools/call", json.RawMessage(`{"name":"search_entities","arguments":{"text":"warm"}}`)))

	var (
		calls sync.WaitGroup
		mu    sync.Mutex
		times []time.Duration
	)
	random, began := rand.New(rand.NewPCG(1, 1)), time.Now()
	for i := 0; b.Loop(); i++ {
		due := began.Add(time.Duration(i) * time.Second / time.Duration(*callRate))
		tool, args := mixedCall(random, entities[random.IntN(len(entities))])
		time.Sleep(time.Until(due))
		calls.Go(func() {
			if err := sessions[i%len(sessions)].call("tools/call", map[string]any{"name": tool, "arguments": args}); err != nil {
				b.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			times = append(times, time.Since(due))
		})
	}
	calls.Wait()
	reportTimes(b, "", times)
	b.ReportMetric(float64(len(times))/time.Since(began).Seconds(), "calls/s")
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid)); err == nil {
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes float64
		_, _ = fmt.Sscan(peak, &kilobytes)
		b.ReportMetric(kilobytes/1024, "peak-MB")
	}
}
