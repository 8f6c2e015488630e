package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/md"
)

func (a *app) originsCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List who asserts what is in the graph, and whether their files have changed", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.with(cmd.Context(), func(w *workspace) error { return a.listOrigins(cmd.Context(), w) })
		},
	}
	a.demoFlag(list)
	remove := a.originCommand("remove", "Remove all that an origin asserts", func(ctx context.Context, w *workspace, s *catalog.Snapshot, name string) (catalog.Outcome, error) {
		if !slices.Contains(s.Origins(), name) {
			return catalog.Outcome{}, fmt.Errorf("no origin is named %q; `sextant origins list` shows their names", name)
		}
		outcomes, err := w.Commit(ctx, ingest.Import{Batch: graph.Batch{Origin: name}})
		if err != nil {
			return catalog.Outcome{}, err
		}
		return outcomes[0], nil
	})
	var to int64
	revert := a.originCommand("revert", "Undo an origin's latest import or removal", func(ctx context.Context, w *workspace, _ *catalog.Snapshot, name string) (catalog.Outcome, error) {
		return w.Revert(ctx, name, to)
	})
	revert.Flags().Int64Var(&to, "to", -1, "go back to what it said at this `revision`")
	revert.Flag("to").DefValue = "0" // so that help shows no default

	cmd := &cobra.Command{Use: "origins", Short: "List, remove or revert the files and projects that facts came from", Args: cobra.NoArgs, RunE: list.RunE}
	cmd.AddCommand(list, remove, revert)
	return cmd
}

// originCommand makes a command that changes one origin, named as listed or by its file's path.
func (a *app) originCommand(use, short string, change func(context.Context, *workspace, *catalog.Snapshot, string) (catalog.Outcome, error)) *cobra.Command {
	return &cobra.Command{Use: use + " ORIGIN", Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		return a.with(ctx, func(w *workspace) error {
			name, err := w.OriginNamed(ctx, args[0])
			if err != nil {
				return err
			}
			s, err := w.Snapshot(ctx)
			if err != nil {
				return err
			}
			outcome, err := change(ctx, w, s, name)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(outcome)
			}
			a.printOutcome(name, outcome, false)
			return nil
		})
	}}
}

type originRow struct {
	Name      string    `json:"name"`
	Format    string    `json:"format,omitempty"`
	Entities  int       `json:"entities"`
	Edges     int       `json:"edges"`
	Documents int       `json:"documents"`
	Revision  int64     `json:"revision"` // of its newest fact
	Time      time.Time `json:"time,omitzero"`
	Events    bool      `json:"events,omitempty"` // its facts are counted under openlineage
	Modified  []string  `json:"modified_files,omitempty"`
	Missing   []string  `json:"missing_files,omitempty"`
}

func (a *app) listOrigins(ctx context.Context, w *workspace) error {
	s, err := w.Snapshot(ctx)
	if err != nil {
		return err
	}
	rows := []originRow{}
	for _, name := range s.Origins() {
		row := originRow{Name: name, Format: s.Origin(name).Format, Events: s.HasEvents(name)}
		row.Modified, row.Missing = s.Origin(name).Changed()
		for _, f := range s.Asserted(name) {
			row.Entities, row.Edges, row.Documents = row.Entities+len(f.Entities), row.Edges+len(f.Edges), row.Documents+len(f.Documents)
			if f.Revision > row.Revision {
				row.Revision, row.Time = f.Revision, f.Time
			}
		}
		rows = append(rows, row)
	}
	if a.json {
		return a.printJSON(map[string]any{"origins": rows})
	}
	if len(rows) == 0 {
		a.printf("The graph is empty. Fill it with: %s", a.suggest("ingest PATH"))
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ORIGIN\tFORMAT\tENTITIES\tEDGES\tDOCUMENTS\tREVISION\tTIME\tFILES")
	for _, r := range rows {
		files := ""
		if len(r.Missing) > 0 {
			files = filepath.Base(r.Missing[0]) + " is gone"
		} else if len(r.Modified) > 0 {
			files = filepath.Base(r.Modified[0]) + " has changed"
		}
		if r.Revision == 0 {
			fmt.Fprintf(table, "%s\t%s\t-\t-\t-\t-\t-\t%s\n", md.Line(r.Name), r.Format, md.Line(files))
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%s\t%s\n", md.Line(r.Name), r.Format, r.Entities, r.Edges, r.Documents, r.Revision, md.Time(r.Time), md.Line(files))
	}
	return table.Flush()
}
