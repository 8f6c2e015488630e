package search

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

// contents returns all that an index holds, by URN.
func contents(x *Index) map[string]string {
	all := map[string]string{"census": fmt.Sprint(x.view.wholes, x.view.parts, len(x.view.owners), x.Pending())}
	for id, r := range x.view.rows {
		if r.content != 0 {
			all[x.view.graph.Entity(graph.ID(id)).URN] = fmt.Sprint(r.content, r.lengths, r.keys, x.view.classes[r.class])
		}
	}
	return all
}

func TestFollowingWritesEqualsIndexingAfresh(t *testing.T) {
	graphtest.Check(t, func(rt *rapid.T) {
		g, o := graph.New(graphtest.Rules(rt)), Options{Embedder: &letters{}}
		followed := open(t, "", o, g, "")
		for _, batch := range graphtest.Batches(rt) {
			g = with(g, batch)
			must(t, followed.Sync(t.Context(), g, "", nil))
		}
		fresh := open(t, "", o, g, "")
		if diff := cmp.Diff(contents(fresh), contents(followed)); diff != "" {
			rt.Fatal(diff)
		}
		for _, q := range []Query{{Text: "table orders id", Spread: true}, {Text: "ordrs", Types: []string{"column", "table"}}} {
			if diff := cmp.Diff(find(t, fresh, q), find(t, followed, q)); diff != "" {
				rt.Fatal(diff)
			}
		}
	})
}

func numbered(origin string, n int) graph.Batch {
	b := graph.Batch{Origin: origin}
	for i := range n {
		b.Entities = append(b.Entities, table(fmt.Sprint(origin, "_orders_", i), strings.Repeat(fmt.Sprint("purchase ", i, " "), 2))...)
	}
	return b
}

func TestDeletedEntitiesLeaveNoTrace(t *testing.T) {
	g := shop()
	x := open(t, t.TempDir(), Options{}, g, "")
	queries := []Query{{Text: "purchase orders"}, {Text: "extr"}, {Text: "extra_orders_1"}}
	var before []Results
	for _, q := range queries {
		before = append(before, find(t, x, q))
	}
	for _, batch := range []graph.Batch{numbered("extra", 300), numbered("extra", 100), {Origin: "extra"}} {
		g = with(g, batch)
		must(t, x.Sync(t.Context(), g, "", nil))
	}
	for i, q := range queries {
		if diff := cmp.Diff(before[i], find(t, x, q)); diff != "" {
			t.Error(q.Text, diff)
		}
	}
}

func TestRestartIndexesOnlyWhatChanged(t *testing.T) {
	dir, g := t.TempDir(), shop()
	written := func(x *Index) (n int) {
		for _, s := range x.view.segments {
			n += len(s.entities)
		}
		return n
	}
	first := open(t, dir, Options{}, g, "1")
	n, want := written(first), find(t, first, Query{Text: "customer orders"})
	must(t, first.Close())
	for _, stamp := range []string{"1", "other"} {
		x := open(t, dir, Options{}, shop(), stamp)
		if diff := cmp.Diff(want, find(t, x, Query{Text: "customer orders"})); diff != "" || written(x) != n || x.view.snapshot.Stamp() != stamp {
			t.Errorf("stamp %s: %d documents, want %d\n%s", stamp, written(x), n, diff)
		}
		must(t, x.Close())
	}
	x := open(t, dir, Options{}, with(graph.New(graph.Rules{}), numbered("new", 3)), "2")
	if got := find(t, x, Query{Text: "orders"}); got.Total != 3 {
		t.Errorf("found %v, want the three new tables", urns(got))
	}
}

func TestAnUnrelatedGraphReplacesTheLast(t *testing.T) {
	x := open(t, "", Options{}, shop(), "1")
	g := with(graph.New(graph.Rules{}), numbered("new", 3), graph.Batch{Records: graph.Records{Entities: table("orders", "")}})
	must(t, x.Sync(t.Context(), g, "2", nil))
	if diff := cmp.Diff(contents(open(t, "", Options{}, g, "")), contents(x)); diff != "" {
		t.Error(diff)
	}
}

func TestDamagedFilesAreRebuilt(t *testing.T) {
	damages := map[string]func([]byte) []byte{
		"cut":     func(b []byte) []byte { return b[:len(b)/3] },
		"emptied": func([]byte) []byte { return nil },
		"zeroed":  func(b []byte) []byte { clear(b[len(b)/4:]); return b },
		"flipped": func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
	}
	for name, damage := range damages {
		for _, pattern := range []string{"keywords/*.zap", "keywords/root.bolt", "vectors"} {
			t.Run(name+" "+pattern, func(t *testing.T) {
				dir, o := t.TempDir(), Options{Embedder: &letters{}, Log: slog.New(slog.DiscardHandler)}
				answer := func() Results {
					x := open(t, dir, o, shop(), "1")
					defer x.Close()
					must(t, x.Embed(t.Context(), nil))
					return find(t, x, Query{Text: "customer orders"})
				}
				want := answer()
				paths, _ := filepath.Glob(filepath.Join(dir, pattern))
				data, err := os.ReadFile(paths[0])
				must(t, err)
				must(t, os.WriteFile(paths[0], damage(data), 0o600))
				if diff := cmp.Diff(want, answer()); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestAnInterruptedSyncIsNeverSeen(t *testing.T) {
	dir, small := t.TempDir(), shop()
	large := with(small, numbered("bulk", 25_000))
	x := open(t, dir, Options{}, small, "small")
	want := find(t, x, Query{Text: "purchase"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := x.Sync(ctx, large, "large", func(int, int) {
		if diff := cmp.Diff(want, find(t, x, Query{Text: "purchase"})); diff != "" {
			t.Error("part of a revision was seen:", diff)
		}
		cancel()
	})
	if err == nil {
		t.Fatal("the sync was not interrupted")
	}
	must(t, x.Close())
	if diff := cmp.Diff(want, find(t, open(t, dir, Options{}, small, "small"), Query{Text: "purchase"})); diff != "" {
		t.Error(diff)
	}
}

func TestSearchesRunBesideWrites(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		g := shop()
		x := open(t, dir, Options{Embedder: &letters{}}, g, "")
		ctx, cancel := context.WithCancel(t.Context())
		var others sync.WaitGroup
		others.Go(func() { x.Run(ctx) })
		others.Go(func() {
			for ctx.Err() == nil {
				if got, err := x.Search(t.Context(), Query{Text: "orders", Spread: true}); err != nil || got.Hits[0].URN != "table:orders" {
					t.Error(got, err)
				}
			}
		})
		for i := range 3 * maxLooseSegments {
			g = with(g, numbered(fmt.Sprint("w", i), 1))
			must(t, x.Sync(t.Context(), g, "", nil))
			if got := find(t, x, Query{Text: "purchase", Mode: "keyword"}); got.Total != i+2 {
				t.Fatalf("after %d writes there are %d matches", i+1, got.Total)
			}
		}
		cancel()
		others.Wait()
		if n := len(x.view.segments); dir == "" && n > 2*maxLooseSegments {
			t.Errorf("%d segments have gathered", n)
		}
	}
}
