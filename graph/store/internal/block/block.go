// Package block is the stored form of facts: a few thousand records that share
// a stamp, packed so that a whole graph is read back in a fraction of a second.
//
// A block is a CRC-32C of the rest, which is in Snappy's block format. Inside
// is a table of distinct strings, and then unsigned varints: the stamp, and the
// entities, edges and documents, each list after its length and each string as
// its place in the table.
package block

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/golang/snappy"

	"github.com/sextant/sextant/graph"
)

// A block ends at whichever of these it reaches first.
const (
	maxRecords = 16 << 10
	maxText    = 4 << 20
)

// maxRatio is more than Snappy can compress anything by.
const maxRatio = 32

// ErrDamaged is the error for bytes that [Encode] did not write.
var ErrDamaged = errors.New("a block of facts is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Encode yields the blocks that hold f, and at least one.
func Encode(f graph.Facts) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// One writer serves all the blocks, since growing its map would read each string again.
		for w := (writer{places: map[string]uint64{}}); ; w.reset() {
			w.texts(f.Origin)
			w.number(uint64(f.Revision))
			w.number(uint64(f.Time.UnixMilli()))
			f.Entities = writeList(&w, f.Entities, func(e graph.Entity) {
				w.texts(e.URN, e.Type, e.Name, e.Description, e.Source, string(e.Properties))
				w.number(uint64(len(e.Aliases)))
				w.texts(e.Aliases...)
			})
			f.Edges = writeList(&w, f.Edges, func(e graph.Edge) {
				w.texts(e.Source, e.Target, e.Type, string(e.Properties))
			})
			f.Documents = writeList(&w, f.Documents, func(d graph.Document) {
				w.texts(d.Entity, d.Title, d.Body, d.Source, d.SourceID, string(d.Properties))
			})
			if !yield(w.finish()) || f.Len() == 0 {
				return
			}
		}
	}
}

type writer struct {
	places      map[string]uint64
	table, body []byte
	records     int
}

func (w *writer) reset() {
	clear(w.places)
	w.table, w.body, w.records = w.table[:0], w.body[:0], 0
}

func (w *writer) number(n uint64) { w.body = binary.AppendUvarint(w.body, n) }

func (w *writer) texts(texts ...string) {
	for _, s := range texts {
		place, ok := w.places[s]
		if !ok {
			place = uint64(len(w.places))
			w.places[s] = place
			w.table = append(binary.AppendUvarint(w.table, uint64(len(s))), s...)
		}
		w.number(place)
	}
}

// writeList writes as many records as the block has room for, and returns the rest.
func writeList[T any](w *writer, records []T, write func(T)) []T {
	start, n := len(w.body), 0
	for ; n < len(records) && (w.records == 0 || w.records < maxRecords && len(w.table) < maxText); n++ {
		write(records[n])
		w.records++
	}
	w.body = slices.Insert(w.body, start, binary.AppendUvarint(nil, uint64(n))...)
	return records[n:]
}

func (w *writer) finish() []byte {
	plain := slices.Concat(binary.AppendUvarint(nil, uint64(len(w.places))), w.table, w.body)
	data := append(make([]byte, 4), snappy.Encode(nil, plain)...)
	binary.LittleEndian.PutUint32(data, crc32.Checksum(data[4:], castagnoli))
	return data
}
