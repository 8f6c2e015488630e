package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/backend/orderdesk"
	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/internal/testkit"
)

// A kept store is a folder of these files, one for each format. Once released, it is never written again.
const keptDatabase, keptBackup, keptExport, keptToken = "sextant.db", "sextant.backup", "export.jsonl", "token.txt"

const (
	keptShop = `{"kind":"entity","urn":"table:orders","type":"table","name":"orders","description":"%s","source":"dbt","aliases":["model.shop.orders"],"properties":{"rows":9007199254740993,"tags":["größe"]}}
{"kind":"entity","urn":"table:orders#id","type":"column","name":"id"}
{"kind":"edge","source_urn":"table:orders","target_urn":"table:orders#id","type":"contains"}
{"kind":"edge","source_urn":"table:orders","target_urn":"dashboard:%s","type":"feeds","properties":{"inferred":true}}
{"kind":"document","entity_urn":"table:orders","title":"Runbook","body":"# Late rows\n\nRun the backfill.","source":"wiki","source_id":"7"}
`
	keptRun = `{"eventType":"%s","eventTime":"2026-03-01T%s:00Z","producer":"https://example.com","run":{"runId":"0195a000-0000-7000-8000-000000000001"},` +
		`"job":{"namespace":"nightly","name":"load_orders"},"outputs":[{"namespace":"postgres://db.example.com:5432","name":"shop.public.raw_orders"}]}`
)

var keptVector = []float32{0.6, -0.8}

// forEver keeps old use and events from being dropped as the kept stores age.
var forEver = []string{"SEXTANT_ANALYTICS_RETENTION_DAYS=0", "SEXTANT_AUDIT_RETENTION_DAYS=0"}

func TestPromisedStoresOpenWhole(t *testing.T) {
	latest := filepath.Join(promised, "store-"+newUser(t).storeFormat())
	if _, err := os.Stat(latest); err != nil && *update {
		newUser(t).keepStore(latest)
	} else if err != nil {
		t.Fatalf("%v; write it with `make promise`", err)
	}
	folders, _ := filepath.Glob(filepath.Join(promised, "store-*"))
	for _, kept := range folders {
		t.Run(filepath.Base(kept)+"/file", func(t *testing.T) {
			u, data := newUser(t), t.TempDir()
			u.check(os.WriteFile(filepath.Join(data, keptDatabase), u.read(kept, keptDatabase), 0o600))
			u.env = append(u.env, "SEXTANT_DATA="+data)
			u.findsAll(kept, true, func() (*store.Store, error) { return store.Open(t.Context(), filepath.Join(data, keptDatabase)) })
		})
		t.Run(filepath.Base(kept)+"/backup", func(t *testing.T) {
			u := newUser(t)
			u.run("", "restore", filepath.Join(kept, keptBackup))
			u.exports(kept)
		})
		t.Run(filepath.Base(kept)+"/postgres", func(t *testing.T) {
			u, database := newUser(t), testkit.Postgres(t)
			u.env = append(u.env, "SEXTANT_DATABASE="+database)
			u.run("", "restore", filepath.Join(kept, keptBackup))
			hasSpills := filepath.Base(kept) == "store-1" // later backups leave them out
			u.findsAll(kept, hasSpills, func() (*store.Store, error) { return store.Connect(t.Context(), database) })
		})
	}
}

// storeFormat returns the format of a new store.
func (u *user) storeFormat() (format string) {
	file := filepath.Join(u.t.TempDir(), keptDatabase)
	s, err := store.Open(u.t.Context(), file)
	u.check(err)
	u.check(s.Close())
	db, err := sql.Open("sqlite", file)
	u.check(err)
	defer db.Close()
	u.check(db.QueryRow(`SELECT value FROM meta WHERE key = 'format'`).Scan(&format))
	return format
}

func (u *user) read(path ...string) []byte {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	u.check(err)
	return data
}

