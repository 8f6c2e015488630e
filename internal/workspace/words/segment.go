package words

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// shardBytes is about how much of an index one lookup reads.
const shardBytes = 64 << 10

var errDamaged = errors.New("the index of words is damaged; import the repository again")

// File is a file of a repository, at one moment.
type File struct {
	Path string
	// Content is the hash that git would give it. It is zero if the file is not there.
	Content [20]byte
	// Ignored is set for a file that git ignores and a reader wants, such as dbt's manifest. It is not searched.
	Ignored bool
	// Text is set by [Build] for a file whose words are in the index.
	Text bool
}

// Exists reports whether the file is there.
func (f File) Exists() bool { return f.Content != [20]byte{} }

// Segment is an index of some files. Its words are divided among shards by hash,
// so that a lookup reads one shard.
type Segment struct {
	Files  []File // sorted by path
	Shards [][]byte
}

// postings lists the files that have a word, as differences, each with the word's first line.
type postings struct {
	last int
	data []byte
}

// Build indexes files, which must be sorted by path. One that cannot be read as text is listed without words.
func Build(ctx context.Context, fsys fs.FS, files []File) (Segment, error) {
	s := Segment{Files: slices.Clone(files)}
	all, size := map[Hash]*postings{}, 0
	const together = 256 // files whose words wait in memory to be filed in order
	for first := 0; first < len(files); first += together {
		some := s.Files[first:min(first+together, len(files))]
		found := make([]map[Hash]int32, len(some))
		var scanning errgroup.Group
		scanning.SetLimit(runtime.GOMAXPROCS(0))
		for i := range some {
			scanning.Go(func() error {
				found[i] = firstLines(fsys, some[i])
				some[i].Text = found[i] != nil
				return ctx.Err()
			})
		}
		if err := scanning.Wait(); err != nil {
			return Segment{}, err
		}
		for i, lines := range found {
			for hash, line := range lines {
				p := all[hash]
				if p == nil {
					p, size = new(postings), size+hashBytes
					all[hash] = p
				}
				p.data = binary.AppendUvarint(binary.AppendUvarint(p.data, uint64(first+i-p.last)), uint64(line))
				p.last, size = first+i, size+3
			}
		}
	}
	s.Shards = make([][]byte, size/shardBytes+1)
	for _, hash := range slices.Sorted(maps.Keys(all)) {
		shard := &s.Shards[hash.Shard(len(s.Shards))]
		*shard = binary.LittleEndian.AppendUint64(*shard, uint64(hash))[:len(*shard)+hashBytes]
		*shard = append(binary.AppendUvarint(*shard, uint64(len(all[hash].data))), all[hash].data...)
	}
	return s, nil
}

func firstLines(fsys fs.FS, f File) map[Hash]int32 {
	if f.Ignored || !f.Exists() {
		return nil
	}
	text, err := ReadText(fsys, f.Path)
	if err != nil {
		return nil
	}
	lines := make(map[Hash]int32, min(len(text)/32, 1<<12))
	for t := range tokens(text) {
		if _, seen := lines[t.hash]; !seen {
			lines[t.hash] = int32(t.line)
		}
	}
	return lines
}

// Shard returns which of a segment's shards holds the word.
func (h Hash) Shard(shards int) int { return int(h % Hash(shards)) }

// Hit is a file that has a word, and the first line that has it.
type Hit struct {
	Path string
	Line int
}

// Find lists, by path, the files that have a word, given the shard that holds it and its segment's files.
func Find(shard []byte, files []File, word Hash) (hits []Hit, err error) {
	want := binary.LittleEndian.AppendUint64(nil, uint64(word))[:hashBytes]
	for in := (decoder{data: shard}); len(in.data) > 0; {
		hash := in.bytes(hashBytes)
		list := decoder{data: in.bytes(in.number())}
		if in.failed {
			return nil, errDamaged
		}
		for file := 0; string(hash) == string(want) && len(list.data) > 0; {
			file += list.number()
			line := list.number()
			if list.failed || file >= len(files) {
				return nil, errDamaged
			}
			hits = append(hits, Hit{files[file].Path, line})
		}
	}
	return hits, nil
}

// Lookup returns the file with a path, among files that are sorted by path.
func Lookup(files []File, path string) (File, bool) {
	if i, found := slices.BinarySearchFunc(files, path, func(f File, path string) int { return cmp.Compare(f.Path, path) }); found {
		return files[i], true
	}
	return File{}, false
}
