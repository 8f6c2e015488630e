package postings

import (
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// Snapshot is the index at one moment. It is safe for concurrent use.
type Snapshot struct {
	Segments []Segment
	reader   *scorch.IndexSnapshot
	ids      []uint64 // of Segments, in order
	families *families
}

// Segment is a part of the index, whose documents are numbered from 0.
type Segment struct {
	// ID is the same, and so are the numbers, in each snapshot that has the segment.
	ID      uint64
	data    segment.Segment
	deleted *roaring.Bitmap
}

// Snapshot returns the index as it is now, which must be closed.
func (s *Store) Snapshot() (*Snapshot, error) {
	reader, err := s.engine.Reader()
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{reader: reader.(*scorch.IndexSnapshot), families: s.families}
	for _, seg := range snapshot.reader.Segments() {
		snapshot.Segments = append(snapshot.Segments, Segment{seg.Id(), seg.Segment(), seg.Deleted()})
		snapshot.ids = append(snapshot.ids, seg.Id())
	}
	slices.Sort(snapshot.ids)
	return snapshot, nil
}

// Close releases the snapshot's files.
func (s *Snapshot) Close() error { return s.reader.Close() }

// Stamp returns the stamp of the last batch.
func (s *Snapshot) Stamp() string { return strings.TrimPrefix(s.internal(stampKey), "=") }

func (s *Snapshot) internal(key string) string { return string(s.reader.Internal()[key]) }

// Len returns the number of documents, deleted ones included.
func (s Segment) Len() int { return int(s.data.Count()) }

// Deleted lists the numbers of the deleted documents.
func (s Segment) Deleted() []uint32 {
	if s.deleted == nil {
		return nil
	}
	return s.deleted.ToArray()
}

// Documents visits those that are not deleted. The slices are reused.
func (s Segment) Documents(visit func(number int, key, note []byte)) error {
	var key, note []byte
	read := func(field string, _ byte, value []byte, _ []uint64) bool {
		if field == noteField {
			note = append(note[:0], value...)
		} else {
			key = append(key[:0], value...)
		}
		return true
	}
	for n := range s.Len() {
		if s.deleted != nil && s.deleted.ContainsInt(n) {
			continue
		}
		if err := s.data.VisitStoredFields(uint64(n), read); err != nil {
			return err
		}
		visit(n, key, note)
	}
	return nil
}
