package builtin

import (
	"testing"
	"testing/synctest"
	"time"
)

// These run on synctest's clock, which moves only when every goroutine waits.
func TestBulkWorkGivesWay(t *testing.T) {
	for name, c := range map[string]struct {
		spare       bool
		query, want time.Duration
	}{
		"to no query":                  {false, 0, 0},
		"until the query ends":         {false, 5 * time.Millisecond, 5 * time.Millisecond},
		"for longer on the spare core": {true, time.Millisecond, linger},
		"but not to queries for ever":  {false, time.Hour, longestWait},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newPriority()
				pause := p.pauser(c.spare)
				time.Sleep(slice)
				if c.query > 0 {
					p.begin()
					defer time.AfterFunc(c.query, p.end).Stop()
				}
				start := time.Now()
				pause()
				if waited := time.Since(start); waited < c.want || waited > c.want+2*time.Millisecond {
					t.Errorf("waited %v, want %v", waited, c.want)
				}
			})
		})
	}
}
