// Package sources keeps a catalog in step with what the user names: it imports
// a repository, file or database, and does so again whenever a watched one changes.
package sources

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/checkout"
)

// Read reads what a request names. A failure to read is an import with an error.
func Read(ctx context.Context, s *catalog.Snapshot, req checkout.Request) checkout.Imported {
	read, err := checkout.Import(ctx, s, req)
	if errors.Is(err, checkout.ErrNoRepository) {
		read.Result, err = ingest.Path(ctx, req.Path, req.Options)
		if gone := deleted(s, req.Path); err != nil && len(gone) > 0 {
			read.Imports, err = gone, nil
		}
	}
	if err != nil {
		read.Imports = append(read.Imports, ingest.Import{Path: req.Path, Err: err})
	}
	return read
}

// deleted returns an empty import for each origin that was read from a single file which is gone.
func deleted(s *catalog.Snapshot, path string) (gone []ingest.Import) {
	file, err := filepath.Abs(path)
	// A folder that is itself missing may be a drive that is not mounted.
	if err != nil || !missing(file) || missing(filepath.Dir(file)) {
		return nil
	}
	for _, name := range s.Origins() {
		if o := s.Origin(name); !o.Elsewhere && slices.IndexFunc(o.Files, func(f catalog.File) bool { return f.Path == file }) == 0 {
			gone = append(gone, ingest.Import{Batch: graph.Batch{Origin: name}, Format: ingest.Deleted, Path: path})
		}
	}
	return gone
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
