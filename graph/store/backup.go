package store

import (
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/gob"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/sextant/sextant/internal/sql/sqlrows"
)

// A backup is gzip, whose checksum and length cover all of it, around a stream
// of gobs: a backupHeader, then chunks, of which the last is empty.
type (
	backupHeader struct {
		Title  string
		Format int
	}
	chunk struct {
		Table   string
		Columns []string
		Rows    [][]cell
	}
	// cell is a number or bytes, as its column's type says.
	cell struct {
		Number int64
		Bytes  []byte
	}
)

const (
	backupTitle = "Sextant backup"
	chunkBytes  = 1 << 20
)

// Contents describes a backup.
type Contents struct {
	// Revisions has the latest revision of each namespace.
	Revisions map[string]int64 `json:"revisions"`
	// Rows counts the rows of each table that has any.
	Rows map[string]int `json:"rows"`
}

var createTable = regexp.MustCompile(`CREATE TABLE (\w+)`)

// tables lists what the migrations make, so that a new table is backed up unasked.
func tables() (names []string) {
	for _, match := range createTable.FindAllStringSubmatch(strings.Join(migrations, "\n"), -1) {
		names = append(names, match[1])
	}
	return names
}

// selectAll is the query for a table's contents. A store's ID is not among
// them: indexes are trusted by it, and a restored store goes its own way.
func selectAll(table string) string {
	if table == "meta" {
		return `SELECT * FROM meta WHERE key NOT IN ('id', 'format')`
	}
	return `SELECT * FROM ` + table
}

// Backup writes all that the store holds at one moment but tools' results, in a form that either
// engine can restore. It keeps no writer waiting.
func (s *Store) Backup(ctx context.Context, to io.Writer) (Contents, error) {
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // fails only for a wrong level
	out := gob.NewEncoder(zipped)
	contents := Contents{Rows: map[string]int{}}
	var unwritten error // which is no fault of the store's
	write := func(v any) error {
		unwritten = out.Encode(v)
		return unwritten
	}
	err := s.inTransaction(ctx, true, func(tx *sql.Tx) (err error) {
		if contents.Revisions, err = latestRevisions(ctx, tx); err != nil {
			return err
		}
		if err := write(backupHeader{backupTitle, len(migrations)}); err != nil {
			return err
		}
		for _, table := range tables() {
			if table == "spills" { // tools' results may hold anything, and are only kept for a while
				continue
			}
			err := readTable(ctx, tx, table, func(c chunk) error {
				contents.Rows[table] += len(c.Rows)
				return write(c)
			})
			if err != nil {
				return err
			}
		}
		return write(chunk{})
	})
	switch {
	case unwritten != nil:
		return Contents{}, unwritten
	case err != nil:
		return Contents{}, err
	}
	return contents, zipped.Close()
}

func readTable(ctx context.Context, tx *sql.Tx, table string, f func(chunk) error) error {
	rows, err := tx.QueryContext(ctx, selectAll(table))
	if err != nil {
		return err
	}
	defer rows.Close()
	c, size := chunk{Table: table}, 0
	if c.Columns, err = rows.Columns(); err != nil {
		return err
	}
	values, dest := make([]any, len(c.Columns)), make([]any, len(c.Columns))
	for i := range dest {
		dest[i] = &values[i]
	}
	flush := func() error {
		full := c
		if c.Rows, size = nil, 0; len(full.Rows) == 0 {
			return nil
		}
		return f(full)
	}
	err = sqlrows.Scan(rows, dest, func() error {
		row := make([]cell, len(values))
		for i, value := range values {
			switch value := value.(type) {
			case int64:
				row[i].Number = value
			case []byte:
				row[i].Bytes = value
			case string:
				row[i].Bytes = []byte(value)
			default:
				return fmt.Errorf("%s.%s holds a %T, which a backup cannot", table, c.Columns[i], value)
			}
			size += 32 + len(row[i].Bytes)
		}
		if c.Rows = append(c.Rows, row); size < chunkBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

func latestRevisions(ctx context.Context, tx *sql.Tx) (map[string]int64, error) {
	rows, err := tx.QueryContext(ctx, `SELECT namespace, revision FROM heads`)
	if err != nil {
		return nil, err
	}
	var (
		namespace string
		revision  int64
	)
	revisions := map[string]int64{}
	return revisions, sqlrows.Scan(rows, []any{&namespace, &revision}, func() error {
		revisions[namespace] = revision
		return nil
	})
}
