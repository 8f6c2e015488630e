package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/picture"
	"github.com/sextant/sextant/internal/query"
)

// pictured gives, for each command that can draw its answer, the direction that it walks unless told.
var pictured = map[string]string{"impact": "downstream", "context": "both"}

// drawable adds --format to a question's command, if its answer is lineage.
func (a *app) drawable(cmd *cobra.Command, q query.Question, args map[string]any) {
	if pictured[q.Command] == "" {
		return
	}
	formats, asText := []string{"text", "svg", "mermaid"}, cmd.RunE
	format := cmd.Flags().String("format", formats[0], "print the answer, or draw its lineage as the web page does [text|svg|mermaid]")
	must(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		switch *format = strings.ToLower(*format); {
		case !slices.Contains(formats, *format):
			return usagef("--format is %q, and must be text, svg or mermaid", *format)
		case *format == formats[0]:
			return asText(cmd, words)
		case a.remote != nil:
			return usagef("--format %s draws only a graph on this machine; save the picture from the Lineage tab of the server's page", *format)
		case a.json:
			return usagef("--json and --format %s do not go together", *format)
		}
		for _, name := range slices.Sorted(maps.Keys(args)) {
			if !slices.Contains([]string{"urn", "depth", "direction", "as_of"}, name) {
				return usagef("--%s does not apply to --format %s", strings.ReplaceAll(name, "_", "-"), *format)
			}
		}
		depth := q.Params[slices.IndexFunc(q.Params, func(p query.Param) bool { return p.Name == "depth" })].Default
		args["direction"], args["depth"] = cmp.Or[any](args["direction"], pictured[q.Command]), cmp.Or(args["depth"], depth)
		return a.with(cmd.Context(), func(w *workspace) error { return a.draw(cmd, w, args, *format) })
	}
}

func (a *app) draw(cmd *cobra.Command, w *workspace, args map[string]any, format string) error {
	engine, err := w.engine()
	if err != nil {
		return err
	}
	l, err := engine.Lineage(cmd.Context(), args)
	w.progress.stop()
	if err != nil {
		return err
	}
	for _, note := range l.Notes {
		a.notef("note: %s", note)
	}
	if l.Full {
		a.notef("note: the picture is full, and stops short; without --format the answer counts everything")
	}
	text := picture.Mermaid(l)
	if format == "svg" {
		laid, err := picture.Lay(cmd.Context(), l)
		if err != nil {
			return err
		}
		text = laid.Document()
	}
	_, err = fmt.Fprint(a.stdout, text)
	return err
}
