package ingest

import (
	"io"
	"io/fs"

	"github.com/sextant/sextant/ingest/internal/reader"
)

// head returns the start of a file's text.
func (r *run) head(name string) ([]byte, error) {
	f, err := r.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(reader.Decoded(f), reader.HeadSize))
}

// open opens a file as text whose reading counts as progress.
func (r *run) open(name string) (io.ReadCloser, error) {
	f, err := r.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{reader.Decoded(&meter{f, r}), f}, nil
}

// expect adds a file to the total against which progress is measured.
func (r *run) expect(name string) {
	if info, err := fs.Stat(r.fsys, name); err == nil {
		r.total += info.Size()
	}
}

// meter reports progress, and is where every format notices cancellation.
type meter struct {
	src io.Reader
	run *run
}

func (m *meter) Read(p []byte) (int, error) {
	const step = 256 << 10
	r := m.run
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.src.Read(p)
	before := r.done
	r.done += int64(n)
	if r.options.Progress != nil && (err != nil || r.done == r.total || r.done/step != before/step) {
		r.options.Progress(r.done, r.total)
	}
	return n, err
}
