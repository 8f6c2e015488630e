package search_test

import (
	"context"
	"fmt"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search"
)

// Index a graph in memory, and search it.
func Example() {
	ctx := context.Background()
	g := graph.New(graph.Rules{}).With(time.Now(), graph.Batch{Records: graph.Records{Entities: []graph.Entity{
		{URN: "table:orders", Description: "One row for each purchase."}, {URN: "table:users"},
	}}})
	index, err := search.Open("", search.Options{})
	if err != nil {
		panic(err)
	}
	defer index.Close()
	if err := index.Sync(ctx, g, "", nil); err != nil {
		panic(err)
	}
	results, err := index.Search(ctx, search.Query{Text: "purchases"})
	fmt.Println(results.Hits[0].URN, err)
	// Output: table:orders <nil>
}
