package ingest_test

import (
	"context"
	"fmt"
	"testing/fstest"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// Turn files into batches, and those into a graph. [ingest.Path] does the same for a folder on disk.
func ExampleFS() {
	files := fstest.MapFS{"db/schema.sql": {Data: []byte("CREATE TABLE orders (\n  id serial,\n  total numeric\n);")}}
	result, err := ingest.FS(context.Background(), files, "shop", ingest.Options{})
	if err != nil {
		panic(err)
	}
	g := graph.New(graph.Rules{})
	for _, imported := range result.Imports {
		if imported.Err != nil {
			panic(imported.Err)
		}
		g = g.With(time.Now(), ingest.Expand(g, imported.Batch)...)
	}
	fmt.Println(g.Entity(g.Lookup("table:orders#total")).URN)
	// Output: table:postgres/public.orders#total
}
