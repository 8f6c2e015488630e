package store

import (
	"context"
	"database/sql"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store/internal/block"
	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/text/scrub"
)

// rewrite passes the facts of every block to edit, and stores those that it changes.
// History is then not what followers have read, so the head gets a new mark.
func (tx *Tx) rewrite(edit func(part int, f *graph.Facts) (changed bool)) (changed bool, err error) {
	type place struct{ revision, part, number int64 }
	var (
		at      place
		data    sql.RawBytes
		changes = map[place]graph.Facts{}
		last    int64
	)
	err = tx.each(`SELECT revision, part, number, data FROM blocks WHERE namespace = $1`, nil, []any{&at.revision, &at.part, &at.number, &data}, func() error {
		facts, err := block.Decode(data)
		if err != nil {
			return damaged(at.revision, err)
		}
		if last = max(last, at.number); edit(int(at.part), &facts) {
			changes[at] = facts
		}
		return nil
	})
	if err != nil || len(changes) == 0 {
		return false, err
	}
	for at, facts := range changes {
		if err := tx.exec(`DELETE FROM blocks WHERE namespace = $1 AND revision = $2 AND part = $3 AND number = $4`, at.revision, at.part, at.number); err != nil {
			return false, err
		}
		for data := range block.Encode(facts) { // the order of one part's blocks means nothing
			if err := tx.exec(`INSERT INTO blocks VALUES ($1, $2, $3, $4, $5)`, at.revision, at.part, at.number, data); err != nil {
				return false, err
			}
			last++
			at.number = last
		}
	}
	tx.head.Mark = rand.Int64N(1 << 62)
	return true, tx.exec(`UPDATE revisions SET mark = revision + $2 WHERE namespace = $1`, tx.head.Mark-tx.head.Revision)
}

// Erase removes from history all that some origins once asserted and g, which
// must reflect the head, no longer has. Their revisions keep only their origin and time.
func (tx *Tx) Erase(g *graph.Graph, origins ...string) error {
	type group struct {
		origin   string
		revision int64
	}
	current := map[group]graph.Records{}
	for _, origin := range origins {
		for _, f := range g.Asserted(origin) {
			current[group{origin, f.Revision}] = f.Records
		}
	}
	_, err := tx.rewrite(func(part int, f *graph.Facts) bool {
		if !slices.Contains(origins, f.Origin) {
			return false
		}
		was, kept := f.Len(), current[group{f.Origin, f.Revision}]
		if part == removedPart {
			kept = graph.Records{}
		}
		f.Entities = among(f.Entities, kept.Entities, func(e graph.Entity) string { return e.URN })
		f.Edges = among(f.Edges, kept.Edges, func(e graph.Edge) graph.Edge { return e })
		f.Documents = among(f.Documents, kept.Documents, func(d graph.Document) graph.Document { return d })
		return f.Len() < was
	})
	return err
}

func among[T any, K comparable](records, others []T, key func(T) K) []T {
	keys := make(map[K]bool, len(others))
	for _, r := range others {
		keys[key(r)] = true
	}
	return slices.DeleteFunc(records, func(r T) bool { return !keys[key(r)] })
}

// Compact gives up the space of all that has been deleted, so that none of it is left in the database's files.
func (s *Store) Compact(ctx context.Context) error {
	for _, statement := range s.engine.compact {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return s.wrap(err)
		}
	}
	return nil
}

// firstRedacted is the first format in which every text was redacted as it came in.
const firstRedacted = 2

// redactAll takes secrets out of all the facts and states of an earlier format, and reports whether there were any.
func (s *Store) redactAll(ctx context.Context, sqlTx *sql.Tx) (changed bool, err error) {
	namespaces, err := latestRevisions(ctx, sqlTx)
	if err != nil {
		return false, err
	}
	for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		tx := &Tx{statements: s.statements(ctx, sqlTx), namespace: namespace}
		if err := tx.loadHead(); err != nil {
			return false, err
		}
		inFacts, err := tx.rewrite(func(_ int, f *graph.Facts) bool {
			// A tool's definition is compared with its server's, and had its backend's secrets taken out.
			return !strings.HasPrefix(f.Origin, "backend:") && scrub.Records(f.Records)
		})
		if err != nil {
			return false, err
		}
		inStates, err := tx.redactStates()
		if err != nil {
			return false, err
		}
		if inFacts || inStates {
			if changed, err = true, tx.saveHead(); err != nil {
				return false, err
			}
		}
	}
	return changed, nil
}

func (tx *Tx) redactStates() (changed bool, err error) {
	var (
		s     graph.State
		clean []graph.State
	)
	err = tx.each(`SELECT subject, key, value FROM states WHERE namespace = $1`, nil, []any{&s.URN, &s.Key, &s.Value}, func() error {
		if value := redact.JSON(s.Value); value != s.Value && !strings.HasPrefix(s.URN, "backend:") {
			clean = append(clean, graph.State{URN: s.URN, Key: s.Key, Value: value})
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	return len(clean) > 0, tx.PutStates(clean)
}
