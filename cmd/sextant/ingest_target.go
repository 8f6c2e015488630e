package main

import (
	"context"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

// target is the graph that files are read against and into: this machine's, or a server's.
type target struct {
	importer
	where    string
	progress *progress
	index    func(context.Context) error
	name     func(origin string) string // as the graph keeps it
}

type importer interface {
	Snapshot(context.Context) (*catalog.Snapshot, error)
	OptionsFor(s *catalog.Snapshot, origin string) ingest.Options
	Commit(context.Context, ...ingest.Import) ([]catalog.Outcome, error)
}

func (w *workspace) target() target {
	return target{
		importer: w, where: "in " + w.Location(), progress: w.progress,
		index: func(ctx context.Context) error { return w.Index(ctx, w.progress.items("Indexing")) },
		name:  func(origin string) string { return origin },
	}
}

func (a *app) serverTarget(paths []string) target {
	g, bar := a.remote.Graph(paths...), &progress{out: a.stderr}
	bar.enable()
	return target{
		importer: g, where: "at " + a.remote.String(), progress: bar, name: g.Shared,
		index: func(context.Context) error { return nil }, // the server's write includes it
	}
}
