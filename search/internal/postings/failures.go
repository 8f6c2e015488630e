package postings

import (
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"golang.org/x/time/rate"
)

const (
	onFailure = "sextant"
	// retryAfter holds back the engine, which would try a full disk again at once, and so use a whole core.
	retryAfter = time.Second
)

var (
	errUnsaved = errors.New("it cannot be saved, so check that its disk has room")
	watched    sync.Map // by folder, which is all that the engine tells its callback
)

func init() {
	scorch.RegistryAsyncErrorCallbacks[onFailure] = func(err error, dir string) {
		if f, ok := watched.Load(dir); ok {
			f.(*failures).hold(err)
		}
	}
}

// failures are those of the engine's background work, which saves and merges segments.
type failures struct {
	dir     string
	log     *slog.Logger
	logging rate.Sometimes
	current chan error  // can be received from for as long as one lasts
	fatal   atomic.Bool // the work has panicked, and will not be tried again
	stopped chan struct{}
}

func watchFailures(dir string, log *slog.Logger) *failures {
	f := &failures{dir: dir, log: log, logging: rate.Sometimes{Interval: time.Minute}, current: make(chan error), stopped: make(chan struct{})}
	watched.Store(dir, f)
	return f
}

// hold reports a failure, and returns when the engine should try again.
func (f *failures) hold(err error) {
	f.logging.Do(func() {
		f.log.Error("the keyword index cannot be saved, and is kept in memory; check that its disk has room", "folder", f.dir, "error", err)
	})
	retry := time.After(retryAfter)
	if errors.Is(err, scorch.ErrAsyncPanic) {
		f.fatal.Store(true)
		retry = nil
	}
	for {
		select {
		case f.current <- err:
		case <-retry:
			return
		case <-f.stopped:
			return
		}
	}
}

func (f *failures) stop() {
	watched.CompareAndDelete(f.dir, f)
	close(f.stopped)
}
