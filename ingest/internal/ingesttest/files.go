package ingesttest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sextant/sextant/ingest"
)

// Files maps names to contents.
type Files map[string]string

// FS returns the files as a file system.
func (f Files) FS() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

// Dir writes the files to a new folder.
func (f Files) Dir(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "repo")
	Must(t, os.CopyFS(dir, f.FS()))
	return dir
}

// Shop names the repository of [Files.Tree].
const Shop = "git:example.com/team/shop"

// Tree returns the files as a repository that ignores its target folders.
func (f Files) Tree(changed ...string) ingest.Tree {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return strings.Contains(name, "target/") })
	return ingest.Tree{Repository: Shop, FS: f.FS(), Files: names, Changed: changed}
}

// AsSaved returns files as an editor on Windows may save them.
func (f Files) AsSaved() Files {
	saved := Files{}
	for name, text := range f {
		saved[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return saved
}

// FilesIn reads a folder.
func FilesIn(t testing.TB, dir string) Files {
	all, fsys := Files{}, os.DirFS(dir)
	Must(t, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := fs.ReadFile(fsys, name)
		all[name] = string(text)
		return err
	}))
	return all
}
