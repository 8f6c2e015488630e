package store

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store/internal/block"
)

const (
	// revisionCost is the work of reading a revision's rows, counted in facts.
	revisionCost = 16
	// replaySlack is how much needless replay is too little to be worth a checkpoint.
	replaySlack = 20_000
)

// Append stores a change, which must not be empty, as the next revision.
func (tx *Tx) Append(stamp graph.Stamp, c graph.Change) error {
	if stamp.Revision != tx.head.Revision+1 || c.Empty() {
		return fmt.Errorf("revision %d is empty or does not follow %d", stamp.Revision, tx.head.Revision)
	}
	tx.head.Revision++
	tx.head.Mark = rand.Int64()
	removed, err := tx.putBlocks(removedPart, c.Removed)
	if err != nil {
		return err
	}
	added, err := tx.putBlocks(addedPart, c.Added)
	if err != nil {
		return err
	}
	tx.head.live += added - removed
	tx.head.replay += added + removed + revisionCost
	return tx.exec(`INSERT INTO revisions VALUES ($1, $2, $3, $4, $5, $6, $7)`, stamp.Revision, stamp.Time.UnixMilli(), stamp.Origin, added, removed, tx.head.Mark)
}

// PutStates stores plain state.
func (tx *Tx) PutStates(states []graph.State) error {
	if len(states) == 0 {
		return nil
	}
	tx.head.State++
	var rows [][]any
	written := map[[2]string]bool{}
	for _, s := range slices.Backward(states) { // the last of a key counts
		if key := [2]string{s.URN, s.Key}; !written[key] {
			written[key], rows = true, append(rows, []any{tx.namespace, s.URN, s.Key, s.Value, tx.head.State, stateChecksum(s)})
		}
	}
	return tx.insert(`INSERT INTO states VALUES %s
		ON CONFLICT (namespace, hashed(subject), hashed(key)) DO UPDATE
		SET value = excluded.value, written = excluded.written, checksum = excluded.checksum`, rows)
}

// Checkpoint saves the facts of g, which must reflect the head, if replaying
// history has come to cost half as much again as reading them would. Over many
// writes that adds a constant share to each.
func (tx *Tx) Checkpoint(g *graph.Graph) error {
	if tx.head.replay <= tx.head.live+tx.head.live/2+replaySlack {
		return nil
	}
	return tx.checkpoint(g)
}

func (tx *Tx) checkpoint(g *graph.Graph) error {
	if g.Revision() != tx.head.Revision {
		return fmt.Errorf("cannot checkpoint revision %d at %d", g.Revision(), tx.head.Revision)
	}
	if err := tx.exec(`DELETE FROM blocks WHERE namespace = $1 AND revision = $2 AND part = $3`, tx.head.checkpoint, checkpointPart); err != nil {
		return err
	}
	all := []graph.Facts{{}} // an empty block, so that even an empty graph has a checkpoint to find
	for _, origin := range g.Origins() {
		all = append(all, g.Asserted(origin)...)
	}
	live, err := tx.putBlocks(checkpointPart, all)
	tx.head.checkpoint, tx.head.replay = tx.head.Revision, live
	return err
}

// putBlocks writes one part of the head revision and returns its number of facts.
func (tx *Tx) putBlocks(part int, groups []graph.Facts) (facts int64, err error) {
	number := 0
	for _, f := range groups {
		for data := range block.Encode(f) {
			if err := tx.exec(`INSERT INTO blocks VALUES ($1, $2, $3, $4, $5)`, tx.head.Revision, part, number, data); err != nil {
				return 0, err
			}
			number++
		}
		facts += int64(f.Len())
	}
	return facts, nil
}
