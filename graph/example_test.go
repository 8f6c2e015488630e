package graph_test

import (
	"context"
	"fmt"
	"time"

	"github.com/cayleygraph/cayley/query/path"

	"github.com/sextant/sextant/graph"
)

func shop() *graph.Graph {
	orders := graph.TableURN("postgres", "shop", "public", "orders")
	return graph.New(graph.Rules{}).With(time.Now(), graph.Batch{
		Origin: "my-exporter",
		Records: graph.Records{
			Entities: []graph.Entity{{URN: orders, Type: graph.KindTable}, {URN: "dashboard:sales", Type: graph.KindDashboard}},
			Edges:    []graph.Edge{{Source: "table:orders", Target: "dashboard:sales", Type: graph.EdgeFeeds}},
		},
		Sites: []graph.Located{{Subject: "dashboard:sales", Site: graph.Site{Path: "bi/sales.yaml", Line: 3}}},
	})
}

// Build a graph, and walk it.
func Example() {
	g := shop()
	reach := g.Walk(graph.Walk{From: []graph.ID{g.Lookup("table:orders")}, Direction: graph.Downstream, Depth: 3})
	for _, id := range reach.Levels[1] {
		fmt.Println(g.Entity(id).URN, g.Sites(id))
	}
	// Output: dashboard:sales [bi/sales.yaml:3]
}

// An edit makes the next version, and leaves the earlier one as it was.
func ExampleGraph_Edit() {
	before := shop()
	change, _ := before.Plan(graph.Batch{Origin: "my-exporter"}, time.Now())
	editor := before.Edit()
	editor.Apply(change)
	after := editor.Done(before.Revision() + 1)
	fmt.Println(before.Counts().Entities, after.Counts().Entities)
	// Output: 2 0
}

// Query a graph with cayley.
func ExampleGraph_QuadStore() {
	quads := shop().QuadStore()
	fed, err := path.StartPath(quads).Out(graph.EdgeIRI(graph.EdgeFeeds)).Iterate(context.Background()).AllValues(quads)
	fmt.Println(len(fed), err)
	// Output: 1 <nil>
}
