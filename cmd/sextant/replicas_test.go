package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	minRevision = "Sextant-Min-Revision"
	staleSince  = "Sextant-Stale-Since"
	staleNote   = "may be stale"
)

// sessions connects to a replica through the proxy: by SSE, with a streamable session, and statelessly.
func (f *fleet) sessions(r replica, headers ...string) (sessions []*sdk.ClientSession) {
	client, endpoint := f.clientOf(r, headers...), f.proxy+"/mcp"
	sessions = append(sessions, f.connect(&sdk.SSEClientTransport{Endpoint: endpoint, HTTPClient: client}))
	for _, revision := range []string{"2025-06-18", ""} {
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(f.t.Context(),
			&sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, &sdk.ClientSessionOptions{ProtocolVersion: revision})
		f.check(err)
		f.t.Cleanup(func() { session.Close() })
		if (session.ID() == "") != (revision == "") {
			f.t.Fatalf("a client of revision %q has the session %q", revision, session.ID())
		}
		sessions = append(sessions, session)
	}
	return sessions
}

// load writes and reads through the proxy until it is stopped.
type load struct {
	acknowledged sync.Map // by tag
	writes       atomic.Int64
	stop         func()
}

const loadSize = 5

func (f *fleet) startLoad() *load {
	ctx, cancel := context.WithCancel(f.t.Context())
	var clients sync.WaitGroup
	l := &load{stop: func() { cancel(); clients.Wait() }}
	f.t.Cleanup(l.stop)
	for writer := range 3 {
		clients.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				time.Sleep(20 * time.Millisecond)
				tag := fmt.Sprintf("w%di%d", writer, i)
				wrote := f.send(nil, "POST", f.proxy+"/v1/batch", chain(tag, loadSize))
				if wrote.status != 200 {
					// nginx says 502 for a write that was with the replica that died.
					if wrote.status != 502 && (wrote.status != 503 || gjson.Get(wrote.body, "error.code").Str != "unavailable") {
						f.t.Errorf("a write got %d: %s", wrote.status, wrote.body)
					}
					continue
				}
				l.acknowledged.Store(tag, true)
				l.writes.Add(1)
				read := f.send(nil, "GET", f.proxy+"/v1/context?urn=table:"+tag+"/0", "", minRevision, gjson.Get(wrote.body, "revision").Raw)
				if read.status != 200 && read.status != 503 && read.status != 0 {
					f.t.Errorf("reading %s back got %d: %s", tag, read.status, read.body)
				}
			}
		})
	}
	clients.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			// Status 0 is an answer that was cut off with its replica.
			if read := f.send(nil, "GET", f.proxy+"/v1/search?text=durable", ""); read.status != 200 && read.status != 0 {
				f.t.Errorf("a read got %d: %s", read.status, read.body)
			}
		}
	})
	return l
}

func (f *fleet) goesOn(l *load) {
	f.t.Helper()
	enough := l.writes.Load() + 15
	f.eventually("writes are acknowledged", func() bool { return l.writes.Load() >= enough })
}

func TestReplicasBehindNginxOutliveFailures(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.startProxy()
	if r := f.send(nil, "POST", f.proxy+"/v1/batch", chain("seed", loadSize)); r.status != 200 {
		t.Fatal(r)
	}
	var sessions []*sdk.ClientSession
	for _, r := range f.replicas {
		sessions = append(sessions, f.sessions(r, minRevision, "1")...)
	}
	seed := map[string]any{"urn": "table:seed/0"}
	for i, session := range sessions {
		title := fmt.Sprint("From client ", i)
		if got := f.call(session, "remember", map[string]any{"urn": seed["urn"], "title": title, "body": "Seen."}); !strings.Contains(got, fmt.Sprint("at revision ", i+2)) {
			t.Fatal(got)
		}
		f.eventually("another replica has the note", func() bool { return strings.Contains(f.call(sessions[(i+4)%9], "get_documents", seed), title) })
	}
	for header, want := range map[string]int{"10": 200, "11": 412, "-1": 400, "latest": 400} {
		if r := f.send(nil, "GET", f.proxy+"/v1/status", "", minRevision, header); r.status != want {
			t.Errorf("%s: %s got %v, want %d", minRevision, header, r, want)
		}
	}

	l := f.startLoad()
	f.goesOn(l)
	kill(f.replicas[0].Cmd)
	sessions = sessions[3:]
	f.goesOn(l)
	f.database.Crash()
	f.withoutDatabase(sessions)
	f.database.Start()
	f.goesOn(l)
	f.launch(0)
	f.await(f.replicas[0].address)
	f.goesOn(l)
	l.stop()

	for _, session := range sessions {
		f.eventually("answers are fresh again", func() bool {
			got := f.call(session, "get_context", seed)
			return strings.Contains(got, "table:seed/1") && !strings.Contains(got, staleNote)
		})
	}
	f.agree(l)
}

