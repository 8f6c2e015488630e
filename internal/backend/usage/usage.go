// Package usage learns from the searches and calls that pass through the
// gateway: how often and how well each tool works and for whom, which calls
// follow each other, and which queries lead to which tools.
//
// A [Recorder] gathers them in memory and adds them to the data folder about
// once a second, where every process reads the same totals. Nothing leaves the
// machine, and no argument's value is ever seen here.
package usage

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/search"
)

// The kinds of counter. A tool is written server:tool.
const (
	kindCall      = "call"      // tool, client, outcome; totals microseconds
	kindLatency   = "latency"   // tool, bucket
	kindArgument  = "argument"  // tool, client, name
	kindShortened = "shortened" // tool; totals the bytes taken off
	kindSearch    = "search"    // client, "found" or "empty"; totals microseconds
	kindBypass    = "bypass"    // tool, client, the hook's mode
	kindRun       = "run"       // tools, a line each
	kindGuess     = "guess"     // tool, the hash of a query that did not find it
)

// maxRows bounds each kind, whatever the retention.
var maxRows = map[string]int{
	kindCall: 50_000, kindLatency: 50_000, kindArgument: 50_000, kindShortened: 10_000,
	kindSearch: 10_000, kindBypass: 10_000, kindRun: 5000, kindGuess: 2000,
}

const (
	flushEvery = time.Second
	// recallEvery is how soon other processes' use shows in this one's hot tools and chains.
	recallEvery = 30 * time.Second
	tidyEvery   = 10 * time.Minute
	// maxWaiting is the number of events that are written without waiting for the next flush.
	maxWaiting = 5000
	maxClients = 1024
)

// Recorder is the gateway's observer. It is safe for concurrent use.
type Recorder struct {
	catalog *catalog.Catalog
	config  func() *config.Config
	log     *slog.Logger
	atHand  atomic.Pointer[atHand]

	flushing sync.Mutex
	mu       sync.Mutex
	waiting  *batch
	clients  *lru.Cache[string, *trail]
}

// batch is what has happened since the last flush.
type batch struct {
	counters map[[4]string]ledger.Counter
	lessons  []search.Lesson
	guesses  map[[2]string]search.Lesson // by their counter's subject and detail
	entries  []entry
}

func newBatch() *batch {
	return &batch{counters: map[[4]string]ledger.Counter{}, guesses: map[[2]string]search.Lesson{}}
}

func (b *batch) count(at time.Time, total int64, kind, subject, client, detail string) {
	key := [4]string{kind, subject, client, detail}
	c := b.counters[key]
	b.counters[key] = ledger.Counter{
		Kind: kind, Subject: subject, Client: client, Detail: detail, Times: c.Times + 1, Total: c.Total + total, Latest: at,
	}
}

// New returns a recorder, which asks for the settings at each use. It reads and writes nothing yet.
func New(c *catalog.Catalog, settings func() *config.Config, log *slog.Logger) *Recorder {
	r := &Recorder{catalog: c, config: settings, log: log, waiting: newBatch()}
	r.clients, _ = lru.New[string, *trail](maxClients) // only a size below 1 fails
	r.atHand.Store(&atHand{})
	return r
}

// record adds an event to the batch, unless analytics are off.
func (r *Recorder) record(e entry, add func(*batch, *config.Config)) {
	c := r.config()
	if !c.Analytics {
		return
	}
	if name := r.catalog.Namespace(); name != access.DefaultNamespace {
		e.Namespace = name
	}
	r.mu.Lock()
	add(r.waiting, c)
	r.waiting.entries = append(r.waiting.entries, e)
	full := len(r.waiting.entries) >= maxWaiting
	r.mu.Unlock()
	if full {
		r.warn(r.Flush(context.Background()))
	}
}

// Flush writes what has been recorded. Call it after the gateway has closed.
func (r *Recorder) Flush(ctx context.Context) error {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mu.Lock()
	b := r.waiting
	r.waiting = newBatch()
	r.mu.Unlock()
	if len(b.entries) == 0 {
		return nil
	}
	c := r.config()
	return errors.Join(appendLog(c.CallLogPath(), b.entries), r.store(ctx, c, b))
}

func (r *Recorder) store(ctx context.Context, c *config.Config, b *batch) error {
	if err := r.catalog.Count(ctx, slices.Collect(maps.Values(b.counters))); err != nil {
		return err
	}
	confirmed, err := r.confirm(ctx, c, b.guesses)
	if lessons := append(b.lessons, confirmed...); err == nil && len(lessons) > 0 {
		err = r.catalog.Learn(ctx, lessons, horizon(c))
	}
	if err == nil && slices.ContainsFunc(b.entries, func(e entry) bool { return e.Event == kindCall }) {
		err = r.recall(ctx, true)
	}
	return err
}

// Run flushes, applies the retention, and keeps the hot tools and chains up to
// date, until ctx ends.
func (r *Recorder) Run(ctx context.Context) {
	var tidied, recalled time.Time
	for tick := time.Tick(flushEvery); ; {
		err := r.Flush(context.WithoutCancel(ctx)) // a batch that has been taken must not be lost
		if time.Since(tidied) >= tidyEvery {
			err, tidied, recalled = errors.Join(err, r.Tidy(ctx)), time.Now(), time.Now()
		} else if time.Since(recalled) >= recallEvery {
			err, recalled = errors.Join(err, r.recall(ctx, false)), time.Now()
		}
		if ctx.Err() == nil {
			r.warn(err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// Tidy drops what is past the retention or the limits, and brings the graph's chains and agents up to date.
func (r *Recorder) Tidy(ctx context.Context) error { return r.forget(ctx, horizon(r.config())) }

// Reset forgets all that was counted and learned. The call log stays.
func (r *Recorder) Reset(ctx context.Context) error {
	return r.forget(ctx, time.Now().AddDate(1, 0, 0))
}

func (r *Recorder) forget(ctx context.Context, before time.Time) error {
	for kind, keep := range maxRows {
		if err := r.catalog.TrimCounters(ctx, kind, before, keep); err != nil {
			return err
		}
	}
	if err := r.catalog.Learn(ctx, nil, before); err != nil {
		return err
	}
	return r.recall(ctx, true)
}

// horizon returns the time before which use is forgotten.
func horizon(c *config.Config) time.Time {
	if c.RetentionDays == 0 {
		return time.Time{}
	}
	return time.Now().AddDate(0, 0, -c.RetentionDays)
}

func (r *Recorder) warn(err error) {
	if err != nil {
		r.log.Warn("recording the use of tools", "error", err)
	}
}
