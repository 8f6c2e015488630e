package store

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/sextant/sextant/graph"
)

// Revision describes one revision.
type Revision struct {
	graph.Stamp
	Added, Removed int // facts; an updated one counts as both
}

// Oldest returns the earliest revision that history still leads back to. A
// follower that is before it must start again from nothing.
func (tx *Tx) Oldest() int64 { return tx.head.oldest }

// Continues reports whether the head follows from a position. It does not if the
// database has been set back in time, or if the way from there is forgotten.
func (tx *Tx) Continues(p Position) (bool, error) {
	switch head := tx.head; {
	case p.Revision > head.Revision || p.State > head.State || p.Revision < head.oldest:
		return false, nil
	case p.Revision == head.Revision || p.Revision == 0:
		return p.Mark == head.Mark || p.Revision == 0, nil
	}
	var mark int64
	err := tx.each(`SELECT mark FROM revisions WHERE namespace = $1 AND revision = $2`, []any{p.Revision}, []any{&mark}, func() error { return nil })
	return mark == p.Mark, err
}

// Revisions lists the revisions from first to last that are still described, in order.
func (tx *Tx) Revisions(first, last int64) ([]Revision, error) {
	var (
		all    []Revision
		r      Revision
		millis int64
	)
	err := tx.each(`SELECT revision, time, origin, added, removed FROM revisions WHERE namespace = $1 AND revision BETWEEN $2 AND $3 ORDER BY revision`,
		[]any{first, last}, []any{&r.Revision, &millis, &r.Origin, &r.Added, &r.Removed}, func() error {
			r.Time = time.UnixMilli(millis).UTC()
			all = append(all, r)
			return nil
		})
	return all, err
}

// RevisionAt returns the revision that was the latest at a time, or 0 if none that is still described was.
func (tx *Tx) RevisionAt(t time.Time) (int64, error) {
	return tx.latest(`time <= $2`, t.UnixMilli())
}

// LatestOf returns an origin's latest revision, or 0 if none is still described.
func (tx *Tx) LatestOf(origin string) (int64, error) { return tx.latest(`origin = $2`, origin) }

func (tx *Tx) latest(condition string, arg any) (int64, error) {
	var revision sql.NullInt64
	err := tx.each(`SELECT revision FROM revisions WHERE namespace = $1 AND `+condition+` ORDER BY revision DESC LIMIT 1`,
		[]any{arg}, []any{&revision}, func() error { return nil })
	return revision.Int64, err
}

// Changes returns what each revision from first to last did, in order.
func (tx *Tx) Changes(first, last int64) ([]graph.Change, error) {
	if first <= tx.head.oldest {
		return nil, fmt.Errorf("history before revision %d is no longer kept", tx.head.oldest)
	}
	changes := make([]graph.Change, max(0, last-first+1))
	err := tx.blocks(first, last, removedPart, addedPart, func(revision int64, piece graph.Change) {
		c := &changes[revision-first]
		c.Removed, c.Added = append(c.Removed, piece.Removed...), append(c.Added, piece.Added...)
	})
	return changes, err
}

// Forget drops the history that leads back to before a time. The graph g must reflect the head.
func (tx *Tx) Forget(before time.Time, g *graph.Graph) error {
	next, err := tx.Revisions(tx.head.oldest+1, tx.head.oldest+1)
	if err != nil || len(next) == 0 || next[0].Time.After(before) {
		return err
	}
	if tx.head.oldest, err = tx.RevisionAt(before); err != nil {
		return err
	}
	if tx.head.checkpoint < tx.head.oldest {
		if err := tx.checkpoint(g); err != nil {
			return err
		}
	}
	if err := tx.exec(`DELETE FROM blocks WHERE namespace = $1 AND revision <= $2 AND part <> $3`, tx.head.oldest, checkpointPart); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM revisions WHERE namespace = $1 AND revision < $2`, tx.head.oldest)
}
