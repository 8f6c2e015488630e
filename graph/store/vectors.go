package store

import (
	"context"
	"database/sql"
	"encoding/binary"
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
