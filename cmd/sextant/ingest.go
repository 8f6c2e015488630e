package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/checkout"
	"github.com/sextant/sextant/internal/workspace/sources"
)

func (a *app) ingestCommand() *cobra.Command {
	var run ingestion
	cmd := &cobra.Command{
		Use:   "ingest PATH...",
		Short: "Read files or folders into the graph; - is standard input",
		Long: `Read files or folders into the graph. Each file is recognised by its content.
A postgres:// URL reads that database's catalogue, and none of its rows.

Reading a file or dbt project again replaces what it said before, removals
included. Standard input only adds and updates, unless --origin names it.
A file that cannot be read keeps its earlier facts. If you named it, or it was
written to be imported, the exit status is 1; any other is only a gap.

A repository needs importing only once: questions asked in a checkout are
answered from its files as they are then.

With --server the files are read here, and their facts are stored there.`,
		Example: `  sextant ingest .
  sextant ingest postgres://reader@localhost/shop
  my-exporter | sextant ingest - --origin warehouse
  SEXTANT_TOKEN=... sextant ingest . --server https://sextant.example.com`,
		Args: func(_ *cobra.Command, paths []string) error {
			switch {
			case len(paths) == 0:
				return usagef("name a file or folder to read, such as dbt's target/, or - for standard input")
			case len(paths) > 1 && run.origin != "":
				return usagef("--origin names one PATH, since each would replace the last; there are %d", len(paths))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if a.remote != nil {
				return a.ingest(cmd.Context(), a.serverTarget(), paths, &run)
			}
			return a.with(cmd.Context(), func(w *workspace) error {
				defer a.noteProjectFolder(w.config.DataDir)
				return a.ingest(cmd.Context(), w.target(), paths, &run)
			})
		},
	}
	cmd.Flags().StringVar(&run.origin, "origin", "", "the `name` whose facts these replace (default: the file's path, or the dbt project's name)")
	cmd.Flags().BoolVar(&run.DryRun, "dry-run", false, "say what would change, and write nothing")
	return remotely(cmd)
}

// ingestion is one run of ingest, and the body of --json.
type ingestion struct {
	origin       string
	graph        *catalog.Snapshot // after the paths so far
	repositories int

	DryRun   bool          `json:"dry_run,omitempty"`
	Revision int64         `json:"revision"`
	Imports  []imported    `json:"imports"`
	Skipped  []pathProblem `json:"skipped"`
	Errors   []pathProblem `json:"errors"`
	// Unread are the files that were found in a folder and could not be read. They are gaps, and no failure.
	Unread []pathProblem `json:"unread,omitempty"`
}

type imported struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	catalog.Outcome
	Unchanged bool     `json:"unchanged"`
	Warnings  []string `json:"warnings,omitempty"`
}

type pathProblem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (a *app) ingest(ctx context.Context, to target, paths []string, report *ingestion) (err error) {
	report.Imports, report.Skipped, report.Errors = []imported{}, []pathProblem{}, []pathProblem{}
	if report.graph, err = to.Snapshot(ctx); err != nil {
		return err
	}
	// One path at a time, so that each is read against what the last one wrote.
	for ; len(paths) > 0; paths = paths[1:] {
		nested, err := a.ingestPath(ctx, to, paths[0], report)
		if err != nil {
			return err
		}
		if report.origin == "" {
			paths = slices.Concat(paths, nested)
		}
	}
	// Vectors are left to a server, or to the first question that needs them.
	if !report.DryRun {
		if err := to.index(ctx); err != nil {
			return fmt.Errorf("the facts are stored, but the search index is not up to date: %w", err)
		}
	}
	to.progress.stop()
	report.Revision = report.graph.Revision()
	if a.json {
		err = a.printJSON(report)
	} else {
		a.printIngested(report)
		if n := report.graph.Counts(); report.DryRun {
			a.printf("Nothing was written. The graph %s would have %s.", to.where, sizeOf(n.Entities, n.Edges, n.Documents))
		} else if len(report.Imports)+report.repositories > 0 {
			a.printf("The graph %s has %s.", to.where, sizeOf(n.Entities, n.Edges, n.Documents))
		}
	}
	for _, problem := range report.Errors {
		a.notef("sextant: %s", problem.Message)
	}
	if err == nil && len(report.Errors) > 0 {
		err = errReported
	}
	return err
}

// ingestPath commits what is good under one path, and returns the repositories that
// lie in it. Bad input goes in the report, and is not its error.
func (a *app) ingestPath(ctx context.Context, to target, path string, report *ingestion) (nested []string, err error) {
	request := to.request
	request.Path, request.Options = path, to.OptionsFor(report.graph, report.origin)
	request.Options.Progress = to.progress.bytes("Reading")
	result := a.read(ctx, report.graph, request)
	for _, skip := range result.Skipped {
		report.Skipped = append(report.Skipped, pathProblem{skip.Path, skip.Reason})
	}
	good := slices.DeleteFunc(result.Imports, func(im ingest.Import) bool {
		if im.Err != nil {
			report.Errors = append(report.Errors, pathProblem{im.Path, im.Err.Error()})
		}
		return im.Err != nil
	})
	var outcomes []catalog.Outcome
	if report.DryRun {
		report.graph, outcomes = report.graph.Try(good...)
	} else if outcomes, err = to.CommitRepositories(ctx, result.Updates, good...); err == nil {
		report.graph, err = to.Snapshot(ctx)
	}
	for i, outcome := range outcomes {
		switch im := good[i]; {
		case im.Unread != nil && im.Strict:
			report.Errors = append(report.Errors, pathProblem{im.Path, im.Unread.Error()})
		case im.Unread != nil:
			report.Unread = append(report.Unread, pathProblem{im.Path, im.Unread.Error()})
		case im.Format != ingest.Coverage && (im.Format != ingest.Deleted || !outcome.Unchanged()):
			report.Imports = append(report.Imports, imported{im.Path, im.Format, outcome, outcome.Unchanged(), im.Warnings})
		}
	}
	report.repositories += len(result.Updates)
	return result.Nested, err
}

func (a *app) read(ctx context.Context, s *catalog.Snapshot, request checkout.Request) (read checkout.Imported) {
	if request.Path != "-" {
		return sources.Read(ctx, s, request)
	}
	im, err := ingest.Stream(ctx, a.stdin, "standard input", request.Options)
	im.Path, im.Err = "standard input", err
	read.Imports = []ingest.Import{im}
	return read
}

// noteProjectFolder catches an import that the project's own editor entry will not see.
func (a *app) noteProjectFolder(used string) {
	own := filepath.Join(projectRoot(), projectData)
	if _, err := os.Stat(own); err == nil && a.dataDir == "" && own != used {
		a.notef("note: this project has its own data folder, which was not used; to fill that, add --data %s", shellWord(own))
	}
}