// keepStore fills a store with something of every kind, and saves it in a new folder.
func (u *user) keepStore(kept string) {
	data, ctx := u.t.TempDir(), u.t.Context()
	u.env = append(u.env, "SEXTANT_DATA="+data)
	u.run(fmt.Sprintf(keptShop, "One row an order", "sales"), "ingest", "-", "--origin=shop")
	u.run(fmt.Sprintf(keptShop, "One row a paid order", "revenue"), "ingest", "-", "--origin=shop")
	u.run(fmt.Sprintf(keptRun, "START", "02:00"), "ingest", "-")
	u.run(fmt.Sprintf(keptRun, "FAIL", "02:17"), "ingest", "-")
	u.run(`{"kind":"entity","urn":"table:signups","type":"table"}`, "ingest", "-", "--namespace=growth")
	u.front(object{"desk": object{"command": "sextant", "args": []string{orderdesk.Command}}})
	u.run("", "tools", "call", "desk:get_order", "order_id=1001")
	u.run("", "tools", "stats") // which turns use into facts
	token := u.run("", "token", "create", "kept-reader", "--scope=read")

	s, err := store.Open(ctx, filepath.Join(data, keptDatabase))
	u.check(err)
	u.check(s.PutVectors(ctx, "kept", map[uint64][]float32{1 << 63: keptVector}))
	u.check(ledger.Of(s).PutSpill(ctx, "default", "kept", "a long result", 9, 1<<20))
	u.check(ledger.Of(s).PutLessons(ctx, "default", []ledger.Lesson{{URN: "table:orders", Query: "purchases", Latest: time.Now()}}, time.Time{}, 9, 9))
	u.check(s.Update(ctx, "growth", func(tx *store.Tx) error { // so that one namespace is read from a checkpoint
		editor := graph.New(graph.Rules{}).Edit()
		if err := tx.Replay(store.Position{}, editor); err != nil {
			return err
		}
		return tx.Forget(time.Now().Add(time.Hour), editor.Done(tx.Head().Revision))
	}))
	u.check(s.Close())

	export := u.run("", "export")
	u.check(os.MkdirAll(kept, 0o750))
	u.run("", "backup", filepath.Join(kept, keptBackup))
	for name, content := range map[string][]byte{keptDatabase: u.read(data, keptDatabase), keptExport: []byte(export), keptToken: []byte(token)} {
		u.check(os.WriteFile(filepath.Join(kept, name), content, 0o600))
	}
}

func (u *user) exports(kept string) {
	if diff := cmp.Diff(string(u.read(kept, keptExport)), u.run("", "export")); diff != "" {
		u.t.Errorf("the export differs (-kept +now):\n%s", diff)
	}
}

// findsAll looks in the user's store for all that keepStore put there, and then writes to it.
func (u *user) findsAll(kept string, hasSpills bool, open func() (*store.Store, error)) {
	t, ctx := u.t, u.t.Context()
	u.env = append(u.env, forEver...)
	u.exports(kept)

	s, err := open()
	u.check(err)
	defer s.Close()
	u.check(s.Check(ctx, "default"))
	if got, err := s.Vectors(ctx, "kept", []uint64{1 << 63}); err != nil || !slices.Equal(got[1<<63], keptVector) {
		t.Errorf("the vectors are %v, %v", got, err)
	}
	if got, err := ledger.Of(s).Spill(ctx, "default", "kept"); hasSpills && (err != nil || got != "a long result") {
		t.Errorf("the spill is %q, %v", got, err)
	}
	if got, _, err := ledger.Of(s).Lessons(ctx, "default", 0); err != nil || len(got) != 1 || got[0].Query != "purchases" {
		t.Errorf("the lessons are %v, %v", got, err)
	}

	for _, c := range [][2]string{
		{"impact model.shop.orders --as-of=1", `"dashboard:sales"`},
		{"context load_orders", `2026-03-01.02:17`}, // which is plain state
		{"search backfill", `"table:orders"`},
		{"export --namespace=growth", `"table:signups"`},
		{"audit --all --action=token", `"kept-reader"`},
		{"tools stats", `"calls":1\b`},
	} {
		if got := u.run("", append(strings.Fields(c[0]), "--json")...); !regexp.MustCompile(c[1]).MatchString(got) {
			t.Errorf("%s gives %s, without %s", c[0], got, c[1])
		}
	}

	u.run(fmt.Sprintf(keptShop, "One row an order", "margin"), "ingest", "-", "--origin=shop")
	_, url := u.serve()
	if status, reply, err := request("GET", url+"/v1/status", ""); status != http.StatusUnauthorized {
		t.Errorf("without the token: %d %s, %v", status, reply, err)
	}
	u.env = append(u.env, "SEXTANT_TOKEN="+string(u.read(kept, keptToken)))
	var impact struct{ Affected []struct{ URN string } }
	u.check(json.Unmarshal([]byte(u.run("", "impact", "orders", "--json", "--server", url)), &impact))
	if len(impact.Affected) != 1 || impact.Affected[0].URN != "dashboard:margin" {
		t.Errorf("after its origin is imported again, orders affects %v", impact.Affected)
	}
}

func TestPromisedEntriesAreRead(t *testing.T) {
	u := newUser(t)
	cmd := u.command("sextant", "config", "show", "--config", filepath.Join(promised, "config.json"))
	var warnings strings.Builder
	cmd.Stderr = &warnings
	if out, err := cmd.Output(); err != nil || warnings.Len() > 0 || !strings.Contains(string(out), "tracker") {
		t.Errorf("%v\n%s\n%s", err, &warnings, out)
	}
}
