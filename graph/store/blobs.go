package store

import "fmt"

// PutBlobs replaces the numbered pieces of data that are kept under a name; none
// removes it. Unlike plain state, they are read only when they are asked for.
func (tx *Tx) PutBlobs(name string, pieces [][]byte) error {
	if err := tx.exec(`DELETE FROM blobs WHERE namespace = $1 AND name = $2`, name); err != nil {
		return err
	}
	for number, data := range pieces {
		// The leading byte keeps an empty piece from being NULL.
		if err := tx.exec(`INSERT INTO blobs VALUES ($1, $2, $3, $4, $5)`, name, number, append([]byte{0}, data...), checksum(data)); err != nil {
			return err
		}
	}
	return nil
}

// Blob returns one of the pieces that [Tx.PutBlobs] stored.
func (tx *Tx) Blob(name string, number int) ([]byte, error) {
	var (
		data []byte
		sum  int64
	)
	err := tx.each(`SELECT data, checksum FROM blobs WHERE namespace = $1 AND name = $2 AND number = $3`,
		[]any{name, number}, []any{&data, &sum}, func() error { return nil })
	if err != nil {
		return nil, err
	}
	if len(data) == 0 || sum != checksum(data[1:]) {
		return nil, damage(fmt.Errorf("piece %d of %.100q is missing, or fails its checksum", number, name))
	}
	return data[1:], nil
}

// State returns one plain state, or "". It says which blobs go with this transaction's view.
func (tx *Tx) State(subject, key string) (value string, err error) {
	err = tx.each(tx.engine.dialect(`SELECT value FROM states WHERE namespace = $1 AND hashed(subject) = hashed($2) AND hashed(key) = hashed($3)`),
		[]any{subject, key}, []any{&value}, func() error { return nil })
	return value, err
}
