package search

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/sextant/sextant/search/internal/postings"
	"github.com/sextant/sextant/search/internal/words"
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

// class is what filters ask of an entity. A graph has few.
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
	lengths [zones]uint16
	class   uint32 // index in the view's classes
}

// put adds an entry to a batch.
func (e *entry) put(b *postings.Batch, content uint64) {
	r := row{content: content}
	terms := make(postings.Terms, 28)
	for zone, texts := range e.text {
		shift, length := zone*countBits, 0
		for _, text := range texts {
			for term := range words.Terms(text) {
				if zone != zoneName && words.Stop(term) {
					continue
				}
				length++
				if n := terms.Get(term); n>>shift&maxCount < maxCount {
					terms.Set(term, n+1<<shift)
				}
			}
		}
		r.lengths[zone] = uint16(min(length, math.MaxUint16))
	}
	r.lengths[zoneName] = 0
	for w := range words.Split(words.Clip(e.Name, maxEmbedded)) {
		if !words.Stop(w.Text) {
			r.lengths[zoneName]++
		}
	}
	for _, text := range e.embedded() {
		r.keys = append(r.keys, hash(text))
	}
	fields := map[string]postings.Terms{fieldWholes: terms}
	if e.class.part {
		fields = map[string]postings.Terms{fieldParts: terms}
	}
	if name := words.Squashed(e.Name); name != "" && len(name) <= maxName {
		fields[fieldNames] = postings.Terms{}.Set(name, 1)
	}
	b.Put(e.URN, r.encode(e.class), fields)
}

// hash returns a number that changes with anything that put reads.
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
	note := binary.LittleEndian.AppendUint64(nil, r.content)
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
