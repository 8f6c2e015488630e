package postgres

import (
	"context"
	"database/sql"
	"encoding/hex"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	channel     = "sextant"
	listenAgain = 500 * time.Millisecond
)

// Notify tells every [Listener] of a topic, when the transaction commits.
func Notify(ctx context.Context, tx *sql.Tx, topic string) error {
	_, err := tx.ExecContext(ctx, `SELECT pg_notify($1, $2)`, channel, hex.EncodeToString([]byte(topic)))
	return err
}

// Listener hears notifications on one connection, which it opens when it is
// first asked, and again whenever that is lost.
type Listener struct {
	server *Server

	mu      sync.Mutex
	waiting map[string]chan struct{} // by payload
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Listener returns a listener, which must be closed.
func (s *Server) Listener() *Listener {
	return &Listener{server: s, waiting: map[string]chan struct{}{}}
}

// Next returns a channel that is closed at the next notification of a topic, or
// when one may have been missed.
func (l *Listener) Next(topic string) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stop == nil {
		var ctx context.Context
		ctx, l.stop = context.WithCancel(context.Background())
		l.running.Go(func() {
			for ctx.Err() == nil {
				l.listen(ctx)
				select {
				case <-time.After(listenAgain):
				case <-ctx.Done():
				}
			}
		})
	}
	payload := hex.EncodeToString([]byte(topic))
	if l.waiting[payload] == nil {
		l.waiting[payload] = make(chan struct{})
	}
	return l.waiting[payload]
}

// Close ends the connection.
func (l *Listener) Close() {
	l.mu.Lock()
	if l.stop != nil {
		l.stop()
	}
	l.mu.Unlock()
	l.running.Wait()
}

// listen returns when its connection fails. Those whom that wakes meet the
// failure in their own queries, and report it.
func (l *Listener) listen(ctx context.Context) {
	c, err := pgx.ConnectConfig(ctx, l.server.config)
	if err != nil {
		return
	}
	defer c.Close(ctx)
	if _, err := c.Exec(ctx, "LISTEN "+channel); err != nil {
		return
	}
	everyone := func(string) bool { return true }
	l.wake(everyone)
	defer l.wake(everyone)
	for {
		n, err := c.WaitForNotification(ctx)
		if err != nil {
			return
		}
		l.wake(func(payload string) bool { return payload == n.Payload })
	}
}

func (l *Listener) wake(concerned func(payload string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for payload, next := range l.waiting {
		if concerned(payload) {
			close(next)
			delete(l.waiting, payload)
		}
	}
}
