package graph_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/cayleygraph/cayley/query/path"
	"github.com/cayleygraph/quad"

	"github.com/sextant/sextant/graph"
)

func table(i int) string { return fmt.Sprintf("table:commerce.order_events_%d", i) }

// catalogue has 100,000 entities and about 400,000 edges, with hubs at the low numbers.
func catalogue() graph.Batch {
	random := rand.New(rand.NewPCG(1, 1))
	b := graph.Batch{Origin: "catalogue"}
	for i := range 100_000 {
		b.Entities = append(b.Entities, graph.Entity{
			URN: table(i), Type: "table", Name: fmt.Sprint("order_events_", i), Source: "dbt",
			Description: fmt.Sprint("One row for each event of an order, rebuilt every night, in shard ", i),
			Properties:  graph.Properties(fmt.Sprintf(`{"tags":["core","tag%d"],"tier":%d}`, i%100, i%3)),
		})
		b.Edges = append(b.Edges, edge(table(i), "owned_by", fmt.Sprint("team:", i%200)))
		for range min(i, 3) {
			b.Edges = append(b.Edges, edge(table(int(float64(i)*random.Float64()*random.Float64())), "feeds", table(i)))
		}
	}
	return b
}

func apply(g *graph.Graph, c graph.Change) *graph.Graph {
	e := g.Edit()
	e.Apply(c)
	return e.Done(g.Revision() + 1)
}

func heap() float64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6
}

func BenchmarkPlan(b *testing.B) {
	batch := catalogue()
	for name, g := range map[string]*graph.Graph{"new": graph.New(graph.Rules{}), "unchanged": build(graph.Rules{}, batch)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				g.Plan(batch, noon)
			}
		})
	}
}

func BenchmarkApply(b *testing.B) {
	before := heap()
	change, _ := graph.New(graph.Rules{}).Plan(catalogue(), noon)
	for b.Loop() {
		apply(graph.New(graph.Rules{}), change)
	}
	g := apply(graph.New(graph.Rules{}), change)
	b.ReportMetric(heap()-before, "MB-live")
	runtime.KeepAlive(g)
}

func BenchmarkHubWalk(b *testing.B) {
	g := build(graph.Rules{}, catalogue())
	var reach *graph.Reach
	for b.Loop() {
		reach = g.Walk(graph.Walk{From: []graph.ID{g.Lookup(table(0))}, Direction: graph.Downstream, Depth: 3})
	}
	b.ReportMetric(float64(reach.Len()), "reached")
}

func BenchmarkOneEntityWrite(b *testing.B) {
	g := build(graph.Rules{}, catalogue())
	for i := 0; b.Loop(); i++ {
		g = g.With(noon, says("", graph.Entity{URN: table(50_000), Description: fmt.Sprint(i)}))
	}
}

func BenchmarkPathQuery(b *testing.B) {
	qs := build(graph.Rules{}, catalogue()).QuadStore()
	all, feeds := path.StartPath(qs), graph.EdgeIRI("feeds")
	for name, p := range map[string]*path.Path{
		"out":       path.StartPath(qs, graph.EntityIRI(table(500))).Out(feeds),
		"recursive": path.StartPath(qs, graph.EntityIRI(table(500))).FollowRecursive(feeds, 3, nil),
		"hub":       path.StartPath(qs, graph.EntityIRI(table(0))).FollowRecursive(feeds, 3, nil),
		"unowned":   all.Has(graph.PropertyIRI("tags"), quad.String("tag7")).Has(graph.FieldIRI("type"), quad.String("table")).Except(all.Has(graph.EdgeIRI("owned_by"))),
		"namesakes": path.StartPath(qs, graph.EntityIRI("team:1")).In().Out(graph.FieldIRI("name")).In(graph.FieldIRI("name")),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run(b, qs, p)
			}
		})
	}
}

// shapes are awkward graphs: each gives its size and the records of its i'th part.
var shapes = []struct {
	name string
	size int
	part func(i int) []any
}{
	{"hub", 100_000, func(i int) []any { return []any{edge("hub", "feeds", table(i))} }},
	{"wide", 2000, func(i int) []any { return []any{entity(orders), entity(fmt.Sprint("table:orders#C", i))} }},
	{"chain", 10_000, func(i int) []any { return []any{edge(table(i), "feeds", table(i+1))} }},
	{"aliases", 10_000, func(i int) []any { return []any{entity(table(i), table(i+1))} }},
	{"documents", 10_000, func(i int) []any { return []any{graph.Document{Entity: orders, Title: fmt.Sprint(i)}} }},
	{"namesakes", 1000, func(i int) []any {
		urn := graph.TableURN("postgres", "shop", fmt.Sprint("tenant", i), "orders")
		records := []any{entity(urn)}
		for c := range 20 {
			records = append(records, entity(fmt.Sprint(urn, "#c", c)))
		}
		return records
	}},
}

func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		var records []any
		for i := range shape.size {
			records = append(records, shape.part(i)...)
		}
		empty, whole, more := graph.New(graph.Rules{}), says("o", records...), says("o", shape.part(shape.size)...)
		more.Partial = true
		full := empty.With(noon, whole)
		for _, c := range []struct {
			name  string
			from  *graph.Graph
			batch graph.Batch
		}{{"load", empty, whole}, {"add", full, more}, {"remove", full, says("o")}} {
			b.Run(shape.name+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					c.from.With(noon, c.batch)
				}
			})
		}
	}
}
