package store

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
)

var flips = flag.Int("flips", 60, "how many bits TestAChangedBitIsNeverAWrongAnswer changes, one at a time")

// filled returns a closed store's file, and the graph that it holds.
func filled(t *testing.T) (file []byte, g *graph.Graph) {
	path, r := filepath.Join(t.TempDir(), "s.db"), rand.New(rand.NewPCG(3, 4))
	s := open(t, func() (*Store, error) { return Open(t.Context(), path) })
	g = graph.New(graph.Rules{})
	for range 30 {
		g = commit(t, s, g, randomBatch(r, 8))
	}
	err := errors.Join(s.PutVectors(t.Context(), "m", map[uint64][]float32{1: slices.Repeat([]float32{0.3}, 100)}), s.Close())
	if err == nil {
		file, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file, g
}

func copied(t *testing.T, file []byte) (path string) {
	path = filepath.Join(t.TempDir(), "s.db")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAChangedBitIsNeverAWrongAnswer(t *testing.T) {
	t.Parallel()
	file, want := filled(t)
	r, refused := rand.New(rand.NewPCG(5, 6)), 0
	for range *flips {
		at := r.IntN(len(file))
		for file[at] == 0 { // most of the file is unused
			at = r.IntN(len(file))
		}
		changed := slices.Clone(file)
		changed[at] ^= 1 << r.IntN(8)
		path := copied(t, changed)
		s, err := Open(t.Context(), path)
		if err == nil {
			var g *graph.Graph
			if g, _, err = follow(t, s, graph.New(graph.Rules{}), Position{}); err == nil && !slices.Equal(dump(g), dump(want)) {
				t.Errorf("a change at %d gives another graph", at)
			}
			if got, _ := s.Vectors(t.Context(), "m", []uint64{1}); slices.ContainsFunc(got[1], func(f float32) bool { return f != 0.3 }) {
				t.Errorf("a change at %d gives another vector", at)
			}
			s.Close()
		}
		if err != nil {
			refused++
		}
		if after, _ := os.ReadFile(path); !slices.Equal(after, changed) {
			t.Errorf("after a change at %d, the file was written to", at)
		}
	}
	if t.Logf("%d of %d were refused", refused, *flips); refused == 0 {
		t.Error("no change was noticed")
	}
}

func TestAFileFoundDamagedTakesNoWrites(t *testing.T) {
	t.Parallel()
	file, _ := filled(t)
	for _, change := range []string{
		`UPDATE heads SET revision = revision - 1`, `UPDATE states SET value = 'other'`, `UPDATE vectors SET vector = substr(vector, 5)`,
	} {
		s := open(t, func() (*Store, error) { return Open(t.Context(), copied(t, file)) })
		if _, err := s.db.Exec(change); err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{s.Check(t.Context(), ns), s.PutVectors(t.Context(), "m", map[uint64][]float32{2: {1}})} {
			if !errors.Is(err, errDamaged) {
				t.Errorf("%s: got %v", change, err)
			}
		}
	}
}

// secondMigration rewrites a table, and outgrows SQLite's cache so that it reaches the disk unfinished.
const secondMigration = `
	ALTER TABLE states ADD COLUMN note TEXT;
	UPDATE states SET note = 'migrated';
	CREATE TABLE padding AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500) SELECT zeroblob(4000) FROM n;`

// Not parallel, since it changes the list of migrations.
func TestAKilledMigrationIsAllOrNothing(t *testing.T) {
	first := migrations
	defer func() { migrations = first }()
	second := append(slices.Clone(first), secondMigration)
	if path := os.Getenv("STORE_TO_MIGRATE"); path != "" {
		migrations = second
		fmt.Println("migrating")
		open(t, func() (*Store, error) { return Open(t.Context(), path) })
		return
	}
	file, want := filled(t)
	r, unfinished := rand.New(rand.NewPCG(7, 8)), 0
	for range 6 {
		path := copied(t, file)
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "STORE_TO_MIGRATE="+path)
		out, _ := child.StdoutPipe()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = bufio.NewReader(out).ReadString('\n')
		logged, deadline := r.Int64N(6_000_000), time.Now().Add(10*time.Second)
		for ; time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
			if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > logged {
				break
			}
		}
		_, _ = child.Process.Kill(), child.Wait() // it may have ended by itself

		migrations = first
		if s, err := Open(t.Context(), path); err == nil {
			unfinished++
			s.Close()
		} else if !strings.Contains(err.Error(), "upgrade sextant") {
			t.Fatal(err)
		}
		migrations = second // which fails if any of it was kept
		s := open(t, func() (*Store, error) { return Open(t.Context(), path) })
		var left int
		g, _, err := follow(t, s, graph.New(graph.Rules{}), Position{})
		err = errors.Join(err, s.Check(t.Context(), ns), s.db.QueryRow(`SELECT count(*) FROM states WHERE note IS NULL`).Scan(&left))
		if err != nil || left > 0 || !slices.Equal(dump(g), dump(want)) {
			t.Fatalf("after the migration, %d rows are as before, or the graph differs: %v", left, err)
		}
	}
	t.Logf("%d kills came before the commit", unfinished)
}
