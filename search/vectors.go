package search

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/hnsw"
)

// The order in which texts are embedded.
const (
	urgencyTool = iota
	urgencyMain // tables and documents
	urgencyOther
	urgencyPart
	urgencies
)

// vectors holds a vector for each embedded text, by the text's hash, and the
// backlog of texts that have none yet.
type vectors struct {
	opts   Options
	path   string
	index  atomic.Pointer[hnsw.Index] // nil until the first vector gives its size
	loaded chan struct{}              // closed once the file has been read
	wake   chan struct{}

	turn    chan struct{} // held while changing the index, and guards the next two
	unsaved int
	savedAt time.Time

	mu      sync.Mutex // taken after Index.mu
	missing map[uint64]bool
	queues  [urgencies][]uint64 // may also hold texts that are no longer missing
	unused  []uint64            // texts that may have lost their last owner
	failure error               // of the last attempt to embed
}

func openVectors(path string, o Options) *vectors {
	s := &vectors{opts: o, path: path, missing: map[uint64]bool{}, savedAt: time.Now(),
		loaded: make(chan struct{}), wake: make(chan struct{}, 1), turn: make(chan struct{}, 1)}
	go func() {
		defer close(s.loaded)
		if err := s.load(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			o.Log.Info("rebuilding the vector index", "reason", err)
		}
	}()
	return s
}

// restart forgets the backlog, and makes it anew for a view with these texts.
func (s *vectors) restart(v *view, texts []uint64) {
	<-s.loaded
	s.mu.Lock()
	s.missing, s.queues = map[uint64]bool{}, [urgencies][]uint64{}
	if index := s.index.Load(); index != nil {
		s.unused = slices.DeleteFunc(slices.Collect(index.Keys()), func(key uint64) bool { return v.owners[key] != nil })
	}
	s.mu.Unlock()
	s.follow(v, texts)
}

// follow takes note of texts that have come into a view or left it.
func (s *vectors) follow(v *view, texts []uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := s.index.Load()
	for _, key := range texts {
		if owners := v.owners[key]; owners == nil {
			delete(s.missing, key)
			s.unused = append(s.unused, key)
		} else if !s.missing[key] && (index == nil || !index.Has(key)) {
			s.enqueue(v, key, owners[0])
		}
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *vectors) enqueue(v *view, key uint64, owner graph.ID) {
	urgency := urgencyOther
	switch c := v.class(owner); {
	case c.typ == "tool":
		urgency = urgencyTool
	case c.typ == "table" && !c.placeholder || !slices.Contains(v.rows[owner].keys[:aspects], key):
		urgency = urgencyMain
	case c.part || c.placeholder:
		urgency = urgencyPart
	}
	s.missing[key], s.queues[urgency] = true, append(s.queues[urgency], key)
}

func (s *vectors) status() (pending int, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.missing), s.failure
}

// load reads the file, which is the hash of the model's ID and then the index.
func (s *vectors) load() error {
	if s.path == "" {
		return nil
	}
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := bufio.NewReader(f)
	var model uint64
	if err := binary.Read(r, binary.LittleEndian, &model); err != nil {
		return err
	}
	if model != hash(s.opts.Embedder.ID()) {
		return errors.New("its vectors come from another model")
	}
	index, err := hnsw.Read(r, s.opts.HNSW)
	if err == nil {
		s.index.Store(index)
	}
	return err
}

// save replaces the file in one step. It is not forced to disk: one that a
// power cut damages fails its checksum, and is rebuilt from the stored vectors.
func (s *vectors) save() error {
	if s.path == "" || s.unsaved == 0 {
		return nil
	}
	s.savedAt = time.Now()
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(s.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = binary.Write(f, binary.LittleEndian, hash(s.opts.Embedder.ID())); err == nil {
		_, err = s.index.Load().WriteTo(f)
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	if err = os.Rename(f.Name(), s.path); err == nil {
		s.unsaved = 0
	}
	return err
}

// close waits for the batch in hand, and keeps the turn so that no other starts.
func (s *vectors) close() {
	<-s.loaded
	s.turn <- struct{}{}
	if err := s.save(); err != nil {
		s.opts.Log.Error("the vector index was not saved, and will be rebuilt from the store", "error", err)
	}
}
