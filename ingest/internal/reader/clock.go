package reader

import (
	"io/fs"
	"time"
)

// Clock mends the times of a producer whose clock runs ahead. A success dated
// in the future would otherwise hide every failure until that date.
type Clock struct{ now, written time.Time }

// NewClock returns a clock for what arrives now.
func NewClock() Clock { return Clock{time.Now(), time.Now()} }

// Clock returns a clock for a file of FS. A future time in it becomes the time
// that the file was written, which stays the same when it is read again.
func (in *Input) Clock(name string) Clock {
	c := NewClock()
	if info, err := fs.Stat(in.FS, name); err == nil && info.ModTime().Year() > 2000 && info.ModTime().Before(c.now) {
		c.written = info.ModTime()
	}
	return c
}

// Past returns t, unless it lies in the future.
func (c Clock) Past(t time.Time) time.Time {
	if t.After(c.now) {
		return c.written
	}
	return t
}
