package bert

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"
)

// A tensor is refused, or is a run of the file's data: never of its header, nor made up.
func FuzzSafetensors(f *testing.F) {
	f.Add(`{"__metadata__":{"format":"pt"},"w":{"dtype":"F32","shape":[2],"data_offsets":[4,12]}}`)
	f.Add(`{"w":{"dtype":"F32","data_offsets":[-8,0]}}`)
	f.Add(`{"w":{"dtype":"F32","data_offsets":[9223372036854775807,8]}}`)
	data := []byte("0123456789abcdef")
	f.Fuzz(func(t *testing.T, header string) {
		x, err := readIndex(bytes.NewReader(slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)))
		if err != nil {
			return
		}
		r := reader{index: x}
		var read []byte
		for _, v := range r.read(make([]float32, 2), "w", 0) {
			read = binary.LittleEndian.AppendUint32(read, math.Float32bits(v))
		}
		if r.err == nil && !bytes.Contains(data, read) {
			t.Errorf("read %q", read)
		}
	})
}
