package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sextant/sextant/internal/backend/internal/child"
)

// stdio speaks to a child process.
type stdio struct {
	session *Session
	process *child.Process
	queue   chan outgoing
	output  tail // its standard error, and whatever on its standard output was no message
}

// Stdio starts a program.
func Stdio(program child.Program, h Handler) (*Session, error) {
	s := newSession(h)
	t := &stdio{session: s, queue: make(chan outgoing)}
	var err error
	if t.process, err = child.Start(program, &t.output); err != nil {
		return nil, err
	}
	s.transport = t
	read := make(chan struct{})
	s.workers.Go(func() { defer close(read); t.read() })
	s.workers.Go(t.write)
	s.workers.Go(func() { t.watch(read) })
	return s, nil
}

func (t *stdio) read() {
	r := bufio.NewReaderSize(t.process.Stdout, 64<<10)
	for {
		l, err := readLine(r)
		if len(l.text) > 0 && !t.session.receive(l, 0) && l.whole {
			_, _ = t.output.Write(l.text)
			_, _ = t.output.Write([]byte("\n"))
		}
		if err != nil {
			return
		}
	}
}

// write has a goroutine to itself because a child that has stopped reading blocks it.
func (t *stdio) write() {
	for {
		select {
		case m := <-t.queue:
			if n, err := t.process.Stdin.Write(m.data); err != nil && n == 0 {
				t.session.finish(m.id, answer{err: marked{errors.New("it has stopped reading"), ErrStale}})
			}
		case <-t.session.Done():
			return
		}
	}
}

// watch ends the session when the child exits or closes its output.
func (t *stdio) watch(read <-chan struct{}) {
	select {
	case <-read:
		t.process.Stop()
	case <-t.process.Ended():
		select {
		case <-read:
		case <-time.After(2 * time.Second): // a descendant that left the family holds the pipe
		}
	}
	_ = t.process.Stdout.Close()
	t.session.end(fmt.Errorf("its process ended (%s)%s", t.process.Status(), t.session.Output()))
}

func (t *stdio) send(ctx context.Context, m outgoing) error {
	select {
	case t.queue <- m:
		return nil
	case <-ctx.Done():
		return marked{context.Cause(ctx), ErrUnsent}
	case <-t.session.Done():
		return marked{t.session.Err(), ErrStale}
	}
}

func (t *stdio) close() { t.process.Stop() }
