package hnsw_test

import (
	"fmt"

	"github.com/sextant/sextant/search/hnsw"
)

// Find the nearest of some vectors.
func Example() {
	index := hnsw.New(2, hnsw.Options{})
	for key, vector := range map[uint64][]float32{1: {1, 0}, 2: {0, 1}} {
		if err := index.Put(key, vector); err != nil {
			panic(err)
		}
	}
	fmt.Println(index.Search([]float32{0.1, 0.9}, 1, nil)[0].Key)
	// Output: 2
}
