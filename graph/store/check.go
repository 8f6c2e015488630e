package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlrows"
)

var (
	errDamaged = errors.New("it is damaged")
	errMissing = errors.New("its facts are missing")
	errVector  = damage(errors.New("a vector fails its checksum"))
)

func damage(err error) error {
	return fmt.Errorf("%w (%w); restore a backup into an empty folder or database, or ingest your files there again", errDamaged, err)
}

func damaged(revision int64, err error) error {
	return damage(fmt.Errorf("revision %d: %w", revision, err))
}

// checksum covers the rows that answers are made of, blocks aside, which have
// their own. Neither engine need notice that a value has changed on the disk.
func checksum(data []byte) int64 { return int64(crc32.ChecksumIEEE(data)) }

func stateChecksum(s graph.State) int64 {
	return checksum([]byte(s.URN + "\x00" + s.Key + "\x00" + s.Value))
}

func (h *head) checksum() int64 {
	return checksum(fmt.Appendln(nil, h.Revision, h.State, h.Mark, h.checkpoint, h.oldest, h.live, h.replay))
}

// growth returns how many more facts there are after a change.
func growth(c graph.Change) (n int64) {
	for _, f := range c.Added {
		n += int64(f.Len())
	}
	for _, f := range c.Removed {
		n -= int64(f.Len())
	}
	return n
}

// Check reads the whole of a namespace's history, and every vector, and reports the first damage that it finds.
func (s *Store) Check(ctx context.Context, namespace string) error {
	return s.View(ctx, namespace, func(tx *Tx) error {
		if check := s.engine.check; check != nil {
			if err := check(ctx, tx.sql); err != nil {
				return err
			}
		}
		if err := tx.blocks(tx.head.oldest+1, tx.head.Revision, removedPart, addedPart, func(int64, graph.Change) {}); err != nil {
			return err
		}
		if err := tx.Replay(Position{}, nobody{}); err != nil {
			return err
		}
		return checkVectors(ctx, tx.sql)
	})
}

func checkVectors(ctx context.Context, tx *sql.Tx) error {
	rows, err := tx.QueryContext(ctx, `SELECT vector, checksum FROM vectors`)
	if err != nil {
		return err
	}
	var (
		data sql.RawBytes
		sum  int64
	)
	return sqlrows.Scan(rows, []any{&data, &sum}, func() error {
		if sum != checksum(data) {
			return errVector
		}
		return nil
	})
}

// nobody is the follower of a replay that is only for its checks.
type nobody struct{}

func (nobody) SetState(graph.State) {}
func (nobody) Apply(graph.Change)   {}
