package checkout

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing/fstest"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
	"github.com/sextant/sextant/internal/workspace/words"
)

// maxFilled is the most files outside a sparse checkout that are read, since all of them are held in memory.
const maxFilled = 20_000

// leftOut lists the files that a working tree lacks only because the checkout is sparse.
func leftOut(ctx context.Context, tree catalog.WorkingTree) ([]git.Entry, error) {
	entries, err := git.Skipped(ctx, tree.Root)
	return slices.DeleteFunc(entries, func(e git.Entry) bool {
		f, _ := words.Lookup(tree.Files, e.Path)
		return f.Exists() || !within(e.Path, tree.Under...)
	}), err
}

func isSource(name string) bool { return ingest.Defines(name) || ingest.IsProgram(name) }

// Filled returns a snapshot that also has the files outside a sparse checkout, as git's index has them.
// It counts the source files that are still absent, because a partial clone lacks them or they are too many.
func Filled(ctx context.Context, from Source, now *catalog.Snapshot) (_ *catalog.Snapshot, absent int, err error) {
	tree := now.WorkingTree()
	if !tree.Read {
		return now, 0, nil
	}
	entries, err := leftOut(ctx, tree)
	if err != nil {
		return nil, 0, err
	}
	var blobs map[string][]byte
	if len(entries) <= maxFilled {
		if blobs, err = git.Blobs(ctx, tree.Root, objectsOf(entries), maxHashed); err != nil {
			return nil, 0, err
		}
	}
	files := commitFS{disk: tree.FS, earlier: fstest.MapFS{}}
	var found []words.File
	for _, e := range entries {
		if blob, ok := blobs[e.Object]; ok {
			content, _ := git.HashContent(bytes.NewReader(blob), int64(len(blob))) // reading memory cannot fail
			files.earlier[e.Path], found = &fstest.MapFile{Data: blob}, append(found, words.File{Path: e.Path, Content: content})
		} else if isSource(e.Path) {
			absent++
		}
	}
	if len(found) == 0 {
		return now, absent, nil
	}
	stored, err := now.Stored().StoredFiles(ctx, tree.Name)
	if err != nil {
		return nil, 0, err
	}
	filled, _, err := lay(ctx, from, now, layering{tree.Repository, files, words.Apply(tree.Files, found), pathsOf(found), stored.Files})
	return filled, absent, err
}

// withoutLeftOut drops from a commit's entries the files that a sparse checkout lacks, which would pass for deleted.
func withoutLeftOut(ctx context.Context, tree catalog.WorkingTree, entries []git.Entry) ([]git.Entry, error) {
	absent, err := leftOut(ctx, tree)
	if err != nil {
		return nil, err
	}
	objects := map[string]string{}
	for _, e := range absent {
		objects[e.Path] = e.Object
	}
	for _, e := range entries {
		if object := objects[e.Path]; object != "" && object != e.Object && isSource(e.Path) {
			return nil, git.BaseError(fmt.Sprintf("%s has changed, and this sparse checkout lacks it; add its folder with `git sparse-checkout add`", e.Path))
		}
	}
	return slices.DeleteFunc(entries, func(e git.Entry) bool { return objects[e.Path] != "" }), nil
}
