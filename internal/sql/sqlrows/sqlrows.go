// Package sqlrows reads the result of a database query to its end.
package sqlrows

import "database/sql"

// Scan reads each row into dest, and then calls f. It closes rows.
func Scan(rows *sql.Rows, dest []any, f func() error) error {
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := f(); err != nil {
			return err
		}
	}
	return rows.Err()
}
