package bert

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
)

// index says where the tensors of a safetensors file lie. The file is the length
// of a JSON header, that header, and little-endian data.
type index struct {
	file    io.ReaderAt
	data    int64
	tensors map[string]struct {
		Type    string   `json:"dtype"`
		Offsets [2]int64 `json:"data_offsets"`
	}
}

func readIndex(file io.ReaderAt) (*index, error) {
	const longestHeader = 1 << 20
	head := io.NewSectionReader(file, 0, longestHeader)
	var size int64
	if err := binary.Read(head, binary.LittleEndian, &size); err != nil {
		return nil, fmt.Errorf("reading the safetensors header: %w", err)
	}
	x := &index{file: file, data: 8 + size}
	if err := json.NewDecoder(io.LimitReader(head, size)).Decode(&x.tensors); err != nil {
		return nil, fmt.Errorf("reading the safetensors header: %w", err)
	}
	return x, nil
}

// reader reads tensors, and keeps its first error.
type reader struct {
	*index
	buffer []float32
	bytes  [64 << 10]byte
	err    error
}

// read fills dst from the named tensor, after skipping some values, and returns it.
func (r *reader) read(dst []float32, name string, skip int) []float32 {
	t := r.tensors[name]
	at := t.Offsets[0] + 4*int64(skip)
	if r.err == nil && (t.Type != "F32" || t.Offsets[0] < 0 || at+4*int64(len(dst)) > t.Offsets[1]) {
		r.err = fmt.Errorf("no tensor %s with %d float32 values", name, skip+len(dst))
	}
	for rest := dst; len(rest) > 0 && r.err == nil; {
		n := min(len(rest), len(r.bytes)/4)
		if _, err := r.file.ReadAt(r.bytes[:4*n], r.data+at); err != nil {
			r.err = fmt.Errorf("reading tensor %s: %w", name, err)
		}
		for i := range rest[:n] {
			rest[i] = math.Float32frombits(binary.LittleEndian.Uint32(r.bytes[4*i:]))
		}
		rest, at = rest[n:], at+4*int64(n)
	}
	return dst
}
