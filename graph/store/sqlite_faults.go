package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"

	"modernc.org/sqlite"
	code "modernc.org/sqlite/lib"
)

// resultCode returns the primary code of an error of SQLite's, and 0 for any other.
func resultCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// diskAdvice says what to do about an error that is the disk's or the folder's fault, and is "" for any other.
func diskAdvice(err error) string {
	switch resultCode(err) {
	case code.SQLITE_FULL:
		return "its disk is full, so make room there"
	case code.SQLITE_IOERR: // which is also what a quota gives, or no room for the shared memory
		return "its disk is full, over a quota or failing, so make room there or check the disk"
	case code.SQLITE_READONLY, code.SQLITE_CANTOPEN, code.SQLITE_PERM:
		return "its folder and files must be writable, even to be read, so check their permissions and that the disk is neither read-only nor full"
	}
	return ""
}

func explainSQLite(err error) error {
	if advice := diskAdvice(err); advice != "" {
		return fmt.Errorf("%w; %s", err, advice)
	}
	if c := resultCode(err); (c == code.SQLITE_CORRUPT || c == code.SQLITE_NOTADB) && !errors.Is(err, errDamaged) {
		return damage(err)
	}
	return err
}

// integrity has SQLite check one table with its indexes or, given a number, all until it has that many faults.
func integrity(ctx context.Context, q querier, what string) error {
	var verdict string
	if err := q.QueryRowContext(ctx, `PRAGMA integrity_check(`+what+`)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return damage(fmt.Errorf("SQLite finds %q", verdict))
}

// closeWithoutCheckpoint leaves the write-ahead log of a killed process where it
// is. The last connection to close would copy it into the file, unless it only reads.
func closeWithoutCheckpoint(db *sql.DB, path string) error {
	if log, err := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
		return db.Close()
	}
	reader, err := sql.Open("sqlite", address(path, url.Values{"mode": {"ro"}}))
	if err != nil {
		return errors.Join(err, db.Close())
	}
	_, _ = reader.Exec(`PRAGMA schema_version`) // takes its lock, and may well meet the same damage
	return errors.Join(db.Close(), reader.Close())
}
