package postings

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"

	segment "github.com/blevesearch/scorch_segment_api/v2"
)

const (
	rootFile = "root.bolt"
	sealFile = "root.crc"
)

// check looks for damage in an index that is about to be opened.
func (s *Store) check() (err error) {
	if err := s.unseal(); err != nil {
		return err
	}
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
	return snapshot.checksums()
}

// Verify reports an index that cannot be saved, or whose files were damaged while it was open.
func (s *Store) Verify(ctx context.Context) error {
	if err := s.await(ctx, s.saved); err != nil {
		return err
	}
	snapshot, err := s.Snapshot()
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return snapshot.checksums()
}

func (s *Snapshot) checksums() error {
	for _, seg := range s.Segments {
		if file, ok := seg.data.(segment.PersistedSegment); ok {
			// A file that has been merged away is still mapped, and can come to no harm.
			if err := checksum(file.Path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// seal leaves a checksum of the engine's list of segments and deletions, which
// has none of its own. An index without one is trusted as after a crash.
func (s *Store) seal() {
	if sum, err := s.rootSum(); err == nil {
		_ = os.WriteFile(filepath.Join(s.dir, sealFile), sum, 0o600)
	}
}

// unseal checks the seal, and removes it since the list is about to change.
func (s *Store) unseal() error {
	path := filepath.Join(s.dir, sealFile)
	want, _ := os.ReadFile(path)
	if len(want) == 0 { // the last owner was killed, or had no room
		return nil
	}
	if sum, err := s.rootSum(); err != nil || !bytes.Equal(sum, want) {
		return fmt.Errorf("%s fails its checksum", filepath.Join(s.dir, rootFile))
	}
	return os.Remove(path)
}

func (s *Store) rootSum() ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, rootFile))
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), err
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
