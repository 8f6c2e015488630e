package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/internal/testkit"
)

// awkward is text that PostgreSQL would refuse as text, or read as escapes.
const awkward = "nul\x00 bad\xff\xc3 \\x41 \\000 'é' %s"

// awkwardTexts are in the order of their bytes. The last is too long for an index, even compressed.
func awkwardTexts() []string {
	long := "z"
	for len(long) < 20_000 {
		long += rand.Text()
	}
	return []string{"B", `\x41`, "a", "nul", awkward, awkward + "\x00", long}
}

type states []graph.State

func (*states) Apply(graph.Change)       {}
func (s *states) SetState(v graph.State) { *s = append(*s, v) }

func TestLogKeepsAnyText(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		s, g := open(t, p), graph.New(graph.Rules{})
		var want, got states
		for _, text := range awkwardTexts() {
			g = commit(t, s, g, graph.Batch{Origin: text, Records: graph.Records{Entities: []graph.Entity{{URN: "a"}}}})
			last := graph.State{URN: text, Key: text, Value: text}
			for _, batch := range []states{{{URN: text, Key: text}}, {{URN: text, Key: text, Value: "earlier"}, last}} {
				check(t, s.Update(t.Context(), ns, func(tx *Tx) error { return tx.PutStates(batch) }))
			}
			want = append(want, last)
			check(t, s.View(t.Context(), ns, func(tx *Tx) error {
				latest, err := tx.LatestOf(text)
				check(t, err)
				revisions, err := tx.Revisions(latest, latest)
				if latest != g.Revision() || len(revisions) != 1 || revisions[0].Origin != text {
					t.Errorf("the origin %.40q is at revision %d, want %d", text, latest, g.Revision())
				}
				return err
			}))
		}
		check(t, s.View(t.Context(), ns, func(tx *Tx) error { return tx.Replay(Position{}, &got) }))
		if slices.SortFunc(got, func(a, b graph.State) int { return cmp.Compare(a.URN, b.URN) }); !slices.Equal(got, want) {
			t.Errorf("got the states %.40q", got)
		}
	})
}

func TestPlainTablesKeepAnyText(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		s, other, ctx := open(t, p), open(t, p), t.Context()
		now, texts := time.UnixMilli(time.Now().UnixMilli()).UTC(), awkwardTexts()
		var (
			counters []ledger.Counter
			lessons  []ledger.Lesson
		)
		for i, text := range texts {
			c := ledger.Counter{Kind: "kind", Subject: text, Client: text, Detail: text, Times: 1, Total: 1 << 40, Latest: now}
			l := ledger.Lesson{URN: text, Query: text, Hash: 1<<63 + uint64(i), Latest: now}
			check(t, ledger.Of(s).Count(ctx, ns, []ledger.Counter{c, c}))
			check(t, ledger.Of(s).PutLessons(ctx, ns, []ledger.Lesson{l, l}, time.Time{}, 9, 9))
			c.Times, c.Total = 2, 2<<40
			counters, lessons = append(counters, c), append(lessons, l)

			e := ledger.Event{ID: ledger.EventID(now), Time: now, Identity: text, Namespace: ns, Action: text, Target: text, Detail: text}
			check(t, errors.Join(ledger.Of(s).Audit(ctx, []ledger.Event{e}), ledger.Of(s).PutSpill(ctx, ns, "id"+e.ID, text, 2, 1<<20)))
			if got, err := ledger.Of(other).Events(ctx, ledger.EventFilter{Identity: text}, 9); err != nil || !slices.Equal(got, []ledger.Event{e}) {
				t.Errorf("the event %.40q: got %d, %v", text, len(got), err)
			}
			if got, err := ledger.Of(other).Spill(ctx, ns, "id"+e.ID); err != nil || got != text {
				t.Errorf("the spill %.40q: got %.40q, %v", text, got, err)
			}
			if _, err := ledger.Of(other).Spill(ctx, ns, text); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a spill named %.40q: %v", text, err)
			}
		}
		if got, _, err := ledger.Of(other).Lessons(ctx, ns, 0); err != nil || !slices.Equal(got, lessons) {
			t.Errorf("got %d lessons, other than were put or in another order, %v", len(got), err)
		}
		for _, keep := range []int{len(texts), 3} {
			check(t, ledger.Of(s).TrimCounters(ctx, ns, "kind", now, keep))
			if got, err := ledger.Of(other).Counters(ctx, ns, "kind", now); err != nil || !slices.Equal(got, counters[:keep]) {
				t.Errorf("got %d counters, other than the first %d, %v", len(got), keep, err)
			}
		}
		check(t, ledger.Of(s).PutLessons(ctx, ns, nil, time.Time{}, 9, 2))
		if got, _, err := ledger.Of(other).Lessons(ctx, ns, 0); err != nil || !slices.Equal(got, lessons[:2]) {
			t.Errorf("got %d lessons, other than the first 2, %v", len(got), err)
		}
	})
}

