package catalog

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search"
)

// run makes a catalog a replica until stop is called, or the test ends.
func run(t *testing.T, c *Catalog) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	eventually(t, "it follows", c.replica.active)
	return stop
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func TestReplicasFollowEachOther(t *testing.T) {
	t.Parallel()
	database := testkit.Postgres(t)
	a, b := open(t, Options{Dir: t.TempDir(), Database: database}), open(t, Options{Dir: t.TempDir(), Database: database})
	run(t, a)
	run(t, b)
	for i := range 10 {
		name, writer, reader := fmt.Sprint("written", i), a, b
		revision := commit(t, writer, tables(name, name)).Revision
		expect(t, writer, name, true)
		if i%2 == 0 {
			eventually(t, "the write arrives unasked", func() bool { return reader.current.Load().Revision() == revision })
		} else if err := reader.Reach(t.Context(), revision); err != nil {
			t.Fatal(err)
		}
		expect(t, reader, name, true)
		if i%3 == 0 {
			a, b = b, a
		}
	}
	if err := a.Reach(t.Context(), 11); !errors.Is(err, ErrNoSuchRevision) {
		t.Errorf("a revision yet to come gave %v", err)
	}
}

func TestOneFolderKeepsItsStoresApart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var catalogs []*Catalog
	for i, database := range []string{"", testkit.Postgres(t), testkit.Postgres(t)} {
		catalogs = append(catalogs, open(t, Options{Dir: dir, Database: database}))
		commit(t, catalogs[i], tables("a", []string{"orders", "payments", "refunds"}[i]))
	}
	for i, c := range catalogs {
		for j, name := range []string{"orders", "payments", "refunds"} {
			expect(t, c, name, i == j)
		}
	}
}

// An operator's own restore, or a failover that lost writes, keeps the store's
// ID and gives out the same revision numbers again.
func TestDatabaseSetBackInTimeIsReadAfresh(t *testing.T) {
	t.Parallel()
	database, saved := testkit.Postgres(t), t.TempDir()+"/dump"
	operate := func(program string, args ...string) {
		if out, err := exec.Command(testkit.Program(t, program), append(args, "--dbname", database)...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	at := func(dir string) *Catalog { return open(t, Options{Dir: dir, Database: database}) }
	stoppedDir := t.TempDir()
	stopped, level, passed := at(stoppedDir), at(t.TempDir()), at(t.TempDir())
	commit(t, stopped, tables("a", "kept"))
	operate("pg_dump", "--format=custom", "--file", saved)
	commit(t, stopped, tables("b", "lost"))
	for _, c := range []*Catalog{stopped, level, passed} {
		expect(t, c, "lost", true)
	}
	if err := stopped.Close(); err != nil {
		t.Fatal(err)
	}
	operate("pg_restore", "--clean", saved)

	writer := at(t.TempDir())
	for i, readers := range [][]*Catalog{{level, at(stoppedDir)}, {passed}} {
		commit(t, writer, tables(fmt.Sprint("c", i), []string{"instead", "later"}[i]))
		for _, c := range readers {
			expect(t, c, "kept", true)
			expect(t, c, "instead", true)
			expect(t, c, "lost", false)
		}
	}
}

// countingEmbedder is slow enough that replicas meet on every batch.
type countingEmbedder struct {
	mu    sync.Mutex
	times map[string]int
}

func (*countingEmbedder) ID() string                    { return "counting" }
func (*countingEmbedder) Prepare(context.Context) error { return nil }
func (*countingEmbedder) Ready() bool                   { return true }

func (*countingEmbedder) Query(context.Context, string) ([]float32, error) {
	return []float32{1, 1}, nil
}

func (e *countingEmbedder) Documents(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	time.Sleep(50 * time.Millisecond)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, text := range texts {
		e.times[text]++
		vectors = append(vectors, []float32{1, float32(len(e.times))})
	}
	return vectors, nil
}

func TestReplicasEmbedEachTextOnce(t *testing.T) {
	t.Parallel()
	database, embedder := testkit.Postgres(t), &countingEmbedder{times: map[string]int{}}
	var replicas []*Catalog
	for i := range 3 {
		replicas = append(replicas, open(t, Options{Dir: t.TempDir(), Database: database, Search: search.Options{Embedder: embedder}}))
		run(t, replicas[i])
	}
	names := make([]string, 200)
	for i := range names {
		names[i] = fmt.Sprint("table", i)
	}
	commit(t, replicas[0], tables("a", names...))
	for _, c := range replicas {
		eventually(t, "all is embedded", func() bool {
			s, err := c.Status(t.Context())
			return err == nil && s.Revision == 1 && s.PendingEmbeddings == 0
		})
	}
	embedder.mu.Lock()
	defer embedder.mu.Unlock()
	if len(embedder.times) < len(names) {
		t.Errorf("only %d texts were embedded", len(embedder.times))
	}
	for text, times := range embedder.times {
		if times != 1 {
			t.Fatalf("%q was embedded %d times", text, times)
		}
	}
}
