package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/text/md"
)

func (a *app) approveCommand() *cobra.Command {
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use:   "approve [BACKEND[:TOOL]...]",
		Short: "Show how tools have changed, and let pin_tools call them as they are now",
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.with(cmd.Context(), func(w *workspace) error { return a.approve(cmd.Context(), w, names, yes, dryRun) })
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve without asking")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the differences, and approve nothing")
	return cmd
}

func (a *app) approve(ctx context.Context, w *workspace, names []string, yes, dryRun bool) error {
	drift, err := chosenDrift(ctx, w.backends, names)
	if err != nil {
		return err
	}
	tools := count(len(drift), "tool", "tools")
	switch {
	case a.json:
	case len(drift) == 0:
		a.printf("Nothing to approve: as last listed, no tool has changed. List them again with: %s", a.suggest("sync"))
	default:
		for _, d := range drift {
			a.printf("%s\n  %s\n", md.Line(d.String()), strings.Join(driftLines(d), "\n  "))
		}
	}
	approving := len(drift) > 0 && !dryRun
	if approving {
		if err := a.confirm(ctx, yes, "Approve "+tools+"?"); err != nil {
			return err
		}
		if err := w.backends.Approve(ctx, drift); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(map[string]any{"approved": approving, "tools": driftReports(drift)})
	} else if approving {
		a.printf("Approved %s.", tools)
	}
	return nil
}

// chosenDrift returns the drift of the named backends and tools, or of all.
func chosenDrift(ctx context.Context, pool *backend.Pool, names []string) (chosen []backend.Drift, _ error) {
	if len(names) == 0 {
		names = pool.Names()
	}
	for _, name := range names {
		server, tool, one := strings.Cut(name, ":")
		listing, err := pool.Listing(ctx, server)
		if err != nil {
			return nil, err
		}
		if _, ok := listing.Tool(tool); one && !ok {
			return nil, fmt.Errorf("backend %s has no tool %q; `sextant tools list %[1]s` lists those it has", server, tool)
		}
		drift, err := pool.Drift(ctx, server)
		if err != nil {
			return nil, err
		}
		for _, d := range drift {
			if (!one || d.Now.Name == tool) && !slices.ContainsFunc(chosen, func(c backend.Drift) bool { return c.String() == d.String() }) {
				chosen = append(chosen, d)
			}
		}
	}
	return chosen, nil
}

// driftLines tells all of a drift. No text is cut, since what is approved must have been seen.
func driftLines(d backend.Drift) (lines []string) {
	quote := func(mark, text string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			lines = append(lines, "  "+mark+" "+md.Line(line))
		}
	}
	texts := d.Texts
	if d.Was == nil {
		lines = append(lines, "new tool: "+md.Line(d.Now.Name+toolschema.Parse(string(d.Now.InputSchema)).Signature()))
		quote("+", d.Now.Title+"\n"+d.Now.Description)
		texts = contract.NewTexts(contract.Tool{}, d.Now)
	}
	for _, c := range d.Changes {
		lines = append(lines, c.String())
		quote("-", c.Was)
		quote("+", c.Now)
		texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return md.Line(text) == md.Line(c.Now) })
	}
	if len(texts) > 0 {
		lines = append(lines, "new text in its schemas")
		quote("+", strings.Join(texts, "\n"))
	}
	return lines
}

func driftReports(drift []backend.Drift) []any {
	type report struct {
		backend.Drift
		Differences []string `json:"differences"`
	}
	reports := []any{}
	for _, d := range drift {
		reports = append(reports, report{d, driftLines(d)})
	}
	return reports
}

// examineDrift tells how a backend that doctor has just listed differs from what was approved.
func (a *app) examineDrift(g *graph.Graph, name string, listing backend.Listing, pinned bool) (found []finding) {
	const few = 5
	drift := backend.DriftIn(g, name, listing)
	state := "has changed"
	if pinned {
		state = "is held by pin_tools"
	} else {
		drift = slices.DeleteFunc(drift, func(d backend.Drift) bool { return d.Was == nil })
	}
	for _, d := range drift[:min(few, len(drift))] {
		found = append(found, finding{"drift", warning, fmt.Sprintf("%s %s: %s", md.Line(d.String()), state, d.Summary()), ""})
	}
	if more := len(drift) - few; more > 0 {
		found = append(found, finding{"drift", warning, "and " + count(more, "more tool", "more tools") + " of " + name, ""})
	}
	if len(found) > 0 {
		found[len(found)-1].Fix = fmt.Sprintf("Read and accept the differences with: %s && %s", a.suggest("sync "+name), a.suggest("tools approve "+name))
	}
	return found
}
