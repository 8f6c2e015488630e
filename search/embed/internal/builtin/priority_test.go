package builtin

import (
	"net"
	"runtime"
	"sync/atomic"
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
				pause := p.pauser(c.spare, func() {})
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

func TestYieldLetsTheNetworkIn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var received atomic.Int32
	go func() {
		for b := make([]byte, 1); ; received.Add(1) {
			if _, _, err := conn.ReadFrom(b); err != nil {
				return
			}
		}
	}()
	yield, release := newYield()
	defer release()
	// With runtime.Gosched alone, each packet takes thousands of yields.
	const packets = 20
	yields := 0
	for sent := int32(1); sent <= packets; sent++ {
		if _, err := conn.WriteTo([]byte{0}, conn.LocalAddr()); err != nil {
			t.Fatal(err)
		}
		for ; received.Load() < sent; yields++ {
			if yields > 100*packets {
				t.Fatalf("%d packets were read in %d yields", received.Load(), yields)
			}
			yield()
		}
	}
}
