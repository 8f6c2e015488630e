package catalog

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/workspace/words"
)

// The names of a repository's two stored segments start with these. The first
// piece of each lists its files, and the others are its shards.
const (
	baseBlob   = "files:"
	recentBlob = "recent-files:"
)

// listsKept is how many segments' lists of files stay in memory.
const listsKept = 256

// ErrReimported says that a repository was imported again while it was being read.
var ErrReimported = errors.New("the repository was imported again meanwhile; try once more")

// Segment is a [words.Segment] as it is stored and sent.
type Segment struct {
	Files  []byte   `json:"files,omitempty"`
	Shards [][]byte `json:"shards,omitempty"`
}

// EncodeSegment makes a segment ready to store.
func EncodeSegment(s words.Segment) Segment { return Segment{words.EncodeFiles(s.Files), s.Shards} }

// segmentInfo describes a stored segment. The zero value is one with no files.
type segmentInfo struct {
	Edition int64 `json:"edition"` // a hash of its list of files
	Shards  int   `json:"shards"`
}

func editionOf(files []byte) int64 {
	h := fnv.New64a()
	h.Write(files)
	return int64(h.Sum64()>>12) + 1 // exact in any JSON reader, and never 0
}

func putSegment(j journal, name string, s Segment) (segmentInfo, error) {
	if len(s.Files) == 0 {
		return segmentInfo{}, j.PutBlobs(name, nil)
	}
	return segmentInfo{editionOf(s.Files), len(s.Shards)}, j.PutBlobs(name, append([][]byte{s.Files}, s.Shards...))
}

// fileStore reads stored segments for the snapshots of one catalog.
type fileStore struct {
	store     *store.Store
	namespace string
	lists     *lru.Cache[int64, []words.File] // by edition
}

// layer is a segment, stored or in memory.
type layer struct {
	files  []words.File
	shards int
	shard  func(number int) ([]byte, error)
}

// withLayers calls read with a repository's stored segments, the newest first. They
// are the store's latest, which may be later than the snapshot's.
func (s *Snapshot) withLayers(ctx context.Context, name string, read func(repositoryRecord, []layer) error) error {
	if _, ok := s.repositoryRecord(name); !ok || s.files == nil {
		return read(repositoryRecord{}, make([]layer, 2))
	}
	return s.files.store.View(ctx, s.files.namespace, func(tx *store.Tx) error {
		value, err := tx.State(repositorySubject, name)
		if err != nil {
			return err
		}
		record, _ := decodeRepository(value)
		recent, err := s.files.layer(tx, recentBlob+name, record.Recent)
		if err != nil {
			return err
		}
		base, err := s.files.layer(tx, baseBlob+name, record.Base)
		if err != nil {
			return err
		}
		return read(record, []layer{recent, base})
	})
}

func (f *fileStore) layer(tx *store.Tx, name string, info segmentInfo) (layer, error) {
	if info.Edition == 0 {
		return layer{}, nil
	}
	files, ok := f.lists.Get(info.Edition)
	if !ok {
		data, err := tx.Blob(name, 0)
		if err != nil {
			return layer{}, err
		}
		if files, err = words.DecodeFiles(data); err != nil {
			return layer{}, err
		}
		f.lists.Add(info.Edition, files)
	}
	return layer{files, info.Shards, func(number int) ([]byte, error) { return tx.Blob(name, 1+number) }}, nil
}

// StoredFiles is a repository's files as they were imported.
type StoredFiles struct {
	Files []words.File
	// Base is the earlier list that a [RepositoryUpdate] may give the differences from, and Edition names it.
	Base    []words.File
	Edition int64
}

// StoredFiles lists the files that a repository's stored facts were read from.
// A mirror has none. It fails with [ErrReimported] if the snapshot is out of date.
func (s *Snapshot) StoredFiles(ctx context.Context, name string) (files StoredFiles, err error) {
	err = s.withLayers(ctx, name, func(latest repositoryRecord, layers []layer) error {
		if own, _ := s.repositoryRecord(name); s.files != nil && (own.Base != latest.Base || own.Recent != latest.Recent) {
			return ErrReimported
		}
		files = StoredFiles{words.Apply(layers[1].files, layers[0].files), layers[1].files, latest.Base.Edition}
		return nil
	})
	return files, err
}

