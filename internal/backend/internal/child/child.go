// Package child runs a program so that neither it nor anything it starts
// outlives this process, even one that is killed.
package child

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// grace is how long a program has to end when its input closes, and again when it is told to.
const grace = 700 * time.Millisecond

// Program is what to run. Env is its whole environment, in which later entries win.
type Program struct {
	Command   string
	Args, Env []string
	Dir       string
}

// Process is a running program with its descendants.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser // the caller closes it

	cmd    *exec.Cmd
	mu     sync.Mutex
	family *family // nil once it has been killed
	ended  chan struct{}
}

// Start runs a program, copying its standard error to stderr.
func Start(program Program, stderr io.Writer) (*Process, error) {
	if _, err := os.Stat(program.Dir); err != nil && program.Dir != "" {
		return nil, fmt.Errorf("its folder cannot be used: %w", err)
	}
	cmd := exec.Command(program.path(), program.Args...)
	cmd.Env, cmd.Dir, cmd.Stderr, cmd.WaitDelay = program.Env, program.Dir, stderr, 100*time.Millisecond
	// Not StdoutPipe, which Wait would close while the last answer is still in it.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Stdout = theirs
	p := &Process{Stdout: stdout, cmd: cmd, ended: make(chan struct{})}
	if p.Stdin, err = cmd.StdinPipe(); err == nil {
		p.family, err = startFamily(cmd)
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf(`the command %q was not found; install it, or give its full path (arguments go in "args")`, program.Command)
	}
	if err != nil {
		_ = stdout.Close()
		return nil, err
	}
	go p.wait()
	return p, nil
}

// path looks for the command on the program's own PATH, which may not be ours.
func (p Program) path() string {
	for _, entry := range slices.Backward(p.Env) {
		name, dirs, _ := strings.Cut(entry, "=")
		if !strings.EqualFold(name, "PATH") || filepath.Base(p.Command) != p.Command {
			continue
		}
		for _, dir := range filepath.SplitList(dirs) {
			if path, err := exec.LookPath(filepath.Join(dir, p.Command)); err == nil && filepath.IsAbs(path) {
				return path
			}
		}
	}
	return p.Command
}

func (p *Process) wait() {
	_ = p.cmd.Wait() // Status has the outcome
	p.mu.Lock()
	p.family.kill()
	p.family.release()
	p.family = nil
	p.mu.Unlock()
	close(p.ended)
}

// Ended is closed when the program has exited and what it started has been killed.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Status says how the program ended, such as "exit status 3". It waits for that.
func (p *Process) Status() string {
	<-p.ended
	return p.cmd.ProcessState.String()
}

// Stop ends the program, politely at first, and waits until it has gone.
func (p *Process) Stop() {
	_ = p.Stdin.Close()
	for _, signal := range []func(*family){(*family).terminate, (*family).kill} {
		select {
		case <-p.ended:
			return
		case <-time.After(grace):
		}
		p.mu.Lock()
		if p.family != nil {
			signal(p.family)
		}
		p.mu.Unlock()
	}
	_ = p.cmd.Process.Kill() // in case it left its family
	<-p.ended
}
