package search

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/search/internal/postings"
)

// segmentsPerWorker is how many segments are worth another goroutine.
const segmentsPerWorker = 12

// scratch is the memory that one worker leaves for the next.
type scratch struct {
	found    set // in one segment
	room     blocks
	postings []postings.Posting
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// divide hands out the numbers below n to as many calls of work as are worth
// making at once, and returns what each made of its share.
func divide[T any](n int, work func(*scratch, iter.Seq[int]) T) []T {
	var next atomic.Int64
	share := func(yield func(int) bool) {
		for {
			if i := int(next.Add(1)) - 1; i >= n || !yield(i) {
				return
			}
		}
	}
	results := make([]T, min(runtime.GOMAXPROCS(0), 1+n/segmentsPerWorker))
	run := func(worker int) {
		s := scratches.Get().(*scratch)
		results[worker] = work(s, share)
		scratches.Put(s)
	}
	var others sync.WaitGroup
	defer others.Wait()
	for worker := 1; worker < len(results); worker++ {
		others.Go(func() { run(worker) })
	}
	run(0)
	return results
}
