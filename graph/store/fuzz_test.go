package store

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"slices"
	"testing"
)

// A backup whose checksum is right, whatever it holds, is restored with the rows that are reported, or not at all.
func FuzzRestore(f *testing.F) {
	var seed bytes.Buffer
	for out, part := gob.NewEncoder(&seed), 0; part < 3; part++ {
		rows := chunk{Table: "meta", Columns: []string{"key", "value"}, Rows: [][]cell{{{Bytes: []byte("k")}, {Bytes: []byte("v")}}}}
		if err := out.Encode([]any{backupHeader{backupTitle, len(migrations)}, rows, chunk{}}[part]); err != nil {
			f.Fatal(err)
		}
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, plain []byte) {
		var file bytes.Buffer
		zipped, _ := gzip.NewWriterLevel(&file, gzip.NoCompression)
		_, _ = zipped.Write(plain)
		check(t, zipped.Close())
		if _, err := openBackup(bytes.NewReader(file.Bytes())); err != nil {
			return // before the cost of a store
		}
		s := open(t, engines["sqlite"](t))
		before := everyRow(t, s)
		contents, err := s.Restore(t.Context(), &file)
		after, want := everyRow(t, s), len(before)
		for _, n := range contents.Rows {
			want += n
		}
		if len(after) != want || err != nil && (!slices.Equal(before, after) || bytes.Equal(plain, seed.Bytes())) {
			t.Errorf("got %v and %v, and the store holds %q", contents, err, after)
		}
	})
}
