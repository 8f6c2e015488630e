package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search"
)

// onEachEngine runs a test with the options of an empty store of each kind.
func onEachEngine(t *testing.T, test func(*testing.T, Options)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, Options{Dir: t.TempDir()}) })
	t.Run("postgres", func(t *testing.T) { test(t, Options{Dir: t.TempDir(), Database: testkit.Postgres(t)}) })
}

func open(t *testing.T, o Options) *Catalog {
	t.Helper()
	c, err := Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func tables(origin string, names ...string) ingest.Import {
	b := graph.Batch{Origin: origin}
	for _, name := range names {
		b.Entities = append(b.Entities, graph.Entity{URN: "table:" + name, Type: "table", Name: name})
	}
	return ingest.Import{Batch: b}
}

func commit(t *testing.T, c *Catalog, im ingest.Import) Outcome {
	t.Helper()
	outcomes, err := c.Commit(t.Context(), im)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes[0]
}

// expect checks that walks and searches agree on whether a table is there.
func expect(t *testing.T, c *Catalog, name string, there bool) {
	t.Helper()
	g, err := c.Graph(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	results, err := c.Search(t.Context(), search.Query{Text: name, Mode: "keyword", Size: 5})
	if err != nil {
		t.Fatal(err)
	}
	inGraph, found := g.Lookup("table:"+name) != graph.None, len(results.Hits) > 0 && results.Hits[0].URN == "table:"+name
	if inGraph != there || found != there {
		t.Errorf("%s: in the graph %v, found %v, want %v", name, inGraph, found, there)
	}
}

func TestOpenersOfOneFolderSeeEachOtherAndTakeOver(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		for _, o.Dir = range []string{o.Dir, filepath.Join(o.Dir, strings.Repeat("long", 30))} {
			owner, other := open(t, o), open(t, o)
			commit(t, owner, tables("a", "orders"))
			expect(t, owner, "orders", true)
			expect(t, other, "orders", true)
			if other.owner.held() != nil {
				t.Fatal("two own the index")
			}
			commit(t, other, tables("a", "payments"))
			expect(t, other, "payments", true)
			expect(t, owner, "orders", false)

			if err := owner.Close(); err != nil {
				t.Fatal(err)
			}
			commit(t, other, tables("b", "refunds"))
			expect(t, other, "refunds", true)
			expect(t, other, "payments", true)
		}
	})
}

func TestOutcomeCountsAndARepeatWritesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		c := open(t, o)
		commit(t, c, tables("a", "x", "y", "z"))
		next := tables("a", "x", "y", "v", "w")
		next.Batch.Entities[0].Description = "changed"
		if got := commit(t, c, next); got.Entities != (Tally{Added: 2, Changed: 1, Removed: 1}) || got.Revision != 2 {
			t.Errorf("got %+v", got)
		}
		before := c.current.Load().position
		if got := commit(t, c, next); !got.Unchanged() || c.current.Load().position != before {
			t.Errorf("a repeat gave %+v at %v", got, c.current.Load().position)
		}
	})
}

func TestOneBadImportFailsItsWholeCommit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		c := open(t, o)
		bad := errors.New("bad")
		if _, err := c.Commit(t.Context(), tables("a", "orders"), ingest.Import{Err: bad}); !errors.Is(err, bad) {
			t.Fatalf("got %v", err)
		}
		expect(t, c, "orders", false)
	})
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		catalogs := []*Catalog{open(t, o), open(t, o)}
		commit(t, catalogs[0], tables("a", "counter"))
		expect(t, catalogs[0], "counter", true)
		count := func(s *Snapshot) int {
			n, _ := strconv.Atoi(s.State(s.Lookup("table:counter"), "n"))
			return n
		}
		var wg sync.WaitGroup
		for i := range 40 {
			wg.Go(func() {
				c, name := catalogs[i%2], fmt.Sprint("added", i)
				_, err := c.Update(t.Context(), func(s *Snapshot) ([]ingest.Import, error) {
					im := tables("", name)
					im.Batch.States = []graph.State{{URN: "table:counter", Key: "n", Value: strconv.Itoa(count(s) + 1)}}
					return []ingest.Import{im}, nil
				})
				if err != nil {
					t.Error(err)
				}
				expect(t, c, name, true)
			})
		}
		wg.Wait()
		s, err := open(t, o).Snapshot(t.Context())
		if err != nil || count(s) != 40 || s.Counts().Entities != 41 {
			t.Fatalf("counted %d with %d entities, %v", count(s), s.Counts().Entities, err)
		}
		if err := catalogs[0].Check(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

func TestOriginRemembersItsFiles(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		file := filepath.Join(o.Dir, "file")
		if err := os.WriteFile(file, []byte("a"), 0o600); err != nil {
			t.Fatal(err)
		}
		im := tables("a", "orders")
		im.Format, im.Files = "jsonl", []string{file}
		commit(t, open(t, o), im)
		s, err := open(t, o).Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct {
			do                func() error
			modified, missing int
		}{
			{func() error { return nil }, 0, 0},
			{func() error { return os.WriteFile(file, []byte("ab"), 0o600) }, 1, 0},
			{func() error { return os.Remove(file) }, 0, 1},
		} {
			if err := step.do(); err != nil {
				t.Fatal(err)
			}
			if modified, missing := s.ChangedFiles("a"); len(modified) != step.modified || len(missing) != step.missing {
				t.Errorf("modified %v and missing %v, want %d and %d", modified, missing, step.modified, step.missing)
			}
		}
	})
}