func TestWritersTakeTurns(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		stores, now := []*Store{open(t, p), open(t, p)}, time.Now()
		const writers = 24
		var wg sync.WaitGroup
		for i := range writers {
			wg.Go(func() {
				s, counters := stores[i%2], []ledger.Counter{{Subject: "a", Times: 1, Latest: now}, {Subject: "b", Times: 1, Latest: now}}
				if i%4 < 2 { // rows that are locked in opposite orders
					slices.Reverse(counters)
				}
				err := s.Update(t.Context(), ns, func(tx *Tx) error { return tx.PutStates(states{{Key: "k"}}) })
				if err = errors.Join(err, ledger.Of(s).Count(t.Context(), ns, counters)); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		head, err := stores[0].Head(t.Context(), ns)
		check(t, err)
		if counters, err := ledger.Of(stores[0]).Counters(t.Context(), ns, "", time.Time{}); err != nil || head.State != writers || counters[0].Times != writers {
			t.Errorf("got %+v and %+v, %v", head, counters, err)
		}
	})
}

func TestWriteIsAnnounced(t *testing.T) {
	t.Parallel()
	p := engines["postgres"](t)
	writer, reader := open(t, p), open(t, p)
	wait := func(c <-chan struct{}) {
		t.Helper()
		select {
		case <-c:
		case <-time.After(time.Minute):
			t.Fatal("no word came")
		}
	}
	wait(reader.Changed(ns)) // it has begun to listen
	changed, elsewhere := reader.Changed(ns), reader.Changed("another")
	check(t, writer.Update(t.Context(), ns, func(tx *Tx) error { return tx.PutStates(states{{Key: "k"}}) }))
	wait(changed)
	select {
	case <-elsewhere:
		t.Error("another namespace was woken")
	default:
	}
}

func TestOtherDatabasesAreRefusedUntouched(t *testing.T) {
	t.Parallel()
	database := testkit.Postgres(t)
	s := open(t, func() (*Store, error) { return Connect(t.Context(), database) })
	_, err := s.db.Exec(`UPDATE meta SET value = '99' WHERE key = 'format'; CREATE SCHEMA theirs; CREATE TABLE theirs.notes (text TEXT); CREATE SCHEMA ours`)
	check(t, err)
	inSchema := func(schema string) string {
		u, _ := url.Parse(database)
		query := u.Query()
		query.Set("search_path", schema)
		u.RawQuery = query.Encode()
		return u.String()
	}
	for schema, want := range map[string]string{"public": "upgrade sextant", "theirs": "another program"} {
		if _, err := Connect(t.Context(), inSchema(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", schema, err, want)
		}
	}
	var theirs int
	if err := s.db.QueryRow(`SELECT count(*) FROM pg_tables WHERE schemaname = 'theirs'`).Scan(&theirs); err != nil || theirs != 1 {
		t.Errorf("their schema has %d tables, %v", theirs, err)
	}
	if open(t, func() (*Store, error) { return Connect(t.Context(), inSchema("ours")) }).ID() == s.ID() {
		t.Error("an empty schema did not get a store of its own")
	}
}

func TestNoErrorHasThePassword(t *testing.T) {
	t.Parallel()
	u, err := url.Parse(testkit.Postgres(t))
	check(t, err)
	for _, form := range []string{
		"postgres://me:hunter2@HOST/db?sslmode=disable", "postgres://me@HOST/db?password=hunter2", "postgres://me:hunter2@HOST/db?sslmode=wrong",
		"postgres://me:a@hunter2@HOST/db", "postgres://me:1/hunter2@HOST/db", "postgres://me:%zzhunter2@HOST/db", "postgres://me:a#hunter2@HOST/db",
		"postgres://me:hunter2@HOST:x/db", "mysql://me:hunter2@HOST/db", "me:hunter2@HOST/db", "user=me password=hunter2",
	} {
		if _, err := Connect(t.Context(), strings.Replace(form, "HOST", u.Host, 1)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", form, err)
		}
	}
}

func TestASlowWriterIsNotTakenForAFrozenOne(t *testing.T) {
	t.Parallel()
	s, err := Connect(t.Context(), testkit.Postgres(t))
	check(t, err)
	defer s.Close()
	check(t, s.Update(t.Context(), ns, func(tx *Tx) error {
		var limit string
		if err := tx.sql.QueryRow(`SHOW idle_in_transaction_session_timeout`).Scan(&limit); err != nil || limit != "10s" {
			t.Errorf("a frozen writer would hold its lock for %s, %v", limit, err)
		}
		time.Sleep(12 * time.Second)
		return tx.PutStates([]graph.State{{URN: "job:a", Key: "runs", Value: "1"}})
	}))
}
