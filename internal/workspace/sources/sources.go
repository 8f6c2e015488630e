// Package sources keeps a catalog in step with files: it imports a file or
// folder, removes the facts of files that are gone, and does so again whenever
// they change.
package sources

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

// Deleted is the Format of an import that removes what a deleted file said.
const Deleted = "deleted"

// Read reads a file or folder, and adds an empty import for each origin whose
// file was there and is gone. A failure to read is an import with an error.
func Read(ctx context.Context, s *catalog.Snapshot, path string, o ingest.Options) ingest.Result {
	result, err := ingest.Path(ctx, path, o)
	gone := deleted(s, path, result.Imports)
	if err == nil && slices.ContainsFunc(gone, func(im ingest.Import) bool { return s.Asserts(im.Batch.Origin) }) {
		// Owners and names were matched against facts that are about to go.
		without, _ := s.Try(gone...)
		o.Graph = without.Graph
		result, err = ingest.Path(ctx, path, o)
	}
	warnOfRenames(s, result.Imports)
	// That nothing is left to read is no fault if it is because it was deleted.
	if err != nil && (len(gone) == 0 || ctx.Err() != nil) {
		result.Imports = append(result.Imports, ingest.Import{Path: path, Err: err})
	}
	if ctx.Err() == nil {
		result.Imports = append(result.Imports, gone...)
	}
	return result
}

func deleted(s *catalog.Snapshot, path string, read []ingest.Import) (gone []ingest.Import) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil
	}
	// A folder that is itself missing may be a drive that is not mounted.
	folderIsThere := !missing(root)
	for _, name := range s.Origins() {
		files := s.Origin(name).Files
		if len(files) == 0 || s.Origin(name).Elsewhere {
			continue
		}
		rel, err := filepath.Rel(root, files[0].Path)
		here := err == nil && (rel == "." && !missing(filepath.Dir(root)) || folderIsThere && filepath.IsLocal(rel))
		if here && missing(files[0].Path) && !slices.ContainsFunc(read, func(im ingest.Import) bool { return speaksFor(im, name, files) }) {
			gone = append(gone, ingest.Import{Batch: graph.Batch{Origin: name}, Format: Deleted, Path: filepath.Join(path, rel)})
		}
	}
	return gone
}

// speaksFor reports whether an import is an origin's. One that failed names
// none, and is known by starting at one of its files, as a later migration does.
func speaksFor(im ingest.Import, origin string, files []catalog.File) bool {
	return im.Batch.Origin == origin || im.Err != nil && len(im.Files) > 0 &&
		slices.ContainsFunc(files, func(f catalog.File) bool { return f.Path == im.Files[0] })
}

// warnOfRenames tells of dbt projects whose manifest now holds another. Their
// facts stay, since several projects' manifests may be fetched to one path.
func warnOfRenames(s *catalog.Snapshot, read []ingest.Import) {
	const project = "dbt:"
	for i, im := range read {
		if !strings.HasPrefix(im.Batch.Origin, project) || len(im.Files) == 0 {
			continue
		}
		for _, name := range s.Origins() {
			if files := s.Origin(name).Files; name != im.Batch.Origin && strings.HasPrefix(name, project) && len(files) > 0 && files[0].Path == im.Files[0] {
				read[i].Warnings = append(read[i].Warnings,
					fmt.Sprintf("this file was %s before, whose facts stand; if the project was renamed, run `sextant origins remove %[1]s`", name))
			}
		}
	}
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
