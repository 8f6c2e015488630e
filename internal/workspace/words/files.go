package words

import (
	"encoding/binary"
	"math"
)

const (
	ignoredFlag = 1 << iota
	textFlag
)

// EncodeFiles writes a list of files for [DecodeFiles].
func EncodeFiles(files []File) (data []byte) {
	for _, f := range files {
		var flags byte
		if f.Ignored {
			flags |= ignoredFlag
		}
		if f.Text {
			flags |= textFlag
		}
		data = append(binary.AppendUvarint(data, uint64(len(f.Path))), f.Path...)
		data = append(append(data, f.Content[:]...), flags)
	}
	return data
}

// DecodeFiles reads what [EncodeFiles] wrote.
func DecodeFiles(data []byte) ([]File, error) {
	files, text := make([]File, 0, len(data)/64), string(data) // the paths share one string
	for in := (decoder{data: data}); len(in.data) > 0; {
		size := in.number()
		start := len(data) - len(in.data)
		_, content, flags := in.bytes(size), in.bytes(len(File{}.Content)), in.bytes(1)
		if in.failed {
			return nil, errDamaged
		}
		files = append(files, File{text[start : start+size], [20]byte(content), flags[0]&ignoredFlag != 0, flags[0]&textFlag != 0})
	}
	return files, nil
}

// Differences lists the files of now that are not as in before, and as missing
// those that only before has. Both lists, and the result, are sorted by path.
func Differences(before, now []File) (changed []File) {
	pair(before, now, func(was, is *File) {
		switch {
		case is == nil && was.Exists():
			changed = append(changed, File{Path: was.Path, Ignored: was.Ignored})
		case is != nil && (was == nil || was.Content != is.Content || was.Ignored != is.Ignored):
			changed = append(changed, *is)
		}
	})
	return changed
}

// Apply returns before with some [Differences] made. A missing file leaves the
// list, unless a reader waits for it.
func Apply(before, changed []File) []File {
	if len(changed) == 0 {
		return before
	}
	now := make([]File, 0, len(before)+len(changed))
	pair(before, changed, func(was, is *File) {
		if is == nil {
			is = was
		}
		if is.Exists() || is.Ignored {
			now = append(now, *is)
		}
	})
	return now
}

// pair visits each path of two sorted lists, with nil for the list that lacks it.
func pair(a, b []File, visit func(a, b *File)) {
	for len(a)+len(b) > 0 {
		switch {
		case len(a) > 0 && len(b) > 0 && a[0].Path == b[0].Path:
			visit(&a[0], &b[0])
			a, b = a[1:], b[1:]
		case len(b) == 0 || len(a) > 0 && a[0].Path < b[0].Path:
			visit(&a[0], nil)
			a = a[1:]
		default:
			visit(nil, &b[0])
			b = b[1:]
		}
	}
}

// decoder reads until its data runs out, and then has failed.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) number() int {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || n > math.MaxInt32 {
		d.data, d.failed = nil, true
		return 0
	}
	d.data = d.data[size:]
	return int(n)
}

func (d *decoder) bytes(n int) (taken []byte) {
	if n > len(d.data) {
		d.data, d.failed = nil, true
		return nil
	}
	taken, d.data = d.data[:n], d.data[n:]
	return taken
}
