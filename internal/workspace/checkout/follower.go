package checkout

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
	"github.com/sextant/sextant/internal/workspace/words"
)

const (
	// trustFor is how long events are believed without a look at every file. Some
	// changes make none: to git's global ignore file, or from another machine.
	trustFor = 30 * time.Second
	// markerWait bounds the wait for the event that says all earlier ones have come.
	markerWait = time.Second
	// mostTouched is the number of paths past which a look at every file is as quick.
	mostTouched = 5000
)

// follower hears which files of a checkout change.
type follower struct {
	root    string
	events  *fsnotify.Watcher
	markers string // a folder of its own
	marked  chan string
	done    sync.WaitGroup

	sent    int
	looked  time.Time
	deaf    bool            // some folder could not be watched
	ignored map[string]bool // by git

	mu      sync.Mutex
	touched map[string]bool // absolute paths
	lost    bool            // events were dropped
}

func newFollower(root string) (f *follower, err error) {
	// Elsewhere the events of two folders have no order, or each file costs a descriptor.
	if runtime.GOOS != "linux" {
		return nil, errors.ErrUnsupported
	}
	f = &follower{root: root, touched: map[string]bool{}, marked: make(chan string, 1)}
	if f.events, err = fsnotify.NewWatcher(); err != nil {
		return nil, err
	}
	if f.markers, err = os.MkdirTemp("", "sextant-follow-"); err == nil {
		err = f.events.Add(f.markers)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	f.done.Go(f.hear)
	return f, nil
}

func (f *follower) close() {
	f.events.Close()
	f.done.Wait()
	os.RemoveAll(f.markers)
}

func (f *follower) hear() {
	for {
		select {
		case event, open := <-f.events.Events:
			if !open {
				return
			}
			f.note(event)
		case _, open := <-f.events.Errors:
			if !open {
				return
			}
			f.mu.Lock()
			f.lost = true
			f.mu.Unlock()
		}
	}
}

func (f *follower) note(event fsnotify.Event) {
	if filepath.Dir(event.Name) == f.markers {
		if event.Has(fsnotify.Create) {
			select {
			case f.marked <- event.Name:
			default: // an earlier marker came late, and its asker has given up
			}
		}
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lost = f.lost || len(f.touched) >= mostTouched; !f.lost {
		f.touched[event.Name] = true
	}
}

// caughtUp waits until every change that was made before the call has been heard.
func (f *follower) caughtUp() bool {
	f.sent++
	marker := filepath.Join(f.markers, strconv.Itoa(f.sent))
	if os.WriteFile(marker, nil, 0o600) != nil {
		return false
	}
	defer os.Remove(marker)
	for timeout := time.After(markerWait); ; {
		select {
		case heard := <-f.marked:
			if heard == marker {
				return true
			}
		case <-timeout:
			return false
		}
	}
}

// take lists, in order, the known files that may have changed since the last
// call. It returns nil if the list of files may have changed too, or it cannot tell.
func (f *follower) take(known []words.File) []string {
	sure := !f.deaf && time.Since(f.looked) < trustFor && f.caughtUp()
	f.mu.Lock()
	heard, lost := f.touched, f.lost
	f.touched, f.lost = map[string]bool{}, false
	f.mu.Unlock()
	if !sure || lost {
		return nil
	}
	touched := []string{}
	for _, full := range slices.Sorted(maps.Keys(heard)) {
		name := relative(f.root, full)
		_, isKnown := words.Lookup(known, name)
		next, _ := slices.BinarySearchFunc(known, name+"/", func(f words.File, prefix string) int { return strings.Compare(f.Path, prefix) })
		switch {
		case path.Base(name) == ".gitignore" || name == ".":
			return nil
		case isKnown && stampOf(full) != stamp{}:
			touched = append(touched, name)
		case isKnown || next < len(known) && within(known[next].Path, name): // a folder has come, gone or moved
			return nil
		case f.ignored[name] || f.ignored[path.Dir(name)]:
		case exists(full): // else it was an editor's temporary file, or git's lock
			return nil
		}
	}
	return touched
}

// listen watches every folder that git does not ignore, and git's own.
func (f *follower) listen(ctx context.Context, r catalog.Repository) {
	f.looked, f.deaf, f.ignored = time.Now(), false, map[string]bool{}
	if top := git.Top(f.root); top != "" {
		own, common := git.Folders(top)
		f.add(own)
		f.add(filepath.Join(common, "info"))
		names, _ := git.Ignored(ctx, f.root) // without git, ignored folders are watched too
		for _, name := range names {
			f.ignored[name] = !within(name, r.Reading.Forced...)
		}
	}
	f.add(f.root)
	for _, top := range slices.Concat(r.Under, r.Reading.Forced) {
		f.add(filepath.Join(f.root, path.Dir(top)))
		_ = fs.WalkDir(os.DirFS(f.root), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return nil //nolint:nilerr // the scan reports what cannot be listed
			}
			if git.Installed(entry.Name()) || f.ignored[name] && name != top {
				return fs.SkipDir
			}
			f.add(filepath.Join(f.root, name))
			return ctx.Err()
		})
	}
}

// listenFor watches the folders of some ignored files, or the nearest that exist.
func (f *follower) listenFor(names []string) {
	for _, name := range names {
		dir := path.Dir(name)
		for dir != "." && !isFolder(filepath.Join(f.root, dir)) {
			dir = path.Dir(dir)
		}
		f.add(filepath.Join(f.root, dir))
	}
}

func (f *follower) add(dir string) {
	if err := f.events.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.deaf = true
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
