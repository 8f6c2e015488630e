package hnsw

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

// The file is little-endian: a header, a record for each slot from 1 up, and
// the CRC-32C of all that. A record is the slot's state (1 byte) and, unless
// it is vacant:
//
//	scale  float32
//	code   Dim bytes
//	links  for each layer that the slot is on, a count (1 byte) and that many uint32
//	keys   if it is live, a count (uint32) and that many uint64
//
// The version also covers level, which says what layers a slot is on.
const (
	fileMagic   = "SXTHNSW\n"
	fileVersion = 1
)

type header struct {
	Magic                               [len(fileMagic)]byte
	Version, Dim, M, Last, Entry, Swept uint32
}

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

const bufferSize = 64 << 10

// WriteTo writes the index in the form that Read loads. Searches go on
// meanwhile; Put and Delete wait.
func (x *Index) WriteTo(w io.Writer) (written int64, err error) {
	x.writing.Lock()
	defer x.writing.Unlock()
	buf, err := binary.Append(make([]byte, 0, 2*bufferSize), le, header{
		Magic: [len(fileMagic)]byte([]byte(fileMagic)), Version: fileVersion,
		Dim: uint32(x.dim), M: uint32(x.opts.M), Last: x.last, Entry: x.entry, Swept: x.swept,
	})
	var sum uint32
	for slot, done := uint32(1), false; !done && err == nil; buf = buf[:0] {
		for ; slot <= x.last && len(buf) < bufferSize; slot++ {
			buf = x.appendRecord(buf, slot)
		}
		sum = crc32.Update(sum, castagnoli, buf)
		if done = slot > x.last; done {
			buf = le.AppendUint32(buf, sum)
		}
		var n int
		n, err = w.Write(buf)
		written += int64(n)
	}
	if err != nil {
		return written, fmt.Errorf("hnsw: writing the index: %w", err)
	}
	return written, nil
}

func (x *Index) appendRecord(buf []byte, slot uint32) []byte {
	n := x.nodes.At(slot)
	buf = append(buf, byte(n.state))
	if n.state == vacant {
		return buf
	}
	buf = le.AppendUint32(buf, math.Float32bits(n.scale))
	for _, c := range x.codes.Row(slot)[:x.dim] {
		buf = append(buf, byte(c))
	}
	for layer := range level(slot) + 1 {
		links := x.neighbours(make([]uint32, 0, maxLinks), slot, layer)
		buf = append(buf, byte(len(links)))
		for _, to := range links {
			buf = le.AppendUint32(buf, to)
		}
	}
	if n.state == live {
		keys := x.keys(slot, new([1]uint64))
		buf = le.AppendUint32(buf, uint32(len(keys)))
		for _, key := range keys {
			buf = le.AppendUint64(buf, key)
		}
	}
	return buf
}
