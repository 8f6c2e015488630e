package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit"
)

const ns = "default"

// place is where a store can be opened, any number of times.
type place func() (*Store, error)

// engines makes an empty place on each engine.
var engines = map[string]func(*testing.T) place{
	"sqlite": func(t *testing.T) place {
		path := filepath.Join(t.TempDir(), "with space?.db")
		return func() (*Store, error) { return Open(t.Context(), path) }
	},
	"postgres": func(t *testing.T) place {
		url := testkit.Postgres(t)
		return func() (*Store, error) { return Connect(t.Context(), url) }
	},
}

// onEachEngine makes a test part of the conformance suite.
func onEachEngine(t *testing.T, test func(*testing.T, place)) {
	t.Parallel()
	for name, empty := range engines {
		t.Run(name, func(t *testing.T) { test(t, empty(t)) })
	}
}

func open(t *testing.T, p place) *Store {
	t.Helper()
	s, err := p()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func commit(t *testing.T, s *Store, g *graph.Graph, b graph.Batch) *graph.Graph {
	t.Helper()
	now := time.Unix(1000*(g.Revision()+1), 0).UTC()
	change, states := g.Plan(b, now)
	next := g.With(now, b)
	err := s.Update(t.Context(), ns, func(tx *Tx) error {
		if !change.Empty() {
			if err := tx.Append(graph.Stamp{Origin: b.Origin, Revision: next.Revision(), Time: now}, change); err != nil {
				return err
			}
		}
		return errors.Join(tx.PutStates(states), tx.Checkpoint(next))
	})
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func follow(t *testing.T, s *Store, g *graph.Graph, from Position) (*graph.Graph, Position, error) {
	e := g.Edit()
	err := s.View(t.Context(), ns, func(tx *Tx) error {
		defer func() { from = tx.Head() }()
		return tx.Replay(from, e)
	})
	return e.Done(from.Revision), from, err
}

// dump lists every fact with its stamp, and each entity's state.
func dump(g *graph.Graph) (lines []string) {
	for _, origin := range g.Origins() {
		for _, f := range g.Asserted(origin) {
			for _, e := range f.Entities {
				lines = append(lines, fmt.Sprint(f.Stamp, e, g.State(g.Lookup(e.URN), "n")))
			}
			for _, e := range f.Edges {
				lines = append(lines, fmt.Sprint(f.Stamp, e))
			}
			for _, d := range f.Documents {
				lines = append(lines, fmt.Sprint(f.Stamp, d))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func randomBatch(r *rand.Rand, size int) graph.Batch {
	name := func() string { return fmt.Sprint("job:", r.IntN(3*size)) }
	b := graph.Batch{Origin: fmt.Sprint("origin", r.IntN(3)), Partial: r.IntN(4) == 0}
	for range r.IntN(size) {
		b.Entities = append(b.Entities, graph.Entity{URN: name(), Description: fmt.Sprint(r.IntN(2))})
		b.Edges = append(b.Edges, graph.Edge{Source: name(), Target: name(), Type: "feeds"})
		b.Documents = append(b.Documents, graph.Document{Entity: name(), Title: "t", Body: fmt.Sprint(r.IntN(2))})
	}
	b.States = []graph.State{{URN: name(), Key: "n", Value: fmt.Sprint(r.IntN(9))}}
	return b
}

func TestFollowersAndNewcomersSeeWhatWasWritten(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		writer, reader := open(t, p), open(t, p)
		r := rand.New(rand.NewPCG(1, 2))
		want, follower, at := graph.New(graph.Rules{}), graph.New(graph.Rules{}), Position{}
		for i := range 40 {
			want = commit(t, writer, want, randomBatch(r, 700))
			if i%13 != 0 {
				continue
			}
			var err error
			if follower, at, err = follow(t, reader, follower, at); err != nil {
				t.Fatal(err)
			}
			newcomer, _, err := follow(t, reader, graph.New(graph.Rules{}), Position{})
			if err != nil {
				t.Fatal(err)
			}
			if lines := dump(want); !slices.Equal(dump(follower), lines) || !slices.Equal(dump(newcomer), lines) {
				t.Fatalf("after write %d the graphs differ", i)
			}
		}
		var checkpoint int
		if err := writer.db.QueryRow(`SELECT checkpoint FROM heads`).Scan(&checkpoint); err != nil || checkpoint == 0 {
			t.Errorf("checkpoint = %d, %v; the test should have caused one", checkpoint, err)
		}
		if head, err := reader.Head(t.Context(), "another"); err != nil || head != (Position{}) {
			t.Errorf("another namespace is at %v, %v", head, err)
		}
		if err := writer.Check(t.Context(), ns); err != nil {
			t.Error(err)
		}
	})
}

func TestFailedUpdateLeavesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		s := open(t, p)
		change, _ := graph.New(graph.Rules{}).Plan(graph.Batch{Records: graph.Records{Entities: []graph.Entity{{URN: "a"}}}}, time.Now())
		stop := errors.New("stop")
		err := s.Update(t.Context(), ns, func(tx *Tx) error { return errors.Join(tx.Append(change.Added[0].Stamp, change), stop) })
		if !errors.Is(err, stop) {
			t.Fatalf("got %v", err)
		}
		if g, at, err := follow(t, s, graph.New(graph.Rules{}), Position{}); err != nil || at.Revision != 0 || len(dump(g)) != 0 {
			t.Errorf("got %v at %v, %v", dump(g), at, err)
		}
	})
}

func TestDamageIsAnErrorNotASmallerGraph(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		s, g := open(t, p), graph.New(graph.Rules{})
		for _, urn := range []string{"a", "b", "c"} {
			g = commit(t, s, g, graph.Batch{Origin: urn, Records: graph.Records{Entities: []graph.Entity{{URN: urn}}}})
		}
		for _, damage := range []string{ // each is met before the last
			`DELETE FROM blocks WHERE revision = 3`,
			`UPDATE blocks SET data = substr(data, 1, 20) WHERE revision = 2`,
			`DELETE FROM blocks WHERE revision = 1`,
		} {
			if _, err := s.db.Exec(damage); err != nil {
				t.Fatal(err)
			}
			_, _, err := follow(t, s, graph.New(graph.Rules{}), Position{})
			if err == nil || !strings.Contains(err.Error(), "revision "+damage[len(damage)-1:]) || s.Check(t.Context(), ns) == nil {
				t.Errorf("%s: got %v", damage, err)
			}
		}
	})
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	database := func(statements string) func(string) error {
		return func(path string) error {
			db, err := sql.Open("sqlite", path)
			if err != nil {
				return err
			}
			_, err = db.Exec(statements)
			return errors.Join(err, db.Close())
		}
	}
	for want, create := range map[string]func(string) error{
		"upgrade sextant":   database(sqliteEngine("").dialect(migrations[0]) + `INSERT INTO meta VALUES ('format', '99')`),
		"another program":   database(`CREATE TABLE notes (text)`),
		"is not a database": func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("junk"), 2000), 0o600) },
	} {
		path := filepath.Join(t.TempDir(), "s.db")
		if err := create(path); err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(path)
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s: the file was changed", want)
		}
	}
}

func TestManyCanCreateOneStoreAtOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		ids := make([]string, 6)
		var wg sync.WaitGroup
		for i := range ids {
			wg.Go(func() {
				s, err := p()
				if err != nil {
					t.Error(err)
					return
				}
				defer s.Close()
				ids[i] = s.ID()
			})
		}
		wg.Wait()
		if len(slices.Compact(ids)) != 1 || ids[0] == "" {
			t.Errorf("got the IDs %q", ids)
		}
	})
}

func TestVectorsAreKeptByModel(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		s := open(t, p)
		want := map[uint64][]float32{1: {0.5, -1}, 1 << 63: {3, 4}}
		for range 2 {
			if err := s.PutVectors(t.Context(), "m", want); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := s.Vectors(t.Context(), "m", []uint64{1, 2, 1 << 63}); err != nil || !cmp.Equal(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
		if got, err := s.Vectors(t.Context(), "other", []uint64{1}); err != nil || len(got) != 0 {
			t.Errorf("another model has %v, %v", got, err)
		}
	})
}
