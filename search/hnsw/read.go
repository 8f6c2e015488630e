package hnsw

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/sextant/sextant/search/hnsw/internal/quant"
)

// Read loads an index that WriteTo wrote, and may read past its end. A file
// that is cut short, damaged, of another version, or built with another M than
// a non-zero o.M is an error: build the index again.
func Read(r io.Reader, o Options) (*Index, error) {
	d := decoder{r: bufio.NewReaderSize(r, bufferSize)}
	x, err := d.index(o)
	if err != nil {
		return nil, fmt.Errorf("hnsw: reading the index: %w; build it again", err)
	}
	return x, nil
}

// decoder reads fields and sums them. After an error, every field is zero.
type decoder struct {
	r   *bufio.Reader
	buf []byte
	sum uint32
	err error
}

// take returns the next n bytes, which are valid until the next call.
func (d *decoder) take(n int) []byte {
	d.buf = slices.Grow(d.buf[:0], n)[:n]
	if d.err == nil {
		_, d.err = io.ReadFull(d.r, d.buf)
	}
	if errors.Is(d.err, io.EOF) {
		d.err = io.ErrUnexpectedEOF
	}
	if d.err != nil {
		clear(d.buf)
	}
	d.sum = crc32.Update(d.sum, castagnoli, d.buf)
	return d.buf
}

func (d *decoder) require(ok bool, damage string) bool {
	if !ok && d.err == nil {
		d.err = errors.New("the file is damaged: " + damage)
	}
	return d.err == nil
}

func (d *decoder) index(o Options) (*Index, error) {
	var h header
	_, err := binary.Decode(d.take(binary.Size(h)), le, &h)
	switch err = errors.Join(d.err, err); {
	case err != nil:
		return nil, err
	case string(h.Magic[:]) != fileMagic:
		return nil, fmt.Errorf("the file starts with %q, not %q", h.Magic[:], fileMagic)
	case h.Version != fileVersion:
		return nil, fmt.Errorf("the file has version %d, not %d", h.Version, fileVersion)
	case o.M != 0 && o.settled().M != int(h.M):
		return nil, fmt.Errorf("the file was built with M = %d, not %d", h.M, o.settled().M)
	}
	o.M = int(h.M)
	if !d.require(h.Dim <= quant.MaxDim && o.settled().M == o.M && h.Entry <= h.Last && h.Swept <= h.Last, "its header is out of range") {
		return nil, d.err
	}

	// Tables grow as records arrive, never by what the header claims.
	x := New(int(h.Dim), o)
	for x.last < h.Last && d.err == nil {
		x.last++
		d.record(x, x.last)
	}
	sum := d.sum
	if !d.require(le.Uint32(d.take(4)) == sum, "its checksum is wrong") {
		return nil, d.err
	}
	x.entry, x.swept = h.Entry, h.Swept
	if x.last > 0 {
		x.reach(x.last)
	}
	slices.Reverse(x.free)
	if !d.require(x.sound(), "a link leads nowhere") {
		return nil, d.err
	}
	return x, nil
}

func (d *decoder) record(x *Index, slot uint32) {
	s := state(d.take(1)[0])
	if s == vacant {
		x.free = append(x.free, slot)
		return
	}
	scale := math.Float32frombits(le.Uint32(d.take(4)))
	if !d.require(s <= doomed && scale > 0 && scale <= 1, "a record is out of range") {
		return
	}
	x.reach(slot)
	n := x.nodes.At(slot)
	n.scale = scale
	code := x.codes.Row(slot)
	for i, b := range d.take(x.dim) {
		code[i] = int8(b)
	}
	for layer := range level(slot) + 1 {
		row, count := x.row(slot, layer), int(d.take(1)[0])
		if !d.require(count <= len(row), "a node has too many links") {
			return
		}
		links := d.take(4 * count)
		for i := range count {
			row[i].Store(le.Uint32(links[4*i:]))
		}
	}
	switch s {
	case dead:
		n.state, x.dead = s, append(x.dead, slot)
	case doomed:
		n.state, x.doomed = s, append(x.doomed, slot)
	default:
		count := le.Uint32(d.take(4))
		d.require(count > 0, "a node has no key")
		for ; count > 0 && d.err == nil; count-- {
			if key := le.Uint64(d.take(8)); d.require(x.slotOf[key] == none, "a key is there twice") {
				x.attach(key, slot)
			}
		}
	}
}

// sound reports whether walks start at a live node and can only reach nodes.
func (g *graph) sound() bool {
	for slot := uint32(1); slot <= g.last; slot++ {
		if g.nodes.At(slot).state == vacant {
			continue
		}
		for layer := range level(slot) + 1 {
			for _, to := range g.neighbours(make([]uint32, 0, maxLinks), slot, layer) {
				if to > g.last || g.nodes.At(to).state == vacant || layer > 0 && level(to) < layer {
					return false
				}
			}
		}
	}
	return g.last == 0 || g.nodes.At(g.entry).state == live
}
