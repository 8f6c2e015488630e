package search

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strings"
)

// The fields of the keyword index. Columns and tests have their own, so that
// a search that does not ask for them neither reads nor counts them.
const (
	fieldWholes = "whole"
	fieldParts  = "part"
	fieldNames  = "name" // squashed, to find a name however it is styled or mistyped
)

// A posting's number holds the term's count in each zone, in countBits bits.
const (
	countBits = 2
	maxCount  = 1<<countBits - 1
)

// class is what filters ask of an entity. Most graphs have few.
type class struct {
	typ         string
	sources     string // in lower case, one a line
	part        bool   // a column or test that rolls up under another entity
	placeholder bool
}

// row is what a search needs to know of an entity besides its postings. It is
// stored with them, so that the two cannot disagree after a crash.
type row struct {
	content uint64   // hash of its entry; 0 if there is no entity
	keys    []uint64 // hashes of its embedded texts
	brief
}

// brief is the part of a row that is read for every keyword match.
type brief struct {
	lengths [zones]uint16
	class   uint32 // index in the view's classes
}

// hash returns a number that changes with anything that a draft reads.
func (e *entry) hash() uint64 {
	h := fnv.New64a()
	buffer := e.class.encode(make([]byte, 0, 512))
	for _, texts := range e.text {
		for _, text := range texts {
			buffer = append(append(buffer, text...), 0)
		}
		buffer = append(buffer, 1)
	}
	h.Write(buffer)
	return max(h.Sum64(), 1)
}

func hash(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}

func (r row) encode(c class) []byte {
	note := binary.LittleEndian.AppendUint64(make([]byte, 0, 80), r.content)
	for _, n := range r.lengths {
		note = binary.LittleEndian.AppendUint16(note, n)
	}
	note = binary.LittleEndian.AppendUint16(note, uint16(len(r.keys)))
	for _, key := range r.keys {
		note = binary.LittleEndian.AppendUint64(note, key)
	}
	return c.encode(note)
}

func contentOf(note []byte) uint64 { return binary.LittleEndian.Uint64(note) }

// decodeRow returns a stored row without its class, which it leaves encoded.
func decodeRow(note []byte, withKeys bool) (r row, class []byte) {
	r.content, note = contentOf(note), note[8:]
	for zone := range r.lengths {
		r.lengths[zone], note = binary.LittleEndian.Uint16(note), note[2:]
	}
	keys, note := int(binary.LittleEndian.Uint16(note)), note[2:]
	if withKeys {
		r.keys = make([]uint64, keys)
	}
	for i := range r.keys {
		r.keys[i] = binary.LittleEndian.Uint64(note[8*i:])
	}
	return r, note[8*keys:]
}

func (c class) encode(b []byte) []byte {
	var flags byte
	if c.part {
		flags |= 1
	}
	if c.placeholder {
		flags |= 2
	}
	return append(append(append(append(b, flags), c.typ...), 0), c.sources...)
}

func decodeClass(b string) class {
	typ, sources, _ := strings.Cut(b[1:], "\x00")
	return class{typ: typ, sources: sources, part: b[0]&1 != 0, placeholder: b[0]&2 != 0}
}

func (c class) from(source string) bool {
	return source == "" || slices.Contains(strings.Split(c.sources, "\n"), strings.ToLower(source))
}
