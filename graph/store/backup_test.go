package store

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlrows"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// everyRow lists the rows of the tables that the engine itself says it has.
func everyRow(t *testing.T, s *Store) (all []string) {
	t.Helper()
	found, err := s.tablesFound(t.Context(), s.db)
	check(t, err)
	for _, table := range found {
		rows, err := s.db.Query(`SELECT * FROM ` + table)
		check(t, err)
		columns, err := rows.Columns()
		check(t, err)
		values, dest := make([]string, len(columns)), make([]any, len(columns))
		for i := range dest {
			dest[i] = &values[i]
		}
		check(t, sqlrows.Scan(rows, dest, func() error {
			if table != "meta" || values[0] != "id" {
				all = append(all, fmt.Sprintf("%s %q", table, values))
			}
			return nil
		}))
	}
	slices.Sort(all)
	return all
}

// fillEveryTable adds two rows to each table that the engine says it has, known to this test or not.
func fillEveryTable(t *testing.T, s *Store) {
	t.Helper()
	found, err := s.tablesFound(t.Context(), s.db)
	check(t, err)
	check(t, s.inTransaction(t.Context(), false, func(tx *sql.Tx) error {
		for _, table := range found {
			columns, err := emptyTable(t.Context(), tx, table)
			check(t, err)
			for _, text := range []string{"", awkward} {
				var row []any
				for i, column := range columns {
					switch kind := column.DatabaseTypeName(); {
					case strings.Contains(kind, "INT"):
						row = append(row, -i-len(text))
					case kind == "VARCHAR":
						row = append(row, fmt.Sprint("plain", len(text)))
					default:
						row = append(row, text)
					}
				}
				check(t, s.statements(t.Context(), tx).insert(`INSERT INTO `+table+` VALUES %s`, [][]any{row}))
			}
		}
		return nil
	}))
}

func TestBackupCarriesEveryTableBetweenEngines(t *testing.T) {
	t.Parallel()
	from := open(t, engines["sqlite"](t))
	fillEveryTable(t, from)
	_, err := from.db.Exec(`DELETE FROM vectors`) // whose checksums are checked in every namespace
	check(t, err)
	check(t, from.PutVectors(t.Context(), awkward, map[uint64][]float32{0: {}, 1 << 63: {-1, 0.5}}))
	g, r := graph.New(graph.Rules{}), rand.New(rand.NewPCG(3, 4))
	for range 8 {
		g = commit(t, from, g, randomBatch(r, 600))
	}
	want := slices.DeleteFunc(everyRow(t, from), func(row string) bool { return strings.HasPrefix(row, "spills ") }) // tools' results stay behind
	for _, engine := range []string{"sqlite", "postgres", "postgres", "sqlite"} {                                    // each pair
		var file bytes.Buffer
		saved, err := from.Backup(t.Context(), &file)
		check(t, err)
		target := engines[engine](t)
		to := open(t, target)
		restored, err := to.Restore(t.Context(), &file)
		check(t, err)
		if !cmp.Equal(saved, restored) || restored.Revisions[ns] != g.Revision() {
			t.Errorf("saved %v and restored %v, of revision %d", saved, restored, g.Revision())
		}
		if !slices.Equal(everyRow(t, to), want) {
			t.Fatalf("%s has other rows than %s", to, from)
		}
		if open(t, target).ID() == from.ID() {
			t.Error("the restored store has the other's ID")
		}
		got, _, err := follow(t, to, graph.New(graph.Rules{}), Position{})
		if err != nil || !slices.Equal(dump(got), dump(g)) {
			t.Fatalf("%s has another graph, or %v", to, err)
		}
		check(t, to.Check(t.Context(), ns))
		from = to
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestBackupIsOneMomentAndHoldsUpNoWriter(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		s, r := open(t, p), rand.New(rand.NewPCG(5, 6))
		before := commit(t, s, graph.New(graph.Rules{}), randomBatch(r, 600))
		want, g := everyRow(t, s), before
		var file bytes.Buffer
		_, err := s.Backup(t.Context(), writerFunc(func(data []byte) (int, error) {
			if g == before { // gzip's header, which is out before most tables are read
				g = commit(t, s, g, randomBatch(r, 600))
			}
			return file.Write(data)
		}))
		check(t, err)
		to := open(t, engines["sqlite"](t))
		_, err = to.Restore(t.Context(), &file)
		check(t, err)
		if g.Revision() != 2 || !slices.Equal(everyRow(t, to), want) {
			t.Errorf("the backup has some of revision %d", g.Revision())
		}
	})
}

func TestRestoreRefusesWithoutHarm(t *testing.T) {
	onEachEngine(t, func(t *testing.T, p place) {
		from, to := open(t, engines["sqlite"](t)), open(t, p)
		commit(t, from, graph.New(graph.Rules{}), randomBatch(rand.New(rand.NewPCG(7, 8)), 600))
		var buffer bytes.Buffer
		_, err := from.Backup(t.Context(), &buffer)
		check(t, err)
		file := buffer.Bytes()
		refused := func(what string, data []byte, want string) {
			t.Helper()
			before := everyRow(t, to)
			if _, err := to.Restore(t.Context(), bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", what, err, want)
			}
			if !slices.Equal(everyRow(t, to), before) {
				t.Fatalf("%s: the store was changed", what)
			}
		}
		refused("an export", []byte(`{"kind":"entity","urn":"a"}`), "not a backup")
		refused("more after it", append(slices.Clone(file), "and more, much more"...), "damaged")
		for _, at := range []int{0, 12, len(file) / 3, len(file) / 2, len(file) - 20, len(file) - 8, len(file) - 1} {
			refused(fmt.Sprint("cut at ", at), file[:at], "cut short")
			flipped := slices.Clone(file)
			flipped[at] ^= 0x11
			refused(fmt.Sprint("changed at ", at), flipped, "damaged")
		}
		_, err = to.Restore(t.Context(), bytes.NewReader(file))
		check(t, err)
		refused("a second time", file, "not empty")
	})
}
