package main

import (
	"os"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/schollz/progressbar/v3"
)

// progressDelay keeps quick work from flashing a bar.
const progressDelay = 300 * time.Millisecond

// progress shows one bar at a time, and only on a terminal. It is safe for concurrent use.
type progress struct {
	out *os.File

	mu      sync.Mutex
	enabled bool
	label   string
	since   time.Time
	bar     *progressbar.ProgressBar
}

func (p *progress) enable() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.enabled = isTerminal(p.out) && os.Getenv("TERM") != "dumb"
}

func isTerminal(f *os.File) bool {
	return isatty.IsTerminal(f.Fd()) || isatty.IsCygwinTerminal(f.Fd())
}

// bytes returns a function that reports progress through bytes; a total of -1 is unknown.
func (p *progress) bytes(label string) func(done, total int64) {
	return func(done, total int64) { p.show(label, done, total, true) }
}

func (p *progress) items(label string) func(done, total int) {
	return func(done, total int) { p.show(label, int64(done), int64(total), false) }
}

func (p *progress) show(label string, done, total int64, bytes bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.enabled || total == 0 {
		return
	}
	if label != p.label {
		p.clear()
		p.label, p.since = label, time.Now()
	}
	if p.bar == nil {
		if time.Since(p.since) < progressDelay {
			return
		}
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(label),
			progressbar.OptionShowBytes(bytes), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetSpinnerChangeInterval(0))
	}
	if total > 0 && total != p.bar.GetMax64() {
		p.bar.ChangeMax64(total)
	}
	_ = p.bar.Set64(done) // a bar that cannot be drawn is no reason to stop the work
}

// stop wipes the bar, so that something else can be printed.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	p.bar, p.label = nil, ""
}
