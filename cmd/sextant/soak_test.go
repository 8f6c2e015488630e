package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

var newNames = flag.Int("names", 10, "names that each of BenchmarkSoak's imports uses for the first time")

const soakTables = 2000

// soak is two servers on one data folder, and the work that they are given.
type soak struct {
	*user
	random          *rand.Rand
	urls            [2]string // of the index's owner, and of a server that has to ask it
	config, watched string
	revision        int64
	calls           int
	died            time.Time
}

// BenchmarkSoak gives two servers a round of mixed work each second, for as long
// as -benchtime says, and fails unless what they hold stays flat. See make soak.
func BenchmarkSoak(b *testing.B) {
	dir := b.TempDir()
	s := &soak{user: newUser(b), random: rand.New(rand.NewPCG(1, 1)), config: filepath.Join(dir, "mcp.json"), watched: filepath.Join(dir, "watched.jsonl")}
	s.embedCheaply()
	s.env = append(s.env, "SEXTANT_CONFIG="+s.config, "TG_LOOP_GUARD=0")
	s.configure(0)
	s.run(chain("base", soakTables), "ingest", "-")
	s.check(os.WriteFile(s.watched, []byte(chain("watched", 2)), 0o600))
	log, err := os.Create(filepath.Join(b.ArtifactDir(), "servers.log"))
	s.check(err)
	b.Cleanup(func() { log.Close() })
	for i := range s.urls {
		server := s.command("sextant", "serve", "--port=0", "--json", "--watch", s.watched)
		server.Stderr = log
		s.urls[i], err = start(server)
		s.check(err)
		b.Cleanup(func() { s.check(stop(server)) })
		s.embedded(s.urls[i])
	}
	lasting := s.connect(&sdk.SSEClientTransport{Endpoint: s.urls[0] + "/mcp"})

	var samples [2][]holdings
	rounds := 0
	for tick := time.Tick(time.Second); b.Loop(); rounds++ {
		s.round(rounds, lasting)
		<-tick
		for i, url := range s.urls {
			samples[i] = append(samples[i], readHoldings(s.send("GET", url+"/metrics", "")))
		}
		if rounds%60 == 0 {
			fmt.Printf("round %d: owner %v, other %v\n", rounds, samples[0][rounds], samples[1][rounds])
		}
	}
	b.ReportMetric(float64(s.calls), "calls")
	for i, server := range []string{"owner", "other"} {
		judge(b, server, samples[i], *newNames*rounds/2)
	}
}

// configure writes the config. Another edition restarts the backend.
func (s *soak) configure(edition int) {
	text, err := json.Marshal(object{"mcpServers": object{"repeater": object{"command": "repeater", "env": object{"EDITION": fmt.Sprint(edition)}}}})
	s.check(err)
	s.check(os.WriteFile(s.config+".new", text, 0o600))
	s.check(os.Rename(s.config+".new", s.config))
}

func (s *soak) send(method, url, body string) string {
	s.calls++
	status, reply, err := request(method, url, body)
	if s.check(err); status != 200 {
		s.t.Fatalf("%s %s: %d %s", method, url, status, reply)
	}
	return reply
}

func (s *soak) ask(session *sdk.ClientSession, tool string, args object, want string) {
	s.calls++
	if got := s.call(session, tool, args); !strings.Contains(got, want) {
		s.t.Errorf("%s %v lacks %q:\n%.500s", tool, args, want, got)
	}
}

