package catalog

import (
	"context"
	"io/fs"
	"sync"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/workspace/words"
)

// Workplace knows which checkout questions come from.
type Workplace interface {
	// Over returns a stored snapshot with that checkout laid over it, as it is on disk now.
	Over(ctx context.Context, c *Catalog, stored *Snapshot) (*Snapshot, error)
}

// WorkingTree is a checkout that is laid over the stored graph.
type WorkingTree struct {
	Repository
	// Read is false if the repository was never imported, and so was left alone.
	Read bool
	// Files lists its files, by path.
	Files []words.File
	// Changed indexes the files that differ from those that were imported.
	Changed func(context.Context) (words.Segment, error)
	// FS, if set, holds its files in place of the folder Root.
	FS fs.FS
}

// overlay is a working tree, and the stored snapshot under it.
type overlay struct {
	WorkingTree
	stored *Snapshot

	searching sync.Mutex
	changes   *changedEntities // made by the first search
}

// Current returns what questions are answered from: [Catalog.Snapshot], with the
// asking checkout as it is on disk now.
func (c *Catalog) Current(ctx context.Context) (*Snapshot, error) {
	s, err := c.Snapshot(ctx)
	if err != nil || c.options.Workplace == nil {
		return s, err
	}
	return c.options.Workplace.Over(ctx, c, s)
}

// Overlaid returns the snapshot with what was read from a working tree. Nothing is
// stored, so it keeps its revision, and the new facts have stamps of later ones.
func (s *Snapshot) Overlaid(tree WorkingTree, imports ...ingest.Import) *Snapshot {
	next := *s
	if len(imports) > 0 {
		tried, _ := s.Try(imports...)
		next.Graph = tried.Edit().Done(s.Revision())
	}
	next.work = &overlay{WorkingTree: tree, stored: s.Stored()}
	return &next
}

// Stored returns the snapshot without any working tree.
func (s *Snapshot) Stored() *Snapshot {
	if s.work == nil {
		return s
	}
	return s.work.stored
}

// WorkingTree returns what [Snapshot.Overlaid] was given. Its Name is "" if questions come from no checkout.
func (s *Snapshot) WorkingTree() WorkingTree {
	if s.work == nil {
		return WorkingTree{}
	}
	return s.work.WorkingTree
}

// Checkout returns the repository that questions come from, and whether its
// facts are in the graph. Its Name is "" if they come from none.
func (s *Snapshot) Checkout() (r Repository, imported bool) {
	tree := s.WorkingTree()
	return tree.Repository, tree.Read
}
