package builtin

import (
	"os"
	"runtime"
)

// newYield returns a function that lets every other goroutine run, including one
// whose network request has just arrived, and a function that releases it.
//
// While every core is busy, Go's scheduler looks at the network only every 10 ms.
// runtime.Gosched does not make it look, and the shortest sleep often takes a
// millisecond. Waiting for a byte to come through a pipe makes it look, and takes
// microseconds.
func newYield() (yield, release func()) {
	r, w, err := os.Pipe()
	if err != nil {
		return runtime.Gosched, func() {}
	}
	arrived := make(chan struct{})
	go func() {
		defer close(arrived)
		defer r.Close()
		for b := make([]byte, 1); ; arrived <- struct{}{} {
			if _, err := r.Read(b); err != nil {
				return
			}
		}
	}()
	ping := []byte{0}
	return func() {
		if _, err := w.Write(ping); err == nil {
			<-arrived
		}
		runtime.Gosched()
	}, func() { w.Close() }
}
