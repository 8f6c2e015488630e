// Package postings keeps an inverted index in bleve's scorch engine, and reads
// its postings directly. Bleve's own scorer counts deleted documents in its
// statistics and takes one field at a time, so scoring is left to the caller.
package postings

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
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

// Store is an index. Its methods take turns, except for [Store.WritePart], and its snapshots may be read at any time.
type Store struct {
	engine   *scorch.Scorch
	queue    *index.AnalysisQueue
	families *families
	dir      string
	version  string
	failures *failures
	saved    saving // of the last Write
}

// Open opens the index in dir, or makes one in memory if dir is "". One that is
// damaged or of another version is emptied, and the log is told why.
func Open(dir, version string, log *slog.Logger) (*Store, error) {
	s := &Store{dir: dir, version: version, queue: index.NewAnalysisQueue(1), failures: watchFailures(dir, log)}
	err := s.open()
	if err != nil && dir != "" {
		log.Warn("rebuilding the keyword index", "reason", err)
		if err = os.RemoveAll(dir); err == nil {
			err = s.open()
		}
	}
	if err != nil {
		s.queue.Close()
		s.failures.stop()
		return nil, err
	}
	return s, nil
}

func (s *Store) open() (err error) {
	s.families = newFamilies()
	_, absent := os.Stat(s.dir)
	engine, err := scorch.NewScorch(scorch.Name, map[string]any{
		"path": s.dir, "unsafe_batch": true, "bolt_timeout": "5s", "asyncErrorCallbackName": onFailure,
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

// Write applies a batch, all or nothing, and labels the result with stamp.
// Later snapshots show it at once; it reaches the disk soon after.
func (s *Store) Write(b *Batch, stamp string) error {
	saved, err := s.write(b, stamp)
	if err == nil {
		s.saved = saved
	}
	return err
}

// WritePart is [Store.Write] with no stamp, and then [Store.Flush]. Several
// calls may run at once, if their batches have no key in common.
func (s *Store) WritePart(ctx context.Context, b *Batch) error {
	saved, err := s.write(b, "")
	if err != nil {
		return err
	}
	return unlessUnsaved(s.await(ctx, saved))
}

// saving tells when a batch is on disk. It is nil for one that will never be.
type saving <-chan error

func (s *Store) write(b *Batch, stamp string) (saving, error) {
	batch := b.take()
	batch.SetInternal([]byte(versionKey), []byte(s.version))
	batch.SetInternal([]byte(stampKey), []byte("="+stamp)) // an empty value would be dropped
	saved := make(chan error, 1)
	batch.SetPersistedCallback(func(err error) { saved <- err; close(saved) })
	if err := s.engine.Batch(batch); err != nil || s.dir == "" {
		return nil, err
	}
	return saved, nil
}

// Flush waits until every batch is on disk, and so no longer held in memory. It
// does not wait for a disk that refuses them, since searches do not need it.
func (s *Store) Flush(ctx context.Context) error { return unlessUnsaved(s.await(ctx, s.saved)) }

func unlessUnsaved(err error) error {
	if errors.Is(err, errUnsaved) {
		return nil
	}
	return err
}

func (s *Store) await(ctx context.Context, saved saving) error {
	if saved == nil {
		return nil
	}
	select {
	case err := <-saved:
		return err
	case err := <-s.failures.current:
		return fmt.Errorf("%w: %w", errUnsaved, err)
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return fmt.Errorf("nothing could be written to %s for %v: check its disk", s.dir, patience)
	}
}

// Close saves and closes the index. Close its snapshots first.
func (s *Store) Close() error {
	defer s.queue.Close()
	err := s.Flush(context.Background())
	s.failures.stop()
	if err = errors.Join(err, s.engine.Close()); err != nil || s.dir == "" {
		return err
	}
	if s.failures.fatal.Load() {
		return os.RemoveAll(s.dir)
	}
	s.seal()
	return nil
}
