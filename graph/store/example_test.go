package store_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
)

// Keep a revision, a state and a vector; back them up; and read them from a restored store.
func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	first, err := store.Open(ctx, filepath.Join(dir, "first.db"))
	check(err)
	defer first.Close()
	batch := graph.Batch{Origin: "mine", Records: graph.Records{Entities: []graph.Entity{{URN: "job:load"}}}, States: []graph.State{{URN: "job:load", Key: "runs", Value: "7"}}}
	change, states := graph.New(graph.Rules{}).Plan(batch, time.Now())
	check(first.Update(ctx, "default", func(tx *store.Tx) error {
		check(tx.Append(change.Added[0].Stamp, change))
		return tx.PutStates(states)
	}))
	check(first.PutVectors(ctx, "my-model", map[uint64][]float32{1: {0.6, 0.8}}))

	var backup bytes.Buffer
	_, err = first.Backup(ctx, &backup)
	check(err)
	second, err := store.Open(ctx, filepath.Join(dir, "second.db"))
	check(err)
	defer second.Close()
	_, err = second.Restore(ctx, &backup)
	check(err)

	check(second.View(ctx, "default", func(tx *store.Tx) error {
		editor := graph.New(graph.Rules{}).Edit()
		check(tx.Replay(store.Position{}, editor))
		g := editor.Done(tx.Head().Revision)
		fmt.Println(g.Revision(), g.State(g.Lookup("job:load"), "runs"))
		return nil
	}))
	fmt.Println(second.Vectors(ctx, "my-model", []uint64{1}))
	// Output:
	// 1 7
	// map[1:[0.6 0.8]] <nil>
}