// eachRepository calls read with the layers of each repository, the working tree's included.
func (s *Snapshot) eachRepository(ctx context.Context, read func(Repository, []layer) error) error {
	for _, r := range s.Repositories() {
		err := s.withLayers(ctx, r.Name, func(_ repositoryRecord, layers []layer) error {
			if s.work != nil && s.work.Read && s.work.Name == r.Name {
				changed, err := s.work.Changed(ctx)
				if err != nil {
					return err
				}
				layers = slices.Insert(layers, 0, layer{changed.Files, len(changed.Shards), func(n int) ([]byte, error) { return changed.Shards[n], nil }})
			}
			return read(r, layers)
		})
		if err != nil {
			return fmt.Errorf("searching the files of %s: %w", r.Name, err)
		}
	}
	return nil
}

// hidden reports whether any of some layers speaks for a path.
func hidden(newer []layer, path string) bool {
	return slices.ContainsFunc(newer, func(l layer) bool {
		_, ok := words.Lookup(l.files, path)
		return ok
	})
}

// Paths lists the text files of all repositories, in order.
func (s *Snapshot) Paths(ctx context.Context) (sites []graph.Site, err error) {
	err = s.eachRepository(ctx, func(r Repository, layers []layer) error {
		for i, l := range layers {
			for _, f := range l.files {
				if f.Text && !hidden(layers[:i], f.Path) {
					sites = append(sites, graph.Site{Path: f.Path, Line: 1, Repository: r.Name})
				}
			}
		}
		return nil
	})
	slices.SortFunc(sites, graph.Site.Compare)
	return sites, err
}

// Mentions lists, in order, the first line of each text file that has a name
// whole, as [words.Lines] matches it. Of a repository that is not on this
// machine, a file that has all the words of a longer name is taken to have it.
func (s *Snapshot) Mentions(ctx context.Context, name string) (sites []graph.Site, err error) {
	hashes := words.Of(name)
	err = s.eachRepository(ctx, func(r Repository, layers []layer) error {
		for i, l := range layers {
			hits, err := l.find(hashes)
			if err != nil {
				return err
			}
			for _, hit := range hits {
				if !hidden(layers[:i], hit.Path) {
					sites = append(sites, graph.Site{Path: hit.Path, Line: hit.Line, Repository: r.Name})
				}
			}
		}
		return nil
	})
	if len(hashes) > 1 {
		sites = s.confirm(sites, name)
	}
	slices.SortFunc(sites, graph.Site.Compare)
	return sites, err
}

// find lists the files that have all of some words.
func (l layer) find(hashes []words.Hash) (all []words.Hit, err error) {
	for i := 0; i < len(hashes) && l.shards > 0; i++ {
		shard, err := l.shard(hashes[i].Shard(l.shards))
		if err != nil {
			return nil, err
		}
		hits, err := words.Find(shard, l.files, hashes[i])
		if err != nil {
			return nil, err
		}
		if i > 0 {
			earlier := make(map[string]bool, len(all))
			for _, hit := range all {
				earlier[hit.Path] = true
			}
			hits = slices.DeleteFunc(hits, func(hit words.Hit) bool { return !earlier[hit.Path] })
		}
		all = hits
	}
	return all, nil
}

// confirm keeps the sites whose file has a name, or cannot be read to tell.
func (s *Snapshot) confirm(sites []graph.Site, name string) (kept []graph.Site) {
	for _, site := range sites {
		if text, err := s.ReadFile(site); err == nil {
			lines := words.Lines(text, name)
			if len(lines) == 0 {
				continue
			}
			site.Line = lines[0]
		}
		kept = append(kept, site)
	}
	return kept
}

// ReadFile returns the text of a site's file. It fails with [fs.ErrNotExist] if
// the checkout is not on this machine, and with [words.ErrNotText] for a file of secrets.
func (s *Snapshot) ReadFile(site graph.Site) ([]byte, error) {
	r, _ := s.Repository(site.Repository)
	if r.Root == "" {
		return nil, &fs.PathError{Op: "read", Path: site.Path, Err: fs.ErrNotExist}
	}
	if s.work != nil && s.work.Name == r.Name && s.work.FS != nil {
		return words.ReadText(s.work.FS, site.Path)
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return words.ReadText(root.FS(), site.Path)
}