func (s *soak) round(n int, lasting *sdk.ClientSession) {
	url, table := s.urls[n%2], s.random.IntN(soakTables)
	urn, name := fmt.Sprint("table:base/", table), fmt.Sprint("t", table)
	reworded := func(tag string) string {
		return strings.ReplaceAll(chain(tag, 20), "durable", fmt.Sprint("edition ", n))
	}
	s.send("POST", url+"/v1/batch?origin=changing", reworded("changing"))
	s.revision = gjson.Get(s.send("POST", url+"/v1/batch?origin=passing", chain(fmt.Sprint("passing", n), max(*newNames, 2))), "revision").Int()
	s.send("GET", url+"/v1/entities?limit=20", "")
	if n%10 == 5 {
		s.check(os.WriteFile(s.watched, []byte(reworded("watched")), 0o600))
	}

	var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: url + "/mcp"}
	if n%3 == 0 {
		transport = &sdk.SSEClientTransport{Endpoint: url + "/mcp"}
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "soak"}, nil).Connect(s.t.Context(), transport,
		&sdk.ClientSessionOptions{ProtocolVersion: []string{"2024-11-05", "2025-06-18", ""}[n%3]})
	s.check(err)
	defer session.Close()
	s.ask(lasting, "get_context", object{"urn": urn}, urn)
	s.ask(session, "search_entities", object{"text": name, "mode": "hybrid"}, urn)
	s.ask(session, "impact", object{"urn": urn, "as_of": fmt.Sprint(max(1, s.revision-s.random.Int64N(20)))}, "table:base/")
	s.ask(session, "assemble_context", object{"query": fmt.Sprint("why is ", name, " stale on day ", n), "intent": "debug", "seed_urns": urn}, urn)
	s.ask(session, "what_changed", object{"since": fmt.Sprint(s.revision - 1)}, "passing")
	s.ask(session, "remember", object{"urn": fmt.Sprint("table:base/", n%20), "title": "Checked", "body": fmt.Sprint("Reading ", n)}, "revision")
	s.ask(session, "search_capabilities", object{"query": fmt.Sprint("repeat a text ", n%50)}, "repeater:repeat")
	repeat := func(times int) object {
		return object{"tool": "repeater:repeat", "args": object{"text": fmt.Sprint("echo ", n, " "), "times": times}}
	}
	s.ask(session, "call_tool", repeat(1+n%5/4*5000), fmt.Sprint("echo ", n)) // each fifth is long enough to be spilled
	switch {
	case time.Since(s.died) > 70*time.Second: // a backend that dies twice in a minute is left down
		s.ask(session, "call_tool", repeat(-1), "repeater")
		s.died = time.Now()
	case n%15 == 0:
		s.configure(n)
	}
}

// holdings are a process's live heap and resident memory in MB, its goroutines and its file handles.
type holdings [4]float64

func (h holdings) String() string {
	return fmt.Sprintf("%.1f MB of heap, %.0f MB resident, %.0f goroutines, %.0f handles", h[0], h[1], h[2], h[3])
}

func readHoldings(metrics string) holdings {
	value := func(name string) (v float64) {
		_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
		_, _ = fmt.Sscan(rest, &v) // judge notices one that is missing
		return v
	}
	live := value("go_memstats_next_gc_bytes") / (1 + value("go_gc_gogc_percent")/100)
	return holdings{live / 1e6, value("process_resident_memory_bytes") / 1e6, value("go_goroutines"), value("process_open_fds")}
}

// judge compares the medians of the second and the last quarter of a run, by when caches have filled.
// Only the names that came between them may have added anything.
func judge(b *testing.B, server string, samples []holdings, names int) {
	n := len(samples)
	if n < 8 {
		b.Skip("too short to judge; use -benchtime 20m")
	}
	median := func(samples []holdings, i int) float64 {
		return slices.SortedFunc(slices.Values(samples), func(a, b holdings) int { return cmp.Compare(a[i], b[i]) })[len(samples)/2][i]
	}
	forNames := float64(names) * 300 / 1e6
	for i, unit := range []string{"heap-MB", "resident-MB", "goroutines", "handles"} {
		early, late := median(samples[n/4:n/2], i), median(samples[n*3/4:], i)
		b.ReportMetric(early, server+"-early-"+unit)
		b.ReportMetric(late, server+"-late-"+unit)
		// The collector lets a small heap grow fivefold.
		if allowed := (holdings{early/20 + forNames, early/10 + 5*forNames, 3, 3})[i]; early == 0 || late > early+allowed {
			b.Errorf("%s: %s went from %.1f to %.1f", server, unit, early, late)
		}
	}
}
