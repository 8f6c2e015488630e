// Package bench measures the sextant binary as a gateway, beside tool-guardian
// and Tool Compass, each behind the same client and before the same backends.
//
//	python3 -m venv peers && peers/bin/pip install tool-compass==2.5.0 tool-guardian==0.8.1
//	SEXTANT_TEST_PEERS=$PWD/peers SEXTANT_TEST_MODEL=… go test ./mcp/gateway/internal/bench -bench . -benchtime 1x
package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/internal/testkit/eval"
	"github.com/sextant/sextant/mcp/gateway/internal/gatewaytest"
)

func TestMain(m *testing.M) {
	gatewaytest.ServeIfAsked()
	os.Exit(m.Run())
}

func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return float64(times[len(times)*p/100]) / float64(time.Millisecond)
}

func timed(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}

// BenchmarkCalls takes turns between a direct call and one through the gateway,
// so that both meet the same noise.
func BenchmarkCalls(b *testing.B) {
	for _, g := range gateways(b) {
		b.Run(g.name, func(b *testing.B) {
			entry := gatewaytest.Entry()
			direct, _ := launch(b, nil, entry["command"].(string), entry["args"].([]string)...)
			c, _ := g.start(b, g.configure(b, object{"fake": entry}))
			g.settle(c)
			var alone, through []time.Duration
			for i := range 2000 {
				args := fmt.Sprintf(`{"id":%d,"tags":["a","b"],"mode":"fast"}`, 1_000_000+i)
				alone = append(alone, timed(func() { direct.Ask("echo", args) }))
				through = append(through, timed(func() {
					if got := g.call(c, "echo", args); !strings.Contains(got, fmt.Sprint(1_000_000+i)) {
						b.Fatal(got)
					}
				}))
			}
			b.ReportMetric(percentile(through, 50)-percentile(alone, 50), "added-ms-p50")
			b.ReportMetric(percentile(through, 95)-percentile(alone, 95), "added-ms-p95")
			b.ReportMetric(timed(func() {
				var calls sync.WaitGroup
				for i := range 16 {
					calls.Go(func() {
						if got := g.call(c, "sleep", fmt.Sprintf(`{"seconds":1,"n":%d}`, 7000+i)); !strings.Contains(got, fmt.Sprint(7000+i)) {
							b.Error(got)
						}
					})
				}
				calls.Wait()
			}).Seconds(), "s-for-16-calls")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func replayed(b *testing.B, catalogue string, names []string) object {
	servers := object{}
	for _, name := range names {
		servers[name] = object{
			"command": testkit.Program(b, "python3"), "env": object{"REPLAY_PAGE": "0"},
			"args": []string{testkit.Shared(b, "tools", "replay_backend.py"), catalogue, name},
		}
	}
	return servers
}

// BenchmarkSearch asks livemcp's questions about its 527 tools, then restarts.
func BenchmarkSearch(b *testing.B) {
	set := eval.Tools(b, "livemcp")
	var servers, names []string
	urns := map[string]string{}
	for _, e := range set.Records.Entities {
		server := e.Properties.Get("server")
		servers = append(servers, server)
		for _, name := range []string{server + ":" + e.Name, server + "." + e.Name} {
			names, urns[name] = append(names, regexp.QuoteMeta(name)), e.URN
		}
	}
	named := regexp.MustCompile(strings.Join(names, "|"))
	named.Longest()
	for _, g := range gateways(b) {
		b.Run(g.name, func(b *testing.B) {
			dir := g.configure(b, replayed(b, testkit.Shared(b, "data", "retrieval", "livemcp", "tools.jsonl"), servers))
			c, stop := g.start(b, dir)
			g.settle(c)
			var times []time.Duration
			var nDCG float64
			for _, q := range set.Questions {
				var answer string
				times = append(times, timed(func() { answer = g.search(c, q.Query) }))
				var ranked []string
				for _, name := range named.FindAllString(answer, -1) {
					if !slices.Contains(ranked, urns[name]) {
						ranked = append(ranked, urns[name])
					}
				}
				nDCG += q.NDCG(ranked, 10) / float64(len(set.Questions))
			}
			stop()
			b.ReportMetric(nDCG, "nDCG@10")
			b.ReportMetric(percentile(times, 50), "search-ms-p50")
			b.ReportMetric(timed(func() {
				c, _ = g.start(b, dir)
				if answer := g.search(c, "get the current stock price"); !named.MatchString(answer) {
					b.Error(answer)
				}
			}).Seconds(), "s-to-first-search")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkTenThousandTools gives 19 servers livemcp's tools, each with a description of its own.
func BenchmarkTenThousandTools(b *testing.B) {
	set := eval.Tools(b, "livemcp")
	teams := strings.Fields("sales support finance legal design growth mobile search billing payroll security research marketing logistics platform quality hiring retail travel")
	var catalogue []byte
	for _, team := range teams {
		for _, e := range set.Records.Entities {
			start := []rune(e.Description)
			line, _ := json.Marshal(object{
				"server": team, "name": e.Properties.Get("server") + "_" + e.Name,
				"description": string(start[:min(60, len(start))]) + " For " + team + ".", "inputSchema": json.RawMessage(e.Properties.Get("input_schema")),
			})
			catalogue = append(append(catalogue, line...), '\n')
		}
	}
	file := filepath.Join(b.TempDir(), "tools.jsonl")
	check(b, os.WriteFile(file, catalogue, 0o600))
	g := sextant(b)
	c, _ := g.start(b, g.configure(b, replayed(b, file, teams)))
	b.ReportMetric(timed(func() { g.settle(c) }).Seconds(), "s-to-embed")
	if listed := c.Ask("list_capabilities", `{}`); !strings.HasPrefix(listed, "# 10,013 tools") {
		b.Fatalf("%.300s", listed)
	}
	var times []time.Duration
	for _, q := range set.Questions {
		times = append(times, timed(func() { g.search(c, q.Query) }))
	}
	b.ReportMetric(percentile(times, 50), "search-ms-p50")
	b.ReportMetric(percentile(times, 95), "search-ms-p95")
	b.ReportMetric(0, "ns/op")
}
