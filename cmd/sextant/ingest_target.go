package main

import (
	"cmp"
	"context"
	"os"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/checkout"
)

// target is the graph that files are read against and into: this machine's, or a server's.
type target struct {
	importer
	where    string
	progress *progress
	index    func(context.Context) error
	request  checkout.Request // what is the same for every path
}

type importer interface {
	Snapshot(context.Context) (*catalog.Snapshot, error)
	OptionsFor(s *catalog.Snapshot, origin string) ingest.Options
	CommitRepositories(context.Context, []catalog.RepositoryUpdate, ...ingest.Import) ([]catalog.Outcome, error)
}

func (w *workspace) target() target {
	return target{
		importer: w, where: "in " + w.Location(), progress: w.progress,
		index:   func(ctx context.Context) error { return w.Index(ctx, w.progress.items("Indexing")) },
		request: checkout.Request{DataDir: w.Folder()},
	}
}

func (a *app) serverTarget() target {
	g, bar := a.remote.Graph(), &progress{out: a.stderr}
	bar.enable()
	host, _ := os.Hostname()
	return target{
		importer: g, where: "at " + a.remote.String(), progress: bar, request: checkout.Request{Sender: cmp.Or(host, "unknown")},
		index: func(context.Context) error { return nil }, // the server's write includes it
	}
}
