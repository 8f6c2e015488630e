package store

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store/internal/block"
	"github.com/sextant/sextant/internal/sql/sqlrows"
)

// Tx is a transaction on one namespace. It ends with the function that received it.
type Tx struct {
	lendsTransaction
	statements
	namespace string
	head      head
}

type head struct {
	Position
	checkpoint, oldest, live, replay int64
}

// The parts of a revision, in the order in which they are replayed.
const (
	removedPart = iota
	addedPart
	checkpointPart
)

// Follower is told what it has missed. A [graph.Editor] is one.
type Follower interface {
	// Apply receives each revision in order, a large one in several pieces.
	Apply(graph.Change)
	SetState(graph.State)
}

// Head returns the latest position, this transaction's writes included.
func (tx *Tx) Head() Position { return tx.head.Position }

// Replay brings a follower from a position to the head. The position must be
// one that [Tx.Continues], or at revision 0.
func (tx *Tx) Replay(from Position, to Follower) error {
	if from.Revision > tx.head.Revision || from.State > tx.head.State {
		return fmt.Errorf("it is at revision %d, behind the %d already read", tx.head.Revision, from.Revision)
	}
	if err := tx.replayFacts(from.Revision, to); err != nil {
		return err
	}
	var (
		s   graph.State
		sum int64
	)
	return tx.each(`SELECT subject, key, value, checksum FROM states WHERE namespace = $1 AND written > $2`,
		[]any{from.State}, []any{&s.URN, &s.Key, &s.Value, &sum}, func() error {
			if sum != stateChecksum(s) {
				return damage(fmt.Errorf("the state of %.100q fails its checksum", s.URN))
			}
			to.SetState(s)
			return nil
		})
}

// replayFacts reads the next blocks while the follower applies the last.
func (tx *Tx) replayFacts(from int64, to Follower) (err error) {
	changes, whole, live := make(chan graph.Change, 2), from == 0, int64(0)
	go func() {
		defer close(changes)
		send := func(_ int64, c graph.Change) { changes <- c }
		if from == 0 && tx.head.checkpoint > 0 {
			from = tx.head.checkpoint
			err = tx.blocks(from, from, checkpointPart, checkpointPart, send)
		}
		if err == nil {
			err = tx.blocks(from+1, tx.head.Revision, removedPart, addedPart, send)
		}
	}()
	for c := range changes {
		live += growth(c)
		to.Apply(c)
	}
	if err == nil && whole && live != tx.head.live {
		return damaged(tx.head.Revision, fmt.Errorf("it has %d facts, and should have %d", live, tx.head.live))
	}
	return err
}

// blocks reads some parts of a range of revisions, and fails if any revision is missing.
func (tx *Tx) blocks(first, last int64, firstPart, lastPart int, f func(revision int64, c graph.Change)) error {
	var (
		revision int64
		part     int
		data     sql.RawBytes
	)
	reached := first - 1
	err := tx.each(`SELECT revision, part, data FROM blocks
		WHERE namespace = $1 AND revision BETWEEN $2 AND $3 AND part BETWEEN $4 AND $5 ORDER BY revision, part, number`,
		[]any{first, last, firstPart, lastPart}, []any{&revision, &part, &data}, func() error {
			if revision > reached+1 {
				return damaged(reached+1, errMissing)
			}
			reached = revision
			facts, err := block.Decode(data)
			switch {
			case err != nil:
				return damaged(revision, err)
			case part == removedPart:
				f(revision, graph.Change{Removed: []graph.Facts{facts}})
			default:
				f(revision, graph.Change{Added: []graph.Facts{facts}})
			}
			return nil
		})
	if err == nil && reached < last {
		return damaged(reached+1, errMissing)
	}
	return err
}

// each runs a query whose first parameter is the namespace, and calls f with each row in dest.
func (tx *Tx) each(query string, args, dest []any, f func() error) error {
	rows, err := tx.sql.QueryContext(tx.ctx, query, append([]any{tx.namespace}, args...)...)
	if err != nil {
		return err
	}
	return sqlrows.Scan(rows, dest, f)
}

// exec runs a statement whose first parameter is the namespace.
func (tx *Tx) exec(statement string, args ...any) error {
	return tx.run(statement, append([]any{tx.namespace}, args...)...)
}

func (tx *Tx) loadHead() error {
	h := &tx.head
	var sum int64
	return tx.each(`SELECT revision, state, checkpoint, oldest, live, replay, mark, checksum FROM heads WHERE namespace = $1`,
		nil, []any{&h.Revision, &h.State, &h.checkpoint, &h.oldest, &h.live, &h.replay, &h.Mark, &sum}, func() error {
			if sum != h.checksum() {
				return damage(errors.New("the record of its latest revision fails its checksum"))
			}
			return nil
		})
}

func (tx *Tx) saveHead() error {
	h := tx.head
	return tx.exec(`INSERT INTO heads VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (namespace) DO UPDATE
		SET revision = $2, state = $3, checkpoint = $4, oldest = $5, live = $6, replay = $7, mark = $8, checksum = $9`,
		h.Revision, h.State, h.checkpoint, h.oldest, h.live, h.replay, h.Mark, h.checksum())
}
