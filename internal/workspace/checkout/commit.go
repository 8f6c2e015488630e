package checkout

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing/fstest"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
	"github.com/sextant/sextant/internal/workspace/words"
)

// At returns a snapshot with its checkout's files as they are in a commit, and
// the paths that differ from the working tree. Files that git ignores, such as
// dbt's artifacts, stay as they are on disk. The working tree is not touched.
func At(ctx context.Context, from Source, now *catalog.Snapshot, commit string) (base *catalog.Snapshot, changed []string, err error) {
	tree := now.WorkingTree()
	if !tree.Read {
		return nil, nil, fmt.Errorf("there is no checkout to compare with the commit %.12s", commit)
	}
	entries, err := git.Tree(ctx, tree.Root, commit)
	if err == nil {
		entries, err = withoutLeftOut(ctx, tree, entries)
	}
	if err != nil {
		return nil, nil, err
	}
	disk := tree.FS
	files := commitFS{disk: disk, earlier: fstest.MapFS{}, added: map[string]bool{}}
	differing, added := compare(tree.Repository, tree.Files, entries)
	blobs, err := git.Blobs(ctx, tree.Root, objectsOf(differing), maxHashed)
	if err != nil {
		return nil, nil, err
	}
	var differences []words.File
	for _, name := range added {
		files.added[name], differences = true, append(differences, words.File{Path: name})
	}
	for _, e := range differing {
		blob, ok := blobs[e.Object]
		switch was, _ := words.Lookup(tree.Files, e.Path); {
		case !ok && ingest.Defines(e.Path) && stampOf(tree.Root+string(os.PathSeparator)+e.Path).Size <= maxHashed:
			return nil, nil, git.BaseError(fmt.Sprintf("this partial clone lacks %s as it was in %.12s; fetch it with `git diff %.12[2]s --stat`", e.Path, commit))
		case !ok || was.Exists() && sameText(disk, e.Path, blob):
			continue
		}
		content, _ := git.HashContent(bytes.NewReader(blob), int64(len(blob))) // reading memory cannot fail
		files.earlier[e.Path], differences = &fstest.MapFile{Data: blob}, append(differences, words.File{Path: e.Path, Content: content})
	}
	slices.SortFunc(differences, func(a, b words.File) int { return cmp.Compare(a.Path, b.Path) })

	stored, err := now.Stored().StoredFiles(ctx, tree.Name)
	if err != nil {
		return nil, nil, err
	}
	r := tree.Repository
	r.Branch, r.Commit, r.Dirty = "", commit, false
	base, _, err = lay(ctx, from, now, layering{r, files, words.Apply(tree.Files, differences), pathsOf(differences), stored.Files})
	return base, pathsOf(differences), err
}

// compare returns the entries of a commit that are not as on disk, and the files on disk that it lacks.
func compare(r catalog.Repository, files []words.File, entries []git.Entry) (differing []git.Entry, added []string) {
	committed := make(map[string]bool, len(entries))
	for _, e := range entries {
		committed[e.Path] = true
		if f, _ := words.Lookup(files, e.Path); !e.Link && within(e.Path, r.Under...) && !e.Holds(f.Content) {
			differing = append(differing, e)
		}
	}
	for _, f := range files {
		if !f.Ignored && !committed[f.Path] {
			added = append(added, f.Path)
		}
	}
	return differing, added
}

func objectsOf(entries []git.Entry) []string {
	objects := make([]string, len(entries))
	for i, e := range entries {
		objects[i] = e.Object
	}
	return objects
}

var lfsPointer = []byte("version https://git-lfs.github.com/spec/")

// sameText reports whether a file is what git makes of a blob as it checks it
// out: the same but for line endings, or the large file that it points to.
func sameText(fsys fs.FS, name string, blob []byte) bool {
	if bytes.HasPrefix(blob, lfsPointer) {
		return true
	}
	text, err := fs.ReadFile(fsys, name)
	unix := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	return err == nil && bytes.Equal(unix(text), unix(blob))
}

// dirty reports whether files differ from the entries of the commit that is checked out.
func (d *disk) dirty(ctx context.Context, files []words.File, entries []git.Entry) bool {
	differing, added := compare(d.Repository, files, entries)
	if len(added) > 0 {
		return true
	}
	const together = 64
	for some := range slices.Chunk(differing, together) {
		blobs, err := git.Blobs(ctx, d.Root, objectsOf(some), maxHashed)
		if err != nil || slices.ContainsFunc(some, func(e git.Entry) bool {
			blob, ok := blobs[e.Object]
			return ok && !sameText(d.root.FS(), e.Path, blob)
		}) {
			return true
		}
	}
	return false
}

// commitFS is a working tree with the differences from a commit undone.
type commitFS struct {
	disk    fs.FS
	earlier fstest.MapFS    // the files that the commit has otherwise
	added   map[string]bool // those that it lacks
}

func (c commitFS) holder(name string) fs.FS {
	if c.earlier[name] != nil || c.added[name] {
		return c.earlier
	}
	if _, err := fs.Lstat(c.disk, name); err != nil { // it may be a folder that has since been removed
		return c.earlier
	}
	return c.disk
}

func (c commitFS) Open(name string) (fs.File, error)      { return c.holder(name).Open(name) }
func (c commitFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(c.holder(name), name) }
func (c commitFS) ReadLink(name string) (string, error)   { return fs.ReadLink(c.holder(name), name) }
