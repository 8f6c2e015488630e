package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
	"github.com/sextant/sextant/internal/workspace/words"
)

// Source is a graph that files are read against: a catalog, or a server's mirror.
type Source interface {
	Snapshot(context.Context) (*catalog.Snapshot, error)
	OptionsFor(s *catalog.Snapshot, origin string) ingest.Options
}

// layering is a version of a repository's files, to lay over a snapshot.
type layering struct {
	repository catalog.Repository
	fsys       fs.FS
	files      []words.File
	changed    []string     // since the snapshot was read; nil if that is not known
	stored     []words.File // as they were imported
}

// lay reads what has changed, and returns the overlay and the ignored files that readers want.
func lay(ctx context.Context, from Source, under *catalog.Snapshot, l layering) (_ *catalog.Snapshot, wanted []string, err error) {
	result := ingest.Result{Outside: wantedIn(l.files)}
	if l.changed == nil || len(l.changed) > 0 {
		tree := treeOf(l.repository, l.fsys, l.files)
		tree.Changed = l.changed
		if result, err = ingest.ReadTree(ctx, tree, optionsFor(l.repository, from.OptionsFor(under, ""))); err != nil {
			return nil, nil, fmt.Errorf("reading %s: %w", l.repository.Root, err)
		}
	}
	index := sync.OnceValues(func() (words.Segment, error) {
		return words.Build(context.WithoutCancel(ctx), l.fsys, words.Differences(l.stored, l.files))
	})
	l.repository.Files = len(l.files) - len(wantedIn(l.files))
	tree := catalog.WorkingTree{Repository: l.repository, Read: true, Files: l.files, FS: l.fsys,
		Changed: func(context.Context) (words.Segment, error) { return index() }}
	// Only a file that was imported by name can fail to be read, and it keeps its facts as any other does.
	return under.Overlaid(tree, slices.DeleteFunc(result.Imports, func(im ingest.Import) bool { return im.Err != nil })...), result.Outside, nil
}

// Read returns the stored graph with all of the checkout that holds dir laid
// over it, whether or not it was ever imported. Nothing is stored.
func Read(ctx context.Context, from Source, dir string) (*catalog.Snapshot, error) {
	s, err := from.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if dir, err = RealPath(dir); err != nil {
		return nil, err
	}
	r, _ := identify(ctx, s.Repositories(), dir)
	if r.Name == "" {
		r = plainFolder(dir)
	}
	if !slices.Contains(r.Under, ".") {
		r.Under, r.Reading.Readers = []string{"."}, ""
	}
	d, err := openDisk(r, dataFolder(from))
	if err != nil {
		return nil, err
	}
	v := &view{disk: d}
	if gone := formerOrigins(ctx, s, r, "."); len(gone) > 0 {
		s = s.Overlaid(catalog.WorkingTree{}, gone...)
	}
	return v.refresh(ctx, from, s, nil)
}

// dataFolder returns where a source keeps its own files, or "".
func dataFolder(from Source) string {
	if c, ok := from.(interface{ Folder() string }); ok {
		return c.Folder()
	}
	return ""
}

// view is a checkout as it was last laid over the graph.
type view struct {
	*disk
	files   []words.File
	stored  *catalog.Snapshot // what overlay lies over
	overlay *catalog.Snapshot

	entriesOf string // the commit that has entries
	entries   []git.Entry
}

// refresh brings the overlay up to date. touched lists all the files that may
// have changed since the last call, which are all known; nil means anything may have.
func (v *view) refresh(ctx context.Context, from Source, stored *catalog.Snapshot, touched []string) (*catalog.Snapshot, error) {
	imported, err := stored.StoredFiles(ctx, v.Name)
	if errors.Is(err, catalog.ErrReimported) {
		if stored, err = from.Snapshot(ctx); err == nil {
			imported, err = stored.StoredFiles(ctx, v.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	files, err := v.look(ctx, slices.Concat(wantedIn(imported.Files), wantedIn(v.files)), touched)
	if err != nil {
		return nil, err
	}
	under, before := v.overlay, v.files
	if stored != v.stored {
		under, before = stored, imported.Files
	}
	changed := pathsOf(words.Differences(before, files))
	if under == stored && (len(before) == 0 || !current(stored, v.Repository)) {
		changed = nil
	}
	if was, _ := under.Repository(v.Name); changed != nil && len(changed) == 0 && was.Commit == v.Commit {
		v.Dirty = was.Dirty
	} else {
		v.Dirty = v.isDirty(ctx, files)
	}
	overlay, wanted, err := lay(ctx, from, under, layering{v.Repository, v.root.FS(), files, changed, imported.Files})
	if err != nil {
		return nil, err
	}
	if !slices.Equal(sortedSet(wanted), wantedIn(files)) {
		files = v.withWanted(files, wanted)
	}
	v.files, v.stored, v.overlay = files, stored, overlay
	return overlay, nil
}

func (v *view) look(ctx context.Context, wanted, touched []string) ([]words.File, error) {
	known := func(name string) bool {
		_, ok := words.Lookup(v.files, name)
		return ok
	}
	if touched == nil || slices.ContainsFunc(wanted, func(name string) bool { return !known(name) }) {
		return v.scan(ctx, wanted)
	}
	var changed []words.File
	for i, content := range v.contents().of(v.root, touched) {
		f, _ := words.Lookup(v.files, touched[i])
		f.Content = content
		changed = append(changed, f)
	}
	return words.Apply(v.files, changed), nil
}

func (v *view) isDirty(ctx context.Context, files []words.File) bool {
	if v.Commit == "" {
		return false
	}
	if v.entriesOf != v.Commit {
		entries, err := git.Tree(ctx, v.Root, v.Commit)
		if err != nil {
			return true
		}
		v.entries, v.entriesOf = entries, v.Commit
	}
	return v.dirty(ctx, files, v.entries)
}
