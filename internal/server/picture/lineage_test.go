package picture

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func engine(t *testing.T, b graph.Batch) *query.Engine {
	c := must(catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir()}))
	t.Cleanup(func() { c.Close() })
	must(c.Commit(t.Context(), ingest.Import{Batch: b}))
	return query.New(c, nil)
}

func shop(t *testing.T) graph.Batch {
	text := must(os.ReadFile("../../query/testdata/shop.jsonl"))
	return must(ingest.Stream(t.Context(), bytes.NewReader(text), "shop.jsonl", ingest.Options{Origin: "shop"})).Batch
}

func with(args map[string]any, key string, value any) map[string]any {
	args = maps.Clone(args)
	args[key] = value
	return args
}

func pictured(t *testing.T, e *query.Engine, args map[string]any) (l *Lineage, node func(key string) Node) {
	t.Helper()
	l, err := Of(t.Context(), e, args)
	if err != nil {
		t.Fatal(err)
	}
	return l, func(key string) Node {
		if i := slices.IndexFunc(l.Nodes, func(n Node) bool { return strings.HasSuffix(n.Key, key) }); i >= 0 {
			return l.Nodes[i]
		}
		return Node{}
	}
}

func TestPictureFoldsAHubAndLosesNobody(t *testing.T) {
	b := graph.Batch{Origin: "hub"}
	for i := range 600 {
		b.Edges = append(b.Edges, graph.Edge{Source: "table:hub", Target: fmt.Sprintf("%s:consumer_%d", []string{"table", "dashboard", "job"}[i%3], i), Type: "feeds"})
	}
	b.Entities = append(b.Entities, graph.Entity{URN: "job:consumer_599", Properties: `{"status":"failed"}`})
	e := engine(t, b)
	const tables = "tables:downstream:table:hub"
	var before int
	for _, opened := range []int{0, 1, 500} {
		l, node := pictured(t, e, map[string]any{"urn": "table:hub", "direction": "downstream", "expand": slices.Repeat([]string{tables}, opened)})
		counted := 0
		for _, n := range l.Nodes[1:] {
			counted += max(1, n.Count)
		}
		if counted != 600 || len(l.Nodes) > 2*maxNodes+fewGroups || len(l.Edges) != len(l.Nodes)-1 || node("consumer_599").Condition != "FAILING" {
			t.Errorf("opened %d times: %d nodes and %d edges stand for %d, and the failing one is %v", opened, len(l.Nodes), len(l.Edges), counted, node("consumer_599"))
		}
		if opened == 1 && len(l.Nodes) != before+foldAbove {
			t.Errorf("opening a group took the picture from %d nodes to %d", before, len(l.Nodes))
		}
		before = len(l.Nodes)
	}
}

func TestATraceLeavesOutWhatWouldBuryIt(t *testing.T) {
	b := graph.Batch{Origin: "o", Records: graph.Records{Entities: []graph.Entity{{URN: "table:broken", Properties: `{"status":"error"}`}}}}
	for _, table := range []string{"raw", "staged", "report"} {
		b.Entities = append(b.Entities, graph.Entity{URN: "table:" + table, Type: "table"}, graph.Entity{URN: "table:" + table + "#spend", Type: "column", Name: "spend"})
		b.Edges = append(b.Edges, graph.Edge{Source: "table:" + table, Target: "table:" + table + "#spend", Type: "contains"})
	}
	for _, e := range [][2]string{{"raw", "staged"}, {"lookup", "staged"}, {"broken", "staged"}, {"staged", "report"}, {"raw#spend", "staged#spend"}, {"staged#spend", "report#spend"}} {
		b.Edges = append(b.Edges, graph.Edge{Source: "table:" + e[0], Target: "table:" + e[1], Type: "feeds"})
	}
	e, args := engine(t, b), map[string]any{"urn": "table:report#spend", "direction": "upstream"}
	l, node := pictured(t, e, args)
	if node("raw").Light != Traced || node("broken").URN == "" || node("lookup").URN != "" || node("staged").Upstream.Count != 1 {
		t.Fatalf("the trace has %+v", l.Nodes)
	}
	if _, node = pictured(t, e, with(args, "expand", node("staged").Upstream.Key)); node("lookup").URN == "" {
		t.Error("what was left out cannot be opened")
	}
}

func TestPictureExpandsAndTraces(t *testing.T) {
	e := engine(t, shop(t))
	args := map[string]any{"urn": "stg_payments", "depth": 1}
	_, node := pictured(t, e, args)
	beyond := node("marts.orders").Downstream
	if beyond.Count != 2 || node("daily_revenue").URN != "" {
		t.Fatalf("at depth 1, %+v lies beyond orders", beyond)
	}
	if _, node = pictured(t, e, with(args, "expand", beyond.Key)); node("daily_revenue").URN == "" || node("marts.orders").Downstream.Count != 0 {
		t.Error("expanding orders did not show its readers")
	}

	l, node := pictured(t, e, with(args, "urn", "shop.raw.payments#amount"))
	var steps []string
	for _, f := range l.Edges {
		if f.Light == Traced {
			steps = append(steps, fmt.Sprint(f.FromColumn, ">", f.ToColumn))
		}
	}
	if want := []string{"amount>amount_eur", "amount_eur>total"}; !slices.Equal(steps, want) || node("load_payments").Light == Traced {
		t.Errorf("the trace is %v, want %v, past the depth", steps, want)
	}
	if _, node = pictured(t, e, with(args, "urn", "stg_payments#amount_eur")); !slices.Equal(node("raw.payments").Columns, []string{"amount"}) {
		t.Errorf("upstream, the trace lights %v, and not only what gives the values", node("raw.payments").Columns)
	}
}
