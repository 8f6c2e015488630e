//go:build unix

package checkout

import "golang.org/x/sys/unix"

// stampOf follows links. It is zero for what is not a regular file.
func stampOf(path string) stamp {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil || s.Mode&unix.S_IFMT != unix.S_IFREG {
		return stamp{}
	}
	// The time of the last change to the inode also moves when a copy keeps an old modification time.
	return stamp{Size: s.Size, Changed: max(s.Ctim.Nano(), 1)}
}
