package hnsw

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// sampleFile has slots in every state, and keys that share a node.
func sampleFile(t testing.TB) []byte {
	m := model(clustered(seeded(1), 45, 3))
	x := m.index(t, small)
	for key := uint64(0); len(x.free) == 0 || len(x.dead) == 0 || len(x.doomed) == 0; key++ {
		x.Delete(key)
	}
	put(t, x, 100, m[44])
	return saved(t, x)
}

// resummed returns the file with a checksum that fits what it now holds.
func resummed(file []byte) []byte {
	body := slices.Clone(file[:max(len(file)-4, 0)])
	return le.AppendUint32(body, crc32.Checksum(body, castagnoli))
}

func TestEveryCutAndChangedByteIsAnError(t *testing.T) {
	file := sampleFile(t)
	for i := range file {
		if _, err := Read(bytes.NewReader(file[:i]), Options{}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut at byte %d: error = %v", i, err)
		}
		changed := slices.Clone(file)
		changed[i] ^= 1 << (i % 8)
		if x, err := Read(bytes.NewReader(changed), Options{}); err == nil || x != nil {
			t.Fatalf("a change at byte %d went unnoticed", i)
		}
	}
}

func TestReadNamesTheCause(t *testing.T) {
	const version, dim, last, entry = 8, 12, 20, 24 // offsets in the header
	with := func(at int, n uint32) []byte {
		file := sampleFile(t)
		le.PutUint32(file[at:], n)
		return resummed(file)
	}
	for _, c := range []struct {
		file []byte
		o    Options
		want string
	}{
		{with(0, 0x21212121), Options{}, `starts with "!!!!`},
		{with(version, 9), Options{}, "has version 9, not 1; build it again"},
		{sampleFile(t), Options{M: 32}, "built with M = 4, not 32"},
		{with(dim, 1<<31), Options{}, "header is out of range"},
		{with(last, 1<<31), Options{}, "build it again"},
		{with(entry, 0), Options{}, "leads nowhere"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		x, err := Read(bytes.NewReader(c.file), c.o)
		runtime.ReadMemStats(&after)
		if x != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error = %v, want no index and an error saying %q", err, c.want)
		}
		if n := after.TotalAlloc - before.TotalAlloc; n > 1<<20 {
			t.Errorf("%q: allocated %d bytes for a file of %d", c.want, n, len(c.file))
		}
	}
}

func TestInputAndOutputErrorsAreReturned(t *testing.T) {
	broken := errors.New("disk fault")
	if _, err := Read(io.MultiReader(bytes.NewReader(sampleFile(t)[:100]), iotest.ErrReader(broken)), Options{}); !errors.Is(err, broken) {
		t.Errorf("Read: error = %v, want %v", err, broken)
	}
	r, w := io.Pipe()
	r.CloseWithError(broken)
	if _, err := New(3, Options{}).WriteTo(w); !errors.Is(err, broken) {
		t.Errorf("WriteTo: error = %v, want %v", err, broken)
	}
}

// FuzzRead gets past the checksum, and uses whatever Read then accepts.
func FuzzRead(f *testing.F) {
	f.Add(sampleFile(f))
	f.Add(saved(f, New(3, small)))
	f.Fuzz(func(t *testing.T, file []byte) {
		x, err := Read(bytes.NewReader(resummed(file)), Options{})
		if err != nil || x.Dim() == 0 {
			return
		}
		r := seeded(1)
		for key := range x.Keys() {
			v := anywhere(r, x.Dim())
			put(t, x, int(key), v)
			if got := x.Search(v, 1, nil); len(got) != 1 {
				t.Fatalf("found %v among %d keys", got, x.Len())
			}
		}
	})
}
