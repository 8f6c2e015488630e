package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/client"
	"github.com/sextant/sextant/internal/server/telemetry"
	"github.com/sextant/sextant/internal/workspace/checkout"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/internal/workspace/sources"
	"github.com/sextant/sextant/search/embed"
)

// app is what every command shares: the streams and the common flags.
type app struct {
	stdin, stdout, stderr *os.File

	dataDir, database, configFile string
	json, verbose, demo           bool

	server, namespace string
	remote            *client.Client // nil unless the command works on a server

	checkout          string // the folder that questions are about, if the user named one
	longLived, shared bool   // it is a server; and one whose clients may be anywhere

	ui      *ui  // set while `sextant ui` runs
	started bool // the command line has been accepted
}

func (a *app) demoFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.demo, "demo", false, "use a small made-up company, in a store that is thrown away afterwards")
}

// readConfig returns the settings, with the common flags applied.
func (a *app) readConfig() (*config.Config, error) {
	c, err := config.Load(a.configFile)
	if err == nil && a.dataDir != "" {
		err = c.Override("index_dir", a.dataDir, "--data")
	}
	if err == nil && a.database != "" {
		err = c.Override("database", a.database, "--database")
	}
	if err == nil && a.namespace != "" {
		err = c.Override("namespace", a.namespace, "--namespace")
	}
	return c, err
}

// config is readConfig, and prints the warnings.
func (a *app) config() (*config.Config, error) {
	c, err := a.readConfig()
	if err != nil {
		return nil, err
	}
	for _, text := range c.Warnings {
		a.notef("warning: %s", text)
	}
	return c, nil
}

// logger logs from the given level up, or everything with --verbose.
func (a *app) logger(c *config.Config, level slog.Level) *slog.Logger {
	if a.verbose {
		level = slog.LevelDebug
	}
	return telemetry.Logger(a.stderr, level, c.LogFormat == "json")
}

// workspace is an open data folder.
type workspace struct {
	*catalog.Catalog
	config    *config.Config
	embedder  *embed.Embedder // nil if vectors are off
	place     *checkout.Workplace
	backends  *backend.Pool
	usage     *usage.Recorder
	log       *slog.Logger
	progress  *progress
	temporary bool
}

// open opens the configured data folder, or the demo. It reads no facts yet.
func (a *app) open(ctx context.Context, c *config.Config, log *slog.Logger) (w *workspace, err error) {
	w = &workspace{config: c, log: log, progress: &progress{out: a.stderr}, temporary: a.demo}
	if a.demo {
		c.Sources, c.Database = nil, ""
		if c.DataDir, err = os.MkdirTemp("", "sextant-demo-"); err != nil {
			return nil, err
		}
	}
	w.embedder, err = newEmbedder(c, w.progress.bytes("Fetching the model"))
	if err == nil {
		options := catalogOptions(c, w.embedder, log)
		if w.place = a.workplace(c, log); !a.demo {
			options.Workplace = w.place
		}
		w.Catalog, err = catalog.Open(ctx, options)
	}
	if err == nil && a.demo {
		err = loadDemo(ctx, w.Catalog)
	}
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	w.backends = a.newPool(w)
	w.usage = usage.New(w.Catalog, w.backends.Config, log)
	return w, nil
}

// workplace returns the checkout that questions are answered from: the one that
// was named, or else the working folder's. A server's is the one that it watches.
func (a *app) workplace(c *config.Config, log *slog.Logger) *checkout.Workplace {
	folders := []string{"."}
	if a.shared {
		folders = c.Sources
	}
	if a.checkout != "" {
		folders = slices.Concat([]string{a.checkout}, folders)
	}
	// A database is a team's, which a question from one laptop must not write to.
	return checkout.NewWorkplace(checkout.Options{Folders: folders, Follow: a.longLived, Advance: c.Database == "", Log: log})
}

func (w *workspace) close() (err error) {
	w.progress.stop()
	if w.backends != nil {
		w.backends.Close()
		err = w.usage.Flush(context.Background())
	}
	if w.place != nil {
		w.place.Close()
	}
	if w.Catalog != nil {
		err = errors.Join(err, w.Close())
	}
	if w.embedder != nil {
		err = errors.Join(err, w.embedder.Close())
	}
	if w.temporary {
		err = errors.Join(err, os.RemoveAll(w.config.DataDir))
	}
	return err
}

// with runs a short command's work on the data folder.
func (a *app) with(ctx context.Context, work func(*workspace) error) error {
	c, err := a.config()
	if err != nil {
		return err
	}
	w, err := a.open(ctx, c, a.logger(c, slog.LevelError))
	if err != nil {
		return err
	}
	w.progress.enable()
	return errors.Join(work(w), w.close())
}

// keepUp does a server's background work until stop is called.
func (w *workspace) keepUp(ctx context.Context) (stop func()) {
	jobs := []func(context.Context){w.Run, w.backends.Run, w.usage.Run, w.settle, keepMemoryLow}
	for _, path := range w.config.Sources {
		jobs = append(jobs, func(ctx context.Context) { sources.Watch(ctx, w.Catalog, w.Folder(), path, w.log) })
	}
	return inBackground(ctx, jobs...)
}

// inBackground runs jobs until stop is called, since requests that are finishing still need them after a signal.
func inBackground(ctx context.Context, jobs ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { job(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (w *workspace) engine() (*query.Engine, error) {
	tokenizer, err := assemble.NewTokenizer(w.config.Tokenizer)
	if err != nil {
		return nil, err
	}
	return query.New(w.Catalog, tokenizer).WithPolicy(checkPolicy(w.config)), nil
}
