package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/sextant/sextant/internal/sql/sqlrows"
)

// vectorsTogether is how many vectors are asked for in one query.
const vectorsTogether = 64

// Vectors returns those of the vectors that it has, by the hash of their text.
func (s *Store) Vectors(ctx context.Context, model string, hashes []uint64) (map[uint64][]float32, error) {
	found := make(map[uint64][]float32, len(hashes))
	err := s.inTransaction(ctx, true, func(tx *sql.Tx) error {
		for together := range slices.Chunk(hashes, vectorsTogether) {
			args := []any{model}
			for _, hash := range together {
				args = append(args, int64(hash))
			}
			rows, err := tx.QueryContext(ctx, `SELECT hash, vector, checksum FROM vectors WHERE model = $1 AND hash IN `+placeholders(2, len(together)), args...)
			if err != nil {
				return err
			}
			var (
				hash, sum int64
				data      sql.RawBytes
			)
			err = sqlrows.Scan(rows, []any{&hash, &data, &sum}, func() error {
				if sum != checksum(data) {
					return errVector
				}
				vector := make([]float32, len(data)/4)
				for i := range vector {
					vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
				}
				found[uint64(hash)] = vector
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return found, err
}

// PutVectors stores vectors by the hash of their text.
func (s *Store) PutVectors(ctx context.Context, model string, vectors map[uint64][]float32) error {
	rows := make([][]any, 0, len(vectors))
	for hash, vector := range vectors {
		if len(vector) == 0 { // the embedder refused its text
			continue
		}
		data, err := binary.Append([]byte{}, binary.LittleEndian, vector)
		if err != nil {
			return err
		}
		rows = append(rows, []any{model, int64(hash), data, checksum(data)})
	}
	return s.inTransaction(ctx, false, func(tx *sql.Tx) error {
		return s.statements(ctx, tx).insert(`INSERT INTO vectors VALUES %s ON CONFLICT DO NOTHING`, rows)
	})
}

// KeepVectors deletes the vectors, of any model, whose hash is not among those that
// used returns for the store's namespaces. One that is stored meanwhile stays.
func (s *Store) KeepVectors(ctx context.Context, used func(namespaces []string) (map[uint64]bool, error)) (deleted int, err error) {
	var (
		stored     [][]any
		namespaces []string
	)
	err = s.inTransaction(ctx, true, func(tx *sql.Tx) error {
		latest, err := latestRevisions(ctx, tx)
		if err != nil {
			return err
		}
		namespaces = slices.Sorted(maps.Keys(latest))
		rows, err := tx.QueryContext(ctx, `SELECT model, hash FROM vectors`)
		if err != nil {
			return err
		}
		var (
			model string
			hash  int64
		)
		return sqlrows.Scan(rows, []any{&model, &hash}, func() error {
			stored = append(stored, []any{model, hash})
			return nil
		})
	})
	if err != nil || len(stored) == 0 {
		return 0, err
	}
	keep, err := used(namespaces)
	if err != nil {
		return 0, err
	}
	unused := slices.DeleteFunc(stored, func(row []any) bool { return keep[uint64(row[1].(int64))] })
	return len(unused), s.inTransaction(ctx, false, func(tx *sql.Tx) error {
		statements := s.statements(ctx, tx)
		for _, row := range unused {
			if err := statements.run(`DELETE FROM vectors WHERE model = $1 AND hash = $2`, row...); err != nil {
				return err
			}
		}
		return nil
	})
}
