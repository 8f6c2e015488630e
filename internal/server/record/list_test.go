package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog/export"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

func all[T any](t *rapid.T, limit int, list func(Page) ([]T, string, error)) (records []T) {
	for p := (Page{Limit: limit}); ; {
		some, next, err := list(p)
		if err != nil || len(some) > limit || next != "" && len(some) == 0 {
			t.Fatalf("%d records of %d, next %q: %v", len(some), limit, next, err)
		}
		if records, p.Cursor = append(records, some...), next; next == "" {
			return records
		}
	}
}

func exported[T any](t *rapid.T, g *graph.Graph, kind string) (records []T) {
	var b bytes.Buffer
	if err := export.JSONLines(&b, g); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(b.Bytes()) {
		if bytes.HasPrefix(line, []byte(`{"kind":"`+kind)) {
			var record T
			if err := json.Unmarshal(line, &record); err != nil {
				t.Fatal(err)
			}
			records = append(records, record)
		}
	}
	return records
}

func agree[T any](t *rapid.T, got, want []T) {
	lines := func(records []T) (lines []string) {
		for _, r := range records {
			lines = append(lines, fmt.Sprint(r))
		}
		return slices.Sorted(slices.Values(lines))
	}
	if !slices.Equal(lines(got), lines(want)) {
		t.Fatalf("the pages have\n%v\nand the export\n%v", got, want)
	}
}

// One Order follows the graph through merges, renames and removals.
func TestPagesAddUpToTheExport(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		var o Order
		g, limit := graph.New(graphtest.Rules(t)), rapid.IntRange(1, 4).Draw(t, "limit")
		for _, b := range graphtest.Batches(t) {
			g = g.With(time.Time{}, b)
			if got, want := o.from(g, ""), slices.SortedFunc(g.All(), g.Compare); !slices.Equal(got, want) {
				t.Fatalf("the order is %v, want %v", got, want)
			}
			agree(t, all(t, limit, func(p Page) ([]graph.Entity, string, error) { return o.Entities(g, p, "", "") }), exported[graph.Entity](t, g, "entity"))
			agree(t, all(t, limit, func(p Page) ([]graph.Edge, string, error) { return o.Edges(g, p, graph.Edge{}) }), exported[graph.Edge](t, g, "edge"))
			agree(t, all(t, limit, func(p Page) ([]graph.Document, string, error) { return o.Documents(g, p, "", "") }), exported[graph.Document](t, g, "document"))
		}
	})
}

func tables(n int) *graph.Graph {
	var b graph.Batch
	for i := range n {
		b.Entities = append(b.Entities, graph.Entity{URN: fmt.Sprintf("table:t%06d", 2*i)})
	}
	return graph.New(graph.Rules{}).With(time.Time{}, b)
}

func TestWritesBetweenPagesMoveNothing(t *testing.T) {
	var o Order
	g := tables(4)
	first, next, _ := o.Entities(g, Page{Limit: 2}, "", "")
	g = g.With(time.Time{}, graph.Batch{Remove: graph.Records{Entities: first}, Records: graph.Records{Entities: []graph.Entity{{URN: "table:t000001"}}}})
	rest, next, err := new(Order).Entities(g, Page{Limit: 2, Cursor: next}, "", "") // on another replica
	if err != nil || next != "" || len(rest) != 2 || rest[0].URN != "table:t000004" {
		t.Errorf("%v, next %q, %v", rest, next, err)
	}
}

func BenchmarkPageAfterAWrite(b *testing.B) {
	var o Order
	g := tables(100_000)
	o.from(g, "")
	for i := 1; b.Loop(); i += 2 {
		b.StopTimer()
		g = g.With(time.Time{}, graph.Batch{Records: graph.Records{Entities: []graph.Entity{{URN: fmt.Sprintf("table:t%06d", i)}}}})
		b.StartTimer()
		if page, _, err := o.Entities(g, Page{Limit: 100}, "", "table:t1"); err != nil || len(page) != 100 {
			b.Fatal(len(page), err)
		}
	}
}
