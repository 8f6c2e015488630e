package store

import (
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Restore fills an empty store from what [Store.Backup] wrote. If the store
// holds anything, or the backup is not whole, it is left as it was.
func (s *Store) Restore(ctx context.Context, from io.Reader) (Contents, error) {
	in, err := openBackup(from)
	if err != nil {
		return Contents{}, err
	}
	var hadSecrets bool
	contents := Contents{Rows: map[string]int{}}
	err = s.locking(ctx, false, wholeStore, func(tx *sql.Tx) (err error) {
		columns := map[string][]*sql.ColumnType{}
		for _, table := range tables() {
			if columns[table], err = emptyTable(ctx, tx, table); err != nil {
				return err
			}
		}
		for c, ok := in.next(); ok; c, ok = in.next() {
			if err := s.restoreChunk(ctx, tx, c, columns[c.Table]); err != nil {
				in.finish() // damage is the likely cause, and the checksum will tell
				return err
			}
			contents.Rows[c.Table] += len(c.Rows)
		}
		if in.finish(); in.err != nil {
			return in.err
		}
		if in.format < firstRedacted {
			if hadSecrets, err = s.redactAll(ctx, tx); err != nil {
				return err
			}
		}
		contents.Revisions, err = latestRevisions(ctx, tx)
		return err
	})
	switch {
	case in.err != nil:
		return Contents{}, fmt.Errorf("the backup is cut short or damaged (%w), and nothing was restored; copy it again, or use another", in.err)
	case err != nil:
		return Contents{}, err
	case hadSecrets:
		return contents, s.Compact(ctx)
	}
	return contents, nil
}

// emptyTable returns the columns of a table, which must have no rows.
func emptyTable(ctx context.Context, tx *sql.Tx, table string) ([]*sql.ColumnType, error) {
	rows, err := tx.QueryContext(ctx, selectAll(table)+` LIMIT 1`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if rows.Next() {
		return nil, fmt.Errorf("it is not empty (%s has rows), and was left as it is; restore into a new data folder or database", table)
	}
	return columns, errors.Join(err, rows.Err())
}

func (s *Store) restoreChunk(ctx context.Context, tx *sql.Tx, c chunk, columns []*sql.ColumnType) error {
	same := slices.EqualFunc(c.Columns, columns, func(name string, column *sql.ColumnType) bool { return name == column.Name() })
	if !same || len(columns) == 0 || slices.ContainsFunc(c.Rows, func(row []cell) bool { return len(row) != len(columns) }) {
		return fmt.Errorf("the backup's table %q is not one of this format's", c.Table)
	}
	rows := make([][]any, len(c.Rows))
	for n, row := range c.Rows {
		rows[n] = make([]any, len(row))
		for i, value := range row {
			switch kind := columns[i].DatabaseTypeName(); {
			case strings.Contains(kind, "INT"):
				rows[n][i] = value.Number
			case kind == "BLOB" && len(value.Bytes) > 0:
				rows[n][i] = value.Bytes
			default:
				rows[n][i] = string(value.Bytes)
			}
		}
	}
	return s.statements(ctx, tx).insert(`INSERT INTO `+c.Table+` VALUES %s`, rows)
}

// backupReader reads chunks until the last, or until it has an error.
type backupReader struct {
	format   int
	unzipped io.Reader
	gobs     *gob.Decoder
	err      error
}

func openBackup(from io.Reader) (*backupReader, error) {
	var (
		in     backupReader
		header backupHeader
		err    error
	)
	if in.unzipped, err = gzip.NewReader(from); err == nil {
		in.gobs = gob.NewDecoder(in.unzipped)
		err = in.gobs.Decode(&header)
	}
	const advice = "give it a file that `sextant backup` wrote, or use `sextant ingest` for an export"
	switch {
	case err != nil:
		return nil, fmt.Errorf("this is not a backup, or is cut short or damaged (%w); %s", err, advice)
	case header.Title != backupTitle:
		return nil, errors.New("this is not a backup; " + advice)
	case header.Format > len(migrations): // an earlier format only lacks tables
		return nil, fmt.Errorf("the backup has format %d, and this sextant restores up to %d; upgrade sextant", header.Format, len(migrations))
	}
	in.format = header.Format
	return &in, nil
}

func (in *backupReader) next() (c chunk, ok bool) {
	in.err = in.gobs.Decode(&c)
	return c, in.err == nil && c.Table != ""
}

// finish reads to the end, where the checksum is.
func (in *backupReader) finish() {
	if in.err == nil {
		_, in.err = io.Copy(io.Discard, in.unzipped)
	}
}
