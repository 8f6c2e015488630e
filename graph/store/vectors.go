package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"math"
)

// Vectors returns those of the vectors that it has, by the hash of their text.
func (s *Store) Vectors(ctx context.Context, model string, hashes []uint64) (map[uint64][]float32, error) {
	found := make(map[uint64][]float32, len(hashes))
	err := s.withStatement(ctx, true, `SELECT vector FROM vectors WHERE model = $1 AND hash = $2`, func(get *sql.Stmt) error {
		for _, hash := range hashes {
			var data []byte
			if err := get.QueryRow(model, int64(hash)).Scan(&data); errors.Is(err, sql.ErrNoRows) {
				continue
			} else if err != nil {
				return err
			}
			vector := make([]float32, len(data)/4)
			for i := range vector {
				vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
			}
			found[hash] = vector
		}
		return nil
	})
	return found, err
}

// PutVectors stores vectors by the hash of their text.
func (s *Store) PutVectors(ctx context.Context, model string, vectors map[uint64][]float32) error {
	return s.withStatement(ctx, false, `INSERT INTO vectors VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, func(put *sql.Stmt) error {
		for hash, vector := range vectors {
			data, err := binary.Append(nil, binary.LittleEndian, vector)
			if err != nil {
				return err
			}
			if _, err := put.Exec(model, int64(hash), data); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) withStatement(ctx context.Context, readOnly bool, statement string, f func(*sql.Stmt) error) error {
	return s.inTransaction(ctx, readOnly, func(tx *sql.Tx) error {
		prepared, err := tx.PrepareContext(ctx, statement)
		if err != nil {
			return err
		}
		defer prepared.Close()
		return f(prepared)
	})
}
