package main

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/catalog/export"
	"github.com/sextant/sextant/internal/server/client"
)

func (a *app) exportCommand() *cobra.Command {
	var format string
	names := slices.Sorted(maps.Keys(export.Formats))
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the whole graph to standard output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen, ok := export.Formats[strings.ToLower(format)]
			if !ok {
				return usagef("--format is %q; use %s", format, strings.Join(names, " or "))
			}
			if a.remote != nil {
				return a.relay(cmd.Context(), client.Request{Path: "/v1/export", Query: url.Values{"format": {strings.ToLower(format)}}, Accept: chosen.MediaType})
			}
			return a.with(cmd.Context(), func(w *workspace) error {
				g, err := w.Graph(cmd.Context())
				if err != nil {
					return err
				}
				return chosen.Write(a.stdout, g)
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "jsonl", "jsonl, which ingest reads back, or nquads")
	must(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
	a.demoFlag(cmd)
	return remotely(cmd)
}
