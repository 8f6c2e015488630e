package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/client"
	"github.com/sextant/sextant/internal/server/picture"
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
		drawn, err := a.draw(cmd.Context(), args, *format)
		if err != nil {
			return err
		}
		for _, note := range drawn.Notes {
			a.notef("note: %s", note)
		}
		_, err = fmt.Fprint(a.stdout, drawn.Picture)
		return err
	}
}

func (a *app) draw(ctx context.Context, args map[string]any, format string) (drawn picture.Drawn, err error) {
	if a.remote != nil {
		r := client.Request{Path: "/v1/picture", Query: url.Values{"format": {format}}}
		for name, value := range args {
			r.Query.Set(name, fmt.Sprint(value))
		}
		err = a.remote.JSON(ctx, r, &drawn)
		return drawn, err
	}
	err = a.with(ctx, func(w *workspace) error {
		engine, err := w.engine()
		if err == nil {
			drawn, err = picture.Draw(ctx, engine, args, format)
		}
		w.progress.stop()
		return err
	})
	return drawn, err
}
