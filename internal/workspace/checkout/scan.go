package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
	"github.com/sextant/sextant/internal/workspace/words"
)

// disk is a checkout whose files are being read. It is not safe for concurrent use.
type disk struct {
	catalog.Repository
	root     *os.Root
	contents func() *contents
	nested   []string // the repositories inside it, as of the last scan
}

// openDisk opens a repository's Root. dataDir, which may be "", keeps its hashes between processes.
func openDisk(r catalog.Repository, dataDir string) (*disk, error) {
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	return &disk{Repository: r, root: root, contents: sync.OnceValue(func() *contents { return loadContents(dataDir, r.Root) })}, nil
}

// scan lists the imported parts of the checkout with their contents, and with them some ignored files that readers want.
func (d *disk) scan(ctx context.Context, wanted []string) ([]words.File, error) {
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() { d.contents() })
	if git.Top(d.Root) != "" {
		meanwhile.Go(func() { d.Branch, d.Commit = git.Head(ctx, d.Root) })
	}
	listed, forced, err := d.list(ctx)
	if meanwhile.Wait(); err != nil {
		return nil, err
	}
	paths := listed
	if len(forced)+len(wanted) > 0 {
		paths = sortedSet(slices.Concat(listed, forced, wanted))
	}
	files := make([]words.File, 0, len(paths))
	for i, content := range d.contents().of(d.root, paths) {
		f := words.File{Path: paths[i], Content: content, Ignored: len(listed) == 0 || listed[0] != paths[i]}
		if !f.Ignored {
			listed = listed[1:]
		}
		// Git lists a deleted file until that is staged, and it is then as absent as any other.
		if f.Ignored = f.Ignored || !f.Exists() && slices.Contains(wanted, f.Path); f.Exists() || f.Ignored {
			files = append(files, f)
		}
	}
	d.contents().save(paths)
	return files, ctx.Err()
}

// list returns the files that git does not ignore, and those that the user named in spite of git.
func (d *disk) list(ctx context.Context) (listed, forced []string, err error) {
	d.nested = nil
	for _, top := range d.Under {
		info, err := d.root.Stat(top)
		switch {
		case errors.Is(err, fs.ErrNotExist) || within(top, d.Reading.Forced...):
		case err != nil:
			return nil, nil, err
		case !info.IsDir():
			listed = append(listed, top)
		default:
			found, err := git.List(ctx, filepath.Join(d.Root, top))
			if err != nil {
				return nil, nil, err
			}
			listed, d.nested = append(listed, under(top, found.Files)...), append(d.nested, under(top, found.Nested)...)
		}
	}
	for _, top := range d.Reading.Forced {
		if info, err := d.root.Stat(top); err != nil || !info.IsDir() {
			forced = append(forced, top)
			continue
		}
		found, err := git.Walk(ctx, os.DirFS(filepath.Join(d.Root, top)))
		if err != nil {
			return nil, nil, err
		}
		forced = append(forced, under(top, found.Files)...)
	}
	if len(d.Under) > 1 {
		slices.Sort(listed)
	}
	return listed, forced, nil
}

func under(top string, names []string) []string {
	for i := 0; top != "." && i < len(names); i++ {
		names[i] = path.Join(top, names[i])
	}
	return names
}

// withWanted returns files with just those ignored ones that readers now want, or that the user named.
func (d *disk) withWanted(files []words.File, wanted []string) []words.File {
	files = slices.DeleteFunc(slices.Clone(files), func(f words.File) bool {
		return f.Ignored && !slices.Contains(wanted, f.Path) && (!f.Exists() || !within(f.Path, d.Reading.Forced...))
	})
	news := sortedSet(slices.DeleteFunc(slices.Clone(wanted), func(name string) bool {
		_, known := words.Lookup(files, name)
		return known
	}))
	var added []words.File
	for i, content := range d.contents().of(d.root, news) {
		added = append(added, words.File{Path: news[i], Content: content, Ignored: true})
	}
	return words.Apply(files, added)
}

// wantedIn lists the ignored files of a list.
func wantedIn(files []words.File) (names []string) {
	for _, f := range files {
		if f.Ignored {
			names = append(names, f.Path)
		}
	}
	return names
}

// treeOf returns what ingest reads of a repository that has some files.
func treeOf(r catalog.Repository, fsys fs.FS, files []words.File) ingest.Tree {
	t := ingest.Tree{Repository: r.Origin, FS: fsys, Under: r.Under, Files: make([]string, 0, len(files))}
	for _, f := range files {
		if f.Exists() && (!f.Ignored || within(f.Path, r.Reading.Forced...)) {
			t.Files = append(t.Files, f.Path)
		}
	}
	return t
}

// pathsOf returns a list that is never nil, since for [ingest.Tree] nil means every file.
func pathsOf(files []words.File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// optionsFor returns the options with which a repository was first read.
func optionsFor(r catalog.Repository, o ingest.Options) ingest.Options {
	if o.Origin = ""; r.Reading.Renamed {
		o.Origin = r.Origin
	}
	return o
}

// current reports whether the stored facts of a repository are what today's
// readers make of its stored files, so that only changed files need be read.
func current(s *catalog.Snapshot, r catalog.Repository) bool {
	return r.Reading.Readers == ingest.Version() && !slices.ContainsFunc(r.Reading.Projects, func(origin string) bool {
		from, _ := ingest.Inputs(s.Graph, origin)
		return from != "" && from != r.Origin
	})
}

func isGit(r catalog.Repository) bool { return strings.HasPrefix(r.Origin, gitPrefix) }
