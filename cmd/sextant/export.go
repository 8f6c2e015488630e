package main

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/export"
)

var exportFormats = map[string]func(io.Writer, *graph.Graph) error{"jsonl": export.JSONLines, "nquads": export.NQuads}

func (a *app) exportCommand() *cobra.Command {
	var format string
	names := slices.Sorted(maps.Keys(exportFormats))
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the whole graph to standard output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			write, ok := exportFormats[strings.ToLower(format)]
			if !ok {
				return usagef("--format is %q; use %s", format, strings.Join(names, " or "))
			}
			return a.with(cmd.Context(), func(w *workspace) error {
				g, err := w.Graph(cmd.Context())
				if err != nil {
					return err
				}
				return write(a.stdout, g)
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "jsonl", "jsonl, which ingest reads back, or nquads")
	must(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
	a.demoFlag(cmd)
	return cmd
}
