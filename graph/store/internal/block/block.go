// Package block is the stored form of facts: a few thousand records that share
// a stamp, packed so that a whole graph is read back in a fraction of a second.
//
// A block is a CRC-32C of the rest, a table of distinct strings, and then
// unsigned varints: the stamp, and the entities, edges and documents, each
// list after its length and each string as its place in the table.
package block

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"time"

	"github.com/sextant/sextant/graph"
)

// A block ends at whichever of these it reaches first.
const (
	maxRecords = 16 << 10
	maxText    = 4 << 20
)

// ErrDamaged is the error for bytes that [Encode] did not write.
var ErrDamaged = errors.New("a block of facts is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Encode yields the blocks that hold f, and at least one.
func Encode(f graph.Facts) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			w := writer{places: map[string]uint64{}}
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

// Decode reads one block.
func Decode(data []byte) (graph.Facts, error) {
	if len(data) < 4 || binary.LittleEndian.Uint32(data) != crc32.Checksum(data[4:], castagnoli) {
		return graph.Facts{}, ErrDamaged
	}
	r := reader{data: data[4:]}
	r.table = readList(&r, func() string {
		n := r.length()
		s := string(r.data[:n])
		r.data = r.data[n:]
		return s
	})
	var f graph.Facts
	f.Stamp = graph.Stamp{Origin: r.text(), Revision: int64(r.number()), Time: time.UnixMilli(int64(r.number())).UTC()}
	f.Entities = readList(&r, func() graph.Entity {
		return graph.Entity{URN: r.text(), Type: r.text(), Name: r.text(), Description: r.text(), Source: r.text(),
			Properties: graph.Properties(r.text()), Aliases: readList(&r, r.text)}
	})
	f.Edges = readList(&r, func() graph.Edge {
		return graph.Edge{Source: r.text(), Target: r.text(), Type: r.text(), Properties: graph.Properties(r.text())}
	})
	f.Documents = readList(&r, func() graph.Document {
		return graph.Document{Entity: r.text(), Title: r.text(), Body: r.text(), Source: r.text(), SourceID: r.text(),
			Properties: graph.Properties(r.text())}
	})
	if r.failed || len(r.data) > 0 {
		return graph.Facts{}, ErrDamaged
	}
	return f, nil
}

type writer struct {
	places      map[string]uint64
	table, body []byte
	records     int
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
	before := w.body
	w.body = nil
	n := 0
	for ; n < len(records) && (w.records == 0 || w.records < maxRecords && len(w.table) < maxText); n++ {
		write(records[n])
		w.records++
	}
	w.body = append(binary.AppendUvarint(before, uint64(n)), w.body...)
	return records[n:]
}

func (w *writer) finish() []byte {
	data := make([]byte, 4, 4+binary.MaxVarintLen64+len(w.table)+len(w.body))
	data = binary.AppendUvarint(data, uint64(len(w.places)))
	data = append(append(data, w.table...), w.body...)
	binary.LittleEndian.PutUint32(data, crc32.Checksum(data[4:], castagnoli))
	return data
}

// reader reads zeros once it has failed, so callers check only at the end.
type reader struct {
	data   []byte
	table  []string
	failed bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.failed, r.data = true, nil
		return 0
	}
	r.data = r.data[size:]
	return n
}

// length reads a count of things that take at least a byte each.
func (r *reader) length() int {
	n := r.number()
	if n > uint64(len(r.data)) {
		r.failed, r.data = true, nil
		return 0
	}
	return int(n)
}

func (r *reader) text() string {
	place := r.number()
	if place >= uint64(len(r.table)) {
		r.failed = true
		return ""
	}
	return r.table[place]
}

func readList[T any](r *reader, read func() T) []T {
	n := r.length()
	if n == 0 {
		return nil
	}
	items := make([]T, n)
	for i := range items {
		items[i] = read()
	}
	return items
}
