package postgres

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

const (
	// frozenAfter is how long a transaction that holds a lock may be silent before the server ends it.
	frozenAfter = "10s"
	beatEvery   = 2 * time.Second
)

// KeepAlive has the server end a transaction soon if this process freezes, so that
// its locks do not keep other replicas waiting. Until stop is called, it tells the
// server that the process is alive, however long that works between statements.
func KeepAlive(ctx context.Context, tx *sql.Tx) (stop func(), err error) {
	if _, err := tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = '`+frozenAfter+`'`); err != nil {
		return nil, err
	}
	var beating sync.WaitGroup
	done := make(chan struct{})
	beating.Go(func() {
		for tick := time.Tick(beatEvery); ; {
			select {
			case <-done:
				return
			case <-tick:
				_, _ = tx.ExecContext(ctx, `SELECT 1`) // it is refused while rows are being read, and the next beat tries again
			}
		}
	})
	return sync.OnceFunc(func() { close(done); beating.Wait() }), nil
}
