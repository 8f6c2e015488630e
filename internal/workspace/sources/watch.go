package sources

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/checkout"
	"github.com/sextant/sextant/internal/workspace/git"
)

const (
	// quiet is how long a file must have been left alone before it is taken as whole.
	quiet = 500 * time.Millisecond
	// patience is how long one busy file may delay the import of the others.
	patience = time.Second
	// pollEvery is how often a path is read when its changes cannot be heard.
	pollEvery = 30 * time.Second
)

// Watch imports a file or folder, and again whenever it changes, until ctx
// ends. Of the processes that watch one path for one data folder, one does the
// work and another takes over when it exits. Faults are logged.
func Watch(ctx context.Context, c *catalog.Catalog, dataDir, path string, log *slog.Logger) {
	w := watcher{catalog: c, log: log.With("source", path), watched: map[string]bool{}}
	if err := w.run(ctx, dataDir, path); err != nil && ctx.Err() == nil {
		w.log.Error("not watching", "error", err)
	}
}

type watcher struct {
	catalog *catalog.Catalog
	log     *slog.Logger
	path    string
	events  *fsnotify.Watcher

	watched map[string]bool // folders
	files   map[string]bool // that the last import read, and git may ignore
	ignored map[string]bool // the other files and folders that git ignores
	faults  map[string]bool // that it logged
	deaf    bool            // some folder could not be watched
}

func (w *watcher) run(ctx context.Context, dataDir, path string) (err error) {
	if w.path, err = checkout.RealPath(path); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dataDir, fmt.Sprintf("watch-%.8x.lock", sha256.Sum256([]byte(w.path)))))
	if _, err := lock.TryLockContext(ctx, quiet); err != nil {
		return err
	}
	defer lock.Close()
	if w.events, err = fsnotify.NewWatcher(); err != nil {
		return err
	}
	defer w.events.Close()

	due := time.NewTimer(0)
	var firstChange time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-due.C:
			firstChange = time.Time{}
			if again := w.refresh(ctx); again {
				due.Reset(quiet)
			} else if w.deaf {
				due.Reset(pollEvery)
			}
		case err := <-w.events.Errors: // changes may have been missed
			w.log.Warn("watching", "error", err)
			due.Reset(quiet)
		case event := <-w.events.Events:
			if !w.matters(event) {
				continue
			}
			if firstChange.IsZero() {
				firstChange = time.Now()
			}
			due.Reset(min(quiet+quiet/10, time.Until(firstChange.Add(patience))))
		}
	}
}

func (w *watcher) matters(event fsnotify.Event) bool {
	if w.watched[event.Name] && event.Has(fsnotify.Remove|fsnotify.Rename) {
		delete(w.watched, event.Name) // so that its successor is watched
		return true
	}
	rel, err := filepath.Rel(w.path, event.Name)
	switch {
	case event.Op == fsnotify.Chmod:
		return false
	case w.files[event.Name] || rel == ".":
		return true
	case err != nil || !filepath.IsLocal(rel):
		return false
	}
	return !w.ignored[event.Name]
}

// refresh imports what is whole, and reports whether another look is needed.
func (w *watcher) refresh(ctx context.Context) (again bool) {
	started := time.Now()
	faults := map[string]bool{}
	fault := func(err error) {
		if faults[err.Error()] = true; !w.faults[err.Error()] && ctx.Err() == nil {
			w.log.Warn("not imported; its earlier facts stand", "error", err)
		}
	}
	defer func() {
		if cause := recover(); cause != nil { // the server goes on, and the next change is tried afresh
			w.log.Error("not imported", "panic", cause, "stack", string(debug.Stack()))
		}
		w.faults = faults
	}()
	w.files, w.ignored, w.deaf = map[string]bool{}, map[string]bool{}, missing(filepath.Dir(w.path))
	for paths := []string{w.path}; len(paths) > 0; paths = paths[1:] {
		nested, unsettled, err := w.importOnce(ctx, paths[0], started, fault)
		if err != nil {
			fault(err)
		}
		paths, again = append(paths, nested...), again || unsettled || err != nil
	}
	return again
}

// importOnce stores what has changed under a path, and returns the repositories that lie in it.
func (w *watcher) importOnce(ctx context.Context, path string, started time.Time, fault func(error)) (nested []string, again bool, err error) {
	s, err := w.catalog.Snapshot(ctx)
	if err != nil {
		return nil, false, err
	}
	isBusy := func(file string) bool {
		is := busy(file, started)
		again = again || is
		return is
	}
	read := Read(ctx, s, checkout.Request{Path: path, Options: w.catalog.OptionsFor(s, ""), DataDir: w.catalog.Folder(), OnlyChanged: true, Busy: isBusy})
	added := w.listen(ctx, path, read)
	whole := slices.DeleteFunc(read.Imports, func(im ingest.Import) bool {
		if slices.ContainsFunc(im.Files, isBusy) {
			return true
		}
		if err := cmp.Or(im.Err, im.Unread); err != nil {
			fault(err)
		}
		return im.Err != nil
	})
	outcomes, err := w.catalog.CommitRepositories(ctx, read.Updates, whole...)
	for i, o := range outcomes {
		if !o.Unchanged() {
			w.log.Info("imported", "file", whole[i].Path, "format", whole[i].Format, "revision", o.Revision, "warnings", len(whole[i].Warnings))
			if warnings := whole[i].Warnings; len(warnings) > 0 {
				w.log.Warn(warnings[len(warnings)-1], "file", whole[i].Path, "others", len(warnings)-1)
			}
		}
	}
	return read.Nested, again || added, err
}

// busy reports whether a file was being written at, or just before, the time it was read.
func busy(file string, read time.Time) bool {
	info, err := os.Stat(file)
	return err == nil && info.ModTime().After(read.Add(-quiet)) && time.Until(info.ModTime()) < quiet
}

// listen watches the folders that an import went through. It reports whether
// any is new, since that may have changed before it was watched.
func (w *watcher) listen(ctx context.Context, path string, read checkout.Imported) (added bool) {
	folders := []string{filepath.Dir(path)}
	if git.Top(path) != "" {
		names, _ := git.Ignored(ctx, path) // without git, ignored files start an import that finds nothing new
		for _, name := range names {
			w.ignored[filepath.Join(path, name)] = true
		}
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // the import reports what cannot be listed
		}
		if name != path && (w.ignored[name] || git.Installed(entry.Name()) || slices.Contains(read.Nested, name)) {
			return fs.SkipDir
		}
		folders = append(folders, name)
		return nil
	})
	files := read.Wanted
	for _, im := range read.Imports {
		files = append(files, im.Files...)
	}
	for _, file := range files {
		w.files[file], w.files[filepath.Dir(file)], folders = true, true, append(folders, filepath.Dir(file))
	}
	for _, folder := range folders {
		if w.watched[folder] {
			continue
		}
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		if err := w.events.Add(folder); err == nil {
			w.watched[folder], added = true, true
		} else if !w.deaf {
			w.deaf = true
			w.log.Warn("a folder cannot be watched, so it is read every "+pollEvery.String(), "folder", folder, "error", err)
		}
	}
	return added
}
