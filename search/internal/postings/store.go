// Package postings keeps an inverted index in bleve's scorch engine, and reads
// its postings directly. Bleve's own scorer counts deleted documents in its
// statistics and takes one field at a time, so scoring is left to the caller.
package postings

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

const (
	versionKey = "version"
	stampKey   = "stamp"

	// maxSegment bounds, in documents, the time and memory of one merge, and
	// what a caller has to read again after it.
	maxSegment = 32_000
	// patience is how long a write may take to reach the disk.
	patience = 30 * time.Second
)

// Store is an index. Its methods take turns, but its snapshots may be read at any time.
type Store struct {
	engine   *scorch.Scorch
	queue    *index.AnalysisQueue
	prefixes *prefixes
	dir      string
	version  string
	saved    chan error // tells when the last batch is on disk; nil if it is
}

// Open opens the index in dir, or makes one in memory if dir is "". One that is
// damaged or of another version is emptied, and discarded is told why.
func Open(dir, version string, discarded func(error)) (*Store, error) {
	s := &Store{dir: dir, version: version, queue: index.NewAnalysisQueue(1)}
	err := s.open()
	if err != nil && dir != "" {
		discarded(err)
		if err = os.RemoveAll(dir); err == nil {
			err = s.open()
		}
	}
	if err != nil {
		s.queue.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) open() (err error) {
	s.prefixes = newPrefixes()
	_, absent := os.Stat(s.dir)
	engine, err := scorch.NewScorch(scorch.Name, map[string]any{
		"path": s.dir, "unsafe_batch": true, "bolt_timeout": "5s",
		"scorchMergePlanOptions": map[string]any{"MaxSegmentSize": maxSegment, "FloorSegmentSize": 200},
	}, s.queue)
	if err != nil {
		return err
	}
	s.engine = engine.(*scorch.Scorch)
	if absent == nil {
		// Check before the merger starts, which would copy damage under a new checksum.
		if err := s.check(); err != nil {
			return err
		}
	}
	return s.engine.Open()
}

func (s *Store) check() (err error) {
	// The engine maps its files into memory and trusts the offsets in them.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	opened := false
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("unreadable files: %v", r)
		}
		if err != nil && opened {
			err = errors.Join(err, s.engine.Close())
		}
	}()
	if err := s.engine.OpenMeta(); err != nil {
		return err
	}
	opened = true
	snapshot, err := s.Snapshot()
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if found := snapshot.internal(versionKey); found != s.version {
		return fmt.Errorf("its version is %q, not %q", found, s.version)
	}
	for _, seg := range snapshot.Segments {
		if file, ok := seg.data.(segment.PersistedSegment); ok {
			if err := checksum(file.Path()); err != nil {
				return err
			}
		}
	}
	return nil
}

// checksum verifies the CRC that ends a segment's file.
func checksum(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.CopyN(sum, f, info.Size()-crc32.Size); err != nil {
		return err
	}
	var want uint32
	if err := binary.Read(f, binary.BigEndian, &want); err != nil || want != sum.Sum32() {
		return fmt.Errorf("%s fails its checksum", path)
	}
	return nil
}

// Write applies a batch, all or nothing, and labels the result with stamp.
// Later snapshots show it at once; it reaches the disk soon after.
func (s *Store) Write(b *Batch, stamp string) error {
	batch := b.take()
	batch.SetInternal([]byte(versionKey), []byte(s.version))
	batch.SetInternal([]byte(stampKey), []byte("="+stamp)) // an empty value would be dropped
	saved := make(chan error, 1)
	batch.SetPersistedCallback(func(err error) { saved <- err })
	if err := s.engine.Batch(batch); err != nil {
		return err
	}
	if s.dir != "" {
		s.saved = saved
	}
	return nil
}

// Flush waits until every batch is on disk, and so no longer held in memory.
func (s *Store) Flush(ctx context.Context) error {
	if s.saved == nil {
		return nil
	}
	select {
	case err := <-s.saved:
		s.saved = nil
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return fmt.Errorf("nothing could be written to %s for %v: check that its disk has room", s.dir, patience)
	}
}

// Close saves and closes the index. Close its snapshots first.
func (s *Store) Close() error {
	defer s.queue.Close()
	return errors.Join(s.Flush(context.Background()), s.engine.Close())
}
