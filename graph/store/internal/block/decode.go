package block

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"sync"
	"time"

	"github.com/golang/snappy"

	"github.com/sextant/sextant/graph"
)

// Decode reads one block.
func Decode(data []byte) (graph.Facts, error) {
	if len(data) < 4 || binary.LittleEndian.Uint32(data) != crc32.Checksum(data[4:], castagnoli) {
		return graph.Facts{}, ErrDamaged
	}
	if size, err := snappy.DecodedLen(data[4:]); err != nil || size > maxRatio*len(data) {
		return graph.Facts{}, ErrDamaged
	}
	b := scratch.Get().(*buffers)
	defer scratch.Put(b)
	var err error
	if b.bytes, err = snappy.Decode(b.bytes[:cap(b.bytes)], data[4:]); err != nil {
		return graph.Facts{}, ErrDamaged
	}
	return b.parse()
}

// buffers are reused, since a large graph is hundreds of blocks.
type buffers struct {
	bytes []byte
	table []string
}

var scratch = sync.Pool{New: func() any { return new(buffers) }}

// parse cuts the strings from one copy of the block. Those that a graph keeps of
// an edge are copied again, so that a block of edges alone does not stay in memory.
func (b *buffers) parse() (graph.Facts, error) {
	r, whole := reader{data: b.bytes, table: b.table[:0]}, string(b.bytes)
	for range r.length() {
		n := r.length()
		start := len(whole) - len(r.data)
		r.table, r.data = append(r.table, whole[start:start+n]), r.data[n:]
	}
	b.table, r.copies = r.table, make([]bool, len(r.table))
	defer clear(r.table)
	var f graph.Facts
	f.Stamp = graph.Stamp{Origin: r.copied(), Revision: int64(r.number()), Time: time.UnixMilli(int64(r.number())).UTC()}
	f.Entities = readList(&r, func() graph.Entity {
		return graph.Entity{URN: r.text(), Type: r.text(), Name: r.text(), Description: r.text(), Source: r.text(),
			Properties: graph.Properties(r.text()), Aliases: readList(&r, r.text)}
	})
	f.Edges = readList(&r, func() graph.Edge {
		return graph.Edge{Source: r.text(), Target: r.text(), Type: r.copied(), Properties: graph.Properties(r.copied())}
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

// reader reads zeros once it has failed, so callers check only at the end.
type reader struct {
	data   []byte
	table  []string
	copies []bool // by place in the table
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

// place reads a place in the table, or -1.
func (r *reader) place() int {
	place := r.number()
	if place >= uint64(len(r.table)) {
		r.failed = true
		return -1
	}
	return int(place)
}

func (r *reader) text() string {
	if place := r.place(); place >= 0 {
		return r.table[place]
	}
	return ""
}

// copied reads a text that is no part of the block's memory.
func (r *reader) copied() string {
	place := r.place()
	if place < 0 {
		return ""
	}
	if !r.copies[place] {
		r.table[place], r.copies[place] = strings.Clone(r.table[place]), true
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
