package checkout

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sextant/sextant/internal/workspace/git"
)

const (
	// maxHashed is the size past which a file is known by its size and time, and not by its content.
	maxHashed = 64 << 20
	// clockStep is how coarse a file system's times may be. A file that
	// changed more lately than this could change again and keep its stamp.
	clockStep = 2 * time.Second
)

// stamp is what a file system says of a file without reading it.
type stamp struct{ Size, Changed int64 }

// contents remembers the hashes of a checkout's files, so that only a file with a new stamp is read.
type contents struct {
	root  string
	saved string // the file that keeps it between processes, or ""
	known map[string]hashed
	news  bool
}

type hashed struct {
	stamp   stamp
	content [20]byte
}

// savedContents is [contents] in a form that is quick to decode.
type savedContents struct {
	Paths          string
	Sizes, Changed []int64
	Contents       []byte
}

func loadContents(dataDir, root string) *contents {
	c := &contents{root: root}
	var saved savedContents
	if dataDir != "" {
		c.saved = filepath.Join(dataDir, "checkouts", fmt.Sprintf("%.12x", sha256.Sum256([]byte(root))))
		if f, err := os.Open(c.saved); err == nil {
			_ = gob.NewDecoder(f).Decode(&saved) // a damaged one only costs the time of hashing again
			f.Close()
		}
	}
	paths := strings.Split(saved.Paths, "\x00")
	c.known = make(map[string]hashed, len(paths))
	if n := len(paths); len(saved.Sizes) == n && len(saved.Changed) == n && len(saved.Contents) == n*sha1.Size {
		for i, path := range paths {
			c.known[path] = hashed{stamp{saved.Sizes[i], saved.Changed[i]}, [20]byte(saved.Contents[i*sha1.Size:])}
		}
	}
	return c
}

// save keeps the hashes of some files for other processes. A failure only costs them time.
func (c *contents) save(paths []string) {
	if !c.news || c.saved == "" {
		return
	}
	var saved savedContents
	for _, path := range paths {
		h := c.known[path]
		saved.Sizes, saved.Changed = append(saved.Sizes, h.stamp.Size), append(saved.Changed, h.stamp.Changed)
		saved.Contents = append(saved.Contents, h.content[:]...)
	}
	saved.Paths, c.news = strings.Join(paths, "\x00"), false
	if os.MkdirAll(filepath.Dir(c.saved), 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(filepath.Dir(c.saved), "new-")
	if err != nil {
		return
	}
	defer os.Remove(f.Name())
	if err := gob.NewEncoder(f).Encode(saved); f.Close() == nil && err == nil {
		_ = os.Rename(f.Name(), c.saved)
	}
}

// of returns the content of each of some files, which is zero for one that is not there.
func (c *contents) of(root *os.Root, paths []string) [][20]byte {
	found, began := make([]hashed, len(paths)), time.Now()
	var working sync.WaitGroup
	share := len(paths)/runtime.GOMAXPROCS(0) + 1
	for first := 0; first < len(paths); first += share {
		working.Go(func() {
			for i := first; i < min(first+share, len(paths)); i++ {
				found[i] = c.hash(root, paths[i])
			}
		})
	}
	working.Wait()
	all := make([][20]byte, len(paths))
	for i, h := range found {
		if all[i] = h.content; h.stamp.Changed > began.Add(-clockStep).UnixNano() {
			h = hashed{}
		}
		if c.known[paths[i]] != h {
			c.known[paths[i]], c.news = h, true
		}
	}
	return all
}

func (c *contents) hash(root *os.Root, path string) hashed {
	now := stampOf(c.root + string(filepath.Separator) + path)
	if was := c.known[path]; now == (stamp{}) {
		return hashed{}
	} else if was.stamp == now {
		return was
	}
	// A file that cannot be read is still there, and whoever wants it reports why not.
	h := hashed{now, sha1.Sum(fmt.Append(nil, now))}
	if now.Size > maxHashed {
		return h
	}
	if f, err := root.Open(path); err == nil {
		defer f.Close()
		if content, err := git.HashContent(f, now.Size); err == nil {
			h.content = content
		}
	}
	return h
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
