package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// statements runs a transaction's writes, and parses each statement once for all that use it.
type statements struct {
	ctx      context.Context
	sql      *sql.Tx
	engine   *engine
	prepared map[string]*sql.Stmt // they close with the transaction
}

func (s *Store) statements(ctx context.Context, tx *sql.Tx) statements {
	return statements{ctx, tx, &s.engine, map[string]*sql.Stmt{}}
}

func (s statements) run(statement string, args ...any) (err error) {
	prepared := s.prepared[statement]
	if prepared == nil {
		if prepared, err = s.sql.PrepareContext(s.ctx, s.engine.dialect(statement)); err != nil {
			return err
		}
		s.prepared[statement] = prepared
	}
	_, err = prepared.ExecContext(s.ctx, args...)
	return err
}

// insert writes rows of equal length. The statement has %s for their list,
// after VALUES. Rows that may conflict must have different keys.
func (s statements) insert(statement string, rows [][]any) error {
	var (
		sized string
		size  int
	)
	for together := range slices.Chunk(rows, s.engine.rowsTogether) {
		if width := len(together[0]); len(together) != size {
			size = len(together)
			lists := make([]string, size)
			for i := range lists {
				lists[i] = placeholders(1+i*width, width)
			}
			sized = fmt.Sprintf(statement, strings.Join(lists, ", "))
		}
		if err := s.run(sized, slices.Concat(together...)...); err != nil {
			return err
		}
	}
	return nil
}

// placeholders returns a list such as "($3, $4)".
func placeholders(first, n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprint("$", first+i)
	}
	return "(" + strings.Join(list, ", ") + ")"
}
