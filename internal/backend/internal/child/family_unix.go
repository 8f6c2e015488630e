//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// watchScript waits for its input to close, which it does however we end, and
// then takes its process group with it. A parent-death signal would reach only
// the child, and only on Linux.
const watchScript = `trap '' HUP INT TERM; read _; kill -s TERM 0; sleep 1; kill -s KILL 0`

// family is a process group. Its watcher also keeps the group's number from being reused.
type family struct {
	group   int
	watcher *exec.Cmd
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f := &family{group: cmd.Process.Pid}
	watcher := exec.Command("/bin/sh", "-c", watchScript, "sextant-watcher")
	watcher.Env, watcher.Dir = []string{"PATH=/usr/bin:/bin"}, "/"
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	// A system without a shell is a container, whose processes end with it.
	if _, err := watcher.StdinPipe(); err == nil && watcher.Start() == nil {
		f.watcher = watcher
	}
	return f, nil
}

func (f *family) terminate() { _ = syscall.Kill(-f.group, syscall.SIGTERM) }

func (f *family) kill() { _ = syscall.Kill(-f.group, syscall.SIGKILL) }

// release reaps the killed group: the watcher and, where we are process 1, the orphans that fell to us.
func (f *family) release() {
	if f.watcher != nil {
		_ = f.watcher.Wait()
	}
	for {
		if _, err := syscall.Wait4(-f.group, nil, 0, nil); err != nil && err != syscall.EINTR { //nolint:errorlint // a bare errno
			return
		}
	}
}