// withoutDatabase checks that reads go on and say so, and that writes fail clearly.
func (f *fleet) withoutDatabase(sessions []*sdk.ClientSession) {
	for _, r := range f.replicas[1:] {
		base := "http://" + r.address
		f.eventually("REST says that it may be stale", func() bool {
			got := f.send(nil, "GET", base+"/v1/search?text=durable", "")
			return got.header.Get(staleSince) != "" && strings.Contains(gjson.Get(got.body, "notes").Raw, staleNote) && gjson.Get(got.body, "total").Int() > 0
		})
		f.eventually("a replica is ready all the same, and lets Prometheus know", func() bool {
			return f.send(nil, "GET", base+"/readyz", "").status == 200 &&
				strings.Contains(f.send(nil, "GET", base+"/metrics", "").body, `sextant_graph_stale{namespace="default"} 1`)
		})
		for _, got := range []response{
			f.send(nil, "POST", base+"/v1/batch", chain("refused", loadSize)),
			f.send(nil, "GET", base+"/v1/status", "", minRevision, "1000000"),
			f.send(nil, "GET", base+"/v1/changes", ""),
		} {
			if got.status != 503 || !strings.Contains(got.body, "the database is unavailable") || strings.Contains(got.body, f.database.Password) {
				f.t.Errorf("what needs the database got %v", got)
			}
		}
	}
	for _, session := range sessions {
		for tool, args := range map[string]map[string]any{
			"search_entities": {"text": "seed"}, "impact": {"urn": "table:seed/0"}, "assemble_context": {"query": "debug seed"},
		} {
			if got := f.call(session, tool, args); !strings.Contains(got, staleNote) || !strings.Contains(got, "table:seed/1") {
				f.t.Errorf("%s gave:\n%s", tool, got)
			}
		}
		if got := f.call(session, "remember", map[string]any{"urn": "table:seed/0", "title": "Refused", "body": "No."}); !strings.Contains(got, "send it again") {
			f.t.Errorf("remember gave:\n%s", got)
		}
	}
}

// agree checks that the store has every acknowledged write, and that each replica holds just what the store does.
func (f *fleet) agree(l *load) {
	counts := f.stored()
	for tag := range l.acknowledged.Range {
		if n := counts[tag.(string)]; n != 2*loadSize {
			f.t.Errorf("%s was acknowledged, and %d of its records are there", tag, n)
		}
	}
	if counts["refused"] > 0 {
		f.t.Error("a write that was refused is there")
	}
	export, status := f.run("", "export"), f.run("", "status", "--json")
	for _, r := range f.replicas {
		base := "http://" + r.address
		f.eventually("a replica catches up unasked", func() bool {
			return gjson.Get(f.send(nil, "GET", base+"/v1/status", "").body, "revision").Raw == gjson.Get(status, "revision").Raw
		})
		if got := f.send(nil, "GET", base+"/v1/export", ""); got.body != export {
			f.t.Errorf("%s exports %d bytes, which are not the store's %d", r.address, len(got.body), len(export))
		}
		if got := f.send(nil, "GET", base+"/v1/search?text=durable", ""); gjson.Get(got.body, "total").Raw != gjson.Get(status, "entities").Raw {
			f.t.Errorf("%s finds %.100s, of %s", r.address, got.body, status)
		}
	}
}
