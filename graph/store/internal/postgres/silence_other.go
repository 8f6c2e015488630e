//go:build !linux

package postgres

import "syscall"

// boundSilence leaves it to the system to give up on data that goes unacknowledged.
func boundSilence(_, _ string, _ syscall.RawConn) error { return nil }
