package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

func (a *app) ingestCommand() *cobra.Command {
	var origin string
	cmd := &cobra.Command{
		Use:   "ingest PATH...",
		Short: "Read files or folders into the graph; - is standard input",
		Long: `Read files or folders into the graph. Each file is recognised by its content.
A postgres:// URL reads that database's catalogue, and none of its rows.

Reading a file or dbt project again replaces what it said before, removals
included. Standard input only adds and updates, unless --origin names it.
A bad file changes nothing and does not stop the others; the exit status is 1.`,
		Example: `  sextant ingest target/
  sextant ingest postgres://reader@localhost/shop
  my-exporter | sextant ingest - --origin warehouse`,
		Args: func(_ *cobra.Command, paths []string) error {
			switch {
			case len(paths) == 0:
				return usagef("name a file or folder to read, such as dbt's target/, or - for standard input")
			case len(paths) > 1 && origin != "":
				return usagef("--origin names one PATH, since each would replace the last; there are %d", len(paths))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			return a.with(cmd.Context(), func(w *workspace) error { return a.ingest(cmd.Context(), w, paths, origin) })
		},
	}
	cmd.Flags().StringVar(&origin, "origin", "", "the `name` whose facts these replace (default: the file's path, or the dbt project's name)")
	return cmd
}

// ingestReport is what an ingest did, and the body of --json.
type ingestReport struct {
	Revision int64         `json:"revision"`
	Imports  []imported    `json:"imports"`
	Skipped  []pathProblem `json:"skipped"`
	Errors   []pathProblem `json:"errors"`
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

func (a *app) ingest(ctx context.Context, w *workspace, paths []string, origin string) error {
	report := ingestReport{Imports: []imported{}, Skipped: []pathProblem{}, Errors: []pathProblem{}}
	// One path at a time, so that each is read against what the last one wrote.
	for _, path := range paths {
		if err := a.ingestPath(ctx, w, path, origin, &report); err != nil {
			return err
		}
	}
	// Vectors are left to a server, or to the first question that needs them.
	if err := w.Index(ctx, w.progress.items("Indexing")); err != nil {
		return fmt.Errorf("the facts are stored, but the search index is not up to date: %w", err)
	}
	w.progress.stop()
	g, err := w.Graph(ctx)
	if err != nil {
		return err
	}
	report.Revision = g.Revision()
	if a.json {
		err = a.printJSON(report)
	} else {
		a.printIngested(report)
		if n := g.Counts(); len(report.Imports) > 0 {
			a.printf("The graph in %s has %s.", w.config.DataDir, sizeOf(n.Entities, n.Edges, n.Documents))
		}
	}
	for _, problem := range report.Errors {
		a.notef("sextant: %s", problem.Message)
	}
	a.noteProjectFolder(w.config.DataDir)
	if err == nil && len(report.Errors) > 0 {
		err = errReported
	}
	return err
}

// ingestPath commits what is good under one path. Bad input goes in the report, and is not its error.
func (a *app) ingestPath(ctx context.Context, w *workspace, path, origin string, report *ingestReport) error {
	options, err := w.ImportOptions(ctx, origin)
	if err != nil {
		return err
	}
	options.Progress = w.progress.bytes("Reading")
	result := a.read(ctx, path, options)
	for _, skip := range result.Skipped {
		report.Skipped = append(report.Skipped, pathProblem{skip.Path, skip.Reason})
	}
	good := slices.DeleteFunc(result.Imports, func(im ingest.Import) bool {
		if im.Err != nil {
			report.Errors = append(report.Errors, pathProblem{im.Path, im.Err.Error()})
		}
		return im.Err != nil
	})
	outcomes, err := w.Commit(ctx, good...)
	for i, outcome := range outcomes {
		im := good[i]
		report.Imports = append(report.Imports, imported{im.Path, im.Format, outcome, outcome.Unchanged(), im.Warnings})
	}
	return err
}

func (a *app) read(ctx context.Context, path string, options ingest.Options) ingest.Result {
	if path == "-" {
		im, err := ingest.Stream(ctx, a.stdin, "standard input", options)
		im.Path, im.Err = "standard input", err
		return ingest.Result{Imports: []ingest.Import{im}}
	}
	result, err := ingest.Path(ctx, path, options)
	if err != nil {
		result.Imports = []ingest.Import{{Path: path, Err: err}}
	}
	return result
}

func (a *app) printIngested(report ingestReport) {
	for _, im := range report.Imports {
		if im.Unchanged {
			a.printf("%s (%s): nothing changed", im.Path, im.Format)
		} else {
			a.printf("%s (%s): revision %d", im.Path, im.Format, im.Revision)
			a.printTally("entities", im.Entities)
			a.printTally("edges", im.Edges)
			a.printTally("documents", im.Documents)
		}
		a.printSome("  warning: ", im.Warnings)
	}
	var skipped []string
	for _, skip := range report.Skipped {
		skipped = append(skipped, skip.Path+": "+skip.Message)
	}
	a.printSome("skipped ", skipped)
}

func (a *app) printTally(kind string, t catalog.Tally) {
	var parts []string
	for i, n := range []int{t.Added, t.Changed, t.Removed} {
		if n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+[]string{"added", "changed", "removed"}[i])
		}
	}
	if len(parts) > 0 {
		a.printf("  %-10s %s", kind, strings.Join(parts, ", "))
	}
}

func (a *app) printSome(prefix string, lines []string) {
	const enough = 10
	for i, line := range lines {
		if i == enough && !a.verbose {
			a.printf("%s%d more; --verbose lists them", prefix, len(lines)-i)
			return
		}
		a.printf("%s%s", prefix, line)
	}
}

// noteProjectFolder catches an import that the project's own editor entry will not see.
func (a *app) noteProjectFolder(used string) {
	own := filepath.Join(projectRoot(), projectData)
	if _, err := os.Stat(own); err == nil && a.dataDir == "" && own != used {
		a.notef("note: this project has its own data folder, which was not used; to fill that, add --data %s", shellWord(own))
	}
}
