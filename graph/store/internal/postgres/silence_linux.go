package postgres

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// boundSilence ends a connection whose data has gone unacknowledged for half a
// minute. Keep-alives cover only an idle one, and Linux would retry for a quarter of an hour.
func boundSilence(_, _ string, c syscall.RawConn) error {
	return c.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, 30_000) // a local socket has no such option
	})
}
